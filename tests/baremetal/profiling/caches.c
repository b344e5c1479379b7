/*
 * What the PMU, SPE and BRBE say of the caches, the TLBs and the predictor
 *
 * The command line is "n1", "v9", "sharing" for two CPUs that fight over a
 * line, or "off" for a machine without them.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "a64/brbe.h"
#include "a64/spe.h"
#include "tests/baremetal/attempt.h"
#include "tests/baremetal/profiling/packets.h"

#define LINE 64
#define FREE_RAM (RAM_BASE + 64 * MiB)
#define PAGES 100
#define BUMPS 200000
#define LAST_COUNTER (PMU_COUNTERS - 1)
#define PMSIDR_DATA_SOURCE BIT(4)
#define BRBINF_MISPREDICTED BIT(5)
#define CPACR_VECTORS (3 << 20 | 3 << 16)
#define HCRX_MOPS BIT(11)

static ALIGNED(PAGE_SIZE) uint8_t records[PAGE_SIZE];
static Sample sample;

TOGGLER(toggle_mdcr, mdcr_el2)
TOGGLER(toggle_hcrx, s3_4_c1_c2_2)
TOGGLER(toggle_brbcr_el2, BRBCR_EL2)

/* Memory that nothing has touched */
static uintptr_t fresh(size_t size)
{
    static uintptr_t next = FREE_RAM;

    next += size;
    return next - size;
}

/* @code has the three values in x9 to x11. The stack is not touched. */
#define COUNT(event, code, a, b, c) ({                                      \
    pmu_set(0, event, 0);                                                   \
    asm volatile(".arch armv8.8-a+sve; mov x9, %0; mov x10, %1;"            \
                 "mov x11, %2; msr pmcntenset_el0, %3; isb;" code ";"       \
                 "msr pmcntenclr_el0, %3; isb"                              \
                 : : "r"((uintptr_t)(a)), "r"((uintptr_t)(b)),              \
                     "r"((uintptr_t)(c)), "r"(1ul)                          \
                 : "x9", "x10", "x11", "x12", "x30", "cc", "memory");       \
    pmu_get(0);                                                             \
})

#define EACH(code) "1:" code "; add x9, x9, x11; subs x10, x10, #1; b.ne 1b"
#define ON_LINE(code, address) \
    asm volatile(code ", %0; dsb sy; isb" : : "r"(address) : "memory")

/* The caches see accesses only while something asks of them. */
static void keep_watching(void)
{
    pmu_control(PMCR_ENABLE);
    pmu_set(LAST_COUNTER, PMU_READ_REFILLS, 0);
    pmu_enable(BIT(LAST_COUNTER));
}

static inline __attribute__((always_inline))
uint32_t reads(uint32_t event, uintptr_t start, size_t count, size_t stride)
{
    return COUNT(event, EACH("ldr xzr, [x9]"), start, count, stride);
}

static uint32_t rereads(uint32_t event, uintptr_t start, size_t count,
                        size_t stride)
{
    reads(event, start, count, stride);
    return reads(event, start, count, stride);
}

static void test_sizes(void)
{
    static const struct {
        uint32_t event;
        size_t size;
    } levels[] = {
        { PMU_READ_REFILLS, 64 * KiB },
        { PMU_LAST_LEVEL_READS, MiB },
        { PMU_LAST_LEVEL_READ_MISSES, 8 * MiB },
    };

    for (unsigned i = 0; i < ARRAY_SIZE(levels); i++) {
        uint32_t event = levels[i].event;
        size_t lines = levels[i].size / LINE;
        uintptr_t start = fresh(2 * levels[i].size);

        rereads(event, fresh(LINE), 1, LINE);
        tap_equal(rereads(event, start, lines / 2, LINE), 0,
                  "half of level %u's size stays in it", i + 1);
        /* The code may have been evicted too. */
        tap_check(rereads(event, start, lines * 2, LINE) - lines * 2 <= 2,
                  "... and of twice its size, nothing");
    }
    tap_equal(rereads(PMU_READ_REFILLS, fresh(MiB), 4, 16 * KiB), 0,
              "a set of the L1 has room for four lines");
    tap_equal(rereads(PMU_READ_REFILLS, fresh(MiB), 5, 16 * KiB), 5,
              "... and not five");
}

