/*
 * A trace unit's resources
 *
 * They are evaluated for one instruction at a time. Each evaluation also tells
 * how long its outcome will hold, so that the tracer can skip the rest.
 *
 * The references are the ETMv4 Architecture Specification (Arm IHI 0064) and
 * the ETM Architecture Specification (Arm IHI 0014).
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "lib/protocol/filter.h"

#define ALL_COMPARATORS ((1U << (FILTER_ADDRESSES + FILTER_RANGES)) - 1)
#define ALL_STATES RESOURCES(STATE, FILTER_STATES, ~0U)
#define ALL_INPUTS RESOURCES(INPUT, FILTER_INPUTS, ~0U)
#define FOREVER UINT64_MAX

/* Hardware merges timestamp requests that come faster than it serves them. */
#define MERGED_TIMESTAMP_PERIOD 16

static bool filter_occurs(const FilterEvent *event, uint32_t active)
{
    unsigned row = (event->a & active ? 1 : 0) | (event->b & active ? 2 : 0);

    return event->truth >> row & 1;
}

static uint32_t filter_sources(const FilterEvent *event)
{
    return (event->a | event->b) & ~RESOURCE_ALWAYS;
}

static bool filter_always_occurs(const FilterEvent *event)
{
    return !filter_sources(event) && filter_occurs(event, RESOURCE_ALWAYS);
}

static bool filter_never_occurs(const FilterEvent *event)
{
    return !event->truth ||
           (!filter_sources(event) && !filter_always_occurs(event));
}

static uint32_t filter_used_resources(const FilterProgram *p)
{
    uint32_t used = p->single_shot | p->start | p->stop |
                    filter_sources(&p->view) | filter_sources(&p->region) |
                    filter_sources(&p->timestamp) |
                    filter_sources(&p->broadcast) |
                    filter_sources(&p->sequencer_reset);

    for (int i = 0; i < FILTER_COUNTERS; i++) {
        used |= filter_sources(&p->counters[i].count) |
                filter_sources(&p->counters[i].reload);
        if (i && p->counters[i].chained) {
            used |= RESOURCE_COUNTER(i - 1);
        }
    }
    for (int from = 0; from < FILTER_STATES; from++) {
        for (int to = 0; to < FILTER_STATES; to++) {
            if (!filter_never_occurs(&p->transitions[from][to])) {
                used |= filter_sources(&p->transitions[from][to]) | ALL_STATES;
            }
        }
    }
    if (!filter_never_occurs(&p->sequencer_reset)) {
        used |= ALL_STATES;
    }
    for (int i = 0; i < FILTER_EVENTS; i++) {
        used |= filter_sources(&p->events[i]);
    }
    for (int i = 0; i < FILTER_ADDRESSES + FILTER_RANGES; i++) {
        if (used & 1U << i) {
            used |= p->comparators[i].needs;
        }
    }
    return used;
}

/*
 * Linux's timestamp=N reloads a counter of cycles with 2 to the N - 1. To stop
 * that often costs more than to trace, so the request is served at every Nth
 * full log instead. Return N, or 0 for a counter that must be exact.
 */
static unsigned filter_timestamp_pace(uint16_t reload, bool has_other_use)
{
    bool is_power_of_two = !(reload & (reload - 1));

    if (reload < MERGED_TIMESTAMP_PERIOD ||
        (is_power_of_two && !has_other_use)) {
        return 32 - __builtin_clz(reload | 1);
    }
    return 0;
}

/*
 * If timestamps can be paced by the log, stop evaluating the request, and the
 * counter that makes it if nothing else needs that. Return the pace, or 0.
 */
static unsigned filter_pace_timestamps(FilterProgram *p)
{
    FilterEvent request = p->timestamp;

    p->timestamp = (FilterEvent) { 0 };
    if (filter_always_occurs(&request)) {
        return 1;
    }
    for (int i = 0; i < FILTER_COUNTERS; i++) {
        FilterCounter *counter = &p->counters[i];

        if (filter_sources(&request) == RESOURCE_COUNTER(i) &&
            filter_occurs(&request, RESOURCE_ALWAYS | RESOURCE_COUNTER(i)) &&
            counter->self_reload && filter_always_occurs(&counter->count) &&
            filter_never_occurs(&counter->reload)) {
            bool has_other_use = filter_used_resources(p) & RESOURCE_COUNTER(i);
            unsigned pace = filter_timestamp_pace(counter->reload_value,
                                                  has_other_use);

            if (!pace) {
                break;
            }
            if (!has_other_use) {
                *counter = (FilterCounter) { 0 };
            }
            return pace;
        }
    }
    p->timestamp = request;
    return 0;
}

