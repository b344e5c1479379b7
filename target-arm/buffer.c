/*
 * The CPU's side of the trace buffer (FEAT_TRBE): its system registers, who
 * owns it, and the translation of its addresses
 *
 * The reference is the Arm Architecture Reference Manual for A-profile
 * (Arm DDI 0487).
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/main-loop.h"
#include "exec/memory.h"
#include "port-internal.h"
#include "internals.h"
#include "cpregs.h"

#define HELPER_H "target/arm/hwtrace/helper-defs.h"
#include "exec/helper-proto.h.inc"
#undef HELPER_H

/* MDCR_EL2.E2TB and MDCR_EL3.NSTB */
FIELD(MDCR, TB_NO_TRAP, 24, 1)
FIELD(MDCR, TB_LOWER, 25, 1)    /* EL1 owns it; Non-secure state owns it */

#define TRBIDR_NOT_PROGRAMMABLE BIT(4)

static bool arm_trbe_other_state_owns(CPUARMState *env)
{
    return arm_feature(env, ARM_FEATURE_EL3) &&
           FIELD_EX64(env->cp15.mdcr_el3, MDCR, TB_LOWER) ==
           arm_is_secure_below_el3(env);
}

static bool arm_trbe_el2_owns(CPUARMState *env)
{
    return arm_is_el2_enabled(env) &&
           !FIELD_EX64(env->cp15.mdcr_el2, MDCR, TB_LOWER);
}

bool arm_trace_buffer_prohibits(ARMTracePort *port)
{
    CPUARMState *env = &port->client.cpu->env;

    if (!port->buffer || !port->buffer_ops->is_enabled(port->buffer)) {
        return false;
    }
    /* A guest's buffer must not see its host. */
    return arm_trbe_other_state_owns(env) ||
           (!arm_trbe_el2_owns(env) && (arm_current_el(env) == 2 ||
                                        (arm_hcr_el2_eff(env) & HCR_TGE)));
}

static ARMMMUIdx arm_trbe_owning_regime(CPUARMState *env)
{
    if (!arm_trbe_el2_owns(env)) {
        return ARMMMUIdx_E10_1;
    }
    return arm_hcr_el2_eff(env) & HCR_E2H ? ARMMMUIdx_E20_2 : ARMMMUIdx_E2;
}

/* Where a physical address of the owner's goes, which may be to stage 2. */
static ARMMMUIdx arm_trbe_untranslated_regime(CPUARMState *env)
{
    bool secure = arm_is_secure_below_el3(env);

    if (!arm_trbe_el2_owns(env) && (arm_hcr_el2_eff(env) & (HCR_VM | HCR_DC))) {
        return secure ? ARMMMUIdx_Stage2_S : ARMMMUIdx_Stage2;
    }
    return secure ? ARMMMUIdx_Phys_S : ARMMMUIdx_Phys_NS;
}

bool arm_trace_buffer_store(ARMTracePort *port, uint64_t address, bool physical,
                            const uint8_t *data, size_t size,
                            ARMTraceFault *fault)
{
    CPUARMState *env = &port->client.cpu->env;
    GetPhysAddrResult result = { };
    ARMMMUFaultInfo info = { };
    MemTxAttrs attrs;

    RCU_READ_LOCK_GUARD();
    if (get_phys_addr(env, address, MMU_DATA_STORE, 0,
                      physical ? arm_trbe_untranslated_regime(env) :
                                 arm_trbe_owning_regime(env),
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
    if (address_space_write(arm_addressspace(CPU(port->client.cpu), attrs),
                            result.f.phys_addr, attrs, data, size)) {
        *fault = ARM_TRACE_EXTERNAL_ABORT;
        return false;
    }
    return true;
}

static CPAccessResult arm_trbe_access(CPUARMState *env, const ARMCPRegInfo *ri,
                                      bool isread)
{
    int el = arm_current_el(env);

    if (el == 1 && arm_is_el2_enabled(env) &&
        !FIELD_EX64(env->cp15.mdcr_el2, MDCR, TB_NO_TRAP)) {
        return CP_ACCESS_TRAP_EL2;
    }
    if (el < 3 && arm_feature(env, ARM_FEATURE_EL3) &&
        (arm_trbe_other_state_owns(env) ||
         !FIELD_EX64(env->cp15.mdcr_el3, MDCR, TB_NO_TRAP))) {
        return CP_ACCESS_TRAP_EL3;
    }
    return CP_ACCESS_OK;
}

void arm_trace_settle_buffer(ARMTracePort *port)
{
    if (current_cpu == CPU(port->client.cpu)) {
        arm_trace_flush(&port->client.cpu->env);
    }
}

void arm_trace_expect_dsb(ARMTracePort *port, bool expected)
{
    port->awaits_dsb = expected;
}

bool arm_trace_awaits_dsb(ARMTracePort *port)
{
    return port->awaits_dsb;
}

unsigned arm_trace_buffer_writes_since_sync(ARMTracePort *port)
{
    return port->client.cpu->env.hwtrace.unsynchronized &
           ~ARM_TRACE_UNIT_WRITES;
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

/* Firmware gives the buffer to Non-secure state. */
void arm_trace_firmware_ran(ARMHubClient *client)
{
    if (arm_trace_port_of(client)->access == ARM_TRACE_SYSTEM_REGISTERS_TRBE) {
        client->cpu->env.cp15.mdcr_el3 |= R_MDCR_TB_LOWER_MASK |
                                          R_MDCR_TB_NO_TRAP_MASK;
    }
}

static uint64_t arm_trbe_read(CPUARMState *env, const ARMCPRegInfo *ri)
{
    ARMTracePort *port = env->hwtrace.port;
    int el = arm_current_el(env);
    uint64_t value;

    if (!port->buffer) {
        return ri->opc2 == ARM_TRBIDR ? TRBIDR_NOT_PROGRAMMABLE : 0;
    }
    BQL_LOCK_GUARD();
    value = port->buffer_ops->read(port->buffer, ri->opc2);
    if (ri->opc2 == ARM_TRBIDR && ((el < 3 && arm_trbe_other_state_owns(env)) ||
                                   (el == 1 && arm_trbe_el2_owns(env)))) {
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
    .accessfn = ARM_##reg == ARM_TRBIDR ? NULL : arm_trbe_access,         \
    .fgt = FGT_HDFGRTR | R_HDFGRTR_EL2_##reg##_EL1_SHIFT,               \
    .type = ARM_CP_NO_RAW | ARM_CP_IO,                                  \
    .readfn = arm_trbe_read, .writefn = arm_trbe_write,                     \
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
