/*
 * BRBE's system registers and instructions, with their traps
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/main-loop.h"
#include "hw/hwtrace/misuse.h"
#include "target/arm/hwtrace/host-registers.h"
#include "brbe-internal.h"

#define BRBIDR0_20_BIT_CYCLES 0x5000
#define BANK_RECORDS 32
#define BRBCR_WRITABLE 0xc0017b

static const uint64_t writable[BRBE_REGISTERS] = {
    [BRBCR_EL1] = BRBCR_WRITABLE,
    [BRBCR_EL2] = BRBCR_WRITABLE,
    [BRBFCR_EL1] = R_BRBFCR_PAUSED_MASK | R_BRBFCR_ENI_MASK |
                   R_BRBFCR_KINDS_MASK | R_BRBFCR_BANK_MASK,
    [BRBTS_EL1] = UINT64_MAX,
    [BRBINFINJ_EL1] = R_BRBINF_HAS_TARGET_MASK | R_BRBINF_HAS_SOURCE_MASK |
                      R_BRBINF_MPRED_MASK | R_BRBINF_EL_MASK |
                      R_BRBINF_TYPE_MASK | R_BRBINF_CC_MASK | R_BRBINF_CCU_MASK,
    [BRBSRCINJ_EL1] = UINT64_MAX,
    [BRBTGTINJ_EL1] = UINT64_MAX,
};

static BRBERegister brbe_register(CPUARMState *env, const ARMCPRegInfo *ri)
{
    BRBERegister reg = (ri->crm ? BRBINFINJ_EL1 : BRBCR_EL1) + ri->opc2;

    return reg == BRBCR_EL1 && arm_access_reaches_el2(env, ri) ? BRBCR_EL2 :
                                                                 reg;
}

static uint64_t brbe_read(CPUARMState *env, const ARMCPRegInfo *ri)
{
    BRBEState *s = arm_profile_recorder(env);

    return s->regs[brbe_register(env, ri)];
}

static unsigned brbe_bank(BRBEState *s)
{
    return FIELD_EX64(s->regs[BRBFCR_EL1], BRBFCR, BANK);
}

static void brbe_write(CPUARMState *env, const ARMCPRegInfo *ri, uint64_t value)
{
    BRBEState *s = arm_profile_recorder(env);
    BRBERegister reg = brbe_register(env, ri);

    if (!(env->hwtrace.unsynchronized & ARM_PROFILE_BANK_WRITE)) {
        s->old_bank = brbe_bank(s);
        env->hwtrace.unsynchronized |= ARM_PROFILE_BANK_WRITE;
    }
    s->regs[reg] = value & writable[reg];
}

static uint64_t brbe_read_id(CPUARMState *env, const ARMCPRegInfo *ri)
{
    BRBEState *s = arm_profile_recorder(env);

    return BRBIDR0_20_BIT_CYCLES | s->depth;
}

static unsigned brbe_visible_bank(CPUARMState *env, const ARMCPRegInfo *ri)
{
    BRBEState *s = arm_profile_recorder(env);

    if ((env->hwtrace.unsynchronized & ARM_PROFILE_BANK_WRITE) &&
        s->old_bank != brbe_bank(s)) {
        BQL_LOCK_GUARD();
        misuse_report(DEVICE(s), object_get_canonical_path_component(OBJECT(s)),
                      ri->name, MISUSE_MISSING_ISB);
        return s->old_bank;
    }
    return brbe_bank(s);
}

static uint64_t brbe_read_record(CPUARMState *env, const ARMCPRegInfo *ri)
{
    BRBEState *s = arm_profile_recorder(env);
    unsigned age = brbe_visible_bank(env, ri) * BANK_RECORDS +
                   (ri->opc2 >> 2 << 4 | ri->crm);
    const BRBERecord *record =
        &s->records[(s->newest - age) % ARM_PROFILE_MAX_BRANCHES];
    uint64_t fields[] = { record->info, record->source, record->target };

    return age < s->valid ? fields[ri->opc2 & 3] : 0;
}

static void brbe_invalidate(CPUARMState *env, const ARMCPRegInfo *ri,
                            uint64_t unused)
{
    BRBEState *s = arm_profile_recorder(env);

    s->valid = 0;
}

static void brbe_inject(CPUARMState *env, const ARMCPRegInfo *ri,
                        uint64_t unused)
{
    BRBEState *s = arm_profile_recorder(env);
    uint64_t info = s->regs[BRBINFINJ_EL1];
    bool has_source = FIELD_EX64(info, BRBINF, HAS_SOURCE);
    bool has_target = FIELD_EX64(info, BRBINF, HAS_TARGET);

    if (has_source || has_target) {
        brbe_push(s, (BRBERecord) {
            .info = info,
            .source = has_source ? s->regs[BRBSRCINJ_EL1] : 0,
            .target = has_target ? s->regs[BRBTGTINJ_EL1] : 0,
        });
    }
}

static CPAccessResult brbe_access(CPUARMState *env, const ARMCPRegInfo *ri,
                                  bool isread)
{
    unsigned needed = arm_is_secure_below_el3(env) ? SBRBE_BOTH :
                                                     SBRBE_NON_SECURE;

    if (arm_access_lacks_vhe(env, ri)) {
        return CP_ACCESS_UNDEFINED;
    }
    if (arm_feature(env, ARM_FEATURE_EL3) && arm_current_el(env) < 3 &&
        (FIELD_EX64(env->cp15.mdcr_el3, MDCR, SBRBE) & needed) != needed) {
        return CP_ACCESS_TRAP_EL3;
    }
    return CP_ACCESS_OK;
}

#define TRAP(REGISTER, BIT) \
    (FGT_##REGISTER | FGT_REV | R_##REGISTER##_EL2_##BIT##_SHIFT)

/* The device migrates and resets its own state. */
#define ENCODING(NAME, OP0, OP1, CRN, CRM, OP2)                         \
    .name = NAME, .state = ARM_CP_STATE_AA64, .type = ARM_CP_NO_RAW,    \
    .opc0 = OP0, .opc1 = OP1, .crn = CRN, .crm = CRM, .opc2 = OP2,      \
    .accessfn = brbe_access

