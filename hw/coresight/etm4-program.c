/*
 * What the registers of an ETMv4 or ETE trace unit ask the tracer to do
 *
 * The resource selectors and what they select are compiled into a filter
 * program as the unit starts.
 *
 * The references are the ETMv4 Architecture Specification (Arm IHI 0064) and,
 * for ETE, the Arm Architecture Reference Manual for A-profile (Arm DDI 0487).
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/coresight/etm4.h"

/* An event is a byte: one resource selector, or a pair of them. */
FIELD(EVENT, SELECTOR, 0, 5)
FIELD(EVENT, PAIR, 0, 4)
FIELD(EVENT, IS_PAIR, 7, 1)


enum {
    GROUP_INPUT = 0,
    GROUP_COUNTER_SEQUENCER = 2,
    GROUP_SINGLE_SHOT = 3,
    GROUP_ADDRESS = 4,
    GROUP_RANGE = 5,
    GROUP_CONTEXT_ID = 6,
    GROUP_VMID = 7,
};

/* ETE's inputs are PMU events. Those from the CTI are the only ones to occur */
#define PMU_EVENT_CTI_TRIGOUT4 0x4018

#define MIN_SYNC_PERIOD 8
#define MAX_SYNC_PERIOD 20

static uint32_t etm4_selected_inputs(ETM4State *s, uint32_t select)
{
    uint32_t inputs = 0;

    for (int i = 0; i < s->input_selectors; i++) {
        unsigned input = s->is_ete ?
                         s->regs[R_TRCEXTINSELR + i] - PMU_EVENT_CTI_TRIGOUT4 :
                         extract32(s->regs[R_TRCEXTINSELR], i * 8, 8);

        if ((select & BIT(i)) && input < FILTER_INPUTS) {
            inputs |= RESOURCE_INPUT(input);
        }
    }
    return inputs;
}

static uint32_t etm4_selector_control(ETM4State *s, unsigned n)
{
    return n < ETM4_SELECTORS ? s->regs[R_TRCRSCTLR + n] : 0;
}

static uint32_t etm4_selected_resources(ETM4State *s, unsigned n)
{
    uint32_t control = etm4_selector_control(s, n);
    uint32_t select = FIELD_EX32(control, TRCRSCTLR, SELECT);

    if (n == ETM4_SELECTOR_TRUE) {
        return RESOURCE_ALWAYS;
    }
    switch (FIELD_EX32(control, TRCRSCTLR, GROUP)) {
    case GROUP_INPUT:
        return etm4_selected_inputs(s, select);
    case GROUP_COUNTER_SEQUENCER:
        return RESOURCES(COUNTER, FILTER_COUNTERS, select) |
               RESOURCES(STATE, FILTER_STATES, select >> 4);
    case GROUP_SINGLE_SHOT:
        return select & 1 ? RESOURCE_SINGLE_SHOT : 0;
    case GROUP_ADDRESS:
        return RESOURCES(ADDRESS, FILTER_ADDRESSES, select);
    case GROUP_RANGE:
        return RESOURCES(RANGE, FILTER_RANGES, select);
    case GROUP_CONTEXT_ID:
        return select & 1 ? RESOURCE_CONTEXT_ID : 0;
    case GROUP_VMID:
        return select & 1 ? RESOURCE_VMID : 0;
    default:
        return 0;
    }
}

static uint8_t etm4_selector_truth(ETM4State *s, unsigned n, uint8_t truth)
{
    return FIELD_EX32(etm4_selector_control(s, n), TRCRSCTLR, INV) ? ~truth :
                                                                     truth;
}

/* The event in byte @byte of register @reg. */
static FilterEvent etm4_event_in(ETM4State *s, unsigned reg, unsigned byte)
{
    uint32_t field = extract32(s->regs[reg], byte * 8, 8);
    unsigned n = FIELD_EX32(field, EVENT, SELECTOR);
    uint8_t truth;

    if (!FIELD_EX32(field, EVENT, IS_PAIR)) {
        return (FilterEvent) {
            .a = etm4_selected_resources(s, n),
            .truth = etm4_selector_truth(s, n, EVENT_A),
        };
    }
    n = FIELD_EX32(field, EVENT, PAIR) * 2;
    truth = etm4_selector_truth(s, n, EVENT_A) &
            etm4_selector_truth(s, n + 1, EVENT_B);
    return (FilterEvent) {
        .a = etm4_selected_resources(s, n),
        .b = etm4_selected_resources(s, n + 1),
        .truth = FIELD_EX32(etm4_selector_control(s, n), TRCRSCTLR, PAIRINV) ?
                 ~truth : truth,
    };
}

