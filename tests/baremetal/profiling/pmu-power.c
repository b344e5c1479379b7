/*
 * POWER's PMU: known counts, the privilege filters and overflows
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "ppc64/pmu.h"
#include "tests/baremetal/imc/workloads.h"

/* PMC1 has loads, PMC2 stores, PMC3 instructions and PMC4 branches. */
#define EVENTS 0x000d0000fcf0025e
#define NEGATIVE 0x80000000
#define LAPS 2500000

Workload transfers;
asm(".pushsection .text\n"
    "transfers: mtctr %r3\n"
    "1: ld %r5, 0(%r4)\n"
    "   lwz %r6, 8(%r4)\n"
    "   std %r5, 0(%r4)\n"
    "   lbz %r7, 3(%r4)\n"
    "   bdnz 1b\n"
    "   blr\n"
    ".popsection");

/* Handlers of event-based branches. The second clears PMEO, through BESCRR. */
Workload leave_disabled, acknowledge;
asm(".pushsection .text\n"
    "leave_disabled: li %r0, 1\n"
    "   rfebb 0\n"
    "acknowledge: li %r0, 1\n"
    "   mtspr 802, %r0\n"
    "   rfebb 1\n"
    ".popsection");

typedef struct Counts {
    uint32_t loads, stores, insns, branches, run_insns, run_cycles;
} Counts;

static void clear(void)
{
    mtspr(SPR_MMCR0, MMCR0_FC);
    mtspr(SPR_PMC(1), 0);
    mtspr(SPR_PMC(2), 0);
    mtspr(SPR_PMC(3), 0);
    mtspr(SPR_PMC(4), 0);
    mtspr(SPR_PMC(5), 0);
    mtspr(SPR_PMC(6), 0);
}

/* It counts the call, the workload and the second write. */
static void run(uint64_t mmcr0, Workload *workload, uint64_t a, uint64_t b)
{
    register uint64_t r3 asm("r3") = a, r4 asm("r4") = b;

    asm volatile("mtctr %3; mtspr 795, %2; bctrl; mtspr 795, %4"
                 : "+r"(r3), "+r"(r4)
                 : "r"(mmcr0), "r"(workload), "r"(MMCR0_FC)
                 : "r0", "r5", "r6", "r7", "r8", "lr", "ctr", "cc", "memory");
}

#define AROUND 2

static Counts count(uint64_t mmcr0, Workload *workload, uint64_t a, uint64_t b)
{
    clear();
    run(mmcr0, workload, a, b);
    return (Counts) {
        mfspr(SPR_PMC(1)), mfspr(SPR_PMC(2)), mfspr(SPR_PMC(3)),
        mfspr(SPR_PMC(4)), mfspr(SPR_PMC(5)), mfspr(SPR_PMC(6)),
    };
}

static void test_counts(void)
{
    static uint64_t words[2];
    Counts c = count(0, transfers, LAPS, (uint64_t)words);

    tap_equal(c.insns, 5 * LAPS + 2 + AROUND, "instructions");
    tap_equal(c.run_insns, c.insns, "... on PMC5");
    tap_equal(c.run_cycles, c.insns, "cycles");
    tap_equal(c.branches, LAPS + 2, "branches");
    tap_equal(c.loads, 3 * LAPS, "loads");
    tap_equal(c.stores, LAPS, "stores");

    c = count(0, obstacles, UART_BASE, 0);
    tap_equal(c.insns, obstacles_pcs_end - obstacles_pcs + AROUND,
              "instructions, through faults and device accesses");
    tap_equal(c.branches, OBSTACLES_BRANCHES + 1, "... and branches");
    tap_equal(c.loads, 2, "... and loads");

    set_run_latch(false);
    c = count(0, spin, 100, 0);
    set_run_latch(true);
    tap_equal(c.insns, SPIN_INSNS(100) + AROUND, "an idle thread counts");
    tap_equal(c.run_insns, 0, "... but not as running");
}

static void test_filters(void)
{
    static const struct {
        uint64_t msr, mmcr0, mmcr2;
    } modes[] = {
        { MSR_HV | MSR_PR, MMCR0_FCP, MMCR2_FC5P },
        { MSR_PR, MMCR0_FCP, MMCR2_FC5P },
        { 0, MMCR0_FCS, MMCR2_FC5S },
    };
    uint32_t inside = UNDER_INSNS(100), outside = UNDER_OTHER_INSNS;

    mmu_init();
    for (size_t i = 0; i < ARRAY_SIZE(modes); i++) {
        uint64_t msr = MSR_SF | modes[i].msr;
        Counts c = count(modes[i].mmcr0, spin_under, 100, msr);

        tap_equal(c.insns, outside + AROUND, "MMCR0 leaves mode %zu out", i);
        c = count(MMCR0_FCH, spin_under, 100, msr);
        tap_equal(c.insns, inside, "... or the hypervisor");

        mtspr(SPR_MMCR2, modes[i].mmcr2);
        c = count(0, spin_under, 100, msr);
        tap_equal(c.insns - c.run_insns, inside, "so does MMCR2, for one PMC");
        mtspr(SPR_MMCR2, MMCR2_FC5H);
        c = count(0, spin_under, 100, msr);
        tap_equal(c.run_insns, inside, "... or the hypervisor");
        mtspr(SPR_MMCR2, 0);
    }
}

static void test_overflows(void)
{
    const uint64_t alert = MMCR0_PMAE | MMCR0_FCECE;
    static uint64_t words[2];

    for (unsigned i = 0; i < 4; i++) {
        clear();
        mtspr(SPR_PMC(3), NEGATIVE - (2 + 400 + i + 1));
        run(alert | MMCR0_PMCJCE, spin, 1000, 0);
        tap_equal(mfspr(SPR_SIAR), (uint64_t)&spin_loop[i],
                  "SIAR has instruction %u of a block", i);
        tap_equal(mfspr(SPR_PMC(3)), NEGATIVE, "... which is the last");
        tap_equal(mfspr(SPR_SIER), SIER_SIAR_VALID | SIER_SIHV, "... in HV");
    }
    clear();
    mtspr(SPR_PMC(1), NEGATIVE - 303);
    run(alert | MMCR0_PMC1CE, transfers, 1000, (uint64_t)words);
    tap_equal(mfspr(SPR_SIAR), (uint64_t)transfers + 16, "SIAR has the load");
}

/* A program's 403rd instruction overflows. It returns BESCR at the end. */
static uint64_t branch_to(Workload *handler)
{
    clear();
    mtspr(SPR_PMC(3), NEGATIVE - 403);
    mtspr(SPR_EBBHR, handler);
    mtspr(SPR_BESCR, BESCR_GE | BESCR_PME);
    run(MMCR0_EBE | MMCR0_PMAE | MMCR0_FCECE | MMCR0_PMCJCE | MMCR0_FCH,
        spin_under, 1000, MSR_SF | MSR_PR);
    return mfspr(SPR_BESCR);
}

static void test_event_branches(void)
{
    mtspr(SPR_FSCR, FSCR_EBB);
    mtspr(SPR_HFSCR, FSCR_EBB);
    tap_equal(branch_to(acknowledge), BESCR_GE, "rfebb 1 enables events");
    tap_equal(mfspr(SPR_EBBRR), mfspr(SPR_SIAR) + 4,
              "... and the branch was just after the overflow");
    tap_equal(branch_to(leave_disabled), BESCR_PMEO, "rfebb 0 does not");
}

int main(void)
{
    set_run_latch(true);
    mtspr(SPR_MMCR1, EVENTS);
    test_counts();
    test_filters();
    test_overflows();
    test_event_branches();
    return tap_finish();
}
