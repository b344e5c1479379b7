/*
 * The TCG ops that record program flow
 *
 * In FLOW_MODE_ATOMS, a direct branch shifts an atom into a word and checks for
 * room for the next. In the other modes each TB checks once as it starts, and
 * is kept short enough for the room that it finds. A branch that is indirect,
 * or far, which is to another page, also looks for its target's TB, whatever
 * the mode.
 *
 * An instruction is recorded after its last op that can fault, so one that is
 * restarted counts once. A TB serves every virtual alias and every CPU, so it
 * holds no address and no setting but the mode.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "target/arm/tcg/translate.h"
#include "target/arm/tcg/translate-a32.h"
#include "accel/tcg/hwtrace/io-flag.h"
#include "accel/tcg/hwtrace/next-block.h"
#include "tcg/tcg-temp-internal.h"
#include "port-internal.h"

#define HELPER_H "target/arm/hwtrace/helper-defs.h"
#include "exec/helper-proto.h.inc"
#include "exec/helper-gen.h.inc"
#include "exec/helper-info.c.inc"
#undef HELPER_H

#define CURSOR_START offsetof(CPUARMState, ARM_TRACE_CURSOR)
#define CURSOR_OFFSET(field) (CURSOR_START + offsetof(ARMTraceCursor, field))

QEMU_BUILD_BUG_ON(sizeof(ARMTraceCursor) * ARM_TRACE_CURSORS !=
                  HOST_ALIAS_PERIOD);
QEMU_BUILD_BUG_ON(HOST_MAY_ALIAS_TLB(CURSOR_START, sizeof(ARMTraceCursor)));
QEMU_BUILD_BUG_ON(HOST_MAY_ALIAS(CURSOR_START, sizeof(ARMTraceCursor),
                                 0, ARM_TRACE_HOT_FIELDS));
QEMU_BUILD_BUG_ON(R_TBFLAG_ANY_TRACE_MODE_MASK >> NEXT_BLOCK_CS_BASE_SHIFT);

/* Where each instruction adds bits, a TB's must fit into an empty word. */
#define MAX_BITS_PER_TB 62

static TCGv_i64 cpu_inverted_atoms;
static TCGv_i64 cpu_deadline;
static TCGv_i32 cpu_last_size;

void arm_trace_translate_init(void)
{
    cpu_inverted_atoms =
        tcg_global_mem_new_i64(tcg_env, CURSOR_OFFSET(inverted_atoms),
                               "trace_atoms");
    cpu_deadline = tcg_global_mem_new_i64(tcg_env, CURSOR_OFFSET(deadline),
                                          "trace_deadline");
    cpu_last_size = tcg_global_mem_new_i32(tcg_env, CURSOR_OFFSET(last_size),
                                           "trace_last_size");
}

static void gen_trace_shift_in(unsigned value, unsigned bits)
{
    tcg_gen_shli_i64(cpu_inverted_atoms, cpu_inverted_atoms, bits);
    tcg_gen_ori_i64(cpu_inverted_atoms, cpu_inverted_atoms,
                    extract32(~value, 0, bits));
}

static TCGv_i64 trace_load(size_t offset)
{
    TCGv_i64 value = tcg_temp_ebb_new_i64();

    tcg_gen_ld_i64(value, tcg_env, offset);
    return value;
}

static void gen_trace_if_atoms_full(TCGLabel *label)
{
    tcg_gen_brcondi_i64(TCG_COND_GE, cpu_inverted_atoms, 0, label);
}

static TCGv_ptr trace_next_entry(void)
{
    TCGv_ptr next = tcg_temp_ebb_new_ptr();

    tcg_gen_ld_ptr(next, tcg_env, CURSOR_OFFSET(next));
    return next;
}