static uint64_t etm4_comparator_address(ETM4State *s, unsigned n)
{
    return deposit64(s->regs[R_TRCACVR + 2 * n], 32, 32,
                     s->regs[R_TRCACVR + 2 * n + 1]);
}

/* From comparator @first's address to @last's, both included. */
static FilterComparator etm4_comparator(ETM4State *s, unsigned first,
                                        unsigned last)
{
    uint32_t type = s->regs[R_TRCACATR + 2 * first];

    return (FilterComparator) {
        .first = etm4_comparator_address(s, first),
        .last = etm4_comparator_address(s, last),
        .levels = ~FIELD_EX32(type, TRCACATR, EXLEVEL),
        .needs = (type & R_TRCACATR_CONTEXT_ID_MASK ? RESOURCE_CONTEXT_ID : 0) |
                 (type & R_TRCACATR_VMID_MASK ? RESOURCE_VMID : 0),
    };
}

/* @masked has a bit for each byte that is not compared. */
static FilterIdComparator etm4_id_comparator(uint32_t value, uint32_t masked,
                                             unsigned bytes)
{
    FilterIdComparator c = { .value = value };

    for (int i = 0; i < 4; i++) {
        if (i >= bytes || (masked & BIT(i))) {
            c.ignored |= 0xffU << i * 8;
        }
    }
    return c;
}

static unsigned etm4_vmid_bytes(ETM4State *s)
{
    return FIELD_EX32(s->regs[R_TRCIDR2], TRCIDR2, VMIDSIZE);
}

static void etm4_program_resources(ETM4State *s, FilterProgram *p)
{
    const uint32_t *regs = s->regs;

    for (int i = 0; i < FILTER_ADDRESSES; i++) {
        p->comparators[i] = etm4_comparator(s, i, i);
    }
    for (int i = 0; i < FILTER_RANGES; i++) {
        p->comparators[FILTER_ADDRESSES + i] = etm4_comparator(s, 2 * i,
                                                               2 * i + 1);
    }
    p->context_id = etm4_id_comparator(regs[R_TRCCIDCVR], regs[R_TRCCIDCCTLR0],
                                       4);
    p->vmid = etm4_id_comparator(regs[R_TRCVMIDCVR], regs[R_TRCVMIDCCTLR0],
                                 etm4_vmid_bytes(s));

    for (int i = 0; i < FILTER_COUNTERS; i++) {
        p->counters[i] = (FilterCounter) {
            .count = etm4_event_in(s, R_TRCCNTCTLR + i, 0),
            .reload = etm4_event_in(s, R_TRCCNTCTLR + i, 1),
            .reload_value = regs[R_TRCCNTRLDVR + i],
            .self_reload = regs[R_TRCCNTCTLR + i] & R_TRCCNTCTLR_RLDSELF_MASK,
            .chained = regs[R_TRCCNTCTLR + i] & R_TRCCNTCTLR_CNTCHAIN_MASK,
        };
    }

    for (int i = 0; i < FILTER_STATES - 1; i++) {
        p->transitions[i][i + 1] = etm4_event_in(s, R_TRCSEQEVR + i, 0);
        p->transitions[i + 1][i] = etm4_event_in(s, R_TRCSEQEVR + i, 1);
    }
    p->sequencer_reset = etm4_event_in(s, R_TRCSEQRSTEVR, 0);
    p->chained_transitions = true;

    p->single_shot = RESOURCES(ADDRESS, FILTER_ADDRESSES, regs[R_TRCSSCCR]) |
                     RESOURCES(RANGE, FILTER_RANGES,
                               FIELD_EX32(regs[R_TRCSSCCR], TRCSSCCR, ARC));
    p->single_shot_repeats = regs[R_TRCSSCCR] & R_TRCSSCCR_RST_MASK;
}

