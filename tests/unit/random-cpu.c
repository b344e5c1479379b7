/*
 * A CPU that runs a random program and feeds a tracer
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tests/unit/random-cpu.h"

#define AARCH32_REGIONS 4
#define BRANCH_REACH 30
#define CALL_DEPTH 32

/* Near and far enough apart to need every size of address packet. */
static const uint64_t bases[MAX_REGIONS] = {
    0x8000, 0xc0f08000, 0xa000 | FLOW_THUMB, 0x01230000 | FLOW_THUMB,
    0x400000, 0x7f400000, 0xffff800012340000,
};

static const uint32_t a64_opcodes[INSN__MAX] = {
    0xd503201f, 0x91000400, 0x14000000, 0x54000001, 0x94000000,
    0xd61f0000, 0xd63f0000, 0xd65f03c0, 0xd5033fdf, 0xd69f03e0,
};

static const uint32_t a32_opcodes[INSN__MAX] = {
    0xe1a00000, 0x11a00000, 0xea000000, 0x1a000000, 0xeb000000,
    0xe12fff10, 0xe12fff30, 0xe12fff1e, 0xf57ff06f, 0xe1b0f00e,
};

/* With the first halfword in the low bits. */
static const uint32_t t32_opcodes[INSN__MAX] = {
    0xbf00, 0x8000f3af, 0xe000, 0xd100, 0xf800f000,
    0x4700, 0x4780, 0x4770, 0x8f6ff3bf, 0x8f00f3de,
};

static bool one_in(RandomCPU *cpu, int n)
{
    return g_rand_int_range(cpu->rand, 0, n) == 0;
}

static uint32_t assemble(const Insn *insn)
{
    int32_t offset = insn->target ? insn->target->address - insn->address : 0;

    if (insn->aarch64) {
        return a64_opcodes[insn->kind] |
               (insn->kind == INSN_B_COND ? (offset / 4 & 0x7ffff) << 5 :
                                            offset / 4 & 0x3ffffff);
    }
    if (!(insn->address & FLOW_THUMB)) {
        return a32_opcodes[insn->kind] |
               (insn->target ? (offset - 8) / 4 & 0xffffff : 0);
    }
    offset = (offset - 4) / 2;
    switch (insn->kind) {
    case INSN_B:
        return t32_opcodes[INSN_B] | (offset & 0x7ff);
    case INSN_B_COND:
        return t32_opcodes[INSN_B_COND] | (offset & 0xff);
    case INSN_BL:
        return t32_opcodes[INSN_BL] | (offset & 0x7ff) << 16 |
               (offset >> 11 & 0x7ff);
    default:
        return t32_opcodes[insn->kind];
    }
}

static InsnKind random_kind(RandomCPU *cpu)
{
    if (!one_in(cpu, 3)) {
        return one_in(cpu, 3) ? INSN_OTHER : INSN_PLAIN;
    }
    return one_in(cpu, 3) ? g_rand_int_range(cpu->rand, INSN_B, INSN__MAX) :
                            INSN_B_COND;
}

static void make_region(RandomCPU *cpu, unsigned n)
{
    Region *region = &cpu->regions[n];
    uint64_t address = bases[n];

    for (int i = 0; i < REGION_INSNS; i++) {
        Insn *insn = &region->insns[i];
        int target = i + g_rand_int_range(cpu->rand, -BRANCH_REACH,
                                          BRANCH_REACH);

        insn->address = address;
        insn->aarch64 = n >= AARCH32_REGIONS;
        insn->kind = i == REGION_INSNS - 1 ? INSN_BR : random_kind(cpu);
        insn->size = (address & FLOW_THUMB) &&
                     t32_opcodes[insn->kind] <= 0xffff ? 2 : 4;
        if (insn->kind >= INSN_B && insn->kind <= INSN_BL) {
            insn->target = &region->insns[CLAMP(target, 0, REGION_INSNS - 1)];
        }
        address += insn->size;
    }
    for (Insn *insn = region->insns; insn < region->insns + REGION_INSNS;
         insn++) {
        uint32_t opcode = GUINT32_TO_LE(assemble(insn));

        memcpy(region->code + (insn->address - bases[n]), &opcode, insn->size);
    }
}

RandomCPU *random_cpu_new(GRand *rand, bool aarch64)
{
    RandomCPU *cpu = g_new0(RandomCPU, 1);

    cpu->rand = rand;
    cpu->executed = g_array_new(false, false, sizeof(Executed));
    cpu->region_count = aarch64 ? MAX_REGIONS : AARCH32_REGIONS;
    for (unsigned i = 0; i < cpu->region_count; i++) {
        make_region(cpu, i);
    }
    return cpu;
}

void random_cpu_free(RandomCPU *cpu)
{
    g_array_unref(cpu->executed);
    g_free(cpu);
}

