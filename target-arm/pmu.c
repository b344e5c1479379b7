/*
 * The counters of an Arm CPU's PMU
 *
 * Nothing is speculative, so an event that counts operations counts retired
 * instructions. A cycle is an instruction.
 *
 * The reference is the Arm Architecture Reference Manual for A-profile
 * (Arm DDI 0487).
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/main-loop.h"
#include "compat/qemu-series.h"
#include "pmu.h"
#include "cpregs.h"
#include "internals.h"

#define CYCLE_COUNTER 31
#define CYCLE_DIVISOR 64
/* Operations in a cycle. With none, perf stat fails on a Neoverse N2. */
#define SLOTS 1

/* PMCEID has a bit for each of two ranges of numbers. */
#define COMMON_EVENTS 0x40
#define EXTENDED_BASE 0x4000

#define E ARM_EVENT
#define TAKEN (E(DIRECT_TAKEN) | E(RETURN) | E(INDIRECT))
#define IMMEDIATE (E(DIRECT_TAKEN) | E(DIRECT_NOT_TAKEN))
#define DATA_REFILL (E(READ_REFILL) | E(WRITE_REFILL))
#define DATA_TLB_REFILL (E(READ_TLB_REFILL) | E(WRITE_TLB_REFILL))

/* Each is the sum of a set. */
static const struct {
    uint16_t number;
    ARMEventSet events;
} pmu_events[] = {
    { 0x0000, E(SOFTWARE) },                    /* SW_INCR */
    { 0x0001, E(FETCH_REFILL) },                /* L1I_CACHE_REFILL */
    { 0x0002, E(FETCH_TLB_REFILL) },            /* L1I_TLB_REFILL */
    { 0x0003, DATA_REFILL },                    /* L1D_CACHE_REFILL */
    { 0x0004, E(ACCESS) | E(MODELLED) },        /* L1D_CACHE */
    { 0x0005, DATA_TLB_REFILL },                /* L1D_TLB_REFILL */
    { 0x0006, E(LOAD) },                        /* LD_RETIRED */
    { 0x0007, E(STORE) },                       /* ST_RETIRED */
    { 0x0008, E(INSTRUCTION) },                 /* INST_RETIRED */
    { 0x0009, E(EXCEPTION) },                   /* EXC_TAKEN */
    { 0x000a, E(EXCEPTION_RETURN) },            /* EXC_RETURN */
    { 0x000b, E(CONTEXT_ID_WRITE) },            /* CID_WRITE_RETIRED */
    { 0x000c, TAKEN },                          /* PC_WRITE_RETIRED */
    { 0x000d, IMMEDIATE },                      /* BR_IMMED_RETIRED */
    { 0x000e, E(RETURN) },                      /* BR_RETURN_RETIRED */
    { 0x0010, E(MISPREDICTION) },               /* BR_MIS_PRED */
    { 0x0011, E(INSTRUCTION) },                 /* CPU_CYCLES */
    { 0x0012, ARM_BRANCH_EVENTS | E(MODELLED) }, /* BR_PRED */
    { 0x0013, E(ACCESS) },                      /* MEM_ACCESS */
    { 0x0014, E(INSTRUCTION) | E(MODELLED) },   /* L1I_CACHE */
    { 0x0016, E(FETCH_REFILL) | DATA_REFILL },  /* L2D_CACHE */
    { 0x0017, E(L2_REFILL) },                   /* L2D_CACHE_REFILL */
    { 0x001b, E(INSTRUCTION) },                 /* INST_SPEC */
    { 0x001c, E(TABLE_BASE_WRITE) },            /* TTBR_WRITE_RETIRED */
    { 0x001e, E(CHAIN) },                       /* CHAIN */
    { 0x0021, ARM_BRANCH_EVENTS },              /* BR_RETIRED */
    { 0x0022, E(MISPREDICTION) },               /* BR_MIS_PRED_RETIRED */
    { 0x0025, E(ACCESS) | E(MODELLED) },        /* L1D_TLB */
    { 0x0026, E(INSTRUCTION) | E(MODELLED) },   /* L1I_TLB */
    { 0x002d, E(FETCH_WALK) | E(DATA_WALK) },   /* L2D_TLB_REFILL */
    { 0x002f, E(FETCH_TLB_REFILL) | DATA_TLB_REFILL }, /* L2D_TLB */
    { 0x0034, E(DATA_WALK) },                   /* DTLB_WALK */
    { 0x0035, E(FETCH_WALK) },                  /* ITLB_WALK */
    { 0x0036, E(LAST_LEVEL_READ) },             /* LL_CACHE_RD */
    { 0x0037, E(LAST_LEVEL_READ_MISS) },        /* LL_CACHE_MISS_RD */
    { 0x003a, E(INSTRUCTION) },                 /* OP_RETIRED */
    { 0x003b, E(INSTRUCTION) },                 /* OP_SPEC */
    { 0x0040, E(LOAD) | E(MODELLED) },          /* L1D_CACHE_RD */
    { 0x0041, E(STORE) | E(MODELLED) },         /* L1D_CACHE_WR */
    { 0x0042, E(READ_REFILL) },                 /* L1D_CACHE_REFILL_RD */
    { 0x0043, E(WRITE_REFILL) },                /* L1D_CACHE_REFILL_WR */
    { 0x004c, E(READ_TLB_REFILL) },             /* L1D_TLB_REFILL_RD */
    { 0x004d, E(WRITE_TLB_REFILL) },            /* L1D_TLB_REFILL_WR */
    { 0x0066, E(LOAD) },                        /* MEM_ACCESS_RD */
    { 0x0067, E(STORE) },                       /* MEM_ACCESS_WR */
    { 0x006c, E(LOAD_EXCLUSIVE) },              /* LDREX_SPEC */
    { 0x006d, E(EXCLUSIVE_PASS) },              /* STREX_PASS_SPEC */
    { 0x006e, E(EXCLUSIVE_FAIL) },              /* STREX_FAIL_SPEC */
    { 0x006f, E(EXCLUSIVE_PASS) | E(EXCLUSIVE_FAIL) },      /* STREX_SPEC */
    { 0x0070, E(LOAD) },                        /* LD_SPEC */
    { 0x0071, E(STORE) },                       /* ST_SPEC */
    { 0x0072, E(ACCESS) },                      /* LDST_SPEC */
    { 0x0073, E(INTEGER) },                     /* DP_SPEC */
    { 0x0074, E(SIMD) },                        /* ASE_SPEC */
    { 0x0075, E(FLOAT) },                       /* VFP_SPEC */
    { 0x0076, TAKEN },                          /* PC_WRITE_SPEC */
    { 0x0077, E(CRYPTO) },                      /* CRYPTO_SPEC */
    { 0x0078, IMMEDIATE },                      /* BR_IMMED_SPEC */
    { 0x0079, E(RETURN) },                      /* BR_RETURN_SPEC */
    { 0x007a, ARM_BRANCH_EVENTS & ~IMMEDIATE }, /* BR_INDIRECT_SPEC */
    { 0x007c, E(ISB) },                         /* ISB_SPEC */
    { 0x007d, E(DSB) },                         /* DSB_SPEC */
    { 0x007e, E(DMB) },                         /* DMB_SPEC */
    { 0x0090, E(ACQUIRE) },                     /* RC_LD_SPEC */
    { 0x0091, E(RELEASE) },                     /* RC_ST_SPEC */
    { 0x4000, E(SAMPLE_POPULATION) },           /* SAMPLE_POP */
    { 0x4001, E(SAMPLE_FEED) },                 /* SAMPLE_FEED */
    { 0x4002, E(SAMPLE_FILTRATE) },             /* SAMPLE_FILTRATE */
    { 0x4003, E(SAMPLE_COLLISION) },            /* SAMPLE_COLLISION */
    { 0x400c, E(BUFFER_WRAP) },                 /* TRB_WRAP */
    { 0x400e, E(BUFFER_TRIGGER) },              /* TRB_TRIG */
    { 0x4010, E(TRACE_OUTPUT0) },               /* TRCEXTOUT0 */
    { 0x4011, E(TRACE_OUTPUT1) },
    { 0x4012, E(TRACE_OUTPUT2) },
    { 0x4013, E(TRACE_OUTPUT3) },
    { 0x8006, E(SVE) },                         /* SVE_INST_SPEC */
};