static void gen_trace_if_log_full(TCGv_ptr next, TCGLabel *label)
{
    TCGv_i64 used = tcg_temp_ebb_new_i64();

    tcg_gen_extu_ptr_i64(used, next);
    tcg_gen_brcond_i64(TCG_COND_GEU, used, trace_load(CURSOR_OFFSET(full)),
                       label);
}

/* Fill the entry at @next, which moves on. @first is its first word. */
static void gen_trace_append(TCGv_ptr next, TCGv_i64 first, TCGv_i64 target,
                             unsigned flags)
{
    tcg_gen_st_i64(first, next, offsetof(FlowEntry, atoms));
    tcg_gen_st_i64(target, next, offsetof(FlowEntry, target));
    tcg_gen_st_i32(tcg_constant_i32(flags), next, offsetof(FlowEntry, flags));
    tcg_gen_addi_ptr(next, next, sizeof(FlowEntry));
    tcg_gen_st_ptr(next, tcg_env, CURSOR_OFFSET(next));
}

/* End an entry with the indirect branch whose atom is the last. */
static void gen_trace_append_indirect(TCGv_ptr next, TCGv_i64 target)
{
    TCGv_i64 atoms = tcg_temp_ebb_new_i64();

    tcg_gen_not_i64(atoms, cpu_inverted_atoms);
    tcg_gen_movi_i64(cpu_inverted_atoms, ~FLOW_EMPTY);
    gen_trace_append(next, atoms, target, FLOW_TAKEN | FLOW_INDIRECT);
}

/* The caller branches to its start, with the PC up to date, and sets its end. */
static ARMTraceDetour *trace_new_detour(DisasContext *s)
{
    ARMTraceDetour *detour = &s->trace.detours[s->trace.detour_count++];

    assert(s->trace.detour_count <= ARRAY_SIZE(s->trace.detours));
    detour->start = gen_new_label();
    detour->resume = gen_new_label();
    return detour;
}

/* A near branch in FLOW_MODE_ATOMS, with the PC at its target. */
static void gen_trace_atom(DisasContext *s, bool taken)
{
    ARMTraceDetour *detour = trace_new_detour(s);

    gen_trace_shift_in(taken, 1);
    gen_trace_if_atoms_full(detour->start);
    gen_set_label(detour->resume);
}

static unsigned trace_bits_per_insn(DisasContext *s)
{
    return s->trace.mode == FLOW_MODE_BLOCKS ? FLOW_STEP_BITS : 1;
}

void gen_trace_tb_start(DisasContext *s, TCGv_i64 a64_pc, TCGv_i32 a32_pc)
{
    ARMTraceDisas *trace = &s->trace;
    unsigned mode = EX_TBFLAG_ANY(arm_tbflags_from_tb(s->base.tb), TRACE_MODE);
    ARMTraceDetour *detour;

    *trace = (ARMTraceDisas) {
        .mode = mode & ~FLOW_MODE_LIMITED,
        .limits = mode & FLOW_MODE_LIMITED,
        .pc = a64_pc,
        .a32_pc = a32_pc,
    };
    if (mode == FLOW_MODE_OFF || mode == FLOW_MODE_ATOMS) {
        return;
    }
    if (!trace->limits) {
        detour = trace_new_detour(s);
        if (a64_pc) {
            gen_trace_if_log_full(trace_next_entry(), detour->start);
        } else {
            s->base.max_insns = MIN(s->base.max_insns,
                                    MAX_BITS_PER_TB / trace_bits_per_insn(s));
            tcg_gen_brcondi_i64(TCG_COND_LEU, cpu_inverted_atoms, 0,
                                detour->start);
            trace->room_check = tcg_last_op();
        }
        gen_set_label(detour->resume);
    }
    if (a64_pc) {
        trace->first_pc = tcg_temp_new_i64();
        tcg_gen_mov_i64(trace->first_pc, a64_pc);
    }
}

/* The address just past the present A64 instruction. */
static TCGv_i64 trace_a64_end(DisasContext *s)
{
    TCGv_i64 end = tcg_temp_new_i64();

    tcg_gen_addi_i64(end, s->trace.first_pc,
                     s->base.pc_next - s->base.pc_first);
    return end;
}

