/*
 * The counters of a POWER thread's PMU
 *
 * A cycle is an instruction. A block is cut short at the one that makes a
 * counter overflow: SIAR gets that, and the alert comes before the next.
 *
 * The reference is the Power ISA, Book III, chapter 10. The events' codes are
 * those in Linux's arch/powerpc/perf and in perf's lists.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "compat/qemu-series.h"
#include "cpu.h"
#include "exec/helper-proto.h"
#include "hw/ppc/ppc.h"
#include "power8-pmu.h"
#include "countdown.h"
#include "pmu.h"

#define MMCR0_PMCCEXT PPC_BIT(54)
#define PMCS 6
#define PROGRAMMABLE_PMCS 4

#define MMCR0_FCS PPC_BIT(33)
#define MMCR0_C56RUN PPC_BIT(55)
#define MMCR0_FCWAIT PPC_BIT(62)
#define MMCR0_FCH PPC_BIT(63)

/* For PMC1. Each further counter's are 9 bits on. */
#define MMCR2_FCS PPC_BIT(0)
#define MMCR2_FCP PPC_BIT(1)
#define MMCR2_FCWAIT PPC_BIT(5)
#define MMCR2_FCH PPC_BIT(6)
#define MMCR2_STRIDE 9

#define SIER_SIPR PPC_BIT(38)
#define SIER_SIHV PPC_BIT(39)
#define SIER_SIAR_VALID PPC_BIT(41)

typedef enum Counted {
    COUNTS_NOTHING,
    COUNTS_INSNS,
    COUNTS_RUN_INSNS,           /* while the run latch is set */
    COUNTS_BRANCHES,
    COUNTS_LOADS,
    COUNTS_STORES,
} Counted;

/* A code has the PMC, or 0 for any, above the unit and the selector. */
static const struct {
    uint32_t code;
    Counted counted;
} pmu_events[] = {
    { 0x00002, COUNTS_INSNS },                  /* PM_INST_CMPL */
    { 0x0001e, COUNTS_INSNS },                  /* PM_CYC */
    { 0x10068, COUNTS_BRANCHES },               /* PM_BRU_FIN */
    { 0x100f0, COUNTS_INSNS },                  /* PM_CYC */
    { 0x100f2, COUNTS_INSNS },                  /* PM_1PLUS_PPC_CMPL */
    { 0x100fc, COUNTS_LOADS },                  /* PM_LD_REF_L1 */
    { 0x100fe, COUNTS_INSNS },                  /* PM_INST_CMPL */
    { 0x20016, COUNTS_STORES },                 /* PM_ST_FIN */
    { 0x200f0, COUNTS_STORES },                 /* PM_ST_CMPL */
    { 0x200f2, COUNTS_INSNS },                  /* PM_INST_DISP */
    { 0x200f4, COUNTS_RUN_INSNS },              /* PM_RUN_CYC */
    { 0x2f04a, COUNTS_BRANCHES },               /* PM_BR_FIN */
    { 0x300f2, COUNTS_INSNS },                  /* PM_INST_DISP */
    { 0x40030, COUNTS_INSNS },                  /* PM_INST_FIN */
    { 0x4003e, COUNTS_LOADS },                  /* PM_LD_CMPL */
    { 0x400fa, COUNTS_RUN_INSNS },              /* PM_RUN_INST_CMPL */
    { 0x4d05e, COUNTS_BRANCHES },               /* PM_BR_CMPL */
};

typedef struct PPCPmu {
    PowerPCCPU *cpu;
    /* The plan: what each PMC counts, and a bit for each mode that it does */
    Counted counted[PMCS];
    uint8_t modes[PMCS];
    uint64_t mmcr0;
} PPCPmu;

