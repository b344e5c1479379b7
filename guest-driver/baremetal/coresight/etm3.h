/*
 * ETMv3.5 and PTM, which share a register map
 *
 * On the unit's own CPU: etm3_reset(), then any changes with cs_write() and the
 * helpers, then etm3_enable().
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef BAREMETAL_ETM3_H
#define BAREMETAL_ETM3_H

#include "coresight/coresight.h"

#define ETMCR           0x000
#define ETMTRIGGER      0x008
#define ETMSR           0x010
#define ETMTSSCR        0x018
#define ETMTEEVR        0x020
#define ETMTECR1        0x024
#define ETMACVR(n)      (0x040 + 4 * (n))
#define ETMACTR(n)      (0x080 + 4 * (n))
#define ETMCIDCVR(n)    (0x1b0 + 4 * (n))
#define ETMCIDCMR       0x1bc
#define ETMSYNCFR       0x1e0
#define ETMIDR          0x1e4
#define ETMCCER         0x1e8
#define ETMTSEVR        0x1f8
#define ETMTRACEIDR     0x200
#define ETMOSLAR        0x300
#define ETMPDCR         0x310

#define ETMCR_BROADCAST         BIT(8)
#define ETMCR_PROGRAMMING       BIT(10)
#define ETMCR_ENABLE            BIT(11)
#define ETMCR_CYCLE_COUNTS      BIT(12)
#define ETMCR_CONTEXT_ID        (3 << 14)
#define ETMCR_TIMESTAMPS        BIT(28)
#define ETMCR_RETURN_STACK      BIT(29)

#define ETMTECR1_EXCLUDE        BIT(24)
#define ETMTECR1_START_STOP     BIT(25)

/* An event is a resource, or its opposite. */
#define ETM3_ALWAYS             0x6f
#define ETM3_NEVER              (ETM3_ALWAYS | BIT(14))
#define ETM3_CONTEXT_ID(n)      (0x58 + (n))

bool etm3_is_ptm(const CsDevice *etm);

/* Claim the unit, and set it to trace every instruction with no extras. */
void etm3_reset(const CsDevice *etm, uint8_t trace_id);
void etm3_add_options(const CsDevice *etm, uint32_t etmcr_bits);
/* Single comparator @n; range @n takes 2n and 2n + 1, and leaves out @end. */
void etm3_set_address(const CsDevice *etm, unsigned n, uintptr_t address);
void etm3_set_range(const CsDevice *etm, unsigned n, uintptr_t first,
                    uintptr_t end);
void etm3_enable(const CsDevice *etm);
/* When this returns, all the trace has left the unit. */
void etm3_disable(const CsDevice *etm);

#endif
