/*
 * The hub of an Arm CPU: where trace and debug hardware attaches to it
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "accel/tcg/hwtrace/speedups.h"
#include "compat/qemu-series.h"
#include "cpu.h"
#include "cpregs.h"
#include "hub-internal.h"
#include "internals.h"
#include "signatures.h"

#define MPIDR_RES1 BIT(31)
#define MDRAR_VALID 3

void arm_hub_attach(ARMHubClient *client, Object *cpu, const ARMHubOps *ops)
{
    *client = (ARMHubClient) { .cpu = ARM_CPU(cpu), .ops = ops };
    QSLIST_INSERT_HEAD(&client->cpu->env.hwtrace.clients, client, next);
}

static bool arm_hub_is_off(CPUState *cpu)
{
    return qatomic_read(&ARM_CPU(cpu)->power_state) == PSCI_OFF;
}

void arm_hub_speed_up(CPUState *cpu)
{
    if (speedups_attach(cpu, arm_hub_is_off)) {
        arm_signatures_attach(ARM_CPU(cpu));
    }
}

static void arm_hub_run_update(CPUState *cs, run_on_cpu_data data)
{
    ARMHubClient *client = data.host_ptr;

    client->update_requested = false;
    client->ops->update(client);
}

void arm_hub_request_update(ARMHubClient *client)
{
    /* One at a time, or the guest could queue work without bound. */
    if (!client->update_requested) {
        client->update_requested = true;
        async_run_on_cpu(CPU(client->cpu), arm_hub_run_update,
                         RUN_ON_CPU_HOST_PTR(client));
    }
}

ARMHubFeatures arm_hub_features(Object *obj)
{
    ARMCPU *cpu = ARM_CPU(obj);
    CPUARMState *env = &cpu->env;
    bool aarch64 = arm_feature(env, ARM_FEATURE_AARCH64);
    bool el2 = arm_feature(env, ARM_FEATURE_EL2);

    return (ARMHubFeatures) {
        .traceable = (arm_feature(env, ARM_FEATURE_V7) ||
                      arm_feature(env, ARM_FEATURE_V7VE) ||
                      arm_feature(env, ARM_FEATURE_V8)) &&
                     !arm_feature(env, ARM_FEATURE_M) &&
                     !arm_feature(env, ARM_FEATURE_PMSA),
        .aarch64 = aarch64,
        .armv9 = aarch64 && cpu_isar_feature(aa64_sve2, cpu),
        .el2 = el2,
        .el3 = arm_feature(env, ARM_FEATURE_EL3),
        .secure_el2 = aarch64 && el2 && cpu_isar_feature(aa64_sel2, cpu),
        .vhe = aarch64 && cpu_isar_feature(aa64_vh, cpu),
        .pauth = aarch64 && cpu_isar_feature(aa64_pauth, cpu),
        .midr = cpu->midr,
        .mpidr = arm_cpu_mp_affinity(cpu) | MPIDR_RES1,
        .pfr = ARM_ID_AA64PFR0(&cpu->isar),
        .dfr = ARM_ID_AA64DFR0(&cpu->isar),
    };
}

ARMHubSample arm_hub_sample(const ARMHubClient *client)
{
    CPUARMState *env = &client->cpu->env;

    return (ARMHubSample) {
        .powered = client->cpu->power_state != PSCI_OFF &&
                   !qatomic_read(&env->hwtrace.lost_power),
        .aarch64 = is_a64(env),
        .secure = arm_is_secure(env),
        .el = arm_current_el(env),
        .vmid = extract64(env->cp15.vttbr_el2, 48, 16),
        .context_id = env->cp15.contextidr_el[1],
        .pc = is_a64(env) ? env->pc : env->regs[15] | env->thumb,
    };
}

static FlowException arm_hub_classify_exception(CPUARMState *env)
{
    /* By a GCS exception's type: a data check, EXLOCK, a trapped store */
    static const FlowException gcs_types[] = {
        FLOW_EXCEPTION_DATA_FAULT, FLOW_EXCEPTION_INSN_FAULT,
        FLOW_EXCEPTION_TRAP, FLOW_EXCEPTION_TRAP,
    };
    uint32_t syndrome = env->exception.syndrome;

    switch (syn_get_ec(syndrome)) {
    case EC_BREAKPOINT:
    case EC_BREAKPOINT_SAME_EL:
    case EC_SOFTWARESTEP:
    case EC_SOFTWARESTEP_SAME_EL:
    case EC_AA32_BKPT:
    case EC_AA64_BKPT:
        return FLOW_EXCEPTION_INSN_DEBUG;
    case EC_WATCHPOINT:
    case EC_WATCHPOINT_SAME_EL:
        return FLOW_EXCEPTION_DATA_DEBUG;
    case EC_PCALIGNMENT:
    case EC_SPALIGNMENT:
        return FLOW_EXCEPTION_ALIGNMENT;
    case EC_INSNABORT:
    case EC_INSNABORT_SAME_EL:
    case EC_BTITRAP:
        return FLOW_EXCEPTION_INSN_FAULT;
    case EC_DATAABORT:
    case EC_DATAABORT_SAME_EL:
    case EC_PACFAIL:
        return FLOW_EXCEPTION_DATA_FAULT;
    case EC_GPC:
        return extract32(syndrome, 20, 1) ? FLOW_EXCEPTION_INSN_FAULT :
                                            FLOW_EXCEPTION_DATA_FAULT;
    case EC_GCS:
        return gcs_types[extract32(syndrome, 20, 2)];
    default:
        return FLOW_EXCEPTION_TRAP;
    }
}

