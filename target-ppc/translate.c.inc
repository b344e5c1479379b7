/*
 * Translation for a thread whose instructions are counted
 *
 * This wraps the ordinary translator. While the countdown runs, a block gains a
 * load, a subtraction, a store and a branch that is rarely taken; the rest is
 * out of line.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "accel/tcg/hwtrace/insn-ops.h"
#include "accel/tcg/hwtrace/next-block.h"
#include "hwtrace/countdown.h"

#define MFSPR 0x7c0002a6
#define MTSPR 0x7c0003a6
#define RFEBB 0x4c000124
#define RFEBB_S 0x800

#define COUNTDOWN_OFFSET offsetof(CPUPPCState, PPC_COUNTDOWN)
#define COUNTDOWN_MAY_ALIAS(first, last)                                \
    HOST_MAY_ALIAS(COUNTDOWN_OFFSET, sizeof(int64_t),                   \
                   offsetof(CPUPPCState, first),                        \
                   endof(CPUPPCState, last) - offsetof(CPUPPCState, first))

QEMU_BUILD_BUG_ON(HOST_MAY_ALIAS_TLB(COUNTDOWN_OFFSET, sizeof(int64_t)));
QEMU_BUILD_BUG_ON(COUNTDOWN_MAY_ALIAS(gpr, gpr));
QEMU_BUILD_BUG_ON(COUNTDOWN_MAY_ALIAS(lr, nip));
QEMU_BUILD_BUG_ON(COUNTDOWN_MAY_ALIAS(hflags, hflags));

static bool countdown_is_running(DisasContext *ctx)
{
    return ctx->base.tb->flags & (1 << HFLAGS_COUNTDOWN);
}

/* Whether the instruction just decoded is b, bc, bclr, bcctr or bctar */
static bool insn_is_branch(DisasContext *ctx)
{
    uint32_t extended = extract32(ctx->opcode, 1, 10);

    switch (opc1(ctx->opcode)) {
    case 16:
    case 18:
        return true;
    case 19:
        return extended == 16 || extended == 528 || extended == 560;
    default:
        return false;
    }
}

static TCGv_i64 gen_add_to_field(size_t offset, int64_t amount)
{
    TCGv_i64 sum = tcg_temp_new_i64();

    tcg_gen_ld_i64(sum, tcg_env, offset);
    tcg_gen_addi_i64(sum, sum, amount);
    tcg_gen_st_i64(sum, tcg_env, offset);
    return sum;
}

/*
 * The block's last instruction raises @excp without unwinding. Only a system
 * call does that and yet completes.
 */
static void gen_countdown_exception(DisasContext *ctx, uint32_t excp)
{
    if (countdown_is_running(ctx) && excp != POWERPC_EXCP_SYSCALL) {
        gen_add_to_field(COUNTDOWN_OFFSET,
                         ppc_countdown_charge(1, insn_is_branch(ctx)));
    }
}

/* Of the accesses that QEMU leaves to helpers. Returns PPC_TALLIES for none. */
static PPCTally helper_access_kind(uint32_t opcode)
{
    switch (opc1(opcode) == 31 ? extract32(opcode, 1, 10) : -opc1(opcode)) {
    case -46:                                   /* lmw */
    case 7: case 39: case 71:                   /* lve*x */
    case 269: case 301:                         /* lxvl, lxvll */
    case 533: case 597:                         /* lswx, lswi */
    case 582: case 614:                         /* lwat, ldat */
        return PPC_TALLY_LOAD;
    case -47:                                   /* stmw */
    case 135: case 167: case 199:               /* stve*x */
    case 397: case 429:                         /* stxvl, stxvll */
    case 661: case 725:                         /* stswx, stswi */
    case 710: case 742:                         /* stwat, stdat */
    case 150: case 182: case 214: case 694: case 726:       /* st*cx. */
    case 1014:                                  /* dcbz */
        return PPC_TALLY_STORE;
    default:
        return PPC_TALLIES;
    }
}

/* These are counted as they complete, and so need no refund. */
static void gen_tally(DisasContext *ctx)
{
    DisasContextBase *db = &ctx->base;
    PPCTally kind;

    if (!(db->tb->flags & (1 << HFLAGS_TALLIES))) {
        return;
    }
    db->max_insns = MIN(db->max_insns, PPC_TALLY_INSNS);
    kind = helper_access_kind(ctx->opcode);
    if (kind == PPC_TALLIES) {
        kind = insn_has_op(db, "qemu_st") ? PPC_TALLY_STORE :
               insn_has_op(db, "qemu_ld") ? PPC_TALLY_LOAD : PPC_TALLIES;
    }
    if (kind != PPC_TALLIES) {
        ctx->tally_masks[kind] |= BIT(db->num_insns - 1);
        gen_add_to_field(kind == PPC_TALLY_LOAD ?
                         offsetof(CPUPPCState, PPC_TALLY(PPC_TALLY_LOAD)) :
                         offsetof(CPUPPCState, PPC_TALLY(PPC_TALLY_STORE)), 1);
    }
}

/* QEMU takes rfebb's S bit for the number of a register that holds it. */
static void gen_rfebb_enable(DisasContext *ctx)
{
    TCGv bescr = tcg_temp_new();

    gen_load_spr(bescr, SPR_BESCR);
    tcg_gen_andi_tl(bescr, bescr, ~BESCR_GE);
    tcg_gen_ori_tl(bescr, bescr, ctx->opcode & RFEBB_S ? BESCR_GE : 0);
    gen_store_spr(SPR_BESCR, bescr);
}

