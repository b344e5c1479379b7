/*
 * The system or coprocessor registers of a trace unit, and self-hosted trace
 * filtering (FEAT_TRF), with their traps
 *
 * The references are the Arm Architecture Reference Manual for A-profile
 * (Arm DDI 0487) and the ETMv4 Architecture Specification (Arm IHI 0064).
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/main-loop.h"
#include "host-registers.h"
#include "port-internal.h"
#include "internals.h"
#include "cpregs.h"

#define TRFCR_TS_VIRTUAL 1
#define TRFCR_EL1_MASK (R_TRFCR_E0TRE_MASK | R_TRFCR_EXTRE_MASK | \
                        R_TRFCR_TS_MASK)
#define TRFCR_EL2_MASK (TRFCR_EL1_MASK | R_TRFCR_CX_MASK)

#define OSLSR_OSLK BIT(1)
#define NSACR_NSTRCDIS BIT(20)
#define REGISTER_SPACE 0x1000

/* The fine-grained traps, where a register's is not HDFGRTR_EL2.TRC. */
static const struct {
    const char *prefix;
    FGTBit trap;
} fine_grained_traps[] = {
    { "TRCAUTHSTATUS", FGT_HDFGRTR | R_HDFGRTR_EL2_TRCAUTHSTATUS_SHIFT },
    { "TRCAUXCTLR", FGT_HDFGRTR | R_HDFGRTR_EL2_TRCAUXCTLR_SHIFT },
    { "TRCCLAIM", FGT_HDFGRTR | R_HDFGRTR_EL2_TRCCLAIM_SHIFT },
    { "TRCCNTVR", FGT_HDFGRTR | R_HDFGRTR_EL2_TRCCNTVRn_SHIFT },
    { "TRCDEV", FGT_HDFGRTR | R_HDFGRTR_EL2_TRCID_SHIFT },
    { "TRCIDR", FGT_HDFGRTR | R_HDFGRTR_EL2_TRCID_SHIFT },
    { "TRCIMSPEC", FGT_HDFGRTR | R_HDFGRTR_EL2_TRCIMSPECN_SHIFT },
    { "TRCOSLAR", FGT_HDFGWTR | R_HDFGWTR_EL2_TRCOSLAR_SHIFT },
    { "TRCOSLSR", FGT_HDFGRTR | R_HDFGRTR_EL2_TRCOSLSR_SHIFT },
    { "TRCPRGCTLR", FGT_HDFGRTR | R_HDFGRTR_EL2_TRCPRGCTLR_SHIFT },
    { "TRCSEQSTR", FGT_HDFGRTR | R_HDFGRTR_EL2_TRCSEQSTR_SHIFT },
    { "TRCSSCSR", FGT_HDFGRTR | R_HDFGRTR_EL2_TRCSSCSRN_SHIFT },
    { "TRCSTATR", FGT_HDFGRTR | R_HDFGRTR_EL2_TRCSTATR_SHIFT },
    { "TRCVICTLR", FGT_HDFGRTR | R_HDFGRTR_EL2_TRCVICTLR_SHIFT },
};

static FGTBit arm_trace_fine_grained_trap(const char *name)
{
    for (int i = 0; i < ARRAY_SIZE(fine_grained_traps); i++) {
        if (g_str_has_prefix(name, fine_grained_traps[i].prefix)) {
            return fine_grained_traps[i].trap;
        }
    }
    return FGT_HDFGRTR | R_HDFGRTR_EL2_TRC_SHIFT;
}

static CPAccessResult arm_trace_access_unit(CPUARMState *env,
                                            const ARMCPRegInfo *ri, bool isread)
{
    int el = arm_current_el(env);

    if (!is_a64(env) && arm_feature(env, ARM_FEATURE_EL3) &&
        !arm_is_secure(env) && (env->cp15.nsacr & NSACR_NSTRCDIS)) {
        return CP_ACCESS_UNDEFINED;
    }
    if (el == 1 && FIELD_EX64(env->cp15.cpacr_el1, CPACR_EL1, TTA)) {
        return CP_ACCESS_TRAP_EL1;
    }
    if (el <= 2 && arm_is_el2_enabled(env) &&
        (arm_hcr_el2_eff(env) & HCR_E2H ?
         FIELD_EX64(env->cp15.cptr_el[2], CPTR_EL2, TTA) :
         FIELD_EX64(env->cp15.cptr_el[2], HCPTR, TTA))) {
        return CP_ACCESS_TRAP_EL2;
    }
    if (arm_feature(env, ARM_FEATURE_EL3) &&
        FIELD_EX64(env->cp15.cptr_el[3], CPTR_EL3, TTA)) {
        return CP_ACCESS_TRAP_EL3;
    }
    return CP_ACCESS_OK;
}

static unsigned arm_trace_register_offset(const ARMCPRegInfo *ri)
{
    return (ri->crn << 7 | ri->opc2 << 4 | ri->crm) * 4;
}

