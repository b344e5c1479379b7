/*
 * The log of program flow: filling it, and handing it to the trace unit
 *
 * The log is drained only at points that the guest determines, unless a sink or
 * the monitor asks, so that runs under -icount give the same bytes.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/main-loop.h"
#include "port-internal.h"
#include "internals.h"

#define HELPER_H "target/arm/hwtrace/helper-defs.h"
#include "exec/helper-proto.h.inc"
#undef HELPER_H

/* A misaligned PC is about to fault, and no protocol can carry it. */
static uint64_t arm_trace_a32_address(CPUARMState *env)
{
    return env->thumb ? env->regs[15] | FLOW_THUMB : env->regs[15] & ~3;
}

static uint64_t arm_trace_current_address(CPUARMState *env)
{
    return is_a64(env) ? env->pc & ~3ULL : arm_trace_a32_address(env);
}

static ARMTraceCursor *arm_trace_cursor(CPUARMState *env)
{
    return &env->ARM_TRACE_CURSOR;
}

/* Empty the log, and return how many entries it had. */
static size_t arm_trace_take_log(CPUARMState *env)
{
    ARMTraceCursor *cursor = arm_trace_cursor(env);
    size_t count = cursor->next - env->hwtrace.port->log;

    cursor->next -= count;
    return count;
}

static void arm_trace_hand_over(CPUARMState *env, bool current)
{
    ARMTracePort *port = env->hwtrace.port;

    port->ops->log(port->unit, port->log, arm_trace_take_log(env), current);
}

static uint64_t arm_trace_take_atoms(ARMTraceCursor *cursor)
{
    uint64_t atoms = ~cursor->inverted_atoms;

    cursor->inverted_atoms = ~FLOW_EMPTY;
    return atoms;
}

static FlowEntry *arm_trace_append(ARMTraceCursor *cursor, uint64_t target,
                                   unsigned flags)
{
    FlowEntry *entry = cursor->next++;

    entry->atoms = arm_trace_take_atoms(cursor);
    entry->target = target;
    entry->flags = flags;
    return entry;
}

static void arm_trace_hand_over_if_full(CPUARMState *env)
{
    ARMTraceCursor *cursor = arm_trace_cursor(env);

    if (unlikely(cursor->next >= cursor->full)) {
        arm_trace_hand_over(env, true);
    }
}

void HELPER(trace_make_room)(CPUARMState *env)
{
    ARMTraceCursor *cursor = arm_trace_cursor(env);

    if (cursor->inverted_atoms != ~FLOW_EMPTY) {
        arm_trace_append(cursor, arm_trace_current_address(env), 0);
    }
    arm_trace_hand_over_if_full(env);
}

/* What is logged must not depend on which TBs are cached. */
void HELPER(trace_make_room_if_full)(CPUARMState *env)
{
    ARMTraceCursor *cursor = arm_trace_cursor(env);

    if (cursor->inverted_atoms >= 0 || cursor->next >= cursor->full) {
        helper_trace_make_room(env);
    }
}

void HELPER(trace_entry)(CPUARMState *env, uint32_t flags)
{
    arm_trace_append(arm_trace_cursor(env), arm_trace_current_address(env),
                     flags);
    arm_trace_hand_over_if_full(env);
}

static void arm_trace_set_limits(CPUARMState *env, uint64_t address,
                                 FlowLimits limits)
{
    ARMTracePort *port = env->hwtrace.port;
    ARMTraceCursor *cursor = arm_trace_cursor(env);

    cursor->full = port->log + (limits.entries ?: port->batch);
    cursor->deadline = address + limits.budget;
    cursor->low = limits.low;
    cursor->high = limits.high;
    cursor->period = limits.period;
}

/* The CPU has gone from @end to @target. Any atom for that is left out. */
static void arm_trace_report_progress(CPUARMState *env, uint64_t end,
                                      uint64_t target, unsigned flags)
{
    ARMTracePort *port = env->hwtrace.port;
    ARMTraceCursor *cursor = arm_trace_cursor(env);
    FlowProgress progress = {
        .atoms = arm_trace_take_atoms(cursor),
        .end = end,
        .excess = target - cursor->deadline,
        .target = target,
        .flags = flags,
    };

    arm_trace_set_limits(env, target,
                         port->ops->catch_up(port->unit, port->log,
                                             arm_trace_take_log(env),
                                             &progress));
}

/* The marker may be in the top bit, so the shift is not a signed one. */
static void arm_trace_take_back(ARMTraceCursor *cursor, unsigned bits)
{
    cursor->inverted_atoms = ~(~(uint64_t)cursor->inverted_atoms >> bits);
}