/*
 * Likewise, for a branch that has moved the PC @diff bytes. This keeps no value
 * alive through the whole TB.
 */
static TCGv_i64 trace_a64_direct_end(DisasContext *s, int64_t diff)
{
    TCGv_i64 end = tcg_temp_new_i64();

    tcg_gen_addi_i64(end, s->trace.pc, FLOW_A64_SIZE - diff);
    return end;
}

static void gen_trace_limit(TCGv_i64 end, unsigned flags)
{
    gen_helper_trace_limit(tcg_env, end, tcg_constant_i32(flags));
}

void gen_trace_tb_end(DisasContext *s)
{
    if (s->trace.room_check) {
        unsigned bits = s->base.num_insns * trace_bits_per_insn(s);
        TCGv_i64 too_full = tcg_constant_i64(~(1ULL << (64 - bits)));

        tcg_set_insn_param(s->trace.room_check, 1, tcgv_i64_arg(too_full));
    }
    for (unsigned i = 0; i < s->trace.detour_count; i++) {
        ARMTraceDetour *detour = &s->trace.detours[i];

        gen_set_label(detour->start);
        if (s->trace.limits) {
            gen_trace_limit(trace_a64_direct_end(s, detour->diff),
                            detour->flags);
        } else {
            gen_helper_trace_make_room(tcg_env);
        }
        tcg_gen_br(detour->resume);
    }
}

static bool trace_has_unit(DisasContext *s)
{
    return tb_cflags(s->base.tb) & R_CF_TRACE_ACCESS_MASK;
}

void gen_trace_finish(DisasContext *s)
{
    if (trace_has_unit(s)) {
        io_flag_drop_if_needless();
    }
}

/* Whether a branch may go straight on to the TB that it finds. */
static bool trace_can_jump(DisasContext *s)
{
    return trace_has_unit(s) && !s->ss_active &&
           next_block_is_usable(s->base.tb);
}

static bool trace_is_far(DisasContext *s, int64_t diff)
{
    return trace_can_jump(s) &&
           !translator_use_goto_tb(&s->base, s->pc_curr + diff);
}

/* The key for @flags, with the field at @offset put in at bit @shift. */
static TCGv_i64 trace_key_with(CPUARMTBFlags flags, size_t offset, int shift)
{
    TCGv_i64 key = tcg_temp_ebb_new_i64();

    tcg_gen_ld8u_i64(key, tcg_env, offset);
    tcg_gen_shli_i64(key, key, NEXT_BLOCK_CS_BASE_SHIFT + shift);
    tcg_gen_ori_i64(key, key, next_block_key(flags.flags, flags.flags2));
    return key;
}

/* A branch's target has the branch's own flags, but for these few. */
static void gen_trace_probe(DisasContext *s, TCGLabel *miss)
{
    CPUARMTBFlags flags = arm_tbflags_from_tb(s->base.tb);
    TCGv_i64 pc = s->trace.pc, key;

    if (!s->aarch64) {
        /* A branch is the last of its IT block. */
        DP_TBFLAG_AM32(flags, CONDEXEC, 0);
        DP_TBFLAG_AM32(flags, THUMB, 0);
        key = trace_key_with(flags, offsetof(CPUARMState, thumb),
                             R_TBFLAG_AM32_THUMB_SHIFT);
        pc = tcg_temp_ebb_new_i64();
        tcg_gen_extu_i32_i64(pc, s->trace.a32_pc);
    } else {
        DP_TBFLAG_A64(flags, BTYPE, 0);
        key = s->btype >= 0 ?
              tcg_constant_i64(next_block_key(flags.flags, flags.flags2)) :
              trace_key_with(flags, offsetof(CPUARMState, btype) +
                                        (HOST_BIG_ENDIAN ? 3 : 0),
                             R_TBFLAG_A64_BTYPE_SHIFT);
    }
    gen_next_block_probe(pc, key, miss);
}