static ARMEventSet arm_pmu_find_events(ARMPmu *pmu, unsigned number)
{
    for (int i = 0; i < ARRAY_SIZE(pmu_events); i++) {
        if (pmu_events[i].number == number) {
            ARMEventSet events = pmu_events[i].events;

            return events & ~pmu->offered ? 0 : events;
        }
    }
    return 0;
}

void arm_pmu_init(ARMPmu *pmu, ARMCPU *cpu)
{
    *pmu = (ARMPmu) {
        .cpu = cpu,
        .offered = ARM_EVENT_RANGE(SPECIAL, INSTRUCTION) |
                   ARM_EVENT_RANGE(EXCEPTION, CHAIN),
    };
    for (int i = 0; i < CYCLE_COUNTER; i++) {
        pmu->events[i] = arm_pmu_find_events(pmu, 0);
    }
    pmu->events[CYCLE_COUNTER] = E(INSTRUCTION);
}

void arm_pmu_advertise(ARMPmu *pmu)
{
    bool is_extended = cpu_isar_feature(any_pmuv3p1, pmu->cpu);
    uint64_t ids[2] = { };

    /* With six, perf stat would share them out by time, and then guess. */
    if (arm_feature(&pmu->cpu->env, ARM_FEATURE_AARCH64)) {
        pmu->cpu->isar.reset_pmcr_el0 |= PMCRN_MASK;
    }
    for (unsigned i = 0; i < COMMON_EVENTS; i++) {
        if (arm_pmu_find_events(pmu, i)) {
            ids[i / 32] |= BIT_ULL(i % 32);
        }
        if (is_extended && arm_pmu_find_events(pmu, EXTENDED_BASE + i)) {
            ids[i / 32] |= BIT_ULL(i % 32 + 32);
        }
    }
    pmu->cpu->pmceid0 = ids[0];
    pmu->cpu->pmceid1 = ids[1];
}