/* A branch in a limited mode has its atom, and needs more than that. */
void HELPER(trace_limit)(CPUARMState *env, uint64_t end, uint32_t flags)
{
    ARMTraceCursor *cursor = arm_trace_cursor(env);
    uint64_t target = env->pc & ~3ULL;
    int64_t excess = target - cursor->deadline;
    bool spent = (env->hwtrace.mode & FLOW_MODE_BUDGET) && excess >= 0;
    bool strayed = (env->hwtrace.mode & FLOW_MODE_RANGE) &&
                   (end - FLOW_A64_SIZE >= cursor->high ||
                    target >= cursor->high || target < cursor->low);

    if (strayed || cursor->next >= cursor->full ||
        (spent && (!cursor->period || excess > INT32_MAX))) {
        arm_trace_take_back(cursor, 1);
        arm_trace_report_progress(env, end, target, flags | FLOW_WAYPOINT);
    } else if (spent) {
        arm_trace_append(cursor, target, flags | FLOW_PERIOD)->excess = excess;
        cursor->deadline = target + cursor->period;
    } else {
        arm_trace_append(cursor, target, flags);
    }
}

/* The last instruction that ran ends at @end. */
static void arm_trace_drain_until(CPUARMState *env, uint64_t end)
{
    ARMTraceCursor *cursor = arm_trace_cursor(env);

    if (env->hwtrace.mode & FLOW_MODE_LIMITED) {
        arm_trace_report_progress(env, end, end, 0);
        return;
    }
    /* Only A64 blocks leave the log full, and they leave no atoms. */
    if (cursor->inverted_atoms != ~FLOW_EMPTY) {
        arm_trace_append(cursor, 0, 0);
    }
    if (cursor->next != env->hwtrace.port->log) {
        arm_trace_hand_over(env, false);
    }
}

void arm_trace_drain(ARMTracePort *port)
{
    CPUARMState *env = &port->client.cpu->env;

    arm_trace_drain_until(env, arm_trace_current_address(env));
}

static void arm_trace_set_mode(CPUARMState *env, FlowMode mode)
{
    env->hwtrace.mode = mode;
    DP_TBFLAG_ANY(env->hflags, TRACE_MODE, mode);
}

static FlowContext arm_trace_current_context(CPUARMState *env)
{
    ARMTracePort *port = env->hwtrace.port;
    bool secure = arm_is_secure(env);
    FlowContext context = {
        .el = arm_current_el(env),
        .secure = secure,
        .aarch64 = is_a64(env),
        .prohibited = !env->hwtrace.active || arm_trace_prohibited(port),
        .context_id = secure && !arm_el_is_aa64(env, 3) ?
                      env->cp15.contextidr_s : env->cp15.contextidr_ns,
    };

    if (arm_is_el2_enabled(env)) {
        context.vmid = extract64(env->cp15.vttbr_el2, 48, 16);
        if (!arm_trace_self_hosted(port) ||
            FIELD_EX64(port->trfcr_el2, TRFCR, CX)) {
            context.context_id_el2 = env->cp15.contextidr_el[2];
        }
    }
    return context;
}

static void arm_trace_send_break(CPUARMState *env, FlowBreakKind kind,
                                 FlowException exception)
{
    ARMTraceCursor *cursor = arm_trace_cursor(env);
    ARMTracePort *port = env->hwtrace.port;
    FlowBreak brk = {
        .kind = kind,
        .exception = exception,
        .end = cursor->end,
        .last_size = arm_trace_last_size(port),
        .target = arm_trace_current_address(env),
        .context = arm_trace_current_context(env),
    };

    arm_trace_drain_until(env, brk.end);
    port->mode_changed = false;
    cursor->last_size = 0;
    arm_trace_set_limits(env, brk.target, (FlowLimits) { 0 });
    arm_trace_set_mode(env, port->ops->flow_break(port->unit, &brk));
}

/* A break that leaves the PC where it is. */
static void arm_trace_send_break_here(CPUARMState *env, FlowBreakKind kind)
{
    arm_trace_cursor(env)->end = arm_trace_current_address(env);
    arm_trace_send_break(env, kind, 0);
}

void HELPER(trace_barrier)(CPUARMState *env)
{
    arm_trace_send_break_here(env, FLOW_BREAK_BARRIER);
}

