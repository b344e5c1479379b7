/*
 * From program flow to packets
 *
 * Where the filter views everything, entries go to the encoder as they are.
 * Otherwise each block is walked through the filter. Trace starts at the very
 * instruction that is first viewed, or on PTM at the start of its block. A
 * protocol of waypoints has no way to end part of a block, so there it goes on
 * to the block's end, as on hardware.
 *
 * Most blocks change nothing in the filter. So an A64 CPU gets limits within
 * which that holds, and only the instructions beyond them are walked.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <sys/param.h>
#include "lib/protocol/tracer.h"

/* A block this long means that a debugger moved the PC. */
#define MAX_BLOCK_BYTES (64 << 20)

#define RETURN_INDEX_MASK TRACER_RETURN_STACK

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

static void tracer_output_if_full(Tracer *t)
{
    if (tracer_buffered(t) >= t->chunk) {
        tracer_output(t);
    }
}

static void tracer_encode(Tracer *t, const FlowEntry *entries, size_t count)
{
    t->config.protocol->flow(&t->encoder, entries, count);
    tracer_output_if_full(t);
}

static void tracer_encode_atoms(Tracer *t, uint64_t target, unsigned flags)
{
    FlowEntry entry = { .atoms = t->atoms, .target = target, .flags = flags };

    t->atoms = FLOW_EMPTY;
    tracer_encode(t, &entry, 1);
}

static void tracer_flush_atoms(Tracer *t)
{
    if (t->atoms != FLOW_EMPTY) {
        /* No count was due at these atoms; the block after them may be. */
        uint32_t cycles = t->encoder.cycles;

        t->encoder.cycles = 0;
        tracer_encode_atoms(t, 0, 0);
        t->encoder.cycles = cycles;
    }
}

