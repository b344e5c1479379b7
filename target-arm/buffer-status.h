/*
 * Why a buffer has stopped: what TRBSR_EL1 and PMBSR_EL1 share
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TARGET_ARM_HWTRACE_BUFFER_STATUS_H
#define TARGET_ARM_HWTRACE_BUFFER_STATUS_H

#include "compat/qemu-series.h"
#include "target/arm/hwtrace/hub.h"

FIELD(BUFFER_STATUS, MSS, 0, 16)
FIELD(BUFFER_STATUS, S, 17, 1)
FIELD(BUFFER_STATUS, EA, 18, 1)
FIELD(BUFFER_STATUS, EC, 26, 6)

enum { BUFFER_EC_OTHER = 0, BUFFER_EC_STAGE1 = 0x24, BUFFER_EC_STAGE2 = 0x25 };

/* A reason is the bits that it sets. */
#define ARM_BUFFER_REASON(class, syndrome) \
    ((uint32_t)(class) << R_BUFFER_STATUS_EC_SHIFT | (syndrome))
#define ARM_BUFFER_FILLED ARM_BUFFER_REASON(BUFFER_EC_OTHER, 1)

static inline uint32_t arm_buffer_fault_reason(const ARMTraceFault *fault)
{
    unsigned class = fault->stage2 ? BUFFER_EC_STAGE2 : BUFFER_EC_STAGE1;

    return ARM_BUFFER_REASON(class, fault->status) |
           (fault->external ? R_BUFFER_STATUS_EA_MASK : 0);
}

/* Whether the owner's own tables refused the write, and so its driver erred. */
static inline bool arm_buffer_is_unmapped(const ARMTraceFault *fault)
{
    return !fault->external && !fault->stage2;
}

/* The first reason to stop is the one that software sees. */
static inline uint64_t arm_buffer_stop(uint64_t status, uint32_t reason)
{
    if (FIELD_EX64(status, BUFFER_STATUS, S)) {
        return status;
    }
    status &= ~(uint64_t)(R_BUFFER_STATUS_EC_MASK | R_BUFFER_STATUS_MSS_MASK);
    return status | R_BUFFER_STATUS_S_MASK | reason;
}

#endif