void filter_start(Filter *f, const FilterProgram *program,
                  const FilterState *state)
{
    *f = (Filter) { .program = *program, .state = *state };
    if (!program->exact_timestamps) {
        f->timestamp_pace = filter_pace_timestamps(&f->program);
    }
    f->used = filter_used_resources(&f->program);
}

FilterState filter_state(const Filter *f)
{
    FilterState state = f->state;

    for (int i = 0; i < FILTER_COUNTERS; i++) {
        if (f->counting & 1 << i) {
            state.counters[i] -= f->quiet_at_start - f->quiet;
        }
    }
    return state;
}

static void filter_end_quiet(Filter *f)
{
    f->state = filter_state(f);
    f->counting = 0;
    f->quiet = 0;
}

bool filter_is_time_critical(const Filter *f)
{
    for (int i = 0; i < FILTER_EVENTS; i++) {
        if (!filter_never_occurs(&f->program.events[i])) {
            return true;
        }
    }
    return (f->used & ALL_INPUTS) ||
           !filter_never_occurs(&f->program.timestamp);
}

bool filter_needs_each_block(const Filter *f)
{
    return (f->used & ALL_INPUTS) ||
           !filter_never_occurs(&f->program.broadcast);
}

bool filter_counts(const Filter *f)
{
    for (int i = 0; i < FILTER_COUNTERS; i++) {
        if (!filter_never_occurs(&f->program.counters[i].count)) {
            return true;
        }
    }
    return false;
}

bool filter_compares_addresses(const Filter *f)
{
    return f->used & ALL_COMPARATORS;
}

void filter_pulse(Filter *f, unsigned inputs)
{
    filter_end_quiet(f);
    f->inputs |= RESOURCES(INPUT, FILTER_INPUTS, inputs);
}

/* Find the comparators that match, and the addresses that would match alike. */
static uint32_t filter_compare_address(Filter *f, uint64_t address)
{
    uint32_t matches = 0;
    uint64_t low = 0, high = UINT64_MAX;

    for (uint32_t left = f->used & ALL_COMPARATORS; left; left &= left - 1) {
        unsigned n = __builtin_ctz(left);
        const FilterComparator *c = &f->program.comparators[n];
        uint64_t from = 0, to = UINT64_MAX;

        if (!(c->levels & f->level) || (c->needs & ~f->context_resources)) {
            continue;
        }
        if (address < c->first) {
            to = c->first - 1;
        } else if (address > c->last) {
            from = c->last + 1;
        } else {
            from = c->first;
            to = c->last;
            matches |= 1U << n;
        }
        low = from > low ? from : low;
        high = to < high ? to : high;
    }
    f->low = low;
    f->high = high;
    return matches;
}

/* A self-reloading counter is a pulse as it reloads; another is a level. */
static uint32_t filter_counters_at_zero(const Filter *f, uint32_t active,
                                        unsigned *counts)
{
    const FilterCounter *counters = f->program.counters;
    bool carry = false;

    for (int i = 0; i < FILTER_COUNTERS; i++) {
        if (!counters[i].self_reload && !f->state.counters[i]) {
            active |= RESOURCE_COUNTER(i);
        }
    }
    for (int i = 0; i < FILTER_COUNTERS; i++) {
        bool count = filter_occurs(&counters[i].count, active) ||
                     (counters[i].chained && carry);

        carry = counters[i].self_reload && count && !f->state.counters[i] &&
                !filter_occurs(&counters[i].reload, active);
        active |= carry ? RESOURCE_COUNTER(i) : 0;
        *counts |= count << i;
    }
    return active;
}

/* Advance the counters. Return for how many cycles they will do the same. */
static uint64_t filter_step_counters(Filter *f, uint32_t active,
                                     unsigned counts)
{
    uint64_t quiet = FOREVER;

    for (int i = 0; i < FILTER_COUNTERS; i++) {
        const FilterCounter *counter = &f->program.counters[i];
        uint16_t *value = &f->state.counters[i];

        if (filter_occurs(&counter->reload, active) ||
            (counter->self_reload && (active & RESOURCE_COUNTER(i)))) {
            if (*value != counter->reload_value) {
                *value = counter->reload_value;
                quiet = 0;
            }
        } else if ((counts & 1 << i) && *value) {
            --*value;
            f->counting |= 1 << i;
            quiet = *value < quiet ? *value : quiet;
        }
    }
    return quiet;
}

