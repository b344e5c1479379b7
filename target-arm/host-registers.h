/*
 * A control register with the three names of FEAT_VHE: _EL1, _EL2 and _EL12
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TARGET_ARM_HWTRACE_HOST_REGISTERS_H
#define TARGET_ARM_HWTRACE_HOST_REGISTERS_H

#include "cpu.h"
#include "target/arm/cpregs.h"
#include "target/arm/internals.h"

#define ARM_OP1_EL2 4
#define ARM_OP1_EL12 5

/* Whether the present code is under EL2's register, and not under EL1's. */
static inline bool arm_runs_in_host(CPUARMState *env)
{
    return arm_current_el(env) == 2 || (arm_hcr_el2_eff(env) & HCR_TGE);
}

/* Whether it reaches EL2's register, as a VHE host does by EL1's name. */
static inline bool arm_access_reaches_el2(CPUARMState *env,
                                          const ARMCPRegInfo *ri)
{
    return ri->opc1 == ARM_OP1_EL2 ||
           (ri->opc1 != ARM_OP1_EL12 && arm_current_el(env) == 2 &&
            (arm_hcr_el2_eff(env) & HCR_E2H));
}

/* EL1 gets as far as asking this only under nested virtualization. */
static inline bool arm_access_lacks_vhe(CPUARMState *env,
                                        const ARMCPRegInfo *ri)
{
    return ri->opc1 == ARM_OP1_EL12 && arm_current_el(env) > 1 &&
           !(arm_hcr_el2_eff(env) & HCR_E2H);
}

/* Whether @cpu has the name whose encoding has @op1. */
static inline bool arm_has_register_name(ARMCPU *cpu, unsigned op1)
{
    return op1 < ARM_OP1_EL2 ||
           (arm_feature(&cpu->env, ARM_FEATURE_EL2) &&
            (op1 == ARM_OP1_EL2 || cpu_isar_feature(aa64_vh, cpu)));
}

#endif
