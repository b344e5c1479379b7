/*
 * An Arm CPU's caches, TLBs and predictor: feeding the model what the CPU does
 *
 * The reference is the Arm Architecture Reference Manual for A-profile
 * (Arm DDI 0487).
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "compat/qemu-series.h"
#include "caches.h"
#include "internals.h"

#define HELPER_H "target/arm/hwtrace/helper-defs.h"
#include "exec/helper-proto.h.inc"
#undef HELPER_H

/* In accesses. A fixed length could fall in step with SPE's interval. */
#define MIN_TURN 4
#define TURN_SPREAD 16
/* Most lines that change hands once are not fought over. */
#define FIRST_TURN 256

/* The top half of a memory attribute, as in MAIR_ELx */
#define ATTRIBUTE_DEVICE 0
#define ATTRIBUTE_NON_CACHEABLE 4

/* A system instruction, by its op1, CRn, CRm and op2 */
#define SYS(op1, crn, crm, op2) ((op1) << 11 | (crn) << 7 | (crm) << 3 | (op2))

FIELD(TLBI_RANGE, BASE, 0, 37)
FIELD(TLBI_RANGE, NUM, 39, 5)
FIELD(TLBI_RANGE, SCALE, 44, 2)
FIELD(TLBI_RANGE, GRANULE, 46, 2)

static bool arm_caches_walk(Core *core, AccessKind kind, uint64_t address,
                            Translation *t)
{
    CPUARMState *env = &container_of(core, ARMCaches, core)->cpu->env;
    MMUAccessType type = kind == ACCESS_FETCH ? MMU_INST_FETCH : MMU_DATA_LOAD;
    /* The second is for LDTR and its kin, where PAN hides the page. */
    int indexes[] = {
        arm_env_mmu_index(env), arm_to_core_mmu_idx(arm_mmu_idx_el(env, 0)),
    };
    CPUTLBEntryFull *full;
    unsigned attribute;
    void *host;

    for (int i = 0; i < ARRAY_SIZE(indexes); i++) {
        probe_access_full(env, address, 0, type, indexes[i], true, &host, &full,
                          0);
        if (full) {
            attribute = full->extra.arm.pte_attrs >> 4;
            t->page_bits = CLAMP(full->lg_page_size, TLB_MIN_PAGE_BITS, 48);
            t->address = address & -BIT_ULL(t->page_bits);
            t->physical = full->phys_addr -
                          ((address - t->address) & TARGET_PAGE_MASK);
            t->is_cached = attribute != ATTRIBUTE_DEVICE &&
                           attribute != ATTRIBUTE_NON_CACHEABLE;
            return true;
        }
    }
    return false;
}

static void arm_caches_count(ARMCaches *c, AccessKind kind, unsigned outcome)
{
    unsigned found = outcome & FOUND_MASK;
    bool is_cached = found != FOUND_UNCACHED;
    bool leaves_core = is_cached && found > FOUND_IN_L2;
    uint32_t *counts = c->counts;

    counts[ARM_EVENT_FETCH_REFILL + kind] += is_cached && found > FOUND_IN_L1;
    counts[ARM_EVENT_FETCH_TLB_REFILL + kind] +=
        !!(outcome & OUTCOME_TLB_REFILL);
    counts[kind == ACCESS_FETCH ? ARM_EVENT_FETCH_WALK : ARM_EVENT_DATA_WALK] +=
        !!(outcome & OUTCOME_WALK);
    counts[ARM_EVENT_L2_REFILL] += leaves_core;
    if (leaves_core && kind != ACCESS_WRITE) {
        counts[ARM_EVENT_LAST_LEVEL_READ]++;
        counts[ARM_EVENT_LAST_LEVEL_READ_MISS] += found == FOUND_IN_MEMORY;
    }
}

static void arm_caches_begin_turn(ARMCaches *c, ARMQuarrel *q)
{
    c->random = c->random * 1664525 + 1013904223;
    q->turn_left = q->heat > 1 ? MIN_TURN + (c->random >> 24) % TURN_SPREAD :
                                 FIRST_TURN;
}