void arm_trace_before_exception(ARMHubClient *client)
{
    CPUARMState *env = &client->cpu->env;
    ARMTraceState *state = &env->hwtrace;
    ARMTraceCursor *cursor = arm_trace_cursor(env);

    if (!state->active) {
        return;
    }
    cursor->end = arm_trace_current_address(env);

    /* An AArch32 WFI or WFE is recorded before it turns out to trap. */
    if (arm_hub_traps_a32_wait(client)) {
        if (state->mode == FLOW_MODE_ATOMS) {
            cursor->last_size >>= ARM_TRACE_SIZE_BITS;
        } else if (state->mode != FLOW_MODE_OFF) {
            arm_trace_take_back(cursor, state->mode == FLOW_MODE_BLOCKS ?
                                        FLOW_STEP_BITS : 1);
        }
    }
}

void arm_trace_after_exception(ARMHubClient *client)
{
    CPUARMState *env = &client->cpu->env;

    if (env->hwtrace.active) {
        arm_trace_send_break(env, FLOW_BREAK_EXCEPTION,
                             arm_hub_exception(client));
    }
}

void arm_trace_after_return(ARMHubClient *client)
{
    CPUARMState *env = &client->cpu->env;

    if (env->hwtrace.active) {
        arm_trace_send_break(env, FLOW_BREAK_RETURN, 0);
    }
}

/* Code that is not traced has no hook of ours after the instruction. */
void arm_trace_mode_changed(ARMHubClient *client)
{
    ARMTracePort *port = arm_trace_port_of(client);

    if (client->cpu->env.hwtrace.active) {
        BQL_LOCK_GUARD();
        port->mode_changed = true;
        arm_trace_request_update(port);
    }
}

void arm_trace_report_mode(ARMTracePort *port)
{
    if (port->mode_changed) {
        arm_trace_send_break_here(&port->client.cpu->env, FLOW_BREAK_MODE);
    }
}

void arm_trace_flush(CPUARMState *env)
{
    ARMTracePort *port = env->hwtrace.port;

    if (env->hwtrace.active) {
        arm_trace_drain(port);
        port->ops->idle(port->unit);
    }
}

void arm_trace_before_reset(ARMHubClient *client)
{
    ARMTracePort *port = arm_trace_port_of(client);

    /* Where the CPU will start is not known yet: whoever resets it decides. */
    if (client->cpu->env.hwtrace.active) {
        arm_trace_halt(port);
        arm_trace_request_update(port);
    }
}

void arm_trace_start(ARMTracePort *port, unsigned batch)
{
    CPUARMState *env = &port->client.cpu->env;

    arm_trace_drain(port);
    env->hwtrace.active = true;
    port->batch = batch;
    port->started_off = port->client.cpu->power_state == PSCI_OFF;
    arm_trace_send_break_here(env, FLOW_BREAK_RESTART);
}

void arm_trace_stop(ARMTracePort *port)
{
    CPUARMState *env = &port->client.cpu->env;

    env->hwtrace.active = false;
    arm_trace_send_break_here(env, FLOW_BREAK_RESTART);
}

void arm_trace_halt(ARMTracePort *port)
{
    CPUARMState *env = &port->client.cpu->env;

    if (!port->external || port->started_off) {
        arm_trace_stop(port);
        return;
    }
    env->hwtrace.active = false;
    arm_trace_cursor(env)->end = arm_trace_current_address(env);
    arm_trace_send_break(env, FLOW_BREAK_EXCEPTION, FLOW_EXCEPTION_HALT);
}

void arm_trace_clear(ARMTracePort *port)
{
    CPUARMState *env = &port->client.cpu->env;

    port->started_off = port->mode_changed = false;
    env->hwtrace.active = false;
    arm_trace_cursor(env)->inverted_atoms = ~FLOW_EMPTY;
    arm_trace_cursor(env)->next = port->log;
    arm_trace_set_mode(env, FLOW_MODE_OFF);
}

uint8_t arm_trace_last_size(ARMTracePort *port)
{
    return extract32(arm_trace_cursor(&port->client.cpu->env)->last_size, 0,
                     ARM_TRACE_SIZE_BITS);
}

void arm_trace_restore(ARMTracePort *port, FlowMode mode, unsigned batch,
                       uint8_t last_size)
{
    CPUARMState *env = &port->client.cpu->env;

    arm_trace_clear(port);
    env->hwtrace.active = true;
    port->batch = batch;
    arm_trace_set_limits(env, 0, (FlowLimits) { 0 });
    arm_trace_cursor(env)->last_size = last_size;
    arm_trace_set_mode(env, mode);
}
