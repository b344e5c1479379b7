/*
 * The resources of ETMv4 and ETE, each acting at the exact instruction
 *
 * The program needs EL2, for VMIDs.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "coresight/etm4.h"
#include "recording.h"

#define ROUNDS  60              /* visits to probe_a and probe_c */
#define VMID    0x42
#define CONTEXT 0x12345600

#define TRCACATR_WITH_CONTEXT_ID    BIT(2)
#define TRCACATR_WITH_VMID          BIT(3)
#define TRCACATR_EXCLUDE_EL(el)     BIT(12 + (el))
#define TRCCNTCTLR_RELOAD_SHIFT     8
#define TRCCNTCTLR_SELF_RELOAD      BIT(16)
#define TRCCNTCTLR_CHAIN            BIT(17)
#define TRCSEQEVR_BACK_SHIFT        8
#define TRCSSCCR_REARM              BIT(24)
#define TRCSSCSR_MATCHED            BIT(31)
#define TRCRSCTLR_INVERT_PAIR       BIT(21)
#define EVENT_PAIR(n)               (BIT(7) | (n))

/* Comparators 0 to 2 hold the probes, and selectors 2 to 4 watch them. */
enum { AT_A = 2, AT_B, AT_C, SPARE_PAIR = 3, SPARE = 2 * SPARE_PAIR, SPARE2 };

#define A ((unsigned long)probe_a)
#define B ((unsigned long)probe_b)
#define C ((unsigned long)probe_c)

static const CsDevice *etm;

static void set(unsigned offset, uint64_t value)
{
    etm4_write(etm, offset, value);
}

static void view_while(unsigned event)
{
    set(TRCVICTLR, event | TRCVICTLR_STARTED);
}

static void view_while_resource(uint32_t resource)
{
    set(TRCRSCTLR(SPARE), resource);
    view_while(SPARE);
}

static void trace_event(unsigned n, unsigned event)
{
    set(TRCEVENTCTL0R, etm4_read(etm, TRCEVENTCTL0R) | event << 8 * n);
    set(TRCEVENTCTL1R, etm4_read(etm, TRCEVENTCTL1R) | BIT(n));
}

static void trace_resource(uint32_t resource)
{
    set(TRCRSCTLR(SPARE), resource);
    trace_event(0, SPARE);
}

static void set_counter(unsigned n, unsigned value, uint32_t control)
{
    set(TRCCNTRLDVR(n), value);
    set(TRCCNTVR(n), value);
    set(TRCCNTCTLR(n), control);
}

static void events(void)
{
    trace_event(0, AT_A);
    trace_event(1, AT_B);
    trace_event(3, AT_C);
    /* This one is selected but not enabled. */
    set(TRCEVENTCTL0R, etm4_read(etm, TRCEVENTCTL0R) | AT_A << 16);
    expect("--event=0:%lu\n--event=1:%lu\n--event=3:%lu", A, B, C);
    expect("--at-least=events=%u", 2 * ROUNDS);
}

static void single_shot(void)
{
    set(TRCSSCCR(0), BIT(1));
    trace_resource(ETM4_SINGLE_SHOT(0));
    expect("--event=0:%lu#1\n--at-least=events=1", B);
}

static void single_shot_has_matched(void)
{
    tap_check(etm4_read(etm, TRCSSCSR(0)) & TRCSSCSR_MATCHED,
              "the single-shot status shows the match");
}

static void rearming_single_shot(void)
{
    set(TRCSSCCR(0), BIT(1) | TRCSSCCR_REARM);
    trace_resource(ETM4_SINGLE_SHOT(0));
    expect("--event=0:%lu\n--at-least=events=%u", B, ROUNDS / 2);
}

static void reloading_counter(void)
{
    set_counter(0, 6, AT_A | TRCCNTCTLR_SELF_RELOAD);
    set_counter(1, 1000, AT_B);
    trace_resource(ETM4_COUNTER_AT_ZERO(0));
    expect("--event=0:%lu%%7\n--at-least=events=%u", A, ROUNDS / 7);
}

static void counters_hold_the_rest(void)
{
    tap_equal(etm4_read(etm, TRCCNTVR(0)), 6 - ROUNDS % 7,
              "a self-reloading counter reads back what is left");
    tap_equal(etm4_read(etm, TRCCNTVR(1)), 1000 - ROUNDS / 2,
              "a plain counter has counted each visit");
}

