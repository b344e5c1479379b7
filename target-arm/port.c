/*
 * Attaching a trace unit to a CPU
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "compat/qemu-series.h"
#include "system/qtest.h"
#include "system/tcg.h"
#include "port-internal.h"
#include "internals.h"

static void arm_trace_port_finalize_features(ARMHubClient *client)
{
    ARMTracePort *port = arm_trace_port_of(client);
    ARMISARegisters *isar = &client->cpu->isar;
    uint64_t *dfr0 = &ARM_ID_AA64DFR0(isar);

    if (port->access == ARM_TRACE_COPROCESSOR) {
        ARM_ID_DFR0(isar) = FIELD_DP32(ARM_ID_DFR0(isar), ID_DFR0, COPTRC, 1);
    }
    if (!arm_trace_has_system_registers(port)) {
        ARM_ID_DFR0(isar) = FIELD_DP32(ARM_ID_DFR0(isar), ID_DFR0, MMAPTRC, 1);
        return;
    }
    *dfr0 = FIELD_DP64(*dfr0, ID_AA64DFR0, TRACEVER, 1);
    *dfr0 = FIELD_DP64(*dfr0, ID_AA64DFR0, TRACEFILT, 1);
    if (port->access == ARM_TRACE_SYSTEM_REGISTERS_TRBE) {
        *dfr0 = FIELD_DP64(*dfr0, ID_AA64DFR0, TRACEBUFFER, 1);
    }
}

static void arm_trace_port_before_sleep(ARMHubClient *client)
{
    arm_trace_flush(&client->cpu->env);
}

static bool arm_trace_port_lose_power(ARMHubClient *client)
{
    ARMTracePort *port = arm_trace_port_of(client);

    return port->ops->lose_power(port->unit);
}

static void arm_trace_port_update(ARMHubClient *client)
{
    ARMTracePort *port = arm_trace_port_of(client);

    arm_trace_report_mode(port);
    port->ops->update(port->unit);
}

static const ARMHubOps port_hub_ops = {
    .finalize_features = arm_trace_port_finalize_features,
    .define_registers = arm_trace_define_registers,
    .firmware_ran = arm_trace_firmware_ran,
    .before_reset = arm_trace_before_reset,
    .before_exception = arm_trace_before_exception,
    .after_exception = arm_trace_after_exception,
    .after_return = arm_trace_after_return,
    .mode_changed = arm_trace_mode_changed,
    .before_sleep = arm_trace_port_before_sleep,
    .lose_power = arm_trace_port_lose_power,
    .os_lock_changed = arm_trace_os_lock_changed,
    .update = arm_trace_port_update,
};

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
    arm_hub_attach(&port->client, obj, &port_hub_ops);
    port->access = access;
    port->ops = ops;
    port->unit = unit;
    cpu->env.hwtrace.port = port;
    arm_trace_clear(port);
    return port;
}

/*
 * A TB knows which system registers there are, so only CPUs with the same kind
 * of access may share one. CP14 is a 32-bit CPU's kind of system registers.
 */
void arm_trace_cpu_realized(ARMTracePort *port)
{
    CPUState *cs = CPU(port->client.cpu);
    ARMTraceAccess access = port->access == ARM_TRACE_COPROCESSOR ?
                            ARM_TRACE_SYSTEM_REGISTERS : port->access;

    tcg_cflags_set(cs, (access + 1) << R_CF_TRACE_ACCESS_SHIFT);
}

void arm_trace_set_external(ARMTracePort *port, bool external)
{
    port->external = external;
}

void arm_trace_request_update(ARMTracePort *port)
{
    arm_hub_request_update(&port->client);
}