/* All must be counted before a move to or from the PMU's registers. */
static void gen_pmu_access(DisasContext *ctx)
{
    uint32_t operation = ctx->opcode & 0xfc0007fe;
    bool is_pmu_spr = SPR(ctx->opcode) >= SPR_POWER_UMMCR2 &&
                      SPR(ctx->opcode) <= SPR_BESCR;
    bool writes = (operation == MTSPR && is_pmu_spr) || operation == RFEBB;

    if (!writes && !(operation == MFSPR && is_pmu_spr)) {
        return;
    }
    translator_io_start(&ctx->base);
    tcg_ctx->emit_before_op = insn_first_op(&ctx->base);
    gen_helper_exact_pmu_before(tcg_env, tcg_constant_i64(ctx->cia),
                                tcg_constant_i32(SPR(ctx->opcode)),
                                tcg_constant_i32(writes));
    tcg_ctx->emit_before_op = NULL;
    if (operation == RFEBB) {
        gen_rfebb_enable(ctx);
    }
    if (writes) {
        gen_helper_exact_pmu_written(tcg_env);
        ctx->base.is_jmp = operation == RFEBB ? DISAS_EXIT : DISAS_EXIT_UPDATE;
    }
}

static void countdown_tr_translate_insn(DisasContextBase *db, CPUState *cs)
{
    DisasContext *ctx = container_of(db, DisasContext, base);

    /* A prefixed instruction does not set it. */
    ctx->opcode = 0;
    if (db->num_insns == 1) {
        memset(ctx->tally_masks, 0, sizeof(ctx->tally_masks));
    }
    ppc_tr_translate_insn(db, cs);
    if (cpu_env(cs)->exact_pmu && db->is_jmp != DISAS_NORETURN) {
        gen_pmu_access(ctx);
        gen_tally(ctx);
    }

    /* Keep instruction i of every block at pc + 4 * i. */
    if (countdown_is_running(ctx) && db->is_jmp == DISAS_NEXT &&
        db->pc_next - ctx->cia > 4) {
        db->is_jmp = DISAS_TOO_MANY;
    }
}

/*
 * A refund must know whether the block was charged for a branch, and all that
 * the unwinder gets is an instruction's address. So add 1 to those addresses if
 * it was; ppc_countdown_unwind() takes it off. Returns the first instruction.
 */
static TCGOp *tag_insns(bool ends_in_branch)
{
    TCGOp *op, *first = NULL;

    QTAILQ_FOREACH(op, &tcg_ctx->ops, link) {
        if (op->opc == INDEX_op_insn_start) {
            uint64_t pc = tcg_get_insn_start_param(op, 0);

            tcg_set_insn_start_param(op, 0, pc + ends_in_branch);
            first = first ?: op;
        }
    }
    return first;
}

static void gen_countdown_charge(DisasContext *ctx)
{
    DisasContextBase *db = &ctx->base;
    bool ends_in_branch = insn_is_branch(ctx);
    TCGLabel *expired = gen_new_label();
    TCGLabel *resume = gen_new_label();
    TCGv_i64 left;

    tcg_ctx->emit_before_op = tag_insns(ends_in_branch);
    left = gen_add_to_field(COUNTDOWN_OFFSET,
                            -ppc_countdown_charge(db->num_insns,
                                                  ends_in_branch));
    tcg_gen_brcondi_i64(TCG_COND_LT, left, 0, expired);
    gen_set_label(resume);
    tcg_ctx->emit_before_op = NULL;

    gen_set_label(expired);
    gen_helper_countdown_expired(
        tcg_env, tcg_constant_i64(db->pc_first),
        tcg_constant_i32(db->num_insns), tcg_constant_i32(ends_in_branch),
        tcg_constant_i32(ctx->tally_masks[PPC_TALLY_LOAD]),
        tcg_constant_i32(ctx->tally_masks[PPC_TALLY_STORE]));
    tcg_gen_br(resume);
}

static void countdown_tr_tb_stop(DisasContextBase *db, CPUState *cs)
{
    DisasContext *ctx = container_of(db, DisasContext, base);

    ppc_tr_tb_stop(db, cs);
    if (countdown_is_running(ctx)) {
        gen_countdown_charge(ctx);
    }
}

/*
 * Both writers end a span, so they must end their block. spr_write_CTRL()
 * always does.
 */
static void spr_write_counted_ctrl(DisasContext *ctx, int sprn, int gprn)
{
    spr_write_CTRL(ctx, sprn, gprn);
    if (countdown_is_running(ctx)) {
        gen_helper_countdown_ctrl_written(tcg_env);
    }
}

/* LDBAR is per thread, even when the core is one LPAR. */
static void spr_write_counted_ldbar(DisasContext *ctx, int sprn, int gprn)
{
    translator_io_start(&ctx->base);
    spr_write_generic(ctx, sprn, gprn);
    /* A report of misuse gives it, so it is stored before the call. */
    gen_update_nip(ctx, ctx->cia);
    gen_helper_countdown_ldbar_written(tcg_env);
}

void ppc_countdown_hook_sprs(CPUPPCState *env)
{
    env->spr_cb[SPR_CTRL].oea_write = spr_write_counted_ctrl;
    env->spr_cb[SPR_CTRL].hea_write = spr_write_counted_ctrl;
    env->spr_cb[SPR_LDBAR].hea_write = spr_write_counted_ldbar;
}