static void chained_counters(void)
{
    set_counter(0, 2, AT_A | TRCCNTCTLR_SELF_RELOAD);
    set_counter(1, 3, TRCCNTCTLR_CHAIN | TRCCNTCTLR_SELF_RELOAD);
    trace_resource(ETM4_COUNTER_AT_ZERO(1));
    expect("--event=0:%lu%%12\n--at-least=events=%u", A, ROUNDS / 12);
}

/* Counters and the sequencer change with one instruction, for the next. */
static void counter_starts_trace(void)
{
    set_counter(0, 25, AT_A);
    view_while_resource(ETM4_COUNTER_AT_ZERO(0));
    expect("--start=%lu#25+1", A);
}

static void counter_counts_instructions(void)
{
    set_counter(0, 9, ETM4_ALWAYS | AT_B << TRCCNTCTLR_RELOAD_SHIFT);
    set(TRCCNTVR(0), 0);
    view_while_resource(ETM4_COUNTER_AT_ZERO(0) | ETM4_INVERT);
    expect("--start=%lu+1\n--stop=%lu+9\n--at-least=gaps=%u", B, B, ROUNDS / 2);
}

static void sequencer_back_and_forth(void)
{
    set(TRCSEQEVR(0), AT_B | AT_C << TRCSEQEVR_BACK_SHIFT);
    view_while_resource(ETM4_SEQUENCER_STATE(1));
    expect("--start=%lu+1\n--stop=%lu\n--at-least=gaps=%u", B, C, ROUNDS / 2);
}

/* The first round has no probe_b, so the third reaches state 3. */
static void sequencer_all_states(void)
{
    set(TRCSEQEVR(0), AT_B);
    set(TRCSEQEVR(1), AT_C);
    set(TRCSEQEVR(2), AT_A);
    view_while_resource(ETM4_SEQUENCER_STATE(3));
    expect("--start=%lu#3+1", A);
}

static void sequencer_is_in_state_3(void)
{
    tap_equal(etm4_read(etm, TRCSEQSTR), 3, "the sequencer's state reads back");
}

static void sequencer_reset(void)
{
    set(TRCSEQEVR(0), AT_A);
    set(TRCSEQEVR(1), AT_B);
    set(TRCSEQRSTEVR, AT_C);
    view_while_resource(ETM4_SEQUENCER_STATE(2));
    expect("--start=%lu+1\n--stop=%lu\n--at-least=gaps=%u", B, C, ROUNDS / 2);
}

static void watch_two_ranges(uint32_t first_flags, uint32_t second_flags)
{
    etm4_set_range(etm, 2, A, C);
    etm4_set_range(etm, 3, B, B + 4);
    set(TRCRSCTLR(SPARE), ETM4_RANGE(2) | first_flags);
    set(TRCRSCTLR(SPARE2), ETM4_RANGE(3) | second_flags);
    view_while(EVENT_PAIR(SPARE_PAIR));
}

static void pair_and_not(void)
{
    watch_two_ranges(0, ETM4_INVERT);
    expect("--include=%lu-%lu\n--exclude=%lu-%lu", A, C, B, B + 4);
}

static void pair_nand(void)
{
    watch_two_ranges(TRCRSCTLR_INVERT_PAIR, 0);
    expect("--exclude=%lu-%lu", B, B + 4);
}

static void include_with(uint32_t attributes)
{
    etm4_set_range(etm, 2, A, C);
    set(TRCACATR(4), attributes);
    set(TRCACATR(5), attributes);
    set(TRCVIIECTLR, BIT(2));
    expect("--include=%lu-%lu", A, C);
}

static void exclude_within_include(void)
{
    include_with(0);
    etm4_set_range(etm, 3, A + 4, B);
    set(TRCVIIECTLR, BIT(2) | BIT(16 + 3));
    expect("--exclude=%lu-%lu", A + 4, B);
}

static void range_at_one_level(void)
{
    include_with(TRCACATR_EXCLUDE_EL(1));
    expect("--levels=1");
}

/* The mask hides the lowest byte, where the traced ID differs. */
static void range_in_one_context(void)
{
    set(TRCCIDCVR(0), CONTEXT);
    set(TRCCIDCCTLR0, BIT(0));
    include_with(TRCACATR_WITH_CONTEXT_ID);
    expect("--context-id=%u", CONTEXT + 1);
}