/*
 * Leave the TB for the PC. Code before this may branch to @full, if not NULL, to
 * make room. Whatever the translator emits next on this path is dead,
 * and is dropped.
 */
static void gen_trace_jump(DisasContext *s, TCGLabel *full)
{
    TCGLabel *miss = full ?: gen_new_label();

    gen_trace_probe(s, miss);
    if (full) {
        gen_helper_trace_make_room_if_full(tcg_env);
    }
    gen_next_block_lookup();
    s->base.is_jmp = DISAS_NORETURN;
}

static void gen_trace_far_atom(DisasContext *s)
{
    TCGLabel *miss = gen_new_label();

    gen_trace_shift_in(FLOW_TAKEN, 1);
    gen_trace_if_atoms_full(miss);
    gen_trace_jump(s, miss);
}

static void gen_trace_indirect_atom(DisasContext *s, TCGv_i64 target)
{
    TCGLabel *miss = gen_new_label();
    TCGv_ptr next = trace_next_entry();

    gen_trace_shift_in(FLOW_TAKEN, 1);
    gen_trace_append_indirect(next, target);
    gen_trace_if_log_full(next, miss);
    gen_trace_jump(s, miss);
}

static void gen_trace_if_at_or_above(TCGv_i64 address, TCGv_i64 high,
                                     TCGLabel *label)
{
    tcg_gen_brcond_i64(TCG_COND_GEU, address, high, label);
}

static void gen_trace_if_below_range(TCGv_i64 address, TCGLabel *label)
{
    tcg_gen_brcond_i64(TCG_COND_LTU, address, trace_load(CURSOR_OFFSET(low)),
                       label);
}

/*
 * The block began within the range. So it is enough to check the higher of the
 * branch and its target, and the target if it may be below.
 */
static void gen_trace_direct_limits(DisasContext *s, int64_t diff,
                                    TCGLabel *reached)
{
    TCGv_i64 pc = s->trace.pc, highest = tcg_temp_ebb_new_i64();

    if (s->trace.limits & FLOW_MODE_BUDGET) {
        tcg_gen_addi_i64(cpu_deadline, cpu_deadline, diff - FLOW_A64_SIZE);
        tcg_gen_brcond_i64(TCG_COND_GE, pc, cpu_deadline, reached);
    }
    if (s->trace.limits & FLOW_MODE_RANGE) {
        tcg_gen_subi_i64(highest, pc, MIN(diff, 0));
        gen_trace_if_at_or_above(highest, trace_load(CURSOR_OFFSET(high)),
                                 reached);
        if (diff < 0 || !translator_is_same_page(&s->base, s->pc_curr + diff)) {
            gen_trace_if_below_range(pc, reached);
        }
    }
}

static void gen_trace_limited_direct(DisasContext *s, int64_t diff,
                                     unsigned flags)
{
    ARMTraceDetour *detour = trace_new_detour(s);

    detour->diff = diff;
    detour->flags = flags;
    gen_trace_shift_in(flags & FLOW_TAKEN, 1);
    gen_trace_direct_limits(s, diff, detour->start);
    gen_trace_if_atoms_full(detour->start);
    gen_set_label(detour->resume);
}