static void tracer_stamp(Tracer *t)
{
    t->timestamp_due = false;
    if (t->config.timestamps) {
        tracer_flush_atoms(t);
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

/* Tell the decoder where the CPU is, whether or not it knows. */
static void tracer_locate(Tracer *t, uint64_t address)
{
    tracer_flush_atoms(t);
    if (t->encoder.overflowed) {
        /* What came since the loss builds on what was lost. */
        t->encoder.out = t->buffer;
        t->tracing = t->synced = false;
    }
    tracer_sync_if_due(t);
    t->config.protocol->locate(&t->encoder, address, &t->context, !t->tracing);
    t->encoder.overflowed = false;
    t->tracing = true;
    t->return_depth = 0;
    tracer_stamp(t);
    tracer_output_if_full(t);
}

/* The CPU is at the start of a traced block: the place for periodic packets. */
static void tracer_checkpoint(Tracer *t, uint64_t address, bool timestamp)
{
    if (tracer_sync_is_due(t)) {
        tracer_locate(t, address);
    } else if (timestamp) {
        tracer_stamp(t);
    }
}

static void tracer_report_events(Tracer *t, unsigned events)
{
    unsigned packets = events & t->config.event_packets;
    unsigned begun = events & ~t->events;

    if (packets) {
        tracer_flush_atoms(t);
        if (!t->tracing) {
            tracer_sync_if_due(t);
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

/* Account for @count instructions, which the filter treats alike. */
static inline void tracer_view(Tracer *t, uint64_t first, uint64_t count)
{
    if (t->filter.outcome.viewed || t->block_traced) {
        if (!t->tracing) {
            tracer_locate(t, t->unviewed ? t->block_start : first);
        }
        t->block_traced = true;
        t->encoder.cycles += t->unviewed + count;
        t->unviewed = 0;
    } else if (t->config.protocol->whole_blocks) {
        t->block_start = t->unviewed ? t->block_start : first;
        t->unviewed += count;
    } else {
        t->tracing = false;
    }
}

/* At the end of a block: if none of it was viewed, it is a gap. */
static void tracer_drop_unviewed(Tracer *t)
{
    t->tracing &= !t->unviewed;
    t->unviewed = 0;
}

static void tracer_run_instruction(Tracer *t, uint64_t address)
{
    uint64_t untagged = address & ~(uint64_t)FLOW_THUMB;
    const FilterOutcome *outcome = &t->filter.outcome;

    if (filter_skip(&t->filter, untagged, untagged, 1)) {
        tracer_view(t, address, 1);
        return;
    }
    filter_step(&t->filter, untagged);
    tracer_view(t, address, 1);
    t->timestamp_due |= outcome->timestamp;
    if (outcome->events) {
        tracer_report_events(t, outcome->events);
    }
    t->events = outcome->events;
}

static void tracer_run_a64_until(Tracer *t, uint64_t end)
{
    if (end - t->address > MAX_BLOCK_BYTES) {
        t->tracing = t->block_traced = false;
        return;
    }
    for (uint64_t at = t->address; end - at >= FLOW_A64_SIZE;
         at += FLOW_A64_SIZE) {
        uint64_t count = (end - at) / FLOW_A64_SIZE;

        if (filter_skip(&t->filter, at, end - FLOW_A64_SIZE, count)) {
            tracer_view(t, at, count);
            return;
        }
        tracer_run_instruction(t, at);
    }
}

/* Return the flags of a branch, less FLOW_INDIRECT if its target is implied. */
static unsigned tracer_use_return_stack(Tracer *t, uint64_t end,
                                        uint64_t target, unsigned flags)
{
    if (flags & FLOW_LINK) {
        t->return_top = (t->return_top + 1) & RETURN_INDEX_MASK;
        t->returns[t->return_top] = end;
        t->return_depth += t->return_depth < TRACER_RETURN_STACK;
    } else if ((flags & FLOW_INDIRECT) && !t->filter.outcome.broadcast &&
               t->return_depth && t->returns[t->return_top] == target) {
        t->return_top = (t->return_top - 1) & RETURN_INDEX_MASK;
        t->return_depth--;
        flags &= ~FLOW_INDIRECT;
    }
    return flags;
}

/* ETMv3 gives the target of every branch that changes the instruction set. */
static bool tracer_gives_direct_target(const Tracer *t, uint64_t end,
                                       uint64_t target)
{
    return t->filter.outcome.broadcast ||
           (t->config.protocol->every_instruction &&
            ((end ^ target) & FLOW_THUMB));
}

/* Where every instruction has an atom, the atoms are the count. */
static bool tracer_cycles_are_due(const Tracer *t)
{
    uint32_t threshold = t->config.encoder.cycle_threshold;

    return threshold && t->encoder.cycles >= threshold &&
           !t->config.protocol->every_instruction;
}

static void tracer_end_block(Tracer *t, uint64_t end, uint64_t target,
                             unsigned flags)
{
    tracer_drop_unviewed(t);
    if (t->block_traced) {
        t->atoms = t->atoms << 1 | (flags & FLOW_TAKEN);
        if ((flags & FLOW_TAKEN) && (flags & FLOW_WAYPOINT) &&
            tracer_gives_direct_target(t, end, target)) {
            flags |= FLOW_INDIRECT;
        }
        if (t->config.return_stack) {
            flags = tracer_use_return_stack(t, end, target, flags);
        }
        if ((flags & FLOW_INDIRECT) || t->atoms >> 63 ||
            tracer_cycles_are_due(t)) {
            tracer_encode_atoms(t, target, flags);
        }
        t->block_traced = false;
    }
    t->address = target;
    t->last_size = 0;
}

/* At the end of a block: tell of a change of mode within it, if none has. */
static void tracer_report_late_mode(Tracer *t)
{
    if (t->config.protocol->splits_blocks || !t->tracing ||
        (t->encoder.context.el == t->context.el &&
         t->encoder.context.secure == t->context.secure)) {
        return;
    }
    if (filter_level_viewable(&t->filter)) {
        tracer_locate(t, t->address);
    } else {
        t->tracing = false;
    }
}

static void tracer_run_aarch32_steps(Tracer *t, const FlowEntry *entry)
{
    for (int shift = flow_bit_count(entry->steps); shift >= FLOW_STEP_BITS;) {
        unsigned step;

        shift -= FLOW_STEP_BITS;
        step = entry->steps >> shift;
        tracer_run_instruction(t, t->address);
        t->last_size = step & FLOW_STEP_WIDE ? 4 : 2;
        t->address = (uint32_t)(t->address + t->last_size);

        if (!shift && (entry->flags & FLOW_WAYPOINT)) {
            tracer_end_block(t, t->address, entry->target, entry->flags);
            tracer_report_late_mode(t);
        } else if (t->config.protocol->every_instruction) {
            tracer_end_block(t, t->address, t->address,
                             step & FLOW_STEP_EXECUTED);
        }
    }
}

/*
 * A sync has a timestamp of its own, so the paced one waits for the next log.
 * Otherwise a pace in step with the syncs would give fewer than a slower one.
 */
static bool tracer_paced_timestamp_is_due(Tracer *t)
{
    unsigned pace = t->filter.timestamp_pace;

    if (!pace || ++t->paced_logs < pace || tracer_sync_is_due(t)) {
        return false;
    }
    t->paced_logs %= pace;
    return true;
}

void tracer_log(Tracer *t, const FlowEntry *entries, size_t count,
                bool current)
{
    if (t->mode != FLOW_MODE_BLOCKS) {
        t->config.protocol->flow(&t->encoder, entries, count);
    } else if (t->context.aarch64) {
        for (const FlowEntry *e = entries; e < entries + count; e++) {
            tracer_run_a64_until(t, e->end);
            tracer_end_block(t, e->end, e->target, e->flags);
        }
    } else {
        for (size_t i = 0; i < count; i++) {
            tracer_run_aarch32_steps(t, &entries[i]);
        }
    }

    if (current && t->tracing && !t->block_traced && !t->unviewed) {
        tracer_checkpoint(t, entries[count - 1].target,
                          tracer_paced_timestamp_is_due(t) || t->timestamp_due);
    }
    tracer_output_if_full(t);
}

/* Encode entries from within the limits. Return the budget that follows. */
static uint32_t tracer_encode_within_limits(Tracer *t, const FlowEntry *entries,
                                            size_t count)
{
    const FlowEntry *first = entries, *stop = entries + count;
    uint32_t budget = t->limits.budget;

    for (const FlowEntry *e = first; t->limits.period && e < stop; e++) {
        if (e->flags & FLOW_PERIOD) {
            t->encoder.cycles += (budget + e->excess) / FLOW_A64_SIZE;
            t->config.protocol->flow(&t->encoder, first, e + 1 - first);
            budget = t->limits.period;
            first = e + 1;
        }
    }
    tracer_encode(t, first, stop - first);
    return budget;
}

/* Account for what ran within the limits, and stand where that ends. */
static void tracer_pass_limits(Tracer *t, const FlowEntry *entries,
                               size_t count, const FlowProgress *progress)
{
    int64_t budget = t->limits.budget, excess = 0, beyond = 0, spent;

    if (t->tracing) {
        budget = tracer_encode_within_limits(t, entries, count);
        t->atoms = progress->atoms;
        t->block_traced = true;
    }
    if ((t->limits_needed & FLOW_MODE_RANGE) &&
        progress->end > t->limits.high) {
        beyond = MIN(progress->end - t->limits.high, 2 * MAX_BLOCK_BYTES);
    }
    if (t->limits_needed & FLOW_MODE_BUDGET) {
        /* Only a debugger that moves the PC needs the bounds. */
        excess = MIN(MAX(progress->excess, -budget), 2 * MAX_BLOCK_BYTES);
        beyond = MAX(beyond, excess);
        spent = MAX(budget + excess - beyond, 0) / FLOW_A64_SIZE;
        t->filter.quiet -= spent;
        t->encoder.cycles += t->tracing ? spent : 0;
    }
    t->address = progress->end - beyond;
}

static unsigned tracer_largest_batch(const Tracer *t)
{
    /* Syncs come between batches, and an entry makes about four bytes. */
    unsigned batch = (t->config.sync_period + 31) / 32;

    return t->config.sync_period && batch <= FLOW_MAX_BATCH ? batch :
                                                              FLOW_MAX_BATCH;
}

/* The limits within which the blocks to come will go as the last one did. */
static bool tracer_find_limits(const Tracer *t, FlowLimits *limits)
{
    const Filter *f = &t->filter;
    uint64_t threshold = t->tracing ? t->config.encoder.cycle_threshold : 0;
    uint64_t budget = MIN(f->quiet, MAX_BLOCK_BYTES / FLOW_A64_SIZE);

    if (f->outcome.viewed != t->tracing || !f->quiet ||
        t->address < f->low || t->address >= f->high) {
        return false;
    }
    if (threshold) {
        budget = MIN(budget, threshold - t->encoder.cycles);
    }
    *limits = (FlowLimits) {
        .low = f->low,
        .high = MIN(f->high, UINT64_MAX - FLOW_A64_SIZE) / FLOW_A64_SIZE *
                FLOW_A64_SIZE + FLOW_A64_SIZE,
        .budget = budget * FLOW_A64_SIZE,
        .period = f->counting ? 0 : threshold * FLOW_A64_SIZE,
        .entries = tracer_largest_batch(t),
    };
    return true;
}

FlowLimits tracer_catch_up(Tracer *t, const FlowEntry *entries, size_t count,
                           const FlowProgress *progress)
{
    bool at_waypoint = progress->flags & FLOW_WAYPOINT;

    if (t->has_limits) {
        tracer_pass_limits(t, entries, count, progress);
    }
    tracer_run_a64_until(t, progress->end);
    t->address = progress->end;
    if (at_waypoint) {
        tracer_end_block(t, progress->end, progress->target, progress->flags);
    }
    tracer_flush_atoms(t);

    if (at_waypoint && t->tracing) {
        tracer_checkpoint(t, progress->target,
                          tracer_paced_timestamp_is_due(t) || t->timestamp_due);
    }
    tracer_output_if_full(t);

    t->limits = (FlowLimits) { 0 };
    t->has_limits = at_waypoint && tracer_find_limits(t, &t->limits);
    return t->limits;
}

/* Which limits would spare an A64 CPU the logging of blocks, if any would. */
static uint8_t tracer_limits_needed(const Tracer *t)
{
    if (t->config.return_stack || filter_needs_each_block(&t->filter)) {
        return 0;
    }
    if (!t->config.encoder.cycle_threshold && !filter_counts(&t->filter)) {
        return FLOW_MODE_RANGE;
    }
    return FLOW_MODE_BUDGET |
           (filter_compares_addresses(&t->filter) ? FLOW_MODE_RANGE : 0);
}

static FlowMode tracer_choose_mode(Tracer *t, const FlowContext *context)
{
    if (context->prohibited) {
        return FLOW_MODE_OFF;
    }
    switch (filter_enter(&t->filter, context)) {
    case FILTER_VIEWS_NOTHING:
        return FLOW_MODE_OFF;
    case FILTER_VIEWS_ALL:
        if (t->config.protocol->every_instruction) {
            return FLOW_MODE_INSTRUCTIONS;
        }
        return t->config.encoder.cycle_threshold || t->config.return_stack ?
               FLOW_MODE_BLOCKS : FLOW_MODE_ATOMS;
    default:
        return FLOW_MODE_BLOCKS;
    }
}

/* The mode has changed in a traced block, which must go on to its end. */
static FlowMode tracer_defer_mode(Tracer *t, const FlowBreak *brk)
{
    t->context = brk->context;
    t->address = brk->target;
    t->block_traced = true;
    t->mode = FLOW_MODE_BLOCKS;
    return t->mode;
}

FlowMode tracer_break(Tracer *t, const FlowBreak *cpu_break)
{
    FlowBreak brk = *cpu_break;
    bool follow, reported;

    if (t->config.vmid_is_context_id) {
        brk.context.vmid = brk.context.context_id_el2;
    }
    if (t->mode == FLOW_MODE_BLOCKS) {
        if (t->context.aarch64) {
            tracer_run_a64_until(t, brk.end);
        }
        brk.last_size = t->last_size;
        tracer_flush_atoms(t);
        tracer_drop_unviewed(t);
    }

    t->mode = tracer_choose_mode(t, &brk.context);
    if (brk.kind == FLOW_BREAK_MODE && !t->config.protocol->splits_blocks) {
        if (t->tracing && !brk.context.prohibited) {
            return tracer_defer_mode(t, &brk);
        }
        brk.kind = FLOW_BREAK_RESTART;
    }
    follow = t->mode != FLOW_MODE_OFF && filter_level_viewable(&t->filter);
    reported = t->tracing && brk.kind != FLOW_BREAK_RESTART;
    if (reported) {
        t->config.protocol->flow_break(&t->encoder, &brk, follow);
    }

    /* PTM may send an I-sync here, which empties the decoder's stack. */
    if (brk.context.el != t->context.el ||
        brk.context.secure != t->context.secure) {
        t->return_depth = 0;
    }
    t->tracing = reported && follow;
    t->context = brk.context;
    t->address = brk.target;
    t->last_size = 0;
    t->block_traced = t->has_limits = false;

    if (t->tracing) {
        tracer_checkpoint(t, brk.target, true);
    } else if (follow && t->mode != FLOW_MODE_BLOCKS) {
        tracer_locate(t, brk.target);
    } else if (reported && brk.exception != FLOW_EXCEPTION_HALT) {
        /* The time of a halt is the host's choice, and would not repeat. */
        tracer_stamp(t);
    }
    tracer_output_if_full(t);
    if (t->mode == FLOW_MODE_BLOCKS && t->context.aarch64 && t->limits_needed) {
        return FLOW_MODE_ATOMS | t->limits_needed;
    }
    return t->mode;
}

void tracer_flush(Tracer *t)
{
    tracer_flush_atoms(t);
    tracer_output(t);
}

unsigned tracer_batch_size(const Tracer *t)
{
    return filter_is_time_critical(&t->filter) ? 1 : tracer_largest_batch(t);
}

static void tracer_configure(Tracer *t, const TracerHost *host,
                             const TracerConfig *config,
                             const FilterState *state)
{
    t->host = host;
    t->config = *config;
    t->encoder.out = t->buffer;
    t->encoder.config = config->encoder;
    filter_start(&t->filter, &config->filter, state);
    t->atoms = FLOW_EMPTY;
    t->return_depth = t->return_top = 0;
    t->paced_logs = 0;
    t->limits_needed = tracer_limits_needed(t);
    t->has_limits = false;
    t->chunk = TRACER_CHUNK;
}

void tracer_start(Tracer *t, const TracerHost *host, const TracerConfig *config,
                  const FilterState *state)
{
    t->encoder = (Encoder) { 0 };
    tracer_configure(t, host, config, state);
    t->mode = FLOW_MODE_OFF;
    t->synced = t->tracing = t->block_traced = t->timestamp_due = false;
    t->events = t->unviewed = 0;
}

bool tracer_resume(Tracer *t, const TracerHost *host,
                   const TracerConfig *config, const FilterState *state)
{
    if (t->mode > FLOW_MODE_BLOCKS || t->context.el > 3 ||
        (t->mode == FLOW_MODE_INSTRUCTIONS &&
         !config->protocol->every_instruction)) {
        return false;
    }
    tracer_configure(t, host, config, state);
    filter_enter(&t->filter, &t->context);
    return true;
}
