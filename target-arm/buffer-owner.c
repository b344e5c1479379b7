/*
 * Who owns a trace or profiling buffer, and the translation of its addresses
 *
 * The reference is the Arm Architecture Reference Manual for A-profile
 * (Arm DDI 0487).
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "compat/qemu-series.h"
#include "buffer-owner.h"
#include "host-registers.h"

#define MDCR_NO_TRAP 1
#define MDCR_LOWER 2            /* EL1 owns it; Non-secure state owns it */

static bool arm_buffer_other_state_owns(CPUARMState *env, ARMBuffer buffer)
{
    return arm_feature(env, ARM_FEATURE_EL3) &&
           !!(env->cp15.mdcr_el3 >> buffer & MDCR_LOWER) ==
           arm_is_secure_below_el3(env);
}

bool arm_buffer_el2_owns(CPUARMState *env, ARMBuffer buffer)
{
    return arm_is_el2_enabled(env) &&
           !(env->cp15.mdcr_el2 >> buffer & MDCR_LOWER);
}

bool arm_buffer_prohibits(CPUARMState *env, ARMBuffer buffer)
{
    /* A guest's buffer must not see its host. */
    return arm_buffer_other_state_owns(env, buffer) ||
           (!arm_buffer_el2_owns(env, buffer) && arm_runs_in_host(env));
}

bool arm_buffer_is_foreign(CPUARMState *env, ARMBuffer buffer)
{
    int el = arm_current_el(env);

    return (el < 3 && arm_buffer_other_state_owns(env, buffer)) ||
           (el == 1 && arm_buffer_el2_owns(env, buffer));
}

CPAccessResult arm_buffer_access_el3(CPUARMState *env, ARMBuffer buffer)
{
    if (arm_current_el(env) < 3 && arm_feature(env, ARM_FEATURE_EL3) &&
        (arm_buffer_other_state_owns(env, buffer) ||
         !(env->cp15.mdcr_el3 >> buffer & MDCR_NO_TRAP))) {
        return CP_ACCESS_TRAP_EL3;
    }
    return CP_ACCESS_OK;
}

CPAccessResult arm_buffer_access(CPUARMState *env, ARMBuffer buffer)
{
    if (arm_current_el(env) == 1 && arm_is_el2_enabled(env) &&
        !(env->cp15.mdcr_el2 >> buffer & MDCR_NO_TRAP)) {
        return CP_ACCESS_TRAP_EL2;
    }
    return arm_buffer_access_el3(env, buffer);
}

void arm_buffer_grant(CPUARMState *env, ARMBuffer buffer)
{
    env->cp15.mdcr_el3 |= (MDCR_LOWER | MDCR_NO_TRAP) << buffer;
}

static ARMMMUIdx arm_buffer_owning_regime(CPUARMState *env, ARMBuffer buffer)
{
    if (!arm_buffer_el2_owns(env, buffer)) {
        return ARMMMUIdx_E10_1;
    }
    return arm_hcr_el2_eff(env) & HCR_E2H ? ARMMMUIdx_E20_2 : ARMMMUIdx_E2;
}

/* Where a physical address of the owner's goes, which may be to stage 2. */
static ARMMMUIdx arm_buffer_untranslated_regime(CPUARMState *env,
                                                ARMBuffer buffer)
{
    bool secure = arm_is_secure_below_el3(env);

    if (!arm_buffer_el2_owns(env, buffer) &&
        (arm_hcr_el2_eff(env) & (HCR_VM | HCR_DC))) {
        return secure ? ARMMMUIdx_Stage2_S : ARMMMUIdx_Stage2;
    }
    return secure ? ARMMMUIdx_Phys_S : ARMMMUIdx_Phys_NS;
}

bool arm_buffer_store(CPUARMState *env, ARMBuffer buffer, uint64_t address,
                      bool physical, const uint8_t *data, size_t size,
                      ARMTraceFault *fault)
{
    GetPhysAddrResult result = { };
    ARMMMUFaultInfo info = { };
    MemTxAttrs attrs;

    RCU_READ_LOCK_GUARD();
    if (!ARM_TRANSLATES(env, address, MMU_DATA_STORE, 0,
                        physical ? arm_buffer_untranslated_regime(env, buffer) :
                                   arm_buffer_owning_regime(env, buffer),
                        &result, &info)) {
        *fault = (ARMTraceFault) {
            .stage2 = info.stage2,
            .status = arm_fi_to_lfsc(&info),
        };
        return false;
    }

    /* Only RAM: a device's registers could lead back here. */
    attrs = result.f.attrs;
    attrs.memory = true;
    if (address_space_write(arm_addressspace(env_cpu(env), attrs),
                            result.f.phys_addr, attrs, data, size)) {
        *fault = ARM_TRACE_EXTERNAL_ABORT;
        return false;
    }
    return true;
}
