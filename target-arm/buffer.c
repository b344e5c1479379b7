/*
 * The CPU's side of the trace buffer (FEAT_TRBE): its system registers
 *
 * The reference is the Arm Architecture Reference Manual for A-profile
 * (Arm DDI 0487).
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/main-loop.h"
#include "buffer-owner.h"
#include "port-internal.h"
#include "internals.h"
#include "cpregs.h"

#define HELPER_H "target/arm/hwtrace/helper-defs.h"
#include "exec/helper-proto.h.inc"
#undef HELPER_H

#define TRBIDR_NOT_PROGRAMMABLE BIT(4)

bool arm_trace_buffer_prohibits(ARMTracePort *port)
{
    return port->buffer && port->buffer_ops->is_enabled(port->buffer) &&
           arm_buffer_prohibits(&port->client.cpu->env, ARM_TRACE_BUFFER);
}

bool arm_trace_buffer_store(ARMTracePort *port, uint64_t address, bool physical,
                            const uint8_t *data, size_t size,
                            ARMTraceFault *fault)
{
    return arm_buffer_store(&port->client.cpu->env, ARM_TRACE_BUFFER, address,
                            physical, data, size, fault);
}

static CPAccessResult arm_trbe_access(CPUARMState *env, const ARMCPRegInfo *ri,
                                      bool isread)
{
    return arm_buffer_access(env, ARM_TRACE_BUFFER);
}

void arm_trace_settle_buffer(ARMTracePort *port)
{
    if (current_cpu == CPU(port->client.cpu)) {
        arm_trace_flush(&port->client.cpu->env);
    }
}

void arm_trace_expect_dsb(ARMTracePort *port, bool expected)
{
    arm_buffer_expect_dsb(&port->client.cpu->env, ARM_TRACE_BUFFER, expected);
}

bool arm_trace_awaits_dsb(ARMTracePort *port)
{
    return arm_buffer_awaits_dsb(&port->client.cpu->env, ARM_TRACE_BUFFER);
}

unsigned arm_trace_buffer_writes_since_sync(ARMTracePort *port)
{
    return port->client.cpu->env.hwtrace.unsynchronized &
           MAKE_64BIT_MASK(0, ARM_TRBIDR) & ~ARM_TRACE_UNIT_WRITES;
}

void HELPER(trace_tsb_csync)(CPUARMState *env)
{
    ARMTracePort *port = env->hwtrace.port;

    if (port->buffer) {
        BQL_LOCK_GUARD();
        arm_trace_flush(env);
        /* It may have stopped, and be slow to send its last trace. */
        port->ops->idle(port->unit);
        port->buffer_ops->drained(port->buffer);
    }
}

void arm_trace_firmware_ran(ARMHubClient *client)
{
    if (arm_trace_port_of(client)->access == ARM_TRACE_SYSTEM_REGISTERS_TRBE) {
        arm_buffer_grant(&client->cpu->env, ARM_TRACE_BUFFER);
    }
}

static uint64_t arm_trbe_read(CPUARMState *env, const ARMCPRegInfo *ri)
{
    ARMTracePort *port = env->hwtrace.port;
    uint64_t value;

    if (!port->buffer) {
        return ri->opc2 == ARM_TRBIDR ? TRBIDR_NOT_PROGRAMMABLE : 0;
    }
    BQL_LOCK_GUARD();
    value = port->buffer_ops->read(port->buffer, ri->opc2);
    if (ri->opc2 == ARM_TRBIDR &&
        arm_buffer_is_foreign(env, ARM_TRACE_BUFFER)) {
        value |= TRBIDR_NOT_PROGRAMMABLE;
    }
    return value;
}

static void arm_trbe_write(CPUARMState *env, const ARMCPRegInfo *ri,
                           uint64_t value)
{
    ARMTracePort *port = env->hwtrace.port;

    if (port->buffer) {
        BQL_LOCK_GUARD();
        port->buffer_ops->write(port->buffer, ri->opc2, value);
        env->hwtrace.unsynchronized |= BIT(ri->opc2);
        arm_trace_permission_changed(port);
    }
}

#define BUFFER_REGISTER(reg) {                                          \
    .name = #reg "_EL1", .state = ARM_CP_STATE_AA64,                    \
    .opc0 = 3, .opc1 = 0, .crn = 9, .crm = 11, .opc2 = ARM_##reg,       \
    .access = ARM_##reg == ARM_TRBIDR ? PL1_R : PL1_RW,                 \
    .accessfn = ARM_##reg == ARM_TRBIDR ? NULL : arm_trbe_access,       \
    .fgt = FGT_HDFGRTR | R_HDFGRTR_EL2_##reg##_EL1_SHIFT,               \
    .type = ARM_CP_NO_RAW | ARM_CP_IO,                                  \
    .readfn = arm_trbe_read, .writefn = arm_trbe_write,                 \
}

static const ARMCPRegInfo buffer_registers[] = {
    BUFFER_REGISTER(TRBLIMITR),
    BUFFER_REGISTER(TRBPTR),
    BUFFER_REGISTER(TRBBASER),
    BUFFER_REGISTER(TRBSR),
    BUFFER_REGISTER(TRBMAR),
    BUFFER_REGISTER(TRBTRG),
    BUFFER_REGISTER(TRBIDR),
};

void arm_trace_define_buffer_registers(ARMTracePort *port)
{
    define_arm_cp_regs(port->client.cpu, buffer_registers);
}

void arm_trace_attach_buffer(ARMTracePort *port, const ARMTraceBufferOps *ops,
                             void *buffer)
{
    port->buffer_ops = ops;
    port->buffer = buffer;
}
