/*
 * The Program Flow Trace protocol, v1.1
 *
 * Only waypoints are traced. A branch packet stands for its own taken atom, and
 * while cycles are counted every waypoint carries its count.
 *
 * The reference is the Program Flow Trace Architecture Specification
 * (Arm IHI 0035). encoder.h says how to read the bit patterns.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "lib/protocol/v7-packets.h"

#define PACKET_WAYPOINT_UPDATE 0x72     /* 01110010, address */
/*
 * From 100001a0 for one atom to 11aaaaa0 for five, the oldest highest. With
 * cycles it is 1mcccca0, where m says that more of the count follows.
 */
#define PACKET_ATOMS 0x80

#define MAX_ATOMS 5
#define TABLE_ATOMS (2 * MAX_ATOMS)
#define ATOM_NOT_TAKEN 0x02
#define CYCLES_MORE 0x40

static bool ptm_counts_cycles(const Encoder *e)
{
    return e->config.cycle_threshold;
}

/* The low four bits share a byte with @header. */
static void ptm_put_cycles(Encoder *e, uint8_t header, uint32_t cycles)
{
    encoder_put(e, header | (cycles & 0xf) << 2 |
                   (cycles > 0xf ? CYCLES_MORE : 0));
    if (cycles > 0xf) {
        encoder_put_varint(e, cycles >> 4);
    }
}

static void ptm_report_cycles(Encoder *e, uint8_t header)
{
    if (ptm_counts_cycles(e)) {
        ptm_put_cycles(e, header, e->cycles);
        e->cycles = 0;
    }
}

/* A packet is much like an atom word, but a set bit means not taken. */
static inline uint8_t ptm_atom_packet(uint64_t atoms, unsigned count)
{
    return PACKET_ATOMS | (1 << count | (~atoms & ((1 << count) - 1))) << 1;
}

typedef struct PtmAtomPackets {
    uint8_t bytes[2];
    uint16_t size;
} PtmAtomPackets;

/* By atom word. The host would mispredict whether it takes one or two. */
static PtmAtomPackets short_atoms[2 << TABLE_ATOMS];

static void __attribute__((constructor)) ptm_make_table(void)
{
    for (unsigned atoms = FLOW_EMPTY << 1; atoms < 2 << TABLE_ATOMS; atoms++) {
        unsigned count = flow_bit_count(atoms);
        unsigned second = count > MAX_ATOMS ? count - MAX_ATOMS : 0;

        short_atoms[atoms] = (PtmAtomPackets) {
            .bytes = { ptm_atom_packet(atoms >> second, count - second),
                       ptm_atom_packet(atoms, second) },
            .size = second ? 2 : 1,
        };
    }
}

static inline uint8_t *ptm_put_atoms(uint8_t *out, uint64_t atoms)
{
    if (atoms >= 2 << TABLE_ATOMS) {
        unsigned count = flow_bit_count(atoms);

        while (count > TABLE_ATOMS) {
            count -= TABLE_ATOMS;
            *out++ = ptm_atom_packet(atoms >> (count + MAX_ATOMS), MAX_ATOMS);
            *out++ = ptm_atom_packet(atoms >> count, MAX_ATOMS);
        }
        atoms = FLOW_EMPTY << count | (atoms & ((1 << count) - 1));
    }
    memcpy(out, short_atoms[atoms].bytes, sizeof(short_atoms[atoms].bytes));
    return out + short_atoms[atoms].size;
}

static void ptm_put_address(Encoder *e, uint64_t address, unsigned min_size)
{
    v7_put_address(e, address, min_size, true);
}

/* Here an entry is a single waypoint. */
static void ptm_put_counted_waypoint(Encoder *e, const FlowEntry *entry)
{
    if (entry->flags & FLOW_INDIRECT) {
        ptm_put_address(e, entry->target, 1);
        ptm_report_cycles(e, 0);
    } else {
        ptm_report_cycles(e, PACKET_ATOMS |
                             (entry->atoms & FLOW_TAKEN ? 0 : ATOM_NOT_TAKEN));
    }
}

static void ptm_flow(Encoder *e, const FlowEntry *entries, size_t count)
{
    uint64_t last = e->history[0], last_bits = v7_address_bits(last);
    uint8_t *out = e->out;

    if (ptm_counts_cycles(e)) {
        ptm_put_counted_waypoint(e, entries);
        return;
    }
    for (const FlowEntry *entry = entries; entry < entries + count; entry++) {
        if (entry->flags & FLOW_INDIRECT) {
            uint64_t bits = v7_address_bits(entry->target);

            out = ptm_put_atoms(out, entry->atoms >> 1);
            out = v7_put_address_bits(out, bits, bits ^ last_bits, true);
            last = entry->target;
            last_bits = bits;
        } else {
            out = ptm_put_atoms(out, entry->atoms);
        }
    }
    e->history[0] = last;
    e->out = out;
}

static void ptm_locate(Encoder *e, uint64_t address, const FlowContext *context,
                       bool after_gap)
{
    encoder_put(e, V7_PACKET_ISYNC);
    encoder_put_le(e, address, 4);
    encoder_put(e, v7_isync_info(e, context, after_gap));
    if (after_gap) {
        /* A waypoint update before the gap had no room for its cycles. */
        ptm_report_cycles(e, 0);
    }
    encoder_put_le(e, context->context_id, e->config.context_id_bytes);
    v7_finish_isync(e, address, context);
}

/* Tell of the instructions since the last waypoint. */
static void ptm_put_waypoint_update(Encoder *e, const FlowBreak *brk)
{
    if (brk->last_size) {
        encoder_put(e, PACKET_WAYPOINT_UPDATE);
        ptm_put_address(e, brk->end - brk->last_size, 1);
    }
}

static void ptm_put_exception(Encoder *e, const FlowBreak *brk)
{
    ptm_put_waypoint_update(e, brk);
    ptm_put_address(e, brk->target, 2);
    v7_put_exception_info(e, brk);
    ptm_report_cycles(e, 0);
}

static void ptm_flow_break(Encoder *e, const FlowBreak *brk, bool follow)
{
    FlowEntry waypoint = {
        .atoms = FLOW_EMPTY << 1 | FLOW_TAKEN,
        .target = brk->target,
        .flags = brk->kind == FLOW_BREAK_RETURN ? FLOW_INDIRECT : 0,
    };

    if (brk->kind == FLOW_BREAK_EXCEPTION) {
        ptm_put_exception(e, brk);
    } else if (brk->kind == FLOW_BREAK_MODE) {
        ptm_put_waypoint_update(e, brk);
    } else {
        ptm_flow(e, &waypoint, 1);
    }
    if (brk->kind == FLOW_BREAK_RETURN) {
        encoder_put(e, V7_PACKET_EXCEPTION_RETURN);
    }

    if (follow) {
        v7_put_ids(e, &brk->context);
        /*
         * A branch packet could carry this, but OpenCSD would take it for an
         * exception and lose the instructions before it.
         */
        if (v7_state_changed(e, &brk->context)) {
            ptm_locate(e, brk->target, &brk->context, false);
        }
    }
}

static void ptm_timestamp(Encoder *e, uint64_t value)
{
    v7_timestamp(e, value);
    ptm_report_cycles(e, 0);
}

const EncoderOps ptm_encoder = {
    .splits_blocks = true,
    .whole_blocks = true,
    .sync = v7_sync,
    .locate = ptm_locate,
    .flow = ptm_flow,
    .flow_break = ptm_flow_break,
    .timestamp = ptm_timestamp,
    .events = v7_events,
};