static int compare_address(const void *key, const void *insn)
{
    uint64_t wanted = *(const uint64_t *)key;

    return (wanted > insn_address(insn)) - (wanted < insn_address(insn));
}

const Insn *random_cpu_find(const RandomCPU *cpu, uint64_t address)
{
    const Insn *insn = NULL;

    for (unsigned i = 0; i < cpu->region_count && !insn; i++) {
        insn = bsearch(&address, cpu->regions[i].insns, REGION_INSNS,
                       sizeof(Insn), compare_address);
    }
    return insn;
}

static void hand_over(RandomCPU *cpu, bool current)
{
    if (cpu->logged) {
        tracer_log(cpu->tracer, cpu->log, cpu->logged, current);
        cpu->logged = 0;
    }
}

static void append(RandomCPU *cpu, uint64_t word, uint64_t target,
                   unsigned flags, bool current)
{
    cpu->log[cpu->logged++] = (FlowEntry) { { word }, target, flags };
    cpu->atoms = FLOW_EMPTY;
    if (cpu->logged >= tracer_batch_size(cpu->tracer)) {
        hand_over(cpu, current);
    }
}

static void catch_up(RandomCPU *cpu, uint64_t end, uint64_t target,
                     unsigned flags)
{
    FlowProgress progress = { cpu->atoms, end, cpu->excess, target, flags };

    cpu->limits = tracer_catch_up(cpu->tracer, cpu->log, cpu->logged,
                                  &progress);
    cpu->excess = -(int64_t)cpu->limits.budget;
    cpu->atoms = FLOW_EMPTY;
    cpu->logged = 0;
}

static void record_limited(RandomCPU *cpu, const Insn *insn, uint64_t target,
                           unsigned flags)
{
    const FlowLimits *limits = &cpu->limits;
    uint64_t end = insn->address + FLOW_A64_SIZE;
    uint64_t atoms = cpu->atoms << 1 | (flags & FLOW_TAKEN);
    bool spent, strayed;

    cpu->excess += FLOW_A64_SIZE;
    if (!flags) {
        /* As when a sink asks for a flush. */
        if (insn->kind < INSN_B && one_in(cpu, 500)) {
            catch_up(cpu, end, end, 0);
        }
        return;
    }
    spent = (cpu->mode & FLOW_MODE_BUDGET) && cpu->excess >= 0;
    strayed = (cpu->mode & FLOW_MODE_RANGE) &&
              (end > limits->high || target >= limits->high ||
               target < limits->low);

    if (!spent && !strayed && !(flags & FLOW_INDIRECT) && !(atoms >> 63)) {
        cpu->atoms = atoms;
    } else if (strayed || (spent && !limits->period) ||
               cpu->logged >= limits->entries) {
        catch_up(cpu, end, target, flags);
    } else {
        cpu->log[cpu->logged++] = (FlowEntry) {
            { atoms }, target, flags | (spent ? FLOW_PERIOD : 0), cpu->excess,
        };
        cpu->atoms = FLOW_EMPTY;
        cpu->excess = spent ? -(int64_t)limits->period : cpu->excess;
    }
}

static void send_break(RandomCPU *cpu, FlowBreakKind kind, uint64_t end,
                       const Insn *target)
{
    FlowBreak brk = {
        .kind = kind,
        .exception = g_rand_int_range(cpu->rand, 0, FLOW_EXCEPTION__MAX),
        .end = end,
        .last_size = cpu->last_size,
        .target = target->address,
    };

    if (cpu->mode & FLOW_MODE_LIMITED) {
        catch_up(cpu, end, end, 0);
    } else if (cpu->atoms != FLOW_EMPTY) {
        append(cpu, cpu->atoms, 0, 0, false);
    }
    hand_over(cpu, false);

    if (one_in(cpu, 2)) {
        cpu->context.context_id = g_rand_int(cpu->rand);
    }
    if (kind != FLOW_BREAK_BARRIER) {
        cpu->context.el = g_rand_int_range(cpu->rand, 0, 3);
    }
    cpu->context.aarch64 = target->aarch64;
    brk.context = cpu->context;
    cpu->mode = tracer_break(cpu->tracer, &brk);
    cpu->last_size = 0;
}

