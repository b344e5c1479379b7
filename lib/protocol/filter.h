/*
 * A trace unit's resources: the comparators, counters and sequencer that decide
 * which instructions are viewed and when events occur
 *
 * Every generation of trace unit compiles its registers into a FilterProgram.
 * One instruction is one cycle. Evaluating a cycle also tells for how long, and
 * over which addresses, the outcome will stay the same, so most cycles need no
 * evaluation.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef LIB_PROTOCOL_FILTER_H
#define LIB_PROTOCOL_FILTER_H

#include "lib/flow.h"

#define FILTER_ADDRESSES 8
#define FILTER_RANGES (FILTER_ADDRESSES / 2)
#define FILTER_COUNTERS 2
#define FILTER_STATES 4
#define FILTER_INPUTS 4
#define FILTER_EVENTS 4

/* A set of resources is a mask of these. */
#define RESOURCE_ADDRESS(n) (1U << (n))
#define RESOURCE_RANGE(n) (1U << (8 + (n)))
#define RESOURCE_COUNTER(n) (1U << (12 + (n)))
#define RESOURCE_STATE(n) (1U << (16 + (n)))
#define RESOURCE_INPUT(n) (1U << (20 + (n)))
#define RESOURCE_SINGLE_SHOT (1U << 24)
#define RESOURCE_CONTEXT_ID (1U << 25)
#define RESOURCE_VMID (1U << 26)
#define RESOURCE_STARTED (1U << 27)
#define RESOURCE_NON_SECURE (1U << 28)
#define RESOURCE_ALWAYS (1U << 29)

/* The set of the first @count resources of a @kind that @bits select. */
#define RESOURCES(kind, count, bits) \
    (((bits) & ((1U << (count)) - 1)) * RESOURCE_##kind(0))

/* A set of Exception levels is a mask of these. */
#define FILTER_LEVEL(secure, el) (1U << ((secure) ? (el) : 4 + (el)))

/* Truth tables, to be combined with the bitwise operators. */
#define EVENT_A 0xa
#define EVENT_B 0xc

/*
 * A function of A, "one of the resources in @a is active", and of B likewise.
 * Zeroed, it never occurs.
 */
typedef struct FilterEvent {
    uint32_t a;
    uint32_t b;
    uint8_t truth;
} FilterEvent;

typedef struct FilterComparator {
    uint64_t first;
    uint64_t last;
    uint8_t levels;             /* it matches at these only */
    uint32_t needs;             /* and only while all of these are active */
} FilterComparator;

typedef struct FilterIdComparator {
    uint32_t value;
    uint32_t ignored;
} FilterIdComparator;

typedef struct FilterCounter {
    FilterEvent count;
    FilterEvent reload;
    uint16_t reload_value;
    bool self_reload;
    bool chained;               /* also counts when the one before reloads */
} FilterCounter;

typedef struct FilterProgram {
    /* In the order of their resources: single addresses, then ranges. */
    FilterComparator comparators[FILTER_ADDRESSES + FILTER_RANGES];
    FilterIdComparator context_id;
    FilterIdComparator vmid;
    FilterCounter counters[FILTER_COUNTERS];
    FilterEvent transitions[FILTER_STATES][FILTER_STATES];  /* [from][to] */
    FilterEvent sequencer_reset;
    bool chained_transitions;   /* several can happen in one cycle */
    uint32_t single_shot;
    bool single_shot_repeats;
    uint32_t start;
    uint32_t stop;

    /* An instruction is viewed if all of these allow it. */
    FilterEvent view;
    FilterEvent region;
    bool view_needs_start;
    uint8_t view_levels;

    FilterEvent events[FILTER_EVENTS];
    bool first_event_is_single_shot;    /* in place of @single_shot */
    FilterEvent timestamp;
    bool exact_timestamps;      /* serve every request, whatever that costs */
    FilterEvent broadcast;      /* where direct branches give their target */
} FilterProgram;

/* What the guest can set before a run and read after it. */
typedef struct FilterState {
    uint16_t counters[FILTER_COUNTERS];
    uint8_t sequencer;
    bool started;
    bool shot;
} FilterState;

typedef struct FilterOutcome {
    bool viewed;
    bool broadcast;
    bool timestamp;
    uint8_t events;
} FilterOutcome;

typedef struct Filter {
    FilterProgram program;
    uint32_t used;              /* resources that the program depends on */
    /* If not 0, a timestamp is due each time that the log fills this often. */
    unsigned timestamp_pace;

    FilterState state;
    uint32_t context_resources;
    uint8_t level;
    uint32_t inputs;            /* pulses that the next cycle will see */

    /*
     * The last cycle's outcome holds for @quiet more cycles at addresses from
     * @low to @high. The counters in @counting are behind by the cycles spent.
     */
    FilterOutcome outcome;
    uint64_t low;
    uint64_t high;
    uint64_t quiet;
    uint64_t quiet_at_start;
    unsigned counting;
} Filter;

typedef enum FilterNeed {
    FILTER_VIEWS_NOTHING,
    FILTER_VIEWS_ALL,
    FILTER_NEEDS_ADDRESSES,
} FilterNeed;

void filter_start(Filter *f, const FilterProgram *program,
                  const FilterState *state);
FilterState filter_state(const Filter *f);

/* Move to @context, and tell what the filter does there. */
FilterNeed filter_enter(Filter *f, const FlowContext *context);

/* Whether anything at the present Exception level can be viewed. */
static inline bool filter_level_viewable(const Filter *f)
{
    return f->program.view_levels & f->level;
}

/* Whether it matters how soon after an instruction ran the filter sees it. */
bool filter_is_time_critical(const Filter *f);

/* Whether it must see blocks that change nothing in it. */
bool filter_needs_each_block(const Filter *f);

/* Whether its outcome can change with the cycles run, or with the address. */
bool filter_counts(const Filter *f);
bool filter_compares_addresses(const Filter *f);

/* Pulse the external inputs in the mask @inputs. */
void filter_pulse(Filter *f, unsigned inputs);

/* Run the cycle of the instruction at @address, and set @outcome. */
void filter_step(Filter *f, uint64_t address);

/* Run @count cycles, from @first to @last, only if the outcome holds. */
static inline bool filter_skip(Filter *f, uint64_t first, uint64_t last,
                               uint64_t count)
{
    if (first >= f->low && last <= f->high && count <= f->quiet) {
        f->quiet -= count;
        return true;
    }
    return false;
}

#endif
