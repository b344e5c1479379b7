/*
 * The hub of an Arm CPU: where trace and debug hardware attaches to it
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/timer.h"
#include "system/runstate.h"
#include "cpu.h"
#include "cpregs.h"
#include "hub.h"
#include "internals.h"

#define MPIDR_RES1 BIT(31)
#define MDRAR_VALID 3

#define TELL_CLIENTS(env, event) do {                               \
    ARMHubClient *client_;                                          \
                                                                    \
    QSLIST_FOREACH(client_, &(env)->hwtrace.clients, next) {        \
        if (client_->ops->event) {                                  \
            client_->ops->event(client_);                           \
        }                                                           \
    }                                                               \
} while (0)

void arm_hub_attach(ARMHubClient *client, Object *cpu, const ARMHubOps *ops)
{
    *client = (ARMHubClient) { .cpu = ARM_CPU(cpu), .ops = ops };
    QSLIST_INSERT_HEAD(&client->cpu->env.hwtrace.clients, client, next);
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
    };
}

ARMHubSample arm_hub_sample(const ARMHubClient *client)
{
    CPUARMState *env = &client->cpu->env;

    return (ARMHubSample) {
        .powered = client->cpu->power_state != PSCI_OFF,
        .aarch64 = is_a64(env),
        .secure = arm_is_secure(env),
        .el = arm_current_el(env),
        .vmid = extract64(env->cp15.vttbr_el2, 48, 16),
        .context_id = env->cp15.contextidr_el[1],
        .pc = is_a64(env) ? env->pc : env->regs[15] | env->thumb,
    };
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

/*
 * QEMU loads these as the guest would write them. That may raise a timer's
 * interrupt at a GIC whose state has yet to come, and which then withdraws
 * every interrupt that it was signalling.
 */
static void arm_hub_load_offset_quietly(gpointer key, gpointer value,
                                        gpointer unused)
{
    ARMCPRegInfo *ri = value;

    if (g_str_has_prefix(ri->name, "CNTVOFF") ||
        g_str_has_prefix(ri->name, "CNTPOFF")) {
        ri->raw_writefn = raw_write;
    }
}

/*
 * QEMU migrates only two of a CPU's timers, and not those that a kernel at EL2
 * uses. A CPU in WFI would then sleep for ever, so have each look at its clock.
 */
static void arm_hub_restart_timers(void *opaque, bool running, RunState state)
{
    ARMCPU *cpu = opaque;

    for (int i = 0; running && i < NUM_GTIMERS; i++) {
        if (cpu->gt_timer[i] && (cpu->env.cp15.c14_timer[i].ctl & 1)) {
            cpu->gt_timer[i]->cb(cpu);
        }
    }
}

void arm_hub_define_registers(ARMCPU *cpu)
{
    if (!QSLIST_EMPTY(&cpu->env.hwtrace.clients)) {
        qemu_add_vm_change_state_handler(arm_hub_restart_timers, cpu);
        g_hash_table_foreach(cpu->cp_regs, arm_hub_load_offset_quietly, NULL);
    }
    if (cpu->env.hwtrace.rom_table) {
        g_hash_table_foreach(cpu->cp_regs, arm_hub_set_rom_table, cpu);
    }
    TELL_CLIENTS(&cpu->env, define_registers);
}

void arm_hub_before_reset(CPUARMState *env)
{
    TELL_CLIENTS(env, before_reset);
}

void arm_hub_before_exception(CPUARMState *env)
{
    TELL_CLIENTS(env, before_exception);
}

void arm_hub_after_exception(CPUARMState *env)
{
    TELL_CLIENTS(env, after_exception);
}

void arm_hub_after_return(CPUARMState *env)
{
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

/* QEMU serves PSCI's CPU_SUSPEND as a WFI, while it handles the call. */
static bool arm_hub_is_powering_down(CPUARMState *env)
{
    int exception = env_cpu(env)->exception_index;

    return (exception == EXCP_HVC || exception == EXCP_SMC) &&
           ((is_a64(env) ? env->xregs[1] : env->regs[1]) &
            PSCI_POWER_STATE_POWER_DOWN);
}

void arm_hub_before_sleep(CPUARMState *env)
{
    TELL_CLIENTS(env, before_sleep);
    if (arm_hub_is_powering_down(env)) {
        TELL_CLIENTS(env, power_down);
    }
}

void arm_hub_os_lock_changed(CPUARMState *env)
{
    TELL_CLIENTS(env, os_lock_changed);
}