static void test_kinds(void)
{
    tap_equal(reads(PMU_READ_REFILLS, fresh(MiB), 800, 8), 100,
              "a line is fetched once");
    tap_equal(reads(PMU_READ_REFILLS, fresh(MiB) + LINE - 4, 1, 0), 2,
              "a load may need two");
    tap_equal(COUNT(PMU_WRITE_REFILLS, EACH("str xzr, [x9]"), fresh(MiB), 9,
                    LINE), 9, "a store needs its line");
    tap_equal(COUNT(PMU_WRITE_REFILLS, "dc zva, x9", fresh(MiB), 0, 0),
              (4 << bits(read_sysreg(dczid_el0), 3, 0)) / LINE,
              "so does DC ZVA");
}

static void test_newer_kinds(void)
{
    uint64_t elements;

    write_sysreg(cpacr_el1, CPACR_VECTORS);
    attempt(2, toggle_hcrx, HCRX_MOPS);
    asm volatile(".arch armv8.8-a+sve; isb; cntd %0" : "=r"(elements));
    tap_equal(COUNT(PMU_READ_REFILLS, "ptrue p0.d; index z1.d, x9, x10;"
                    "ld1d z0.d, p0/z, [z1.d]", fresh(MiB), 3 * LINE, 0),
              elements, "a gather needs each element's line");
    tap_equal(COUNT(PMU_READ_REFILLS, "ptrue p0.b; ld1b z0.b, p0/z, [x9]",
                    fresh(MiB) + LINE - elements * 8 % LINE + 1, 0, 0),
              (elements * 8 - 1) / LINE + 2, "a vector needs all its lines");
    tap_equal(COUNT(PMU_READ_REFILLS, "ptrue p0.b; ld4b {z0.b-z3.b}, p0/z,[x9]",
                    fresh(MiB) + PAGE_SIZE - LINE, 0, 0),
              elements * 32 / LINE, "... as do four, across a page's end");
    tap_equal(COUNT(PMU_READ_REFILLS, "ptrue p0.d; ld1b z0.d, p0/z, [x9]",
                    fresh(MiB) + LINE - elements, 0, 0),
              1, "... and a narrow one no more");
    tap_equal(COUNT(PMU_READ_REFILLS, "cpyp [x9]!, [x10]!, x11!;"
                    "cpym [x9]!, [x10]!, x11!; cpye [x9]!, [x10]!, x11!",
                    fresh(MiB), fresh(MiB), 300 * LINE), 300, "so does a copy");
}

static ALIGNED(LINE) void three_lines(void)
{
    asm volatile(".rept 45; nop; .endr");
}

static uint32_t fetches(uintptr_t function)
{
    return COUNT(PMU_FETCH_REFILLS, "blr x9", function, 0, 0);
}

static void test_maintenance(void)
{
    uintptr_t line = fresh(LINE), code = (uintptr_t)three_lines;

    reads(PMU_READ_REFILLS, line, 1, 0);
    ON_LINE("dc cvac", line);
    tap_equal(reads(PMU_READ_REFILLS, line, 1, 0), 0, "a cleaned line stays");
    ON_LINE("dc civac", line);
    tap_equal(reads(PMU_READ_REFILLS, line, 1, 0), 1, "an invalid one goes");

    fetches(code);
    tap_equal(fetches(code), 0, "code stays");
    ON_LINE("ic ivau", code + LINE);
    tap_equal(fetches(code), 1, "... but for a line that is invalidated");
    asm volatile("ic iallu; dsb sy; isb");
    tap_check(fetches(code) >= 3, "... or all");
}

static uint32_t walks(void)
{
    return reads(PMU_DATA_WALKS, WINDOW_BASE, PAGES, PAGE_SIZE);
}

static void test_tlbs(void)
{
    for (unsigned page = 0; page < PAGES; page++) {
        mmu_map_page(page, FREE_RAM, PAGE_READ_ONLY);
    }
    tap_equal(walks(), PAGES, "each page takes a walk");
    tap_equal(walks(), 0, "... once");
    tap_equal(rereads(PMU_DATA_TLB_REFILLS, WINDOW_BASE, PAGES, PAGE_SIZE),
              PAGES, "the first TLB is too small for them");
    ON_LINE("tlbi vaae1is", WINDOW_BASE / PAGE_SIZE + 7);
    tap_equal(walks(), 1, "one can be invalidated");
    asm volatile("tlbi vmalle1; dsb sy; isb");
    tap_equal(walks(), PAGES, "... or all");
    tap_equal(reads(PMU_DATA_WALKS, (fresh(4 * MiB) | (2 * MiB - 1)) + 1, 512,
                    PAGE_SIZE), 1, "a large page takes one");
}

