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
#define MAX_WORD_ATOMS 63

static inline uint64_t etm3_reverse_bits(uint64_t x)
{
    x = __builtin_bswap64(x);
    x = (x & 0x0f0f0f0f0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f0f0f0f0f);
    x = (x & 0x3333333333333333) << 2 | (x >> 2 & 0x3333333333333333);
    return (x & 0x5555555555555555) << 1 | (x >> 1 & 0x5555555555555555);
}

/* Write @run executed atoms, and return their last packet, which gets @then. */
static inline uint8_t *etm3_put_run(uint8_t *out, unsigned run,
                                    unsigned max_run, uint8_t then)
{
    unsigned whole = (run - (run != 0)) / max_run;

    memset(out, PACKET_ATOMS | max_run << 2, MAX_WORD_ATOMS / max_run);
    out[whole] = PACKET_ATOMS | then | (run - whole * max_run) << 2;
    return out + whole;
}

/* The only branch is the loop's, as the host cannot predict the runs. */
static inline uint8_t *etm3_put_atoms(uint8_t *out, uint64_t word,
                                      unsigned max_run)
{
    unsigned count = flow_bit_count(word), done = 0;
    /* With the oldest in bit 0 */
    uint64_t failed = etm3_reverse_bits(~word << (63 - count) << 1);

    for (; failed; failed &= failed - 1) {
        unsigned next = __builtin_ctzll(failed);

        out = etm3_put_run(out, next - done, max_run, ATOMS_THEN_N) + 1;
        done = next + 1;
    }
    return etm3_put_run(out, count - done, max_run, 0) + (count != done);
}

/* @max_run is a constant, so that nothing is divided. */
static inline __attribute__((always_inline))
void etm3_put_entries(Encoder *e, const FlowEntry *entry, const FlowEntry *end,
                      unsigned max_run)
{
    uint64_t last = e->history[0], last_bits = v7_address_bits(last);
    uint8_t *out = e->out;

    for (; entry < end; entry++) {
        out = etm3_put_atoms(out, entry->atoms, max_run);
        if (entry->flags & FLOW_INDIRECT) {
            uint64_t bits = v7_address_bits(entry->target);

            out = v7_put_address_bits(out, bits, bits ^ last_bits, false);
            last = entry->target;
            last_bits = bits;
        }
    }
    e->history[0] = last;
    e->out = out;
}

static void etm3_flow(Encoder *e, const FlowEntry *entries, size_t count)
{
    if (e->config.cycle_threshold) {
        etm3_put_entries(e, entries, entries + count, MAX_COUNTED_RUN);
    } else {
        etm3_put_entries(e, entries, entries + count, MAX_RUN);
    }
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
        v7_put_address(e, brk->target, V7_ADDRESS_MAX_BYTES, false);
        v7_put_exception_info(e, brk);
    } else if (brk->kind == FLOW_BREAK_RETURN) {
        v7_put_address(e, brk->target, 1, false);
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
