/*
 * What the trace buffer (FEAT_TRBE) and the profiling buffer (FEAT_SPE) have in
 * common: who owns one, and the translation of its addresses
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TARGET_ARM_HWTRACE_BUFFER_OWNER_H
#define TARGET_ARM_HWTRACE_BUFFER_OWNER_H

#include "cpu.h"
#include "target/arm/cpregs.h"
#include "target/arm/hwtrace/hub.h"

/* By the place of its two bits in MDCR_EL2 and MDCR_EL3 */
typedef enum ARMBuffer {
    ARM_PROFILING_BUFFER = 12,
    ARM_TRACE_BUFFER = 24,
} ARMBuffer;

bool arm_buffer_el2_owns(CPUARMState *env, ARMBuffer buffer);

/* Whether its owner may not see the present code. */
bool arm_buffer_prohibits(CPUARMState *env, ARMBuffer buffer);

/* The P bit of its ID register: the present code is not to program it. */
bool arm_buffer_is_foreign(CPUARMState *env, ARMBuffer buffer);

/* The traps of its registers: those to EL3 alone, and all. */
CPAccessResult arm_buffer_access_el3(CPUARMState *env, ARMBuffer buffer);
CPAccessResult arm_buffer_access(CPUARMState *env, ARMBuffer buffer);

/* Give it to Non-secure state, as firmware does. */
void arm_buffer_grant(CPUARMState *env, ARMBuffer buffer);

/*
 * Write to a virtual address of its owner's, or to a physical one. The range
 * lies within 4 KiB-aligned bounds.
 */
bool arm_buffer_store(CPUARMState *env, ARMBuffer buffer, uint64_t address,
                      bool physical, const uint8_t *data, size_t size,
                      ARMTraceFault *fault);

/* The writes that a TSB or a PSB CSYNC drains are complete after a DSB. */
static inline void arm_buffer_expect_dsb(CPUARMState *env, ARMBuffer buffer,
                                         bool expected)
{
    env->hwtrace.awaits_dsb = deposit32(env->hwtrace.awaits_dsb, buffer, 1,
                                        expected);
}

static inline bool arm_buffer_awaits_dsb(CPUARMState *env, ARMBuffer buffer)
{
    return extract32(env->hwtrace.awaits_dsb, buffer, 1);
}

#endif