static unsigned filter_next_state(const FilterProgram *p, unsigned state,
                                  uint32_t active)
{
    int to, step;

    if (filter_occurs(&p->sequencer_reset, active)) {
        return 0;
    }
    /* Going forward takes priority. */
    for (to = FILTER_STATES - 1; to >= 0; to--) {
        if (filter_occurs(&p->transitions[state][to], active)) {
            break;
        }
    }
    if (to < 0) {
        return state;
    }
    step = to > (int)state ? 1 : -1;
    while (p->chained_transitions && to + step >= 0 &&
           to + step < FILTER_STATES &&
           filter_occurs(&p->transitions[to][to + step], active)) {
        to += step;
    }
    return to;
}

void filter_step(Filter *f, uint64_t address)
{
    const FilterProgram *p = &f->program;
    FilterState *state = &f->state;
    FilterState before;
    unsigned counts = 0;
    uint32_t active;
    uint64_t quiet;

    filter_end_quiet(f);
    before = *state;
    active = f->context_resources | f->inputs |
             filter_compare_address(f, address) |
             RESOURCE_STATE(state->sequencer);

    if ((active & p->single_shot) && (!state->shot || p->single_shot_repeats)) {
        active |= RESOURCE_SINGLE_SHOT;
        state->shot = true;
    }
    /* The instructions that start and stop are both inside. */
    if (state->started || (active & p->start)) {
        active |= RESOURCE_STARTED;
        state->started = !(active & p->stop);
    }
    active = filter_counters_at_zero(f, active, &counts);

    f->outcome = (FilterOutcome) {
        .viewed = filter_level_viewable(f) && filter_occurs(&p->view, active) &&
                  filter_occurs(&p->region, active) &&
                  (!p->view_needs_start || (active & RESOURCE_STARTED)),
        .broadcast = filter_occurs(&p->broadcast, active),
        .timestamp = filter_occurs(&p->timestamp, active),
    };
    for (int i = 0; i < FILTER_EVENTS; i++) {
        f->outcome.events |= filter_occurs(&p->events[i], active) << i;
    }
    if (p->first_event_is_single_shot && (f->outcome.events & 1)) {
        f->outcome.events &= ~(unsigned)state->shot;
        state->shot = true;
    }

    quiet = filter_step_counters(f, active, counts);
    if (f->used & ALL_STATES) {
        state->sequencer = filter_next_state(p, state->sequencer, active);
    }
    if (f->inputs || f->outcome.events || f->outcome.timestamp ||
        state->sequencer != before.sequencer || state->shot != before.shot ||
        state->started != before.started) {
        quiet = 0;
    }
    f->inputs = 0;
    f->quiet = f->quiet_at_start = quiet;
}

static bool filter_id_matches(const FilterIdComparator *c, uint32_t id)
{
    return !((c->value ^ id) & ~c->ignored);
}

FilterNeed filter_enter(Filter *f, const FlowContext *context)
{
    const FilterProgram *p = &f->program;
    FilterState state = filter_state(f);
    uint32_t inputs = f->inputs;
    bool constant;

    f->level = FILTER_LEVEL(context->secure, context->el);
    f->context_resources = RESOURCE_ALWAYS;
    if (!context->secure) {
        f->context_resources |= RESOURCE_NON_SECURE;
    }
    if (filter_id_matches(&p->context_id, context->context_id)) {
        f->context_resources |= RESOURCE_CONTEXT_ID;
    }
    if (filter_id_matches(&p->vmid, context->vmid)) {
        f->context_resources |= RESOURCE_VMID;
    }

    /* Try a cycle, to see whether every cycle here would go the same way. */
    filter_step(f, 0);
    constant = f->quiet == FOREVER && !(f->used & ALL_INPUTS) &&
               f->high >= (context->aarch64 ? UINT64_MAX : UINT32_MAX);
    filter_end_quiet(f);
    f->state = state;
    f->inputs = inputs;

    if (!constant || (f->outcome.viewed && f->outcome.broadcast)) {
        return FILTER_NEEDS_ADDRESSES;
    }
    if (f->outcome.viewed) {
        return FILTER_VIEWS_ALL;
    }
    /* Code that is not watched at all would not report a change of context. */
    return f->used & (RESOURCE_CONTEXT_ID | RESOURCE_VMID) ?
           FILTER_NEEDS_ADDRESSES : FILTER_VIEWS_NOTHING;
}