FlowException arm_hub_exception(const ARMHubClient *client)
{
    switch (CPU(client->cpu)->exception_index) {
    case EXCP_SWI:
        return FLOW_EXCEPTION_SVC;
    case EXCP_HVC:
        return FLOW_EXCEPTION_HVC;
    case EXCP_SMC:
        return FLOW_EXCEPTION_SMC;
    case EXCP_IRQ:
    case EXCP_VIRQ:
    case EXCP_NMI:
    case EXCP_VINMI:
        return FLOW_EXCEPTION_IRQ;
    case EXCP_FIQ:
    case EXCP_VFIQ:
    case EXCP_VFNMI:
        return FLOW_EXCEPTION_FIQ;
    case EXCP_VSERR:
        return FLOW_EXCEPTION_SERROR;
    default:
        /* Only these exceptions have set the syndrome. */
        return arm_hub_classify_exception(&client->cpu->env);
    }
}

bool arm_hub_traps_a32_wait(const ARMHubClient *client)
{
    CPUARMState *env = &client->cpu->env;

    return !is_a64(env) && arm_hub_exception(client) == FLOW_EXCEPTION_TRAP &&
           syn_get_ec(env->exception.syndrome) == EC_WFX_TRAP;
}

void arm_hub_finalize_features(ARMCPU *cpu)
{
    TELL_CLIENTS(&cpu->env, finalize_features);
}

/* QEMU defines MDRAR_EL1 and DBGDRAR as constants. */
static void arm_hub_set_rom_table(gpointer key, gpointer value, gpointer opaque)
{
    ARMCPRegInfo *ri = value;
    ARMCPU *cpu = opaque;

    if (!strcmp(ri->name, "MDRAR_EL1") || !strcmp(ri->name, "DBGDRAR")) {
        ri->resetvalue = cpu->env.hwtrace.rom_table | MDRAR_VALID;
    }
}

void arm_hub_define_registers(ARMCPU *cpu)
{
    if (!QSLIST_EMPTY(&cpu->env.hwtrace.clients)) {
        arm_hub_mend_timers(cpu);
    }
    if (cpu->env.hwtrace.rom_table) {
        g_hash_table_foreach(cpu->cp_regs, arm_hub_set_rom_table, cpu);
    }
    TELL_CLIENTS(&cpu->env, define_registers);
}

void arm_hub_before_reset(CPUARMState *env)
{
    tlb_batch_clear(env_cpu(env));
    TELL_CLIENTS(env, before_reset);
    env->hwtrace.unsynchronized = 0;
    qatomic_set(&env->hwtrace.lost_power, false);
}

void arm_hub_firmware_ran(CPUARMState *env)
{
    TELL_CLIENTS(env, firmware_ran);
}

void arm_hub_before_exception(CPUARMState *env)
{
    tlb_batch_complete(env_cpu(env));
    TELL_CLIENTS(env, before_exception);
}

void arm_hub_after_exception(CPUARMState *env)
{
    env->hwtrace.unsynchronized = 0;
    TELL_CLIENTS(env, after_exception);
}

void arm_hub_after_return(CPUARMState *env)
{
    env->hwtrace.unsynchronized = 0;
    TELL_CLIENTS(env, after_return);
}

/* CPS and MSR cannot leave User mode, nor enter or leave Hyp mode. */
void arm_hub_cpsr_written(CPUARMState *env, uint32_t old_mode)
{
    uint32_t mode = env->uncached_cpsr & CPSR_M;

    if (mode != old_mode &&
        (mode == ARM_CPU_MODE_USR || mode == ARM_CPU_MODE_MON ||
         old_mode == ARM_CPU_MODE_MON)) {
        TELL_CLIENTS(env, mode_changed);
    }
}

/* Monitor mode, like AArch64's EL3, is Secure whatever the bit says. */
void arm_hub_scr_ns_changed(CPUARMState *env)
{
    if (!is_a64(env) && (env->uncached_cpsr & CPSR_M) != ARM_CPU_MODE_MON) {
        TELL_CLIENTS(env, mode_changed);
    }
}

/* QEMU would enter an EL2 that this Security state lacks. */
bool arm_hub_forbids_hvc(CPUARMState *env)
{
    return !QSLIST_EMPTY(&env->hwtrace.clients) &&
           (arm_current_el(env) == 3 ? !is_a64(env) : !arm_is_el2_enabled(env));
}

void arm_hub_before_sleep(CPUARMState *env)
{
    tlb_batch_complete(env_cpu(env));
    TELL_CLIENTS(env, before_sleep);
}

void arm_hub_os_lock_changed(CPUARMState *env)
{
    TELL_CLIENTS(env, os_lock_changed);
}