static void gen_trace_limited_indirect(DisasContext *s, TCGv_i64 target)
{
    TCGLabel *reached = gen_new_label(), *done = gen_new_label();
    TCGv_i64 end = trace_a64_end(s), high;
    TCGv_ptr next;

    gen_trace_shift_in(FLOW_TAKEN, 1);
    if (s->trace.limits & FLOW_MODE_BUDGET) {
        tcg_gen_sub_i64(cpu_deadline, cpu_deadline, end);
        tcg_gen_add_i64(cpu_deadline, cpu_deadline, target);
        tcg_gen_brcond_i64(TCG_COND_GE, target, cpu_deadline, reached);
    }
    if (s->trace.limits & FLOW_MODE_RANGE) {
        high = trace_load(CURSOR_OFFSET(high));
        tcg_gen_brcond_i64(TCG_COND_GTU, end, high, reached);
        gen_trace_if_at_or_above(target, high, reached);
        gen_trace_if_below_range(target, reached);
    }
    next = trace_next_entry();
    gen_trace_if_log_full(next, reached);
    gen_trace_append_indirect(next, target);
    if (trace_can_jump(s)) {
        gen_trace_jump(s, NULL);
        s->base.is_jmp = DISAS_JUMP;
    }
    tcg_gen_br(done);

    gen_set_label(reached);
    gen_trace_limit(end, FLOW_TAKEN | FLOW_INDIRECT);
    gen_set_label(done);
}

static void gen_trace_a64_direct(DisasContext *s, int64_t diff, unsigned flags)
{
    bool far = (flags & FLOW_TAKEN) && trace_is_far(s, diff);

    if (s->trace.mode == FLOW_MODE_OFF && !far) {
        return;
    }
    gen_a64_update_pc(s, diff);
    if (s->trace.limits) {
        gen_trace_limited_direct(s, diff, flags);
    } else if (s->trace.mode == FLOW_MODE_BLOCKS) {
        gen_trace_append(trace_next_entry(), trace_a64_direct_end(s, diff),
                         s->trace.pc, flags | FLOW_WAYPOINT);
    } else if (s->trace.mode == FLOW_MODE_ATOMS && far) {
        gen_trace_far_atom(s);
        return;
    } else if (s->trace.mode == FLOW_MODE_ATOMS) {
        gen_trace_atom(s, flags & FLOW_TAKEN);
    }
    if (far) {
        gen_trace_jump(s, NULL);
    }
}

void gen_trace_a64_taken(DisasContext *s, int64_t diff, bool link)
{
    gen_trace_a64_direct(s, diff, FLOW_TAKEN | (link ? FLOW_LINK : 0));
}

void gen_trace_a64_not_taken(DisasContext *s)
{
    gen_trace_a64_direct(s, FLOW_A64_SIZE, 0);
}

static void gen_trace_a64_indirect(DisasContext *s)
{
    /* Of the branches to a register, only BLR and its kin have bit 21. */
    unsigned link = extract32(s->insn, 21, 1) ? FLOW_LINK : 0;
    unsigned flags = FLOW_TAKEN | FLOW_INDIRECT;
    TCGv_i64 target = tcg_temp_ebb_new_i64();

    tcg_gen_andi_i64(target, s->trace.pc, ~3);
    if (s->trace.limits) {
        gen_trace_limited_indirect(s, target);
    } else if (s->trace.mode == FLOW_MODE_BLOCKS) {
        gen_trace_append(trace_next_entry(), trace_a64_end(s), target,
                         flags | FLOW_WAYPOINT | link);
    } else if (trace_can_jump(s)) {
        gen_trace_indirect_atom(s, target);
    } else {
        gen_trace_shift_in(FLOW_TAKEN, 1);
        gen_helper_trace_entry(tcg_env, tcg_constant_i32(flags));
    }
}

void gen_trace_a64_tb_stop(DisasContext *s)
{
    if (s->base.is_jmp == DISAS_JUMP && s->trace.mode != FLOW_MODE_OFF) {
        gen_trace_a64_indirect(s);
    }
    if (s->base.is_jmp == DISAS_JUMP && trace_can_jump(s)) {
        gen_trace_jump(s, NULL);
    }
}

void gen_trace_a64_return(DisasContext *s)
{
    if (s->trace.mode == FLOW_MODE_BLOCKS || s->trace.limits) {
        tcg_gen_st_i64(trace_a64_end(s), tcg_env, CURSOR_OFFSET(end));
    }
}

