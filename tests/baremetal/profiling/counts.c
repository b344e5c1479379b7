/*
 * A whole system under the PMU's counters, for count-check
 *
 * Run N leaves N.counts, with the type and the value of a counter on each line.
 * The command line is "traced" for two runs, of no work and of some, that
 * record trace as well.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "arm/pmu.h"
#include "tests/baremetal/recording.h"

#define EVERY_COUNTER UINT32_MAX
#define LONG_ROUNDS 400
#define SHORT_ROUNDS 12

/* count-check cannot tell AArch32's branches, so the trace judges those. */
static const uint32_t groups[][PMU_COUNTERS] = {
    { PMU_BRANCHES, PMU_INSTRUCTIONS, PMU_LOADS, PMU_STORES, PMU_ACCESSES,
      PMU_EXCEPTIONS },
#if ARCH_BITS == 64
    { PMU_TAKEN_BRANCHES, PMU_DIRECT_BRANCHES, PMU_INDIRECT_BRANCHES,
      PMU_RETURNS, PMU_EXCEPTION_RETURNS, PMU_INSTRUCTIONS },
    { PMU_CONTEXT_ID_WRITES, PMU_ISBS, PMU_DSBS, PMU_EXCEPTIONS, PMU_CYCLES,
      PMU_INSTRUCTIONS },
#endif
    /* These need no tallies. */
    { PMU_INSTRUCTIONS, PMU_CYCLES, PMU_EXCEPTIONS, PMU_INSTRUCTIONS,
      PMU_CYCLES, PMU_EXCEPTIONS },
};

static const uint32_t filters[] = {
    PMU_AT_EL2, PMU_NOT_AT_EL1, PMU_NOT_AT_EL0,
#if ARCH_BITS == 64
    PMU_NOT_AT_EL0 | PMU_NOT_AT_EL1 | PMU_AT_EL2,
#endif
};

static void count(uintptr_t rounds)
{
    pmu_enable(EVERY_COUNTER);
    whole_system(rounds);
    pmu_disable(EVERY_COUNTER);
}

static void run(const uint32_t *events, uint32_t filter, uintptr_t rounds,
                bool is_traced)
{
    static unsigned number;
    char name[32], text[256];
    size_t size;

    for (unsigned i = 0; i < PMU_COUNTERS; i++) {
        pmu_set(i, events[i] | filter, 0);
    }
    pmu_set(PMU_CYCLE_COUNTER, filter, 0);
    if (is_traced) {
        record(&(Recording) { "the trace is exact", BIT(0), .run = count,
                              .argument = rounds });
    } else {
        MARK(MARK_LIST_ON);
        count(rounds);
        MARK(MARK_LIST_OFF);
    }
    size = format(text, sizeof(text), "%x %u\n", PMU_CYCLES | filter,
                  pmu_get(PMU_CYCLE_COUNTER));
    for (unsigned i = 0; i < PMU_COUNTERS; i++) {
        size += format(text + size, sizeof(text) - size, "%x %u\n",
                       events[i] | filter, pmu_get(i));
    }
    format(name, sizeof(name), "%u.counts", ++number);
    write_file(name, text, size);
}

/* With no interrupt it would sleep for ever. */
static void test_overflow_before_sleep(void)
{
    irq_enable(IRQ_PMU, NULL);
    pmu_enable_irqs(BIT(0));
    pmu_set(0, PMU_INSTRUCTIONS | PMU_AT_EL2, -8);
    pmu_enable(BIT(0));
    asm volatile(".rept 16; nop; .endr; wfi");
    tap_equal(pmu_take_overflows(), BIT(0), "an overflow ends a sleep");
}

int main(void)
{
    cs_probe();
    pmu_control(PMCR_ENABLE);
    if (!strcmp(command_line(), "traced")) {
        run(groups[0], PMU_AT_EL2, 0, true);
        run(groups[0], PMU_AT_EL2, 4 * SHORT_ROUNDS, true);
        return finish_recordings();
    }
    for (size_t f = 0; f < ARRAY_SIZE(filters); f++) {
        for (size_t g = 0; g < ARRAY_SIZE(groups); g++) {
            run(groups[g], filters[f], f || g ? SHORT_ROUNDS : LONG_ROUNDS,
                false);
        }
    }
    tap_equal(pmu_take_overflows(), 0, "no counter overflows");
    test_overflow_before_sleep();
    return tap_finish();
}
