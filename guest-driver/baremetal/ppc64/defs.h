/*
 * PowerNV constants, for both C and assembly
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef BAREMETAL_PPC64_DEFS_H
#define BAREMETAL_PPC64_DEFS_H

#define SPR_DEC     22
#define SPR_CTRL    152
#define SPR_TB      268
#define SPR_PVR     287
#define SPR_LPCR    318
#define SPR_LPIDR   319
#define SPR_PTCR    464
#define SPR_LDBAR   850
#define SPR_PSSCR   855
#define SPR_PIR     1023

/* A thread's PIR is chip << 8 | core << 2 | thread. Others than these sleep. */
#define MAX_PIR     0x1ff
#define STACK_SIZE  0x4000

#endif
