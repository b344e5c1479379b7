/*
 * Attaching a trace unit to a CPU
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "exec/translation-block.h"
#include "system/qtest.h"
#include "system/tcg.h"
#include "internal.h"
#include "internals.h"

ARMTraceFeatures arm_trace_features(Object *obj)
{
    ARMCPU *cpu = ARM_CPU(obj);
    CPUARMState *env = &cpu->env;
    bool aarch64 = arm_feature(env, ARM_FEATURE_AARCH64);
    bool el2 = arm_feature(env, ARM_FEATURE_EL2);

    return (ARMTraceFeatures) {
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
        .mpidr = arm_cpu_mp_affinity(cpu) | BIT(31),
    };
}

ARMTracePort *arm_trace_attach(Object *obj, ARMTraceAccess access,
                               const ARMTraceUnitOps *ops, void *unit,
                               Error **errp)
{
    ARMCPU *cpu = ARM_CPU(obj);
    ARMTracePort *port;

    assert(!qdev_is_realized(DEVICE(obj)));
    if (!tcg_enabled() && !qtest_enabled()) {
        error_setg(errp, "only the TCG accelerator can trace a CPU");
        return NULL;
    }
    if (cpu->env.hwtrace.port) {
        error_setg(errp, "the CPU already has a trace unit");
        return NULL;
    }

    port = g_new0(ARMTracePort, 1);
    port->cpu = cpu;
    port->access = access;
    port->ops = ops;
    port->unit = unit;
    cpu->env.hwtrace.port = port;
    arm_trace_clear(port);
    return port;
}

/*
 * A TB knows which system registers there are, so only CPUs with the same kind
 * of access may share one. A real cluster would be another process to gdb.
 */
void arm_trace_cpu_realized(ARMTracePort *port)
{
    CPUState *cs = CPU(port->cpu);

    cs->tcg_cflags = (cs->tcg_cflags & ~CF_CLUSTER_MASK) |
                     port->access << CF_CLUSTER_SHIFT;
}

void arm_trace_set_external(ARMTracePort *port, bool external)
{
    port->external = external;
}

void arm_trace_finalize_features(ARMCPU *cpu)
{
    ARMTracePort *port = cpu->env.hwtrace.port;
    ARMISARegisters *isar = &cpu->isar;

    if (!port) {
        return;
    }
    if (port->access == ARM_TRACE_MEMORY_MAPPED) {
        isar->id_dfr0 = FIELD_DP32(isar->id_dfr0, ID_DFR0, MMAPTRC, 1);
        return;
    }
    isar->id_aa64dfr0 = FIELD_DP64(isar->id_aa64dfr0, ID_AA64DFR0, TRACEVER, 1);
    isar->id_aa64dfr0 = FIELD_DP64(isar->id_aa64dfr0, ID_AA64DFR0,
                                   TRACEFILT, 1);
    if (port->access == ARM_TRACE_SYSTEM_REGISTERS_TRBE) {
        isar->id_aa64dfr0 = FIELD_DP64(isar->id_aa64dfr0, ID_AA64DFR0,
                                       TRACEBUFFER, 1);
    }
}

static void run_update(CPUState *cs, run_on_cpu_data data)
{
    ARMTracePort *port = data.host_ptr;

    port->update_requested = false;
    port->ops->update(port->unit);
}

void arm_trace_request_update(ARMTracePort *port)
{
    /* One at a time, or the guest could queue work without bound. */
    if (!port->update_requested) {
        port->update_requested = true;
        async_run_on_cpu(CPU(port->cpu), run_update, RUN_ON_CPU_HOST_PTR(port));
    }
}