/* A branch on each bit of a shift register, with these taps */
#define ON_BITS "1: lsr x12, x9, #1; tbz x9, #0, 2f; eor x12, x12, x11;" \
                "2: mov x9, x12; subs x10, x10, #1; b.ne 1b"
#define SHORT_CYCLE 0x6
#define LONG_CYCLE 0xd800000000000000

static void test_predictor(void)
{
    uint32_t wrong = COUNT(PMU_MISPREDICTIONS, ON_BITS, 0x9e3779b97f4a7c15,
                           10000, LONG_CYCLE);

    tap_check(wrong > 4500 && wrong < 5500, "half of random branches surprise");
    tap_check(COUNT(PMU_MISPREDICTIONS, ON_BITS, 1, 10000, SHORT_CYCLE) < 60,
              "a pattern is learnt");
    tap_check(COUNT(PMU_MISPREDICTIONS, "b 1f; 2: ret;" EACH("bl 2b; bl 2b"), 0,
                    1000, 0) < 30, "so is where a return goes");
}

static void test_branch_records(void)
{
    uint64_t words[3 * BRBE_MAX_RECORDS];

    brbe_open();
    attempt(2, toggle_brbcr_el2, BRBCR_PREDICTIONS);
    write_sysreg(BRBCR_EL1, BRBCR_KERNEL | BRBCR_PREDICTIONS);
    brbe_resume(BRBFCR_ALL);
    asm volatile("bl 1f; bl 2f; 1: ret; 2: adr x30, 3f; ret; nop; 3:"
                 : : : "x30");
    brbe_pause(0);
    brbe_read(words, BRBE_BANK_RECORDS);
    tap_check((words[0] & BRBINF_MISPREDICTED) &&
              !(words[3 * 2] & BRBINF_MISPREDICTED),
              "BRBE marks the return that went elsewhere, and not the other");
}

/* Whether the load leaves a record, which is then in "sample" */
static bool sample_load(uintptr_t address)
{
    const uint8_t *end;

    spe_open((uintptr_t)records, sizeof(records));
    write_sysreg(PMSIRR_EL1, 256);
    write_sysreg(PMSICR_EL1, 2);
    asm volatile("msr s3_0_c9_c9_0, %0; ldr xzr, [%1];"
                 "msr s3_0_c9_c9_0, xzr; isb"
                 : : "r"(PMSCR_KERNEL), "r"(address) : "memory");
    end = (const uint8_t *)spe_close();
    return sample_read(records, end, &sample) == end;
}

static bool comes_from(uintptr_t address, unsigned source, unsigned latency)
{
    return sample_load(address) && sample_has(&sample, FIELD_SOURCE) &&
           sample.values[FIELD_SOURCE] == source &&
           sample.values[FIELD_LATENCY] -
           sample.values[FIELD_TRANSLATION_LATENCY] == latency;
}

/* The issue latency of the third lap's load, in a loop that stores to @to */
static unsigned wait_in_loop(uintptr_t from, uintptr_t to)
{
    uintptr_t laps = 5;

    spe_open((uintptr_t)records, sizeof(records));
    write_sysreg(PMSICR_EL1, 2 + 2 * 4);
    asm volatile("msr s3_0_c9_c9_0, %1; 1: ldr xzr, [%2]; str xzr, [%3];"
                 "subs %0, %0, #1; b.ne 1b; msr s3_0_c9_c9_0, xzr; isb"
                 : "+r"(laps) : "r"(PMSCR_KERNEL), "r"(from), "r"(to)
                 : "cc", "memory");
    sample_read(records, (const uint8_t *)spe_close(), &sample);
    return sample.values[FIELD_ISSUE_LATENCY];
}

static void write_line(uintptr_t address)
{
    keep_watching();
    isb();
    write32(address, 1);
}