static void etm4_program_view(ETM4State *s, FilterProgram *p)
{
    uint32_t ranges = s->regs[R_TRCVIIECTLR];
    uint32_t points = s->regs[R_TRCVISSCTLR];

    p->view = etm4_event_in(s, R_TRCVICTLR, 0);
    p->view_levels = ~FIELD_EX32(s->regs[R_TRCVICTLR], TRCVICTLR, EXLEVEL);

    /* With no range to include, everything is included. */
    p->region.a = RESOURCES(RANGE, FILTER_RANGES, ranges) ?: RESOURCE_ALWAYS;
    p->region.b = RESOURCES(RANGE, FILTER_RANGES,
                            FIELD_EX32(ranges, TRCVIIECTLR, EXCLUDE));
    p->region.truth = EVENT_A & ~EVENT_B;

    p->start = RESOURCES(ADDRESS, FILTER_ADDRESSES, points);
    p->stop = RESOURCES(ADDRESS, FILTER_ADDRESSES,
                        FIELD_EX32(points, TRCVISSCTLR, STOP));
    p->view_needs_start = true;
}

void etm4_configure(TraceUnit *unit, TracerConfig *config, FilterState *state)
{
    ETM4State *s = CORESIGHT_ETM4_COMMON(unit);
    FilterProgram *p = &config->filter;
    const uint32_t *regs = s->regs;
    uint32_t options = regs[R_TRCCONFIGR];

    config->protocol = s->is_ete ? &ete_encoder : &etm4_encoder;
    config->timestamps = options & R_TRCCONFIGR_TS_MASK;
    config->return_stack = options & R_TRCCONFIGR_RS_MASK;
    config->vmid_is_context_id = ARRAY_FIELD_EX32(regs, TRCIDR2, VMIDOPT) &&
                                 (options & R_TRCCONFIGR_VMIDOPT_MASK);
    if (options & R_TRCCONFIGR_CID_MASK) {
        config->encoder.context_id_bytes = 4;
    }
    if (options & R_TRCCONFIGR_VMID_MASK) {
        config->encoder.vmid_bytes = etm4_vmid_bytes(s);
    }
    if (options & R_TRCCONFIGR_CCI_MASK) {
        config->encoder.cycle_threshold = MAX(regs[R_TRCCCCTLR], 1);
    }
    if (regs[R_TRCSYNCPR]) {
        config->sync_period = BIT(MIN(MAX(regs[R_TRCSYNCPR], MIN_SYNC_PERIOD),
                                      MAX_SYNC_PERIOD));
    }

    etm4_program_resources(s, p);
    etm4_program_view(s, p);
    for (int i = 0; i < FILTER_EVENTS; i++) {
        p->events[i] = etm4_event_in(s, R_TRCEVENTCTL0R, i);
    }
    config->event_packets = FIELD_EX32(regs[R_TRCEVENTCTL1R], TRCEVENTCTL1R,
                                       INSTEN);
    unit->atb_trigger = regs[R_TRCEVENTCTL1R] & R_TRCEVENTCTL1R_ATB_MASK;
    if (config->timestamps) {
        p->timestamp = etm4_event_in(s, R_TRCTSCTLR, 0);
    }
    if (options & R_TRCCONFIGR_BB_MASK) {
        p->broadcast.a = RESOURCES(RANGE, FILTER_RANGES, regs[R_TRCBBCTLR]);
        p->broadcast.truth = regs[R_TRCBBCTLR] & R_TRCBBCTLR_INCLUDE_MASK ?
                             EVENT_A : ~EVENT_A;
    }

    for (int i = 0; i < FILTER_COUNTERS; i++) {
        state->counters[i] = regs[R_TRCCNTVR + i];
    }
    state->sequencer = regs[R_TRCSEQSTR] % FILTER_STATES;
    state->started = regs[R_TRCVICTLR] & R_TRCVICTLR_SSSTATUS_MASK;
    state->shot = regs[R_TRCSSCSR] & R_TRCSSCSR_STATUS_MASK;
}

void etm4_save_state(TraceUnit *unit, const FilterState *state)
{
    uint32_t *regs = CORESIGHT_ETM4_COMMON(unit)->regs;

    for (int i = 0; i < FILTER_COUNTERS; i++) {
        regs[R_TRCCNTVR + i] = state->counters[i];
    }
    regs[R_TRCSEQSTR] = state->sequencer;
    ARRAY_FIELD_DP32(regs, TRCVICTLR, SSSTATUS, state->started);
    ARRAY_FIELD_DP32(regs, TRCSSCSR, STATUS, state->shot);
}