#define REGISTER(NAME, OP1, CRM, OP2, FGT) {                            \
    ENCODING(#NAME, 2, OP1, 9, CRM, OP2), .fgt = FGT,                   \
    .access = OP1 == 1 ? PL1_RW : PL2_RW,                               \
    .readfn = brbe_read, .writefn = brbe_write,                         \
}

static const ARMCPRegInfo brbe_registers[] = {
    REGISTER(BRBCR_EL1, 1, 0, 0, TRAP(HDFGRTR, NBRBCTL)),
    REGISTER(BRBCR_EL2, ARM_OP1_EL2, 0, 0, 0),
    REGISTER(BRBCR_EL12, ARM_OP1_EL12, 0, 0, 0),
    REGISTER(BRBFCR_EL1, 1, 0, 1, TRAP(HDFGRTR, NBRBCTL)),
    REGISTER(BRBTS_EL1, 1, 0, 2, TRAP(HDFGRTR, NBRBDATA)),
    REGISTER(BRBINFINJ_EL1, 1, 1, 0, TRAP(HDFGRTR, NBRBDATA)),
    REGISTER(BRBSRCINJ_EL1, 1, 1, 1, TRAP(HDFGRTR, NBRBDATA)),
    REGISTER(BRBTGTINJ_EL1, 1, 1, 2, TRAP(HDFGRTR, NBRBDATA)),
    { ENCODING("BRBIDR0_EL1", 2, 1, 9, 2, 0), .access = PL1_R,
      .fgt = TRAP(HDFGRTR, NBRBIDR), .readfn = brbe_read_id },
    { ENCODING("BRB_IALL", 1, 1, 7, 2, 4), .access = PL1_W,
      .fgt = TRAP(HFGITR, NBRBIALL), .writefn = brbe_invalidate },
    { ENCODING("BRB_INJ", 1, 1, 7, 2, 5), .access = PL1_W,
      .fgt = TRAP(HFGITR, NBRBINJ), .writefn = brbe_inject },
};

static void brbe_define_record(BRBEState *s, unsigned number)
{
    static const char *const fields[] = { "INF", "SRC", "TGT" };

    for (int i = 0; i < ARRAY_SIZE(fields); i++) {
        g_autofree char *name = g_strdup_printf("BRB%s%u_EL1", fields[i],
                                                number);
        ARMCPRegInfo info = {
            ENCODING(name, 2, 1, 8, number % 16, number / 16 << 2 | i),
            .access = PL1_R, .fgt = TRAP(HDFGRTR, NBRBDATA),
            .readfn = brbe_read_record,
        };

        define_one_arm_cp_reg(s->client.cpu, &info);
    }
}

void brbe_define_registers(ARMHubClient *client)
{
    BRBEState *s = container_of(client, BRBEState, client);

    for (int i = 0; i < ARRAY_SIZE(brbe_registers); i++) {
        if (arm_has_register_name(client->cpu, brbe_registers[i].opc1)) {
            define_one_arm_cp_reg(client->cpu, &brbe_registers[i]);
        }
    }
    for (unsigned i = 0; i < BANK_RECORDS; i++) {
        brbe_define_record(s, i);
    }
}