/* QEMU would refuse a machine that was saved with other events. */
static void arm_pmu_let_id_load(gpointer key, gpointer value, gpointer unused)
{
    static const char *const names[] = {
        "PMCEID0", "PMCEID1", "PMCEID2", "PMCEID3", "PMCEID0_EL0",
        "PMCEID1_EL0", "PMMIR_EL1",
    };
    ARMCPRegInfo *ri = value;

    QEMU_BUILD_BUG_ON(sizeof_field(ARMTraceState, event_ids) !=
                      ARRAY_SIZE(names) * sizeof(uint64_t));
    if (g_str_equal(ri->name, "PMMIR_EL1")) {
        ri->resetvalue = SLOTS;
    }
    for (int i = 0; i < ARRAY_SIZE(names); i++) {
        if (g_str_equal(ri->name, names[i])) {
            ri->type &= ~ARM_CP_CONST;
            ri->fieldoffset = offsetof(CPUARMState, hwtrace.event_ids[i]);
        }
    }
}

static void arm_pmu_drop_hook(ARMELChangeHook *hook, ARMELChangeHookFn *fn)
{
    for (; hook; hook = QLIST_NEXT(hook, node)) {
        if (hook->hook == fn) {
            QLIST_REMOVE(hook, node);
            g_free(hook);
            return;
        }
    }
}

void arm_pmu_take_over(ARMPmu *pmu)
{
    ARMCPU *cpu = pmu->cpu;

    g_hash_table_foreach(cpu->cp_regs, arm_pmu_let_id_load, NULL);
    /* They would read the clock at each exception, for nothing. */
    arm_pmu_drop_hook(QLIST_FIRST(&cpu->pre_el_change_hooks),
                      pmu_pre_el_change);
    arm_pmu_drop_hook(QLIST_FIRST(&cpu->el_change_hooks), pmu_post_el_change);
}

void arm_pmu_reset(ARMPmu *pmu)
{
    ARMCPU *cpu = pmu->cpu;

    pmu->active = pmu->wanted = pmu->enabled = 0;
    /* QEMU loads the counters that a saved machine lacks from here. */
    memset(cpu->cpreg_values, 0,
           cpu->cpreg_array_len * sizeof(*cpu->cpreg_values));
}

/* The counters that EL2 keeps for itself */
static uint32_t arm_pmu_reserved(CPUARMState *env)
{
    return !arm_feature(env, ARM_FEATURE_EL2) ? 0 :
           ~(BIT(env->cp15.mdcr_el2 & MDCR_HPMN) - 1 + BIT(CYCLE_COUNTER));
}