static Counted ppc_pmu_selected(CPUPPCState *env, unsigned pmc)
{
    uint64_t mmcr1 = env->spr[SPR_POWER_MMCR1];
    uint32_t code;

    if (pmc >= PROGRAMMABLE_PMCS) {
        return env->spr[SPR_POWER_MMCR0] & MMCR0_C56RUN ? COUNTS_INSNS :
                                                          COUNTS_RUN_INSNS;
    }
    code = extract64(mmcr1, 60 - 4 * pmc, 4) << 12 |
           extract64(mmcr1, 24 - 8 * pmc, 8);
    for (int i = 0; i < ARRAY_SIZE(pmu_events); i++) {
        if (pmu_events[i].code == code ||
            pmu_events[i].code == (code | (pmc + 1) << 16)) {
            return pmu_events[i].counted;
        }
    }
    return COUNTS_NOTHING;
}

static bool ppc_pmu_is_frozen(CPUPPCState *env, unsigned pmc, unsigned mode)
{
    uint64_t mmcr0 = env->spr[SPR_POWER_MMCR0];
    uint64_t mmcr2 = env->spr[SPR_POWER_MMCR2] << pmc * MMCR2_STRIDE;
    bool hv = mode & PPC_MODE_HV;

    if ((mmcr0 & (MMCR0_FC |
                  (pmc < PROGRAMMABLE_PMCS ? MMCR0_FC14 : MMCR0_FC56))) ||
        (!(mode & PPC_MODE_RUN) &&
         ((mmcr0 & MMCR0_FCWAIT) || (mmcr2 & MMCR2_FCWAIT)))) {
        return true;
    }
    if (!(mode & PPC_MODE_PR)) {
        return (mmcr0 & (hv ? MMCR0_FCH : MMCR0_FCS)) ||
               (mmcr2 & (hv ? MMCR2_FCH : MMCR2_FCS));
    }
    /* FCPC turns FCP's sense round for a guest's programs. */
    return (mmcr2 & MMCR2_FCP) ||
           !!(mmcr0 & MMCR0_FCP) != ((mmcr0 & MMCR0_FCPC) && !hv);
}

static target_ulong *ppc_pmu_value(PPCPmu *pmu, unsigned pmc)
{
    return &pmu->cpu->env.spr[SPR_POWER_PMC1 + pmc];
}

static bool ppc_pmu_is_watched(uint64_t mmcr0, unsigned pmc)
{
    bool is_in_monitor = pmc < PROGRAMMABLE_PMCS ||
                         (mmcr0 & MMCR0_PMCC) != MMCR0_PMCC;

    return is_in_monitor && (mmcr0 & (pmc ? MMCR0_PMCjCE : MMCR0_PMC1CE));
}

/* Whether a counter is negative, and that has something left to do */
static bool ppc_pmu_must_alert(PPCPmu *pmu)
{
    uint64_t mmcr0 = pmu->cpu->env.spr[SPR_POWER_MMCR0];

    if (!(mmcr0 & MMCR0_PMAE) &&
        (mmcr0 & (MMCR0_FCECE | MMCR0_FC)) != MMCR0_FCECE) {
        return false;
    }
    for (unsigned pmc = 0; pmc < PMCS; pmc++) {
        if (ppc_pmu_is_watched(mmcr0, pmc) &&
            *ppc_pmu_value(pmu, pmc) >= PMC_COUNTER_NEGATIVE_VAL) {
            return true;
        }
    }
    return false;
}

static bool ppc_pmu_must_branch(CPUPPCState *env)
{
    return (env->spr[SPR_BESCR] & (BESCR_GE | BESCR_PMEO)) ==
           (BESCR_GE | BESCR_PMEO);
}

/* With MMCR0[EBE], an alert is for the program, and is no interrupt. */
static void ppc_pmu_route_alert(PowerPCCPU *cpu)
{
    CPUPPCState *env = &cpu->env;
    uint64_t mmcr0 = env->spr[SPR_POWER_MMCR0];

    if ((mmcr0 & MMCR0_EBE) && (mmcr0 & MMCR0_PMAO)) {
        ppc_set_irq(cpu, PPC_INTERRUPT_PERFM, 0);
        if (env->spr[SPR_BESCR] & BESCR_PME) {
            env->spr[SPR_BESCR] ^= BESCR_PME;
            env->spr[SPR_BESCR] |= BESCR_PMEO;
        }
    }
}