static void test_samples(void)
{
    uintptr_t line = fresh(LINE);

    tap_check(comes_from(line, SOURCE_MEMORY, 100), "SPE: a load from memory");
    tap_check(comes_from(line, SOURCE_L1, 4), "... the L1");
    reads(PMU_LOADS, fresh(MiB), 128 * KiB / LINE, LINE);
    tap_check(comes_from(line, SOURCE_L2, 11), "... the L2");
    reads(PMU_LOADS, fresh(2 * MiB), 2 * MiB / LINE, LINE);
    tap_check(comes_from(line, SOURCE_LAST_LEVEL, 35), "... the last level");
    cpu_start(1, write_line, line);
    cpu_join(1);
    tap_check(comes_from(line, SOURCE_PEER, 60), "... another CPU");
    tap_equal(wait_in_loop(line, line), 30, "a load awaits its loop's store");
    tap_equal(wait_in_loop(line, line + 8), 1, "... but not to another word");

    write_sysreg(PMSFCR_EL1, PMSFCR_LATENCY);
    write_sysreg(PMSLATFR_EL1, 30);
    tap_check(!sample_load(line) && sample_load(fresh(LINE)),
              "the latency filter keeps only a miss");
    write_sysreg(PMSFCR_EL1, PMSFCR_EVENTS);
    write_sysreg(PMSEVFR_EL1, EVENT_L1_REFILL);
    tap_check(!sample_load(line) && sample_load(fresh(LINE)),
              "so does the event filter");
}

static uint32_t bump_refills[2];

/* Each CPU counts in its own word of one line. */
static void bump(uintptr_t cpu)
{
    static ALIGNED(LINE) uint64_t words[LINE / sizeof(uint64_t)];
    static unsigned arrivals;

    keep_watching();
    __atomic_add_fetch(&arrivals, 1, __ATOMIC_RELAXED);
    while (__atomic_load_n(&arrivals, __ATOMIC_RELAXED) < 2) {
        continue;
    }
    bump_refills[cpu] =
        COUNT(PMU_READ_REFILLS, EACH("ldr x12, [x9]; str x12, [x9]"),
              &words[cpu], BUMPS, 0);
}

static void test_sharing(void)
{
    cpu_start(1, bump, 1);
    bump(0);
    cpu_join(1);
    for (unsigned cpu = 0; cpu < ARRAY_SIZE(bump_refills); cpu++) {
        tap_check(bump_refills[cpu] > BUMPS / 50,
                  "CPU %u loses the line often: %u times", cpu,
                  bump_refills[cpu]);
    }
}

static void test_absence(void)
{
    tap_equal(read_sysreg(pmceid0_el0) & 0xd5003e, 0, "no event is offered");
    tap_equal(read_sysreg(pmceid1_el0) & 0xf0a066, BIT(PMU_BRANCHES - 32),
              "... in either register");
    tap_check(reads(PMU_LOADS, FREE_RAM, 9, LINE) == 9 &&
              !reads(PMU_READ_REFILLS, fresh(MiB), 9, LINE), "none counts");
    write_sysreg(PMSEVFR_EL1, UINT64_MAX);
    tap_equal(read_sysreg(PMSEVFR_EL1), EVENT_RETIRED | EVENT_NOT_TAKEN,
              "SPE filters by none");
    tap_check(!(read_sysreg(PMSIDR_EL1) & PMSIDR_DATA_SOURCE) &&
              sample_load(FREE_RAM) && !sample_has(&sample, FIELD_SOURCE) &&
              sample.values[FIELD_EVENTS] == EVENT_RETIRED &&
              sample.values[FIELD_LATENCY] == 1, "... and tells of none");
}

int main(void)
{
    const char *job = command_line();

    exception_hook = note_exception;
    attempt(2, toggle_mdcr, MDCR_E2PB_EL1_OWNS);
    keep_watching();
    if (!strcmp(job, "off")) {
        test_absence();
        return tap_finish();
    }
    if (!strcmp(job, "sharing")) {
        test_sharing();
        return tap_finish();
    }
    if (!strcmp(job, "n1")) {
        test_sizes();
    } else {
        test_newer_kinds();
        test_branch_records();
    }
    test_kinds();
    test_maintenance();
    test_tlbs();
    test_predictor();
    if (!strcmp(job, "n1")) {
        test_samples();
    }
    return tap_finish();
}