static uint32_t arm_pmu_switched_on(CPUARMState *env)
{
    uint32_t reserved = arm_pmu_reserved(env);

    return (env->cp15.c9_pmcr & PMCRE ? ~reserved : 0) |
           (env->cp15.mdcr_el2 & MDCR_HPME ? reserved : 0);
}

static uint32_t arm_pmu_prohibited(CPUARMState *env, int el, bool secure)
{
    uint32_t prohibited = 0;

    if (secure && !(env->cp15.mdcr_el3 & MDCR_SPME)) {
        prohibited = UINT32_MAX;
    } else if (el == 2 && (env->cp15.mdcr_el2 & MDCR_HPMD)) {
        prohibited = ~arm_pmu_reserved(env);
    }
    if (!(env->cp15.c9_pmcr & PMCRDP)) {
        prohibited &= ~BIT(CYCLE_COUNTER);
    }
    if (cpu_isar_feature(any_pmuv3p5, env_archcpu(env)) &&
        ((secure && (env->cp15.mdcr_el3 & MDCR_SCCD)) ||
         (el == 2 && (env->cp15.mdcr_el2 & MDCR_HCCD)))) {
        prohibited |= BIT(CYCLE_COUNTER);
    }
    return prohibited;
}

/* A filter leaves the code out if it has an odd number of these bits. */
static uint32_t arm_pmu_filter_bits(CPUARMState *env, int el, bool secure)
{
    bool is_non_secure = !secure && arm_feature(env, ARM_FEATURE_EL3);

    switch (el) {
    case 0:
        return PMXEVTYPER_U | (is_non_secure ? PMXEVTYPER_NSU : 0);
    case 1:
        return PMXEVTYPER_P | (is_non_secure ? PMXEVTYPER_NSK : 0);
    case 2:
        return PMXEVTYPER_NSH;
    default:
        return PMXEVTYPER_P | (is_a64(env) ? PMXEVTYPER_M : 0);
    }
}

static uint32_t arm_pmu_type(ARMPmu *pmu, unsigned counter)
{
    CPUARMState *env = &pmu->cpu->env;
    uint32_t type;
    uint16_t number;

    if (counter == CYCLE_COUNTER) {
        return env->cp15.pmccfiltr_el0;
    }
    type = env->cp15.c14_pmevtyper[counter];
    number = type & PMXEVTYPER_EVTCOUNT;
    if (number != pmu->numbers[counter]) {
        pmu->numbers[counter] = number;
        pmu->events[counter] = arm_pmu_find_events(pmu, number);
    }
    return type;
}

static void arm_pmu_update_irq(ARMPmu *pmu)
{
    CPUARMState *env = &pmu->cpu->env;

    BQL_LOCK_GUARD();
    qemu_set_irq(pmu->cpu->pmu_interrupt,
                 !!(env->cp15.c9_pmovsr & env->cp15.c9_pminten &
                    arm_pmu_switched_on(env)));
}

void arm_pmu_plan(ARMPmu *pmu)
{
    CPUARMState *env = &pmu->cpu->env;
    uint32_t left = env->cp15.c9_pmcnten, filter;
    bool secure;
    int el;

    pmu->active = pmu->wanted = pmu->enabled = 0;
    /* QEMU's own writes take each interrupt for EL1's. */
    if (env->cp15.c9_pmovsr &&
        (env->cp15.c9_pmovsr & env->cp15.c9_pminten & arm_pmu_reserved(env))) {
        arm_pmu_update_irq(pmu);
    }
    if (!left) {
        return;
    }
    el = arm_current_el(env);
    secure = arm_is_secure(env);
    filter = arm_pmu_filter_bits(env, el, secure);
    left &= pmu_counter_mask(env) & arm_pmu_switched_on(env) &
            ~arm_pmu_prohibited(env, el, secure);

    for (; left; left &= left - 1) {
        unsigned i = ctz32(left);
        uint32_t type = arm_pmu_type(pmu, i) ^ PMXEVTYPER_NSH;

        pmu->enabled |= pmu->events[i];
        /* A chained counter goes by the filter of the one before it. */
        if (ctpop32(type & filter) % 2 == 0 || pmu->events[i] == E(CHAIN)) {
            pmu->active |= BIT(i);
            pmu->wanted |= pmu->events[i];
        }
    }
}