static void ppc_pmu_plan(PPCPmu *pmu)
{
    CPUPPCState *env = &pmu->cpu->env;
    bool runs, tallies = false;

    /* What has run so far is counted by the old plan. */
    ppc_countdown_stop(pmu->cpu, PPC_CLIENT_PMU);
    ppc_pmu_route_alert(pmu->cpu);
    runs = ppc_pmu_must_alert(pmu) || ppc_pmu_must_branch(env);
    pmu->mmcr0 = env->spr[SPR_POWER_MMCR0];

    for (unsigned pmc = 0; pmc < PMCS; pmc++) {
        Counted counted = pmu->mmcr0 & MMCR0_FC ? COUNTS_NOTHING :
                                                  ppc_pmu_selected(env, pmc);

        pmu->counted[pmc] = counted;
        pmu->modes[pmc] = 0;
        for (unsigned mode = 0; counted && mode < PPC_MODES; mode++) {
            if (!ppc_pmu_is_frozen(env, pmc, mode) &&
                (counted != COUNTS_RUN_INSNS || (mode & PPC_MODE_RUN))) {
                pmu->modes[pmc] |= BIT(mode);
                runs = true;
                tallies |= counted >= COUNTS_LOADS;
            }
        }
    }
    if (runs) {
        ppc_countdown_start(pmu->cpu, PPC_CLIENT_PMU, tallies);
    }
}

static uint32_t ppc_pmu_count_in(const PPCSpan *span, Counted counted)
{
    return counted >= COUNTS_LOADS ? span->tallies[counted - COUNTS_LOADS] :
           counted == COUNTS_BRANCHES ? span->branches : span->insns;
}

/* Which instruction of @span made its @nth event, from 1 */
static unsigned ppc_pmu_find_insn(const PPCSpan *span, Counted counted,
                                  unsigned nth)
{
    uint32_t mask;

    if (counted < COUNTS_LOADS) {
        return (counted == COUNTS_BRANCHES ? span->insns : nth) - 1;
    }
    for (mask = span->masks[counted - COUNTS_LOADS]; mask && nth > 1; nth--) {
        mask &= mask - 1;
    }
    return ctz32(mask);
}

/* The first instruction of @span that makes a watched counter negative */
static unsigned ppc_pmu_find_overflow(PPCPmu *pmu, const PPCSpan *span)
{
    unsigned first = UINT_MAX;

    for (unsigned pmc = 0; pmc < PMCS; pmc++) {
        int64_t room = PMC_COUNTER_NEGATIVE_VAL - *ppc_pmu_value(pmu, pmc);
        Counted counted = pmu->counted[pmc];

        if ((pmu->modes[pmc] & BIT(span->mode)) && room > 0 &&
            room <= ppc_pmu_count_in(span, counted) &&
            ppc_pmu_is_watched(pmu->mmcr0, pmc)) {
            first = MIN(first, ppc_pmu_find_insn(span, counted, room));
        }
    }
    return first;
}

/* For a program's samples, Linux takes the interrupted address and not SIAR. */
static unsigned ppc_pmu_admit(void *opaque, const PPCSpan *span)
{
    return MIN(ppc_pmu_find_overflow(opaque, span), span->insns - 1) + 1;
}

static void ppc_pmu_completed(void *opaque, const PPCSpan *span)
{
    PPCPmu *pmu = opaque;
    CPUPPCState *env = &pmu->cpu->env;
    unsigned first = ppc_pmu_find_overflow(pmu, span);

    for (unsigned pmc = 0; pmc < PMCS; pmc++) {
        target_ulong *value = ppc_pmu_value(pmu, pmc);

        if (pmu->modes[pmc] & BIT(span->mode)) {
            *value = (uint32_t)(*value +
                                ppc_pmu_count_in(span, pmu->counted[pmc]));
        }
    }
    if (first != UINT_MAX && (pmu->mmcr0 & MMCR0_PMAE)) {
        env->spr[SPR_POWER_SIAR] = span->pc + 4 * first;
        env->spr[SPR_POWER_SIER] = SIER_SIAR_VALID |
                                   (span->mode & PPC_MODE_PR ? SIER_SIPR : 0) |
                                   (span->mode & PPC_MODE_HV ? SIER_SIHV : 0);
    }
}

