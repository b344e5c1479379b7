/*
 * Filters that every protocol has, each exact to the instruction or block
 *
 * The command line names the CPU.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "coresight/etm3.h"
#include "coresight/etm4.h"
#include "recording.h"

#define ROUNDS          4
#define PROBE_ROUNDS    30
#define CONTEXT         0x5a17c0de
#define OTHER_CONTEXT   0x5a17c0df

#define TRCVIIECTLR_EXCLUDE_SHIFT   16
#define STOP_SHIFT                  16
#define ETMACTR_USER_ONLY           (BIT(13) | BIT(11))
#define ETMACTR_NOT_USER            BIT(13)

/* The comparators that the ranges below leave free */
enum { START_COMPARATOR = 6, STOP_COMPARATOR };

static void add_range(const CsDevice *unit, unsigned n, bool exclude,
                      const char *first, const char *last)
{
    bool etm3 = unit->kind == CS_ETM3;

    if (etm3) {
        uint32_t control = cs_read(unit, ETMTECR1) & ~ETMTECR1_EXCLUDE;

        etm3_set_range(unit, n, (uintptr_t)first, (uintptr_t)last);
        cs_write(unit, ETMTECR1,
                 control | BIT(n) | (exclude ? ETMTECR1_EXCLUDE : 0));
    } else {
        etm4_set_range(unit, n, (uintptr_t)first, (uintptr_t)last);
        etm4_write(unit, TRCVIIECTLR, etm4_read(unit, TRCVIIECTLR) |
                   BIT(n + exclude * TRCVIIECTLR_EXCLUDE_SHIFT));
    }
    /* Only ETMv4 counts the upper address in. */
    expect("--%s=0x%lx-0x%lx", exclude ? "exclude" : "include",
           (unsigned long)first, (unsigned long)last - etm3);
}

static void include_function(const CsDevice *unit)
{
    add_range(unit, 0, false, branches_begin, branches_end);
}

static void include_mid_block(const CsDevice *unit)
{
    add_range(unit, 1, false, probe_a, probe_b);
    if (unit->kind == CS_ETM3 && etm3_is_ptm(unit)) {
        expect("--at-least=early=%u", ROUNDS * PROBE_ROUNDS);
    }
}

static void include_two(const CsDevice *unit)
{
    include_function(unit);
    add_range(unit, 2, false, probe_b, probe_c);
}

static void exclude_function(const CsDevice *unit)
{
    add_range(unit, 0, true, branches_begin, branches_end);
}

static void exclude_mid_block(const CsDevice *unit)
{
    add_range(unit, 1, true, probe_a, probe_c);
}

static void start_and_stop(const CsDevice *unit)
{
    uint32_t control = BIT(START_COMPARATOR) |
                       BIT(STOP_SHIFT + STOP_COMPARATOR);

    if (unit->kind == CS_ETM3) {
        etm3_set_address(unit, START_COMPARATOR, (uintptr_t)probe_c);
        etm3_set_address(unit, STOP_COMPARATOR, (uintptr_t)probe_b);
        cs_write(unit, ETMTSSCR, control);
        cs_write(unit, ETMTECR1, cs_read(unit, ETMTECR1) | ETMTECR1_START_STOP);
    } else {
        etm4_set_address(unit, START_COMPARATOR, (uintptr_t)probe_c);
        etm4_set_address(unit, STOP_COMPARATOR, (uintptr_t)probe_b);
        etm4_write(unit, TRCVISSCTLR, control);
        etm4_write(unit, TRCVICTLR, ETM4_ALWAYS);
    }
    expect("--start=0x%lx\n--stop=0x%lx", (unsigned long)probe_c,
           (unsigned long)probe_b);
}

static void start_stop_and_exclude(const CsDevice *unit)
{
    exclude_function(unit);
    start_and_stop(unit);
}

static void one_level(const CsDevice *unit, unsigned el)
{
    if (unit->kind == CS_ETM3) {
        uint32_t modes = el ? ETMACTR_NOT_USER : ETMACTR_USER_ONLY;

        etm3_set_range(unit, 0, 0, UINT32_MAX);
        cs_write(unit, ETMACTR(0), cs_read(unit, ETMACTR(0)) | modes);
        cs_write(unit, ETMACTR(1), cs_read(unit, ETMACTR(1)) | modes);
        cs_write(unit, ETMTECR1, BIT(0));
    } else {
        etm4_write(unit, TRCVICTLR, ETM4_ALWAYS | TRCVICTLR_STARTED |
                   TRCVICTLR_EXCLUDE_EL(!el) | TRCVICTLR_EXCLUDE_EL(2));
    }
    expect("--levels=%u", 1 << el);
}

static void only_el0(const CsDevice *unit)
{
    one_level(unit, 0);
}

static void only_el1(const CsDevice *unit)
{
    one_level(unit, 1);
}

static void one_context(const CsDevice *unit)
{
    if (unit->kind == CS_ETM3) {
        cs_write(unit, ETMCIDCVR(0), CONTEXT);
        cs_write(unit, ETMCIDCMR, 0);
        cs_write(unit, ETMTEEVR, ETM3_CONTEXT_ID(0));
    } else {
        etm4_write(unit, TRCCIDCVR(0), CONTEXT);
        etm4_write(unit, TRCRSCTLR(2), ETM4_CONTEXT_ID(0));
        etm4_write(unit, TRCVICTLR, 2 | TRCVICTLR_STARTED);
    }
    expect("--context-id=%u", CONTEXT);
}

static const struct {
    const char *title;
    void (*set)(const CsDevice *unit);
} filters[] = {
    { "a function is included", include_function },
    { "a range from the middle of a block is included", include_mid_block },
    { "two ranges are included", include_two },
    { "a function is excluded", exclude_function },
    { "a range from the middle of a block is excluded", exclude_mid_block },
    { "start and stop addresses", start_and_stop },
    { "start and stop around an excluded function", start_stop_and_exclude },
    { "EL0 alone", only_el0 },
    { "EL1 alone", only_el1 },
    { "one context ID", one_context },
};

static void configure(const CsDevice *unit, uintptr_t setting)
{
    set_options(unit, setting % 2 ? OPTION_ALL & ~OPTION_BROADCAST : 0);
    filters[setting / 2].set(unit);
}

static void run(uintptr_t unused)
{
    for (int round = 0; round < ROUNDS; round++) {
        set_context_id(CONTEXT);
        probe(PROBE_ROUNDS);
        call_at_el0(probe, PROBE_ROUNDS);
        set_context_id(OTHER_CONTEXT);
        probe(PROBE_ROUNDS);
        whole_system(2);
    }
}

int main(void)
{
    cs_probe();
    for (size_t setting = 0; setting < 2 * ARRAY_SIZE(filters); setting++) {
        char title[100];

        format(title, sizeof(title), "%s%s", filters[setting / 2].title,
               setting % 2 ? ", with options" : "");
        expect("--at-least=gaps=%u\n--at-least=skipped=1000", ROUNDS);
        record(&(Recording) {
            title, BIT(command_line()[0] - '0'),
            .configure = configure, .setting = setting, .run = run,
        });
    }
    return finish_recordings();
}
