/*
 * The memory map of a bare-metal program on the virt machine, for C and
 * assembly
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef BAREMETAL_ARM_LAYOUT_H
#define BAREMETAL_ARM_LAYOUT_H

/* All that lies below RAM is mapped as devices, and RAM at its own address. */
#define RAM_BASE        0x40000000
#define CODE_BASE       0x40200000
#define UNMAPPED_BASE   0xc0000000

#define MAX_CPUS        8

/* Each CPU's stack is in parts: from the top, EL1, its EL0, EL2 and its EL0. */
#define STACK_PART      0x10000
#define STACK_SIZE      (4 * STACK_PART)

#endif