static uint64_t ppc_pmu_budget(void *opaque, unsigned mode)
{
    PPCPmu *pmu = opaque;
    uint64_t budget = UINT64_MAX;

    if (ppc_pmu_must_alert(pmu) ||
        ((mode & PPC_MODE_PR) && ppc_pmu_must_branch(&pmu->cpu->env))) {
        return 0;
    }
    for (unsigned pmc = 0; pmc < PMCS; pmc++) {
        target_ulong value = *ppc_pmu_value(pmu, pmc);

        if ((pmu->modes[pmc] & BIT(mode)) && value < PMC_COUNTER_NEGATIVE_VAL) {
            budget = MIN(budget, PMC_COUNTER_NEGATIVE_VAL - value);
        }
    }
    return budget;
}

static void ppc_pmu_interrupt(void *opaque)
{
    PPCPmu *pmu = opaque;
    CPUPPCState *env = &pmu->cpu->env;
    target_ulong *mmcr0 = &env->spr[SPR_POWER_MMCR0];

    if (ppc_pmu_must_alert(pmu)) {
        if (*mmcr0 & MMCR0_FCECE) {
            *mmcr0 |= MMCR0_FC;
        }
        if (*mmcr0 & MMCR0_PMAE) {
            *mmcr0 = (*mmcr0 & ~MMCR0_PMAE) | MMCR0_PMAO;
        }
        pmu_mmcr01a_updated(env);
    } else if (FIELD_EX64(env->msr, MSR, PR) && ppc_pmu_must_branch(env)) {
        env->spr[SPR_BESCR] &= ~BESCR_GE;
        env->spr[SPR_EBBRR] = env->nip;
        env->nip = env->spr[SPR_EBBHR] & ~3;
    }
    ppc_pmu_plan(pmu);
}

static const PPCCountdownOps ppc_pmu_ops = {
    .completed = ppc_pmu_completed,
    .budget = ppc_pmu_budget,
    .admit = ppc_pmu_admit,
    .interrupt = ppc_pmu_interrupt,
};

/* From POWER10, the kernel can keep a program from even reading them. */
static bool ppc_pmu_is_hidden(CPUPPCState *env, unsigned spr)
{
    return FIELD_EX64(env->msr, MSR, PR) && env->insns_flags2 & PPC2_ISA310 &&
           spr <= SPR_POWER_UMMCR1 &&
           (env->spr[SPR_POWER_MMCR0] & (MMCR0_PMCC | MMCR0_PMCCEXT)) ==
           MMCR0_PMCCEXT;
}

/* QEMU takes the names that set and reset BESCR's bits for other registers. */
void helper_exact_pmu_before(CPUPPCState *env, uint64_t pc, uint32_t spr,
                             uint32_t writes)
{
    if (!writes && ppc_pmu_is_hidden(env, spr)) {
        env->spr[SPR_FSCR] &= ~((target_ulong)FSCR_IC_MASK << FSCR_IC_POS);
        raise_exception_err_ra(env, POWERPC_EXCP_FU, FSCR_IC_PMU, GETPC());
    }
    ppc_countdown_catch_up(env, pc);
    env->spr[SPR_BESCRS] = writes ? 0 : env->spr[SPR_BESCR];
    env->spr[SPR_BESCRR] = env->spr[SPR_BESCRS];
}

void helper_exact_pmu_written(CPUPPCState *env)
{
    env->spr[SPR_BESCR] |= env->spr[SPR_BESCRS];
    env->spr[SPR_BESCR] &= ~env->spr[SPR_BESCRR];
    ppc_pmu_plan(env->exact_pmu);
}

void ppc_pmu_attach(PowerPCCPU *cpu)
{
    PPCPmu *pmu = g_new0(PPCPmu, 1);

    pmu->cpu = cpu;
    cpu->env.exact_pmu = pmu;
    ppc_countdown_connect(cpu, PPC_CLIENT_PMU, &ppc_pmu_ops, pmu);
}

void ppc_pmu_reset(CPUPPCState *env)
{
    if (env->exact_pmu) {
        ppc_countdown_stop(env_archcpu(env), PPC_CLIENT_PMU);
    }
}