static void compare_vmid(void)
{
    set(TRCCONFIGR, TRCCONFIGR_VMID);
    set(TRCVMIDCVR(0), VMID);
    expect("--vmid=%u", VMID);
}

static void one_vmid(void)
{
    compare_vmid();
    view_while_resource(ETM4_VMID(0));
}

static void range_in_one_vmid(void)
{
    compare_vmid();
    include_with(TRCACATR_WITH_VMID);
}

static void high_cycle_threshold(void)
{
    set(TRCCONFIGR, TRCCONFIGR_CYCLE_COUNTS);
    set(TRCCCCTLR, 1000);
    expect("--at-least=cycles=3000");
}

static void broadcast_in_a_range(void)
{
    etm4_set_range(etm, 2, A, C);
    set(TRCBBCTLR, BIT(8) | BIT(2));
    set(TRCCONFIGR, TRCCONFIGR_BROADCAST | TRCCONFIGR_RETURN_STACK);
}

static void timestamp_at_an_address(void)
{
    set(TRCCONFIGR, TRCCONFIGR_TIMESTAMPS);
    set(TRCTSCTLR, AT_B);
    expect("--at-least=timestamps=%u", ROUNDS / 2);
}

static const struct {
    const char *title;
    void (*set_up)(void);
    void (*afterwards)(void);
} scenarios[] = {
    { "event packets", events, NULL },
    { "a single-shot comparator", single_shot, single_shot_has_matched },
    { "a single-shot comparator that rearms", rearming_single_shot, NULL },
    { "a self-reloading counter", reloading_counter, counters_hold_the_rest },
    { "chained counters", chained_counters, NULL },
    { "a counter starts trace at a visit", counter_starts_trace, NULL },
    { "a counter of instructions", counter_counts_instructions, NULL },
    { "the sequencer goes back and forth", sequencer_back_and_forth, NULL },
    { "the sequencer's states", sequencer_all_states, sequencer_is_in_state_3 },
    { "the sequencer's reset", sequencer_reset, NULL },
    { "a pair of selectors, one inverted", pair_and_not, NULL },
    { "an inverted pair of selectors", pair_nand, NULL },
    { "an exclusion inside an inclusion", exclude_within_include, NULL },
    { "a range at one exception level", range_at_one_level, NULL },
    { "a range in a masked context", range_in_one_context, NULL },
    { "a VMID comparator", one_vmid, NULL },
    { "a range in one VMID", range_in_one_vmid, NULL },
    { "a high cycle count threshold", high_cycle_threshold, NULL },
    { "branch broadcast in a range", broadcast_in_a_range, NULL },
    { "timestamps at an address", timestamp_at_an_address, NULL },
};

static void configure(const CsDevice *unit, uintptr_t index)
{
    const char *const probes[] = { probe_a, probe_b, probe_c };

    for (unsigned n = 0; n < ARRAY_SIZE(probes); n++) {
        etm4_set_address(unit, n, (uintptr_t)probes[n]);
        set(TRCRSCTLR(AT_A + n), ETM4_ADDRESS(n));
    }
    scenarios[index].set_up();
}

/* A unit's VMID is one register or the other. */
static void set_vmid(uintptr_t vmid)
{
    write_sysreg(vttbr_el2, vmid << 48);
    if (bits(read_sysreg(id_aa64mmfr1_el1), 11, 8)) {
        write_sysreg(CONTEXTIDR_EL2, vmid);
    }
    isb();
}

static void run(uintptr_t unused)
{
    probe(ROUNDS / 3);
    set_context_id(CONTEXT + 1);
    call_at_el0(probe, ROUNDS / 3);
    set_context_id(CONTEXT + 0x100);
    call_at_el2(set_vmid, VMID);
    probe(ROUNDS / 3);
    call_at_el2(set_vmid, VMID + 1);
}

int main(void)
{
    cs_probe();
    etm = cs_trace_unit(0);
    for (size_t i = 0; i < ARRAY_SIZE(scenarios); i++) {
        expect("--at-least=instructions=100");
        record(&(Recording) {
            scenarios[i].title, BIT(0),
            .configure = configure, .setting = i, .run = run,
        });
        if (scenarios[i].afterwards) {
            scenarios[i].afterwards();
        }
    }
    return finish_recordings();
}