/* The peer may be in an interrupt, so one turn in vain does not end it. */
static void arm_caches_end_turn(ARMCaches *c, ARMQuarrel *q)
{
    if (!q->was_taken) {
        q->heat = q->heat * 3 / 4;
    }
    arm_caches_begin_turn(c, q);
    /* A turn that a busy host kept from the peer was not in vain. */
    q->was_taken = q->heat &&
                   !turns_pass(&c->turns,
                               &container_of(q->peer, ARMCaches, core)->turns);
}

void arm_caches_keep_pace(ARMCaches *c, uint64_t count)
{
    if (count - c->paced_at >= ARM_CACHES_MAX_LEAD) {
        c->paced_at = count;
        turns_keep_pace(&c->turns);
    }
}

/* A CPU that keeps using a line that it took lets its peer take it back. */
static void arm_caches_watch_quarrels(ARMCaches *c, AccessKind kind,
                                      uint64_t address, unsigned outcome)
{
    ARMQuarrel *q = &c->quarrels[address / CACHE_LINE % ARM_CACHES_QUARRELS];
    uint64_t line = address & -CACHE_LINE;

    if ((outcome & FOUND_MASK) == FOUND_IN_PEER) {
        if (q->line != line) {
            q->heat /= 2;
            if (q->heat) {
                return;
            }
        }
        q->line = line;
        q->peer = c->core.last_peer;
        q->heat = MIN(q->heat + 1, UINT8_MAX);
        if (!q->was_taken || q->heat <= 2) {
            arm_caches_begin_turn(c, q);
        }
        q->was_taken = true;
    }
    if (q->heat && q->line == line) {
        core_forget_recent(&c->core, address);
        /* Not between a load and its store, if that can be helped */
        if (--q->turn_left <= (kind == ACCESS_WRITE)) {
            arm_caches_end_turn(c, q);
        }
    }
}

/* The worst of two outcomes */
static unsigned arm_caches_merge(unsigned a, unsigned b)
{
    return MAX(a & FOUND_MASK, b & FOUND_MASK) | ((a | b) & ~FOUND_MASK);
}

static inline QEMU_ALWAYS_INLINE
unsigned arm_caches_access(ARMCaches *c, AccessKind kind, uint64_t address,
                           uint64_t size)
{
    uint64_t lines = (address % CACHE_LINE + size - 1) / CACHE_LINE + 1;
    unsigned worst = FOUND_IN_L1;

    for (; lines; lines--, address += CACHE_LINE) {
        unsigned outcome = core_access(&c->core, kind, address);

        if (outcome) {
            arm_caches_count(c, kind, outcome);
            worst = arm_caches_merge(worst, outcome);
        }
        if (kind != ACCESS_FETCH && c->core.last_peer) {
            arm_caches_watch_quarrels(c, kind, address, outcome);
        }
    }
    return worst;
}

void HELPER(cache_access)(CPUARMState *env, uint64_t address, uint32_t access)
{
    ARMCaches *c = env->hwtrace.caches;
    AccessKind kind = FIELD_EX32(access, CACHE_ACCESS, KIND);
    unsigned size = FIELD_EX32(access, CACHE_ACCESS, SIZE);
    unsigned outcome = arm_caches_access(c, kind, address, size);

    if (kind != ACCESS_FETCH) {
        c->outcomes[FIELD_EX32(access, CACHE_ACCESS, SLOT)] = outcome;
    }
}

void arm_caches_helper_access(CPUARMState *env, uint64_t address, uint64_t size,
                              bool is_write)
{
    ARMCaches *c = env->hwtrace.caches;

    if (c && c->is_running && size) {
        c->helper_outcome = arm_caches_merge(
            c->helper_outcome,
            arm_caches_access(c, is_write ? ACCESS_WRITE : ACCESS_READ, address,
                              size));
    }
}