static uint64_t *arm_pmu_value(CPUARMState *env, unsigned counter)
{
    return counter == CYCLE_COUNTER ? &env->cp15.c15_ccnt :
                                      &env->cp15.c14_pmevcntr[counter];
}

/* The bits of the counter whose wrapping is an overflow */
static uint64_t arm_pmu_overflow_mask(CPUARMState *env, unsigned counter)
{
    bool is_long;

    if (counter == CYCLE_COUNTER) {
        is_long = arm_feature(env, ARM_FEATURE_V8) &&
                  (env->cp15.c9_pmcr & PMCRLC);
    } else {
        is_long = cpu_isar_feature(any_pmuv3p5, env_archcpu(env)) &&
                  (arm_pmu_reserved(env) & BIT(counter) ?
                   env->cp15.mdcr_el2 & MDCR_HLP : env->cp15.c9_pmcr & PMCRLP);
    }
    return is_long ? UINT64_MAX : UINT32_MAX;
}

static bool arm_pmu_is_divided(CPUARMState *env, unsigned counter)
{
    return counter == CYCLE_COUNTER &&
           (env->cp15.c9_pmcr & (PMCRD | PMCRLC)) == PMCRD;
}

uint64_t arm_pmu_budget(ARMPmu *pmu)
{
    CPUARMState *env = &pmu->cpu->env;
    uint64_t budget = UINT32_MAX;

    for (uint32_t left = pmu->active; left; left &= left - 1) {
        unsigned i = ctz32(left);
        uint64_t room = ~*arm_pmu_value(env, i) & arm_pmu_overflow_mask(env, i);

        if ((pmu->events[i] & ARM_PACED_EVENTS) && room < budget) {
            budget = MIN(budget, !arm_pmu_is_divided(env, i) ? room + 1 :
                         (room + 1) * CYCLE_DIVISOR -
                         pmu->cycles % CYCLE_DIVISOR);
        }
    }
    return budget;
}

/* Returns the counters that overflow. */
static uint32_t arm_pmu_add(ARMPmu *pmu, unsigned counter, uint64_t count)
{
    CPUARMState *env = &pmu->cpu->env;
    uint64_t *value = arm_pmu_value(env, counter);
    uint64_t mask = arm_pmu_overflow_mask(env, counter);
    unsigned next = counter + 1;
    bool overflows;

    if (arm_pmu_is_divided(env, counter)) {
        uint64_t before = pmu->cycles / CYCLE_DIVISOR;

        pmu->cycles += count;
        count = pmu->cycles / CYCLE_DIVISOR - before;
    }
    overflows = count > (~*value & mask);
    *value += count;
    if (!overflows) {
        return 0;
    }
    if (counter % 2 == 0 && mask == UINT32_MAX && (pmu->active & BIT(next)) &&
        pmu->events[next] == E(CHAIN)) {
        return BIT(counter) | arm_pmu_add(pmu, next, 1);
    }
    return BIT(counter);
}

static bool arm_pmu_flag(ARMPmu *pmu, uint32_t overflows)
{
    if (overflows) {
        pmu->cpu->env.cp15.c9_pmovsr |= overflows;
        arm_pmu_update_irq(pmu);
    }
    return overflows;
}

bool arm_pmu_count(ARMPmu *pmu, ARMEventSet events, const uint32_t *counts)
{
    uint32_t overflows = 0;

    for (uint32_t left = pmu->active; left; left &= left - 1) {
        unsigned i = ctz32(left);
        uint64_t sum = 0;

        for (ARMEventSet set = pmu->events[i] & events; set; set &= set - 1) {
            sum += counts ? counts[ctz64(set)] : 1;
        }
        overflows |= sum ? arm_pmu_add(pmu, i, sum) : 0;
    }
    return arm_pmu_flag(pmu, overflows);
}

void arm_pmu_increment(ARMPmu *pmu, uint32_t counters)
{
    uint32_t overflows = 0;

    for (uint32_t left = pmu->active & counters; left; left &= left - 1) {
        if (pmu->events[ctz32(left)] == E(SOFTWARE)) {
            overflows |= arm_pmu_add(pmu, ctz32(left), 1);
        }
    }
    arm_pmu_flag(pmu, overflows);
}