bool gen_trace_a64_barrier(DisasContext *s)
{
    if (s->trace.mode == FLOW_MODE_OFF) {
        return false;
    }
    gen_a64_update_pc(s, 4);
    gen_helper_trace_barrier(tcg_env);
    /* The mode may have changed, so the next TB is not a fixed one. */
    s->base.is_jmp = DISAS_UPDATE_NOCHAIN;
    return true;
}

/* Record an AArch32 instruction, apart from what it does as a branch. */
static void gen_trace_a32_step(DisasContext *s, bool executed)
{
    switch (s->trace.mode) {
    case FLOW_MODE_ATOMS:
        if (executed && s->base.is_jmp == DISAS_WFI) {
            tcg_gen_shli_i32(cpu_last_size, cpu_last_size, ARM_TRACE_SIZE_BITS);
            tcg_gen_ori_i32(cpu_last_size, cpu_last_size, curr_insn_len(s));
        } else {
            tcg_gen_movi_i32(cpu_last_size, curr_insn_len(s));
        }
        break;
    case FLOW_MODE_INSTRUCTIONS:
        gen_trace_shift_in(executed, 1);
        break;
    case FLOW_MODE_BLOCKS:
        gen_trace_shift_in((curr_insn_len(s) == 4 ? FLOW_STEP_WIDE : 0) |
                           (executed ? FLOW_STEP_EXECUTED : 0), FLOW_STEP_BITS);
        break;
    }
}

/* The branch goes on @diff bytes, unless it has written the PC. */
static void gen_trace_a32_branch(DisasContext *s, int64_t diff, unsigned flags)
{
    bool taken = flags & FLOW_TAKEN;
    bool needs_entry =
        s->trace.mode == FLOW_MODE_BLOCKS || (flags & FLOW_INDIRECT);

    if (s->pc_save != -1) {
        gen_update_pc(s, diff);
    }
    if (s->trace.mode != FLOW_MODE_ATOMS) {
        gen_trace_a32_step(s, taken);
    } else {
        tcg_gen_movi_i32(cpu_last_size, 0);
        if (needs_entry) {
            gen_trace_shift_in(taken, 1);
        } else {
            gen_trace_atom(s, taken);
        }
    }
    if (needs_entry) {
        flags |= FLOW_WAYPOINT | (taken && s->trace.link ? FLOW_LINK : 0);
        gen_helper_trace_entry(tcg_env, tcg_constant_i32(flags));
    }
}

/* The PC, as a protocol gives it. A misaligned one is about to fault. */
static TCGv_i64 trace_a32_address(DisasContext *s)
{
    TCGv_i32 thumb = tcg_temp_ebb_new_i32(), mask = tcg_temp_ebb_new_i32();
    TCGv_i64 address = tcg_temp_ebb_new_i64();

    tcg_gen_ld8u_i32(thumb, tcg_env, offsetof(CPUARMState, thumb));
    tcg_gen_add_i32(mask, thumb, thumb);
    tcg_gen_ori_i32(mask, mask, ~3);
    tcg_gen_and_i32(mask, mask, s->trace.a32_pc);
    tcg_gen_or_i32(mask, mask, thumb);
    tcg_gen_extu_i32_i64(address, mask);
    return address;
}

/* The instruction has written the PC. */
static void gen_trace_a32_indirect(DisasContext *s)
{
    bool jumps = s->base.is_jmp == DISAS_JUMP && !s->condexec_mask &&
                 trace_can_jump(s);

    if (jumps && s->trace.mode == FLOW_MODE_ATOMS) {
        tcg_gen_movi_i32(cpu_last_size, 0);
    }
    if (jumps && (s->trace.mode == FLOW_MODE_ATOMS ||
                  s->trace.mode == FLOW_MODE_INSTRUCTIONS)) {
        gen_trace_indirect_atom(s, trace_a32_address(s));
        return;
    }
    if (s->trace.mode != FLOW_MODE_OFF) {
        gen_trace_a32_branch(s, 0, FLOW_TAKEN | FLOW_INDIRECT);
    }
    if (jumps) {
        gen_trace_jump(s, NULL);
    }
}