static uint64_t arm_trace_unit_read(CPUARMState *env, const ARMCPRegInfo *ri)
{
    ARMTracePort *port = env->hwtrace.port;

    /* The debugger reads registers too, and it holds the BQL. */
    BQL_LOCK_GUARD();
    return port->ops->read(port->unit, arm_trace_register_offset(ri));
}

static void arm_trace_unit_write(CPUARMState *env, const ARMCPRegInfo *ri,
                                 uint64_t value)
{
    ARMTracePort *port = env->hwtrace.port;

    BQL_LOCK_GUARD();
    port->ops->write(port->unit, arm_trace_register_offset(ri), value);
    env->hwtrace.unsynchronized |= g_str_equal(ri->name, "TRCPRGCTLR") ?
                                   ARM_TRACE_UNIT_SWITCH :
                                   ARM_TRACE_UNIT_SETTING;
}

unsigned arm_trace_unit_writes_since_sync(ARMTracePort *port)
{
    ARMCPU *cpu = port->client.cpu;

    return current_cpu == CPU(cpu) ?
           cpu->env.hwtrace.unsynchronized & ARM_TRACE_UNIT_WRITES : 0;
}

static void arm_trace_define_unit_registers(ARMTracePort *port)
{
    for (unsigned n = 0; n < REGISTER_SPACE / 4; n++) {
        ARMTraceRegister reg;

        if (port->ops->describe(port->unit, n * 4, &reg)) {
            /* The unit migrates and resets its own state. */
            ARMCPRegInfo info = {
                .name = reg.name, .state = ARM_CP_STATE_AA64,
                .opc0 = 2, .opc1 = 1, .crn = extract32(n, 7, 3),
                .crm = extract32(n, 0, 4), .opc2 = extract32(n, 4, 3),
                .access = (reg.readable ? PL1_R : 0) |
                          (reg.writable ? PL1_W : 0),
                .type = ARM_CP_NO_RAW, .accessfn = arm_trace_access_unit,
                .fgt = arm_trace_fine_grained_trap(reg.name),
                .readfn = arm_trace_unit_read, .writefn = arm_trace_unit_write,
            };

            if (port->access == ARM_TRACE_COPROCESSOR) {
                info.state = ARM_CP_STATE_AA32;
                info.cp = 14;
                info.opc0 = 0;
                info.fgt = 0;
            }
            define_one_arm_cp_reg(port->client.cpu, &info);
        }
    }
}

bool arm_trace_prohibited(ARMTracePort *port)
{
    CPUARMState *env = &port->client.cpu->env;
    int el = arm_current_el(env);
    uint64_t trfcr;

    if (!arm_trace_self_hosted(port)) {
        return false;
    }
    if (el == 3 || arm_trace_buffer_prohibits(port) ||
        (arm_is_secure(env) && !(env->cp15.mdcr_el3 & MDCR_STE))) {
        return true;
    }
    trfcr = arm_runs_in_host(env) ? port->trfcr_el2 : port->trfcr_el1;
    return !(trfcr & (el ? R_TRFCR_EXTRE_MASK : R_TRFCR_E0TRE_MASK));
}

static unsigned arm_trace_time_source(ARMTracePort *port)
{
    return FIELD_EX64(port->trfcr_el2, TRFCR, TS) ?:
           FIELD_EX64(port->trfcr_el1, TRFCR, TS);
}

bool arm_trace_selects_timer(ARMTracePort *port)
{
    return arm_trace_time_source(port);
}

uint64_t arm_trace_timestamp(ARMTracePort *port)
{
    CPUARMState *env = &port->client.cpu->env;
    unsigned source = arm_trace_time_source(port);

    return gt_get_countervalue(env) -
           (source == TRFCR_TS_VIRTUAL ? env->cp15.cntvoff_el2 : 0);
}

static CPAccessResult arm_trace_access_trfcr(CPUARMState *env,
                                             const ARMCPRegInfo *ri,
                                             bool isread)
{
    int el = arm_current_el(env);

    if (arm_access_lacks_vhe(env, ri)) {
        return CP_ACCESS_UNDEFINED;
    }
    if (el == 1 && (arm_mdcr_el2_eff(env) & MDCR_TTRF)) {
        return CP_ACCESS_TRAP_EL2;
    }
    if (el < 3 && (env->cp15.mdcr_el3 & MDCR_TTRF)) {
        return CP_ACCESS_TRAP_EL3;
    }
    return CP_ACCESS_OK;
}

/* The register that an encoding names, whoever asks. */
static uint64_t *arm_trace_named_trfcr(CPUARMState *env, const ARMCPRegInfo *ri)
{
    ARMTracePort *port = env->hwtrace.port;

    return ri->opc1 == ARM_OP1_EL2 ? &port->trfcr_el2 : &port->trfcr_el1;
}