void HELPER(cache_collect)(CPUARMState *env, uint32_t slot)
{
    ARMCaches *c = env->hwtrace.caches;

    c->outcomes[slot] = arm_caches_merge(c->outcomes[slot], c->helper_outcome);
    c->helper_outcome = FOUND_IN_L1;
}

uint32_t HELPER(predict_other)(void *caches, uint64_t source, uint64_t target,
                               uint32_t kind)
{
    ARMCaches *c = caches;
    Predictor *p = &c->predictor;

    if (kind == ARM_BRANCH_CALL || kind == ARM_BRANCH_INDIRECT_CALL) {
        predictor_call(p, source);
    }
    c->has_mispredicted =
        kind == ARM_BRANCH_RETURN ? predictor_return(p, target) :
        kind != ARM_BRANCH_CALL && predictor_indirect(p, source, target);
    c->counts[ARM_EVENT_MISPREDICTION] += c->has_mispredicted;
    return c->has_mispredicted;
}

/* The ASID, and above it what else tells one translation regime from another */
static uint64_t arm_caches_space(CPUARMState *env)
{
    int el = arm_current_el(env);
    int owner = el > 1 ? el : !el && el_is_in_host(env, 0) ? 2 : 1;
    uint64_t table = env->cp15.tcr_el[owner] & TTBCR_A1 ?
                     env->cp15.ttbr1_el[owner] : env->cp15.ttbr0_el[owner];

    return table >> 48 | (owner == 1 ? env->cp15.vttbr_el2 >> 48 << 16 : 0) |
           (uint64_t)(owner * 2 + arm_is_secure(env)) << 32;
}

static TlbRange arm_caches_tlbi_range(unsigned crm, unsigned op2,
                                      uint64_t value)
{
    enum { BY_ADDRESS = 1, BY_ASID = 2 };
    TlbRange range = { 0, TLB_ADDRESS_MASK, TLB_ANY_ASID };
    unsigned bits = FIELD_EX64(value, TLBI_RANGE, GRANULE) * 2 + 10;

    /* Those of stage 2 take all. */
    if (crm == 0 || crm == 4) {
        return range;
    }
    if (op2 == BY_ASID || op2 % 4 == BY_ADDRESS) {
        range.asid = value >> 48;
    }
    if (op2 % 2 && (crm == 2 || crm == 5 || crm == 6)) {
        range.first = (uint64_t)FIELD_SEX64(value, TLBI_RANGE, BASE) << bits &
                      TLB_ADDRESS_MASK;
        range.last = range.first - 1 +
                     ((FIELD_EX64(value, TLBI_RANGE, NUM) + 1) <<
                      (5 * FIELD_EX64(value, TLBI_RANGE, SCALE) + 1 + bits));
    } else if (op2 % 2) {
        range.first = range.last = extract64(value, 0, 44) << TLB_MIN_PAGE_BITS;
    }
    return range;
}

/* A CPU that has not started may still take entries from those that have. */
void HELPER(cache_tlbi)(CPUARMState *env, uint32_t operation, uint64_t value)
{
    ARMCaches *c = env->hwtrace.caches;
    unsigned crm = extract32(operation, 3, 4);
    TlbRange range = arm_caches_tlbi_range(crm, operation % 8, value);

    hierarchy_invalidate_tlbs(c->hierarchy, crm >= 6 ? &c->core : NULL, &range);
}

static void arm_caches_invalidate_way(ARMCaches *c, uint32_t value)
{
    unsigned level = extract32(value, 1, 3) + 1;
    CacheShape shape = level == 1 ? c->shape.data : c->shape.l2;
    unsigned way_bits = 32 - clz32(shape.ways - 1);

    core_invalidate_way(&c->core, level, value / CACHE_LINE % shape.sets,
                        (uint64_t)value >> (32 - way_bits));
}