/* Of a direct branch. */
static bool trace_is_blx(DisasContext *s)
{
    return s->trace.link && (s->thumb ? !extract32(s->insn, 12, 1) :
                                        extract32(s->insn, 28, 4) == 0xf);
}

void gen_trace_a32_taken(DisasContext *s, int64_t diff)
{
    bool far = trace_is_far(s, diff);

    s->trace.recorded = true;
    if (s->trace.mode == FLOW_MODE_ATOMS) {
        /* Taken or not, this clears the size, so spare the last one's store. */
        tcg_ctx->emit_before_op = s->base.insn_start;
        tcg_gen_discard_i32(cpu_last_size);
        tcg_ctx->emit_before_op = NULL;
    }
    if (far && s->trace.mode == FLOW_MODE_ATOMS) {
        gen_update_pc(s, diff);
        tcg_gen_movi_i32(cpu_last_size, 0);
        gen_trace_far_atom(s);
        return;
    }
    if (s->trace.mode != FLOW_MODE_OFF) {
        bool indirect = s->trace.mode == FLOW_MODE_INSTRUCTIONS &&
                        trace_is_blx(s);

        gen_trace_a32_branch(s, diff,
                             FLOW_TAKEN | (indirect ? FLOW_INDIRECT : 0));
    }
    if (far) {
        gen_update_pc(s, diff);
        gen_trace_jump(s, NULL);
    }
}

void gen_trace_a32_return(DisasContext *s)
{
    gen_trace_a32_step(s, true);
    s->trace.recorded = true;
}

void gen_trace_a32_emulated(DisasContext *s)
{
    gen_trace_a32_step(s, true);
}

/* MCR p15, 0, Rt, c7, c5, 4, in A32 or T32 */
static bool trace_is_cp15_isb(DisasContext *s)
{
    return curr_insn_len(s) == 4 && (s->insn & 0x0fff0fff) == 0x0e070f95;
}

void gen_trace_a32_executed(DisasContext *s)
{
    ARMTraceDisas *trace = &s->trace;

    if (trace->recorded || s->base.is_jmp == DISAS_NORETURN) {
        return;
    }

    if (s->pc_save == -1) {
        /* The translator has lost track of the PC: something wrote it. */
        gen_trace_a32_indirect(s);
        trace->recorded = true;
    } else if (trace->mode != FLOW_MODE_OFF &&
               (trace->barrier || trace_is_cp15_isb(s))) {
        gen_trace_a32_step(s, true);
        /* gen_lookup_tb() has moved the PC on, without a note in pc_save. */
        if (s->base.is_jmp != DISAS_EXIT) {
            gen_update_pc(s, curr_insn_len(s));
        }
        gen_helper_trace_barrier(tcg_env);
        if (s->base.is_jmp == DISAS_NEXT || s->base.is_jmp == DISAS_TOO_MANY) {
            s->base.is_jmp = DISAS_UPDATE_NOCHAIN;
        }
        trace->recorded = true;
    } else {
        gen_trace_a32_step(s, true);
    }
}

void gen_trace_a32_skipped(DisasContext *s)
{
    if (s->trace.mode == FLOW_MODE_OFF) {
        return;
    }
    if (s->trace.recorded) {
        gen_trace_a32_branch(s, curr_insn_len(s), 0);
    } else {
        gen_trace_a32_step(s, false);
    }
}

void gen_trace_a32_rejoin(DisasContext *s)
{
    TCGLabel *joined;

    if (s->trace.mode == FLOW_MODE_OFF) {
        return;
    }
    joined = gen_new_label();
    tcg_gen_br(joined);
    gen_set_label(s->condlabel.label);
    gen_trace_a32_step(s, false);
    s->condlabel.label = joined;
}