/* The one that an instruction reaches. */
static uint64_t *arm_trace_accessed_trfcr(CPUARMState *env,
                                          const ARMCPRegInfo *ri)
{
    ARMTracePort *port = env->hwtrace.port;

    return arm_access_reaches_el2(env, ri) ? &port->trfcr_el2 :
                                             &port->trfcr_el1;
}

static uint64_t arm_trace_trfcr_read(CPUARMState *env, const ARMCPRegInfo *ri)
{
    return *arm_trace_accessed_trfcr(env, ri);
}

static void arm_trace_trfcr_write(CPUARMState *env, const ARMCPRegInfo *ri,
                                  uint64_t value)
{
    ARMTracePort *port = env->hwtrace.port;
    uint64_t *trfcr = arm_trace_accessed_trfcr(env, ri);

    *trfcr = value & (trfcr == &port->trfcr_el2 ? TRFCR_EL2_MASK :
                                                  TRFCR_EL1_MASK);
    arm_trace_permission_changed(port);
}

static uint64_t arm_trace_trfcr_raw_read(CPUARMState *env,
                                         const ARMCPRegInfo *ri)
{
    return *arm_trace_named_trfcr(env, ri);
}

static void arm_trace_trfcr_raw_write(CPUARMState *env, const ARMCPRegInfo *ri,
                                      uint64_t value)
{
    *arm_trace_named_trfcr(env, ri) = value;
}

static void arm_trace_trfcr_reset(CPUARMState *env, const ARMCPRegInfo *ri)
{
    *arm_trace_named_trfcr(env, ri) = 0;
}

static void arm_trace_define_trfcr(ARMTracePort *port, const char *name,
                                   unsigned opc1)
{
    ARMCPRegInfo info = {
        .name = name, .state = ARM_CP_STATE_AA64,
        .opc0 = 3, .opc1 = opc1, .crn = 1, .crm = 2, .opc2 = 1,
        .access = opc1 ? PL2_RW : PL1_RW,
        .type = opc1 == ARM_OP1_EL12 ? ARM_CP_ALIAS : 0,
        .accessfn = arm_trace_access_trfcr,
        .fgt = opc1 ? 0 : FGT_HDFGWTR | R_HDFGWTR_EL2_TRFCR_EL1_SHIFT,
        .readfn = arm_trace_trfcr_read,
        .writefn = arm_trace_trfcr_write,
        .resetfn = arm_trace_trfcr_reset,
        .raw_readfn = arm_trace_trfcr_raw_read,
        .raw_writefn = arm_trace_trfcr_raw_write,
    };

    if (arm_has_register_name(port->client.cpu, opc1)) {
        define_one_arm_cp_reg(port->client.cpu, &info);
    }
}

void arm_trace_permission_changed(ARMTracePort *port)
{
    ARMTraceState *state = &port->client.cpu->env.hwtrace;

    /*
     * Traced code notices at its next ISB, as the architecture has it. Other
     * code has no hook there.
     */
    if (state->active && state->mode == FLOW_MODE_OFF) {
        BQL_LOCK_GUARD();
        arm_trace_request_update(port);
    }
}

bool arm_trace_os_locked(ARMTracePort *port)
{
    return !port->external &&
           (port->client.cpu->env.cp15.oslsr_el1 & OSLSR_OSLK);
}

void arm_trace_os_lock_changed(ARMHubClient *client)
{
    ARMTracePort *port = arm_trace_port_of(client);

    if (port->access == ARM_TRACE_SYSTEM_REGISTERS_TRBE) {
        BQL_LOCK_GUARD();
        arm_trace_request_update(port);
    }
}

void arm_trace_define_registers(ARMHubClient *client)
{
    ARMTracePort *port = arm_trace_port_of(client);

    if (port->access != ARM_TRACE_MEMORY_MAPPED) {
        arm_trace_define_unit_registers(port);
    }
    if (!arm_trace_has_system_registers(port)) {
        arm_hub_allow_older_machines(client, false, R_ID_DFR0_MMAPTRC_MASK |
                                                    R_ID_DFR0_COPTRC_MASK);
        return;
    }
    arm_hub_allow_older_machines(client, true,
                                 R_ID_AA64DFR0_TRACEVER_MASK |
                                 R_ID_AA64DFR0_TRACEFILT_MASK |
                                 R_ID_AA64DFR0_TRACEBUFFER_MASK);
    arm_trace_define_trfcr(port, "TRFCR_EL1", 0);
    arm_trace_define_trfcr(port, "TRFCR_EL2", ARM_OP1_EL2);
    arm_trace_define_trfcr(port, "TRFCR_EL12", ARM_OP1_EL12);
    if (port->access == ARM_TRACE_SYSTEM_REGISTERS_TRBE) {
        arm_trace_define_buffer_registers(port);
    }
}
