/*
 * The ETMv3.5 protocol, for instructions only
 *
 * Every instruction has an atom, and only those that completed are traced, so
 * no exception cancels one. Addresses use the original branch encoding. While
 * cycles are counted, each atom also stands for one cycle.
 *
 * The reference is the ETM Architecture Specification (Arm IHI 0014). encoder.h
 * says how to read the bit patterns.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "lib/protocol/v7-packets.h"

#define PACKET_ISYNC_CYCLES 0x70    /* 01110000, cycles, as an I-sync */
/* A P-header: a run of instructions that executed, then maybe one that not. */
#define PACKET_ATOMS 0x80           /* 1nrrrr00, or 1n0rrr00 with cycles */
#define ATOMS_THEN_N 0x40
#define MAX_RUN 15
#define MAX_COUNTED_RUN 7

static inline uint8_t *etm3_put_atoms(uint8_t *out, uint64_t word,
                                      unsigned max_run)
{
    unsigned count = flow_bit_count(word);
    /* With the oldest in bit 63. The zeroes that follow them end a run. */
    uint64_t atoms = word << (63 - count) << 1;

    /* Straight code and loops, where the host can predict the packets. */
    while (count > max_run && ~atoms >> (63 - max_run) == 0) {
        *out++ = PACKET_ATOMS | max_run << 2;
        atoms <<= max_run;
        count -= max_run;
    }
    while (count) {
        unsigned run = __builtin_clzll(~atoms | 1ULL << (63 - max_run));
        unsigned then_n = (run < count) & ~(atoms << run >> 63);

        *out++ = PACKET_ATOMS | run << 2 | then_n * ATOMS_THEN_N;
        atoms <<= run + then_n;
        count -= run + then_n;
    }
    return out;
}

static void etm3_flow(Encoder *e, const FlowEntry *entries, size_t count)
{
    unsigned max_run = e->config.cycle_threshold ? MAX_COUNTED_RUN : MAX_RUN;
    uint64_t last = e->history[0];
    uint8_t *out = e->out;

    for (const FlowEntry *entry = entries; entry < entries + count; entry++) {
        out = etm3_put_atoms(out, entry->atoms, max_run);
        if (entry->flags & FLOW_INDIRECT) {
            out = v7_put_address(out, &last, entry->target, 1, false);
        }
    }
    e->history[0] = last;
    e->out = out;
    e->cycles = 0;
}

static void etm3_locate(Encoder *e, uint64_t address,
                        const FlowContext *context, bool after_gap)
{
    if (after_gap && e->config.cycle_threshold) {
        encoder_put(e, PACKET_ISYNC_CYCLES);
        encoder_put_varint(e, 0);
    } else {
        encoder_put(e, V7_PACKET_ISYNC);
    }
    encoder_put_le(e, context->context_id, e->config.context_id_bytes);
    encoder_put(e, v7_isync_info(e, context, after_gap));
    encoder_put_le(e, address, 4);
    v7_finish_isync(e, address, context);
}

static void etm3_flow_break(Encoder *e, const FlowBreak *brk, bool follow)
{
    if (brk->kind == FLOW_BREAK_EXCEPTION ||
        v7_state_changed(e, &brk->context)) {
        e->out = v7_put_address(e->out, &e->history[0], brk->target,
                                V7_ADDRESS_MAX_BYTES, false);
        v7_put_exception_info(e, brk);
    } else if (brk->kind == FLOW_BREAK_RETURN) {
        e->out = v7_put_address(e->out, &e->history[0], brk->target, 1, false);
    }
    if (brk->kind == FLOW_BREAK_RETURN) {
        encoder_put(e, V7_PACKET_EXCEPTION_RETURN);
    }
    if (follow) {
        v7_put_ids(e, &brk->context);
    }
}

const EncoderOps etm3_encoder = {
    .every_instruction = true,
    .splits_blocks = true,
    .sync = v7_sync,
    .locate = etm3_locate,
    .flow = etm3_flow,
    .flow_break = etm3_flow_break,
    .timestamp = v7_timestamp,
    .events = v7_events,
};