/* To clean a line changes nothing that the model keeps. */
void HELPER(cache_system)(CPUARMState *env, uint32_t operation, uint64_t value)
{
    ARMCaches *c = env->hwtrace.caches;

    switch (operation) {
    case SYS(0, 7, 1, 0):       /* IC IALLUIS */
    case SYS(0, 7, 5, 0):       /* IC IALLU */
        core_invalidate_instructions(&c->core, operation == SYS(0, 7, 1, 0));
        break;
    case SYS(3, 7, 5, 1):       /* IC IVAU */
        core_invalidate_line(&c->core, false, value);
        break;
    case SYS(0, 7, 6, 1):       /* DC IVAC */
    case SYS(3, 7, 14, 1):      /* DC CIVAC */
        core_invalidate_line(&c->core, true, value);
        break;
    case SYS(0, 7, 6, 2):       /* DC ISW */
    case SYS(0, 7, 14, 2):      /* DC CISW */
        arm_caches_invalidate_way(c, value);
        break;
    default:
        core_set_space(&c->core, arm_caches_space(env));
    }
}

void arm_caches_plan(ARMCaches *c, bool is_running)
{
    c->is_running = is_running;
    if (!is_running) {
        return;
    }
    if (!c->core.hierarchy) {
        core_start(&c->core, c->hierarchy, &c->shape, arm_caches_walk);
    }
    core_set_space(&c->core, arm_caches_space(&c->cpu->env));
    c->helper_outcome = FOUND_IN_L1;
}

void arm_caches_take_counts(ARMCaches *c, uint32_t *counts)
{
    const size_t size = ctpop64(ARM_MODEL_EVENTS) * sizeof(*counts);

    memcpy(&counts[ARM_EVENT_MISPREDICTION],
           &c->counts[ARM_EVENT_MISPREDICTION], size);
    memset(&c->counts[ARM_EVENT_MISPREDICTION], 0, size);
}

void arm_caches_reset(ARMCaches *c)
{
    if (c->core.hierarchy) {
        core_reset(&c->core);
    }
    memset(&c->predictor, 0, sizeof(c->predictor));
    memset(c->counts, 0, sizeof(c->counts));
    memset(c->quarrels, 0, sizeof(c->quarrels));
    c->is_running = false;
    c->random = 0;
}

static bool arm_caches_read_ccsidr(ARMCPU *cpu, unsigned index,
                                   CacheShape *shape)
{
    uint64_t id = cpu->ccsidr[index];
    bool is_long = id >> 32;

    shape->sets = (is_long ? extract64(id, 32, 24) : extract64(id, 13, 15)) + 1;
    shape->ways = extract64(id, 3, is_long ? 21 : 10) + 1;
    return 16 << extract64(id, 0, 3) == CACHE_LINE;
}

bool arm_caches_read_shape(ARMCPU *cpu, CoreShape *shape)
{
    return arm_feature(&cpu->env, ARM_FEATURE_AARCH64) &&
           arm_caches_read_ccsidr(cpu, 0, &shape->data) &&
           arm_caches_read_ccsidr(cpu, 1, &shape->instructions) &&
           arm_caches_read_ccsidr(cpu, 2, &shape->l2) &&
           core_shape_is_valid(shape);
}

/* QEMU gives Neoverse N1 the longer format, though it lacks FEAT_CCIDX. */
static void arm_caches_shorten_ids(ARMCPU *cpu)
{
    for (int i = 0; i < ARRAY_SIZE(cpu->ccsidr); i++) {
        uint64_t id = cpu->ccsidr[i];

        if (id >> 32) {
            cpu->ccsidr[i] = extract64(id, 32, 15) << 13 | extract64(id, 0, 13);
        }
    }
}

void arm_caches_attach(ARMCPU *cpu, Hierarchy *hierarchy,
                       const CoreShape *shape)
{
    ARMCaches *c = cpu->env.hwtrace.caches = g_new0(ARMCaches, 1);

    if (!cpu_isar_feature(aa64_ccidx, cpu)) {
        arm_caches_shorten_ids(cpu);
    }
    c->cpu = cpu;
    c->hierarchy = hierarchy;
    c->shape = *shape;
    turns_init(&c->turns, CPU(cpu));
    arm_profile_offer(cpu, ARM_MODEL_EVENTS | ARM_EVENT(MODELLED));
}
