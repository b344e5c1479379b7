/*
 * The tracer's buffer, and the packets that are not flow: syncs, timestamps and
 * events
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "lib/protocol/tracer-internal.h"

static size_t tracer_buffered(const Tracer *t)
{
    return t->encoder.out - t->buffer;
}

static void tracer_output(Tracer *t)
{
    size_t size = tracer_buffered(t);

    if (size) {
        t->encoder.out = t->buffer;
        t->until_sync -= size;
        if (!t->encoder.overflowed && !t->host->output(t, t->buffer, size)) {
            t->encoder.overflowed = true;
            t->synced = false;
        }
    }
}

void tracer_output_if_full(Tracer *t)
{
    if (tracer_buffered(t) >= t->chunk) {
        tracer_output(t);
    }
}

void tracer_release_stamp(Tracer *t)
{
    if (t->holds_stamp) {
        t->holds_stamp = false;
        t->config.protocol->timestamp(&t->encoder, t->held_stamp);
    }
}

/* Put the held timestamp after the first atom of @entry. */
static void tracer_flow_with_stamp(Tracer *t, FlowEntry entry, bool is_last)
{
    const EncoderOps *protocol = t->config.protocol;
    int later = (int)flow_bit_count(entry.atoms) - 1;
    uint32_t cycles = t->encoder.cycles;

    /* A count that is due belongs to the last waypoint of all. */
    t->encoder.cycles = 0;
    if (later > 0) {
        protocol->flow(&t->encoder,
                       &(FlowEntry) { .atoms = entry.atoms >> later }, 1);
        tracer_release_stamp(t);
        entry.atoms &= (1ULL << later) - 1;
        entry.atoms |= 1ULL << later;
    }
    t->encoder.cycles = is_last ? cycles : 0;
    protocol->flow(&t->encoder, &entry, 1);
    if (!later) {
        tracer_release_stamp(t);
    }
    t->encoder.cycles += is_last ? 0 : cycles;
}

void tracer_flow(Tracer *t, const FlowEntry *entries, size_t count)
{
    for (; t->holds_stamp && count; entries++, count--) {
        tracer_flow_with_stamp(t, *entries, count == 1);
    }
    t->config.protocol->flow(&t->encoder, entries, count);
}

void tracer_encode(Tracer *t, const FlowEntry *entries, size_t count)
{
    tracer_flow(t, entries, count);
    tracer_output_if_full(t);
}

void tracer_encode_atoms(Tracer *t, uint64_t target, unsigned flags)
{
    FlowEntry entry = { .atoms = t->atoms, .target = target, .flags = flags };

    t->atoms = FLOW_EMPTY;
    tracer_encode(t, &entry, 1);
}

void tracer_flush_atoms(Tracer *t)
{
    if (t->atoms != FLOW_EMPTY) {
        /* No count was due at these atoms; the block after them may be. */
        uint32_t cycles = t->encoder.cycles;

        t->encoder.cycles = 0;
        tracer_encode_atoms(t, 0, 0);
        t->encoder.cycles = cycles;
    }
}

void tracer_flush(Tracer *t)
{
    tracer_flush_atoms(t);
    tracer_output(t);
}

void tracer_stamp(Tracer *t)
{
    t->timestamp_due = false;
    if (t->config.timestamps) {
        tracer_flush_atoms(t);
        tracer_release_stamp(t);
        t->config.protocol->timestamp(&t->encoder, t->host->read_timestamp(t));
    }
}

static bool tracer_sync_is_due(const Tracer *t)
{
    return !t->synced || (t->config.sync_period &&
                          (int64_t)tracer_buffered(t) >= t->until_sync);
}

static void tracer_sync_if_due(Tracer *t)
{
    if (tracer_sync_is_due(t)) {
        t->until_sync = tracer_buffered(t) + t->config.sync_period;
        t->synced = true;
        t->config.protocol->sync(&t->encoder);
    }
}

/* What came since a loss builds on what was lost. */
static void tracer_discard_after_loss(Tracer *t)
{
    if (t->encoder.overflowed) {
        t->encoder.out = t->buffer;
        t->tracing = t->synced = false;
    }
}

/* Tell the decoder where the CPU is, whether or not it knows. */
void tracer_locate(Tracer *t, uint64_t address)
{
    tracer_flush_atoms(t);
    tracer_discard_after_loss(t);
    tracer_sync_if_due(t);
    t->config.protocol->locate(&t->encoder, address, &t->context, !t->tracing);
    t->encoder.overflowed = false;
    t->return_depth = 0;
    if (!t->tracing && t->config.timestamps &&
        t->config.protocol->stamps_after_waypoint) {
        t->held_stamp = t->host->read_timestamp(t);
        t->holds_stamp = true;
        t->timestamp_due = false;
    } else {
        tracer_stamp(t);
    }
    t->tracing = true;
    tracer_output_if_full(t);
}

/* The CPU is at the start of a traced block: the place for periodic packets. */
void tracer_checkpoint(Tracer *t, uint64_t address, bool timestamp)
{
    if (tracer_sync_is_due(t)) {
        tracer_locate(t, address);
    } else if (timestamp) {
        tracer_stamp(t);
    }
}

/*
 * A sync has a timestamp of its own, so the paced one waits for the next log.
 * Otherwise a pace in step with the syncs would give fewer than a slower one.
 */
bool tracer_paced_timestamp_is_due(Tracer *t)
{
    unsigned pace = t->filter.timestamp_pace;

    if (!pace || ++t->paced_logs < pace || tracer_sync_is_due(t)) {
        return false;
    }
    t->paced_logs %= pace;
    return true;
}

void tracer_report_events(Tracer *t, unsigned events)
{
    unsigned packets = events & t->config.event_packets;
    unsigned begun = events & ~t->events;

    if (packets) {
        tracer_flush_atoms(t);
        if (!t->tracing) {
            tracer_discard_after_loss(t);
            tracer_sync_if_due(t);
            t->encoder.overflowed = false;
        }
        t->config.protocol->events(&t->encoder, packets);
        tracer_output_if_full(t);
    }
    if (begun) {
        /* What a trigger stops must hold the trace that led to it. */
        tracer_flush(t);
        t->host->signal_events(t, begun);
    }
}

unsigned tracer_largest_batch(const Tracer *t)
{
    /* Syncs come between batches, and an entry makes about four bytes. */
    unsigned batch = (t->config.sync_period + 31) / 32;

    return t->config.sync_period && batch <= FLOW_MAX_BATCH ? batch :
                                                              FLOW_MAX_BATCH;
}
