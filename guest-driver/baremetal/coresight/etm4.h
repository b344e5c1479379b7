/*
 * ETMv4 and ETE, through a register frame or system registers
 *
 * On the unit's own CPU: etm4_reset(), then any changes with etm4_write() and
 * the helpers, then etm4_enable().
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef BAREMETAL_ETM4_H
#define BAREMETAL_ETM4_H

#include "coresight/coresight.h"

#define TRCPRGCTLR      0x004
#define TRCSTATR        0x00c
#define TRCCONFIGR      0x010
#define TRCAUXCTLR      0x018
#define TRCEVENTCTL0R   0x020
#define TRCEVENTCTL1R   0x024
#define TRCRSR          0x028
#define TRCTSCTLR       0x030
#define TRCSYNCPR       0x034
#define TRCCCCTLR       0x038
#define TRCBBCTLR       0x03c
#define TRCTRACEIDR     0x040
#define TRCVICTLR       0x080
#define TRCVIIECTLR     0x084
#define TRCVISSCTLR     0x088
#define TRCSEQEVR(n)    (0x100 + 4 * (n))
#define TRCSEQRSTEVR    0x118
#define TRCSEQSTR       0x11c
#define TRCCNTRLDVR(n)  (0x140 + 4 * (n))
#define TRCCNTCTLR(n)   (0x150 + 4 * (n))
#define TRCCNTVR(n)     (0x160 + 4 * (n))
#define TRCIDR8         0x180
#define TRCIDR(n)       (0x1e0 + 4 * (n))
#define TRCRSCTLR(n)    (0x200 + 4 * (n))
#define TRCSSCCR(n)     (0x280 + 4 * (n))
#define TRCSSCSR(n)     (0x2a0 + 4 * (n))
#define TRCOSLAR        0x300
#define TRCOSLSR        0x304
#define TRCACVR(n)      (0x400 + 8 * (n))
#define TRCACATR(n)     (0x480 + 8 * (n))
#define TRCCIDCVR(n)    (0x600 + 8 * (n))
#define TRCVMIDCVR(n)   (0x640 + 8 * (n))
#define TRCCIDCCTLR0    0x680
#define TRCVMIDCCTLR0   0x688
#define TRCCLAIMSET     0xfa0
#define TRCCLAIMCLR     0xfa4
#define TRCDEVARCH      0xfbc

#define TRCSTATR_IDLE               BIT(0)

#define TRCCONFIGR_BROADCAST        BIT(3)
#define TRCCONFIGR_CYCLE_COUNTS     BIT(4)
#define TRCCONFIGR_CONTEXT_ID       BIT(6)
#define TRCCONFIGR_VMID             BIT(7)
#define TRCCONFIGR_TIMESTAMPS       BIT(11)
#define TRCCONFIGR_RETURN_STACK     BIT(12)
#define TRCCONFIGR_VMID_IS_CONTEXT  BIT(15)

#define TRCEVENTCTL1R_ATB           BIT(11)

#define TRCVICTLR_STARTED           BIT(9)
#define TRCVICTLR_EXCLUDE_EL(el)    BIT(20 + (el))

/* An event is the number of a resource selector. Two of them are fixed. */
#define ETM4_NEVER  0
#define ETM4_ALWAYS 1

/* What a resource selector watches: a group, and a mask of its members. */
#define ETM4_COUNTER_AT_ZERO(n)     (2 << 16 | BIT(n))
#define ETM4_SEQUENCER_STATE(n)     (2 << 16 | BIT(4 + (n)))
#define ETM4_SINGLE_SHOT(n)         (3 << 16 | BIT(n))
#define ETM4_ADDRESS(n)             (4 << 16 | BIT(n))
#define ETM4_RANGE(n)               (5 << 16 | BIT(n))
#define ETM4_CONTEXT_ID(n)          (6 << 16 | BIT(n))
#define ETM4_VMID(n)                (7 << 16 | BIT(n))
#define ETM4_INVERT                 BIT(20)

/* FEAT_TRF */
#define TRFCR_EL1 s3_0_c1_c2_1
#define TRFCR_EL2 s3_4_c1_c2_1
#define TRFCR_E0TRE                 BIT(0)
#define TRFCR_EXTRE                 BIT(1)
#define TRFCR_EL2_CX                BIT(3)
#define TRFCR_TS_VIRTUAL            (1 << 5)
#define TRFCR_TS_PHYSICAL           (3 << 5)

uint64_t trace_sysreg_read(unsigned offset);
void trace_sysreg_write(unsigned offset, uint64_t value);

uint32_t etm4_read(const CsDevice *etm, unsigned offset);
void etm4_write(const CsDevice *etm, unsigned offset, uint64_t value);
bool etm4_is_ete(const CsDevice *etm);

/* Claim the unit, and set it to trace every instruction with no extras. */
void etm4_reset(const CsDevice *etm, uint8_t trace_id);
/* Single comparator @n; range @n takes comparators 2n and 2n + 1. */
void etm4_set_address(const CsDevice *etm, unsigned n, uintptr_t address);
void etm4_set_range(const CsDevice *etm, unsigned n, uintptr_t first,
                    uintptr_t last);
void etm4_enable(const CsDevice *etm);
/* When this returns, all the trace has left the unit. */
void etm4_disable(const CsDevice *etm);

#endif