/* Log an instruction. @flags is 0 unless it is a branch. */
static void record(RandomCPU *cpu, const Insn *insn, bool executed,
                   const Insn *next, unsigned flags)
{
    bool full;

    cpu->last_size = flags ? 0 : insn->size;
    switch (cpu->mode) {
    case FLOW_MODE_OFF:
        return;
    case FLOW_MODE_ATOMS:
        if (flags) {
            cpu->atoms = cpu->atoms << 1 | executed;
        }
        break;
    case FLOW_MODE_INSTRUCTIONS:
        cpu->atoms = cpu->atoms << 1 | executed;
        break;
    case FLOW_MODE_BLOCKS:
        if (insn->aarch64) {
            if (flags) {
                append(cpu, insn->address + 4, next->address, flags, true);
            }
            return;
        }
        cpu->atoms = cpu->atoms << FLOW_STEP_BITS | executed |
                     (insn->size == 4 ? FLOW_STEP_WIDE : 0);
        break;
    default:
        record_limited(cpu, insn, next->address, flags);
        return;
    }

    full = cpu->atoms >> (cpu->mode == FLOW_MODE_BLOCKS ? 62 : 63);
    if (full || (flags & FLOW_INDIRECT) ||
        (flags && cpu->mode == FLOW_MODE_BLOCKS)) {
        append(cpu, cpu->atoms, next->address, flags,
               insn->kind != INSN_ERET && insn->kind != INSN_ISB);
    }
}

/* A few favourites, so that addresses repeat. */
static const Insn *random_target(RandomCPU *cpu, unsigned first, unsigned end)
{
    Region *region = &cpu->regions[g_rand_int_range(cpu->rand, first, end)];

    return &region->insns[g_rand_int_range(cpu->rand, 0, one_in(cpu, 2) ?
                                                         2 : REGION_INSNS)];
}

static const Insn *indirect_target(RandomCPU *cpu, const Insn *insn)
{
    return insn->aarch64 ? random_target(cpu, AARCH32_REGIONS, MAX_REGIONS) :
                           random_target(cpu, 0, AARCH32_REGIONS);
}

/* Run @insn, and return the next. @calls holds the return addresses. */
static const Insn *execute(RandomCPU *cpu, const Insn *insn, GQueue *calls,
                           int taken_percent)
{
    Executed executed = { insn, cpu->context.context_id };
    bool passes = g_rand_int_range(cpu->rand, 0, 100) < taken_percent;
    unsigned flags = FLOW_WAYPOINT | FLOW_TAKEN;
    const Insn *next = insn->target;

    g_array_append_val(cpu->executed, executed);
    switch (insn->kind) {
    case INSN_PLAIN:
    case INSN_OTHER:
        record(cpu, insn, passes || insn->kind == INSN_PLAIN ||
                          (insn->address & FLOW_THUMB), insn + 1, 0);
        return insn + 1;
    case INSN_ISB:
    case INSN_ERET:
        next = insn->kind == INSN_ISB ? insn + 1 :
               random_target(cpu, 0, cpu->region_count);
        record(cpu, insn, true, next, 0);
        send_break(cpu, insn->kind == INSN_ISB ? FLOW_BREAK_BARRIER :
                                                 FLOW_BREAK_RETURN,
                   insn->address + insn->size, next);
        return next;
    case INSN_B_COND:
        if (!passes) {
            record(cpu, insn, false, insn + 1, FLOW_WAYPOINT);
            return insn + 1;
        }
        break;
    case INSN_RET:
        next = g_queue_pop_head(calls);
        break;
    default:
        break;
    }

    if (!next || next->aarch64 != insn->aarch64) {
        next = indirect_target(cpu, insn);
    }
    if (insn->kind == INSN_BL || insn->kind == INSN_BLR) {
        flags |= FLOW_LINK;
        g_queue_push_head(calls, (Insn *)insn + 1);
        if (calls->length > CALL_DEPTH) {
            g_queue_pop_tail(calls);
        }
    }
    record(cpu, insn, true, next, flags | (insn->target ? 0 : FLOW_INDIRECT));
    return next;
}

void random_cpu_run(RandomCPU *cpu, Tracer *tracer, unsigned count)
{
    static const int taken_percents[] = { 0, 50, 50, 90, 100 };
    const Insn *insn = random_target(cpu, 0, cpu->region_count);
    GQueue calls = G_QUEUE_INIT;
    int taken_percent = 50;
    bool ended_block = false;

    cpu->tracer = tracer;
    cpu->atoms = FLOW_EMPTY;
    send_break(cpu, FLOW_BREAK_RESTART, 0, insn);

    while (cpu->executed->len < count || !ended_block) {
        if (one_in(cpu, 300)) {
            Executed exception = { NULL, cpu->context.context_id };
            const Insn *vector = random_target(cpu, 0, cpu->region_count);

            g_array_append_val(cpu->executed, exception);
            send_break(cpu, FLOW_BREAK_EXCEPTION, insn->address, vector);
            insn = vector;
            taken_percent = taken_percents[g_rand_int_range(
                cpu->rand, 0, G_N_ELEMENTS(taken_percents))];
        }
        ended_block = insn->kind >= INSN_B;
        insn = execute(cpu, insn, &calls, taken_percent);
    }

    cpu->context.prohibited = true;
    send_break(cpu, FLOW_BREAK_RESTART, insn->address, insn);
    tracer_flush(tracer);
    g_queue_clear(&calls);
}
