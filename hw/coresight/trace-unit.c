/*
 * The base class of the units that trace a CPU
 *
 * Registers change under the BQL, from any thread. The tracer runs on the CPU's
 * thread without it, on a configuration that it takes from the registers as it
 * starts. So a write only asks for an update, which the CPU makes between two
 * TBs, and the unit counts as busy until it has.
 *
 * etm4.c and etm3.c have the registers, and name their specifications.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qemu/main-loop.h"
#include "compat/qemu-series.h"
#include "hw/core/cpu.h"
#include "hw/coresight/atb.h"
#include "hw/coresight/cpu-hold.h"
#include "hw/coresight/power-down.h"
#include "hw/coresight/trace-unit.h"
#include "system/runstate.h"
#include "trace.h"

static TraceUnitClass *trace_unit_class(TraceUnit *unit)
{
    return CORESIGHT_TRACE_UNIT_GET_CLASS(unit);
}

static TraceUnit *trace_unit_of(Tracer *t)
{
    return container_of(t, TraceUnit, tracer);
}

static bool trace_unit_uses_buffer(TraceUnit *unit)
{
    return unit->buffer_ops && unit->buffer_ops->is_enabled(unit->buffer);
}

static uint8_t trace_unit_id(TraceUnit *unit)
{
    CoreSightComponent *c = CORESIGHT_COMPONENT(unit);

    return CORESIGHT_COMPONENT_GET_CLASS(c)->trace_id(c);
}

static uint64_t trace_unit_read_timestamp(Tracer *t)
{
    TraceUnit *unit = trace_unit_of(t);

    if (fault_is_armed(&unit->stopped_counter) &&
        !arm_trace_selects_timer(unit->port)) {
        return 0;
    }
    return arm_trace_timestamp(unit->port);
}

/* Stay close to a trace buffer's limit, so that little is lost past it. */
static void trace_unit_choose_chunk(TraceUnit *unit)
{
    uint64_t room = trace_unit_uses_buffer(unit) ?
                        unit->buffer_ops->room(unit->buffer) :
                        UINT64_MAX;

    unit->tracer.chunk = MIN(room, TRACER_CHUNK);
}

static bool trace_unit_output(Tracer *t, const uint8_t *data, size_t size)
{
    TraceUnit *unit = trace_unit_of(t);
    CoreSightComponent *c = &unit->parent_obj;
    uint8_t id;

    BQL_LOCK_GUARD();
    if (fault_fires(&unit->overflow)) {
        c->bytes_dropped += size;
        return false;
    }
    id = trace_unit_id(unit);
    if (trace_unit_uses_buffer(unit)) {
        c->bytes_passed += size;
        unit->buffer_ops->receive(unit->buffer, data, size);
    } else if (id && id <= ATB_ID_MAX_SOURCE) {
        unit->calling_out = true;
        atb_send(c, 0, id, data, size);
        unit->calling_out = false;
    } else {
        c->bytes_dropped += size;
    }
    trace_unit_choose_chunk(unit);
    return true;
}

static void trace_unit_signal_events(Tracer *t, unsigned events)
{
    TraceUnit *unit = trace_unit_of(t);

    BQL_LOCK_GUARD();
    trace_coresight_unit_events(coresight_name(&unit->parent_obj), events);
    unit->calling_out = true;
    if (unit->atb_trigger && (events & 1)) {
        uint8_t id = trace_unit_id(unit);

        if (trace_unit_uses_buffer(unit)) {
            unit->buffer_ops->trigger(unit->buffer);
        } else {
            atb_send(&unit->parent_obj, 0, ATB_ID_TRIGGER, &id, 1);
        }
    }
    for (int i = 0; i < FILTER_EVENTS; i++) {
        if (events & BIT(i)) {
            arm_profile_count_event(ARM_CPU(unit->cpu),
                                    ARM_EVENT_TRACE_OUTPUT0 + i, 1);
            qemu_irq_pulse(unit->event_outputs[i]);
        }
    }
    unit->calling_out = false;
}

static const TracerHost tracer_host = {
    .read_timestamp = trace_unit_read_timestamp,
    .output = trace_unit_output,
    .signal_events = trace_unit_signal_events,
};

static void trace_unit_set_input(void *opaque, int line, int level)
{
    TraceUnit *unit = opaque;

    if (coresight_trigger_arrives(&unit->parent_obj, line, level)) {
        qatomic_or(&unit->inputs, BIT(line));
    }
}

/* A FilterState that another thread can read whole */
typedef union PackedFilterState {
    FilterState state;
    uint64_t word;
} PackedFilterState;

QEMU_BUILD_BUG_ON(sizeof(PackedFilterState) != sizeof(uint64_t));

static void trace_unit_show_state(TraceUnit *unit)
{
    PackedFilterState packed = { filter_state(&unit->tracer.filter) };

    qatomic_set_u64(&unit->shown_state, packed.word);
}

static void trace_unit_port_log(void *opaque, const FlowEntry *entries,
                                size_t count, bool current)
{
    TraceUnit *unit = opaque;

    if (unlikely(qatomic_read(&unit->inputs))) {
        filter_pulse(&unit->tracer.filter, qatomic_xchg(&unit->inputs, 0));
    }
    tracer_log(&unit->tracer, entries, count, current);
    trace_unit_show_state(unit);
}

static FlowLimits trace_unit_port_catch_up(void *opaque,
                                           const FlowEntry *entries,
                                           size_t count,
                                           const FlowProgress *progress)
{
    TraceUnit *unit = opaque;
    FlowLimits limits = tracer_catch_up(&unit->tracer, entries, count,
                                        progress);

    trace_unit_show_state(unit);
    return limits;
}

static FlowMode trace_unit_port_break(void *opaque, const FlowBreak *cpu_break)
{
    TraceUnit *unit = opaque;
    FlowBreak brk = *cpu_break;
    FlowMode mode;

    brk.context.prohibited |= fault_is_armed(&unit->parent_obj.not_authorized);
    mode = tracer_break(&unit->tracer, &brk);
    trace_unit_show_state(unit);

    /* Code that is not traced may switch the trace buffer's page tables. */
    if (brk.context.prohibited && trace_unit_uses_buffer(unit)) {
        tracer_flush(&unit->tracer);
    }
    return mode;
}

static void trace_unit_port_idle(void *opaque)
{
    TraceUnit *unit = opaque;

    if (unit->running) {
        tracer_flush(&unit->tracer);
    }
}

static void trace_unit_send_all(TraceUnit *unit)
{
    if (unit->running) {
        arm_trace_drain(unit->port);
        tracer_flush(&unit->tracer);
    }
}

static void trace_unit_start_tracer(TraceUnit *unit)
{
    TracerConfig config = { .filter.exact_timestamps = unit->exact_timestamps };
    FilterState state = { };

    trace_unit_class(unit)->configure(unit, &config, &state);
    tracer_start(&unit->tracer, &tracer_host, &config, &state);
    trace_unit_show_state(unit);
    trace_unit_choose_chunk(unit);
    unit->started_for_buffer = trace_unit_uses_buffer(unit);
    unit->enabled_under_lock = false;
}

/* A restart in the middle of traced code would lose its block. */
static bool trace_unit_may_restart(TraceUnit *unit)
{
    return unit->tracer.mode == FLOW_MODE_OFF || !unit->tracer.synced;
}

/* The port has stopped. */
static void trace_unit_finish(TraceUnit *unit)
{
    tracer_flush(&unit->tracer);
    trace_unit_refresh_state(unit);
    unit->running = unit->draining = false;
    coresight_cancel_delay(&unit->parent_obj);
}

static void trace_unit_end_drain(CoreSightComponent *c)
{
    TraceUnit *unit = CORESIGHT_TRACE_UNIT(c);

    if (runstate_is_running()) {
        arm_trace_request_update(unit->port);
    } else {
        trace_unit_finish(unit);
    }
}

static void trace_unit_end_start(CoreSightComponent *c)
{
    if (runstate_is_running()) {
        arm_trace_request_update(CORESIGHT_TRACE_UNIT(c)->port);
    }
}

static bool trace_unit_is_starting(TraceUnit *unit)
{
    return coresight_awaits(&unit->parent_obj, trace_unit_end_start);
}

static void trace_unit_port_update(void *opaque)
{
    TraceUnit *unit = opaque;
    CoreSightComponent *c = &unit->parent_obj;
    bool programmed = trace_unit_class(unit)->is_programmed(unit);

    trace_coresight_unit_update(coresight_name(c), unit->running, programmed);
    if (unit->running && !unit->draining && !programmed) {
        arm_trace_stop(unit->port);
        unit->draining = true;
        coresight_delay(c, trace_unit_end_drain);
    }
    if (unit->draining &&
        (programmed || !coresight_awaits(c, trace_unit_end_drain))) {
        trace_unit_finish(unit);
    }
    if (!programmed || trace_unit_is_starting(unit)) {
        return;
    }
    trace_unit_send_all(unit);
    if (!unit->running) {
        qatomic_set(&unit->inputs, 0);
        trace_unit_start_tracer(unit);
        unit->running = true;
    }
    if (trace_unit_may_restart(unit)) {
        arm_trace_start(unit->port, tracer_batch_size(&unit->tracer));
    }
}

static bool trace_unit_port_lose_power(void *opaque)
{
    TraceUnit *unit = opaque;

    if (!unit->loses_context && !fault_fires(&unit->context_loss)) {
        return false;
    }
    coresight_lose_power(&unit->parent_obj);
    coresight_wake_cpus_soon();
    return true;
}

static bool trace_unit_port_describe(void *opaque, unsigned offset,
                                     ARMTraceRegister *reg)
{
    return trace_unit_class(opaque)->describe(opaque, offset, reg);
}

static bool trace_unit_is_64bit(TraceUnit *unit, unsigned offset)
{
    TraceUnitClass *tc = trace_unit_class(unit);

    return tc->is_64bit && tc->is_64bit(unit, offset);
}

static uint64_t trace_unit_port_read(void *opaque, unsigned offset)
{
    uint32_t low, high = 0;

    coresight_read(opaque, offset, &low);
    if (trace_unit_is_64bit(opaque, offset)) {
        coresight_read(opaque, offset + 4, &high);
    }
    return deposit64(low, 32, 32, high);
}

static void trace_unit_port_write(void *opaque, unsigned offset, uint64_t value)
{
    coresight_write(opaque, offset, value);
    if (trace_unit_is_64bit(opaque, offset)) {
        coresight_write(opaque, offset + 4, value >> 32);
    }
}

static const ARMTraceUnitOps port_ops = {
    .log = trace_unit_port_log,
    .catch_up = trace_unit_port_catch_up,
    .flow_break = trace_unit_port_break,
    .idle = trace_unit_port_idle,
    .update = trace_unit_port_update,
    .lose_power = trace_unit_port_lose_power,
    .describe = trace_unit_port_describe,
    .read = trace_unit_port_read,
    .write = trace_unit_port_write,
};

bool trace_unit_is_idle(TraceUnit *unit)
{
    return !unit->running && !trace_unit_class(unit)->is_programmed(unit);
}

bool trace_unit_poll_idle(TraceUnit *unit, hwaddr offset)
{
    if (unit->enabled_under_lock &&
        !trace_unit_class(unit)->is_programmed(unit)) {
        coresight_misuse(&unit->parent_obj, offset, MISUSE_OS_LOCKED);
    }
    coresight_poll(&unit->parent_obj);
    return trace_unit_is_starting(unit) ||
           (trace_unit_is_idle(unit) && !fault_poll(&unit->stuck_idle));
}

static bool trace_unit_has_power(TraceUnit *unit)
{
    CoreSightComponent *c = &unit->parent_obj;
    uint32_t pdcr = 0;

    if (!arm_hub_has_lost_power(unit->cpu)) {
        return true;
    }
    CORESIGHT_COMPONENT_GET_CLASS(c)->read(c, A_PDCR, &pdcr);
    return FIELD_EX32(pdcr, PDCR, POWER_UP);
}

static bool trace_unit_is_powered(CoreSightComponent *c, hwaddr offset)
{
    return offset == A_PDCR || offset == A_PDSR || offset >= A_DEVAFF0 ||
           trace_unit_has_power(CORESIGHT_TRACE_UNIT(c));
}

uint32_t trace_unit_read_pdsr(TraceUnit *unit, bool os_locked)
{
    return FIELD_DP32(0, PDSR, POWER, trace_unit_has_power(unit)) |
           FIELD_DP32(0, PDSR, OS_LOCKED, os_locked);
}

void trace_unit_switch(TraceUnit *unit)
{
    if (trace_unit_class(unit)->is_programmed(unit) && !unit->running &&
        !trace_unit_is_starting(unit)) {
        coresight_delay(&unit->parent_obj, trace_unit_end_start);
    }
}

void trace_unit_update(TraceUnit *unit)
{
    bool tracing = unit->running && !unit->draining;
    bool programmed = trace_unit_class(unit)->is_programmed(unit);

    /* The lock has been released, though the CPU may start the unit later. */
    unit->enabled_under_lock &= !programmed;
    if (!programmed && trace_unit_is_starting(unit)) {
        coresight_cancel_delay(&unit->parent_obj);
    }
    if (tracing != programmed) {
        if (tracing) {
            fault_begin_delay(&unit->stuck_idle);
        }
        arm_trace_request_update(unit->port);
    }
}

void trace_unit_refresh_state(TraceUnit *unit)
{
    PackedFilterState packed;

    if (!unit->running) {
        return;
    }
    /* As on hardware, a running unit's state is only a loose snapshot. */
    if (qemu_cpu_is_self(CPU(unit->cpu)) || cpu_hold_is_active()) {
        trace_unit_show_state(unit);
    }
    packed.word = qatomic_read_u64(&unit->shown_state);
    trace_unit_class(unit)->save_state(unit, &packed.state);
}

void trace_unit_redirect(TraceUnit *unit, bool sync)
{
    if (unit->running) {
        unit->tracer.synced &= !sync;
        trace_unit_choose_chunk(unit);
        arm_trace_request_update(unit->port);
    }
}

/* Have a running unit send what it holds, and look again at what it may do. */
static void trace_unit_recheck(Object *obj)
{
    TraceUnit *unit = CORESIGHT_TRACE_UNIT(obj);

    if (unit->running) {
        arm_trace_request_update(unit->port);
    }
}

static bool trace_unit_flush(CoreSightComponent *c, unsigned port)
{
    TraceUnit *unit = CORESIGHT_TRACE_UNIT(c);

    if (!unit->running || trace_unit_uses_buffer(unit)) {
        return true;
    }
    if (!cpu_hold_is_active() || unit->calling_out) {
        cpu_hold_request(CPU(unit->cpu));
        return false;
    }
    trace_unit_send_all(unit);
    return true;
}

static bool trace_unit_is_enabled(CoreSightComponent *c)
{
    return !trace_unit_is_idle(CORESIGHT_TRACE_UNIT(c));
}

/* A driver may disable the buffer for a moment, and nothing is lost by it. */
static bool trace_unit_is_live(CoreSightComponent *c)
{
    TraceUnit *unit = CORESIGHT_TRACE_UNIT(c);

    return unit->running && !unit->started_for_buffer &&
           !trace_unit_uses_buffer(unit);
}

/*
 * Trace goes to its sink as the machine stops, before RAM and the sinks are
 * saved, so no trace and no flush is ever in flight in a snapshot. An update
 * may have been due, but a needless one would flush, and the bytes would follow
 * the host's timing.
 */
static void trace_unit_vm_state_changed(void *opaque, bool running,
                                        RunState state)
{
    TraceUnit *unit = opaque;

    cpu_hold_set_machine_stopped(!running);
    if (running && unit->saved) {
        /* Not in post_load, as the trace buffer may be loaded after that. */
        trace_unit_choose_chunk(unit);
        unit->saved = false;
    }
    if (!running) {
        trace_unit_send_all(unit);
        cpu_hold_notify();
    } else if (unit->running != trace_unit_class(unit)->is_programmed(unit) ||
               (unit->running && trace_unit_may_restart(unit))) {
        arm_trace_request_update(unit->port);
    }
}

const char *trace_unit_type_for_cpu(Object *cpu, Error **errp)
{
    static const uint16_t etm3_parts[] = { 0xc05, 0xc07, 0xc08 };
    ARMHubFeatures features = arm_hub_features(cpu);

    if (!features.traceable) {
        error_setg(errp, "a CPU of type %s has no trace unit; an A-profile CPU "
                   "of ARMv7 or later is needed", object_get_typename(cpu));
        return NULL;
    }
    if (features.aarch64) {
        return features.armv9 ? TYPE_CORESIGHT_ETE :
               features.vhe ? TYPE_CORESIGHT_ETM4_SYSREG : TYPE_CORESIGHT_ETM4;
    }
    for (int i = 0; i < ARRAY_SIZE(etm3_parts); i++) {
        if (arm_hub_cpu_part(&features) == etm3_parts[i]) {
            return TYPE_CORESIGHT_ETM3;
        }
    }
    return TYPE_CORESIGHT_PTM;
}

bool trace_unit_attach_cpu(DeviceState *dev, Object *cpu, Error **errp)
{
    TraceUnit *unit = CORESIGHT_TRACE_UNIT(dev);
    TraceUnitClass *tc = trace_unit_class(unit);
    ARMHubFeatures features = arm_hub_features(cpu);

    if (!trace_unit_type_for_cpu(cpu, errp)) {
        return false;
    }
    if (features.aarch64 ? !tc->traces_aarch64 : tc->needs_aarch64) {
        error_setg(errp, "%s needs a %d-bit CPU, which %s is not",
                   object_get_typename(OBJECT(unit)),
                   features.aarch64 ? 32 : 64, object_get_typename(cpu));
        return false;
    }
    unit->cpu = cpu;
    arm_profile_offer(ARM_CPU(cpu),
                      object_dynamic_cast(OBJECT(unit), TYPE_CORESIGHT_ETE) ?
                      ARM_EVENT_RANGE(TRACE_OUTPUT0, TRACE_OUTPUT3) : 0);
    unit->port = arm_trace_attach(cpu, unit->has_cp14 ? ARM_TRACE_COPROCESSOR :
                                  tc->access, &port_ops, unit, errp);
    return unit->port;
}

void trace_unit_halt(DeviceState *dev)
{
    TraceUnit *unit = CORESIGHT_TRACE_UNIT(dev);

    if (unit->running && !unit->saved) {
        if (!unit->draining) {
            arm_trace_halt(unit->port);
        }
        trace_unit_finish(unit);
    }
}

void trace_unit_set_external(DeviceState *dev, bool external)
{
    TraceUnit *unit = CORESIGHT_TRACE_UNIT(dev);

    /* A debugger keeps the power on. */
    unit->loses_context &= !external;
    arm_trace_set_external(unit->port, external);
}

bool trace_unit_realize(TraceUnit *unit, Error **errp)
{
    CoreSightIdentity *id = &unit->parent_obj.id;

    if (!unit->port) {
        error_setg(errp, "the trace unit has no CPU");
        return false;
    }
    arm_trace_cpu_realized(unit->port);
    unit->features = arm_hub_features(unit->cpu);
    id->devtype = TRACE_UNIT_DEVTYPE;
    id->authstatus = TRACE_UNIT_AUTH_NON_SECURE |
                     (unit->features.el3 ? TRACE_UNIT_AUTH_SECURE : 0);
    qemu_add_vm_change_state_handler(trace_unit_vm_state_changed, unit);
    return true;
}

static ResettablePhases trace_unit_parent_phases;

static void trace_unit_reset_hold(Object *obj, ResetType type)
{
    TraceUnit *unit = CORESIGHT_TRACE_UNIT(obj);

    trace_unit_parent_phases.hold(obj, type);
    unit->running = unit->draining = unit->saved = false;
    unit->tracer.unviewed = 0;
    unit->tracer.holds_stamp = false;
    unit->enabled_under_lock = false;
    arm_trace_clear(unit->port);
}

int trace_unit_pre_save(void *opaque)
{
    TraceUnit *unit = opaque;

    unit->saved = true;
    trace_unit_refresh_state(unit);
    if (unit->tracer.mode == FLOW_MODE_ATOMS) {
        unit->tracer.last_size = arm_trace_last_size(unit->port);
    }
    return 0;
}

int trace_unit_post_load(void *opaque, int version_id)
{
    TraceUnit *unit = opaque;
    Tracer *t = &unit->tracer;
    TracerConfig config = { .filter.exact_timestamps = unit->exact_timestamps };
    FilterState state = { };

    unit->saved = true;
    if (!unit->running) {
        arm_trace_clear(unit->port);
        return 0;
    }
    trace_unit_class(unit)->configure(unit, &config, &state);
    if (!tracer_resume(t, &tracer_host, &config, &state)) {
        return -EINVAL;
    }
    trace_unit_show_state(unit);
    arm_trace_restore(unit->port, t->mode, tracer_batch_size(t), t->last_size);
    return 0;
}

static void trace_unit_init(Object *obj)
{
    TraceUnit *unit = CORESIGHT_TRACE_UNIT(obj);

    qdev_init_gpio_in_named(DEVICE(obj), trace_unit_set_input,
                            CORESIGHT_TRIGGER_IN, FILTER_INPUTS);
    qdev_init_gpio_out_named(DEVICE(obj), unit->event_outputs,
                             CORESIGHT_TRIGGER_OUT, FILTER_EVENTS);

    fault_init(&unit->overflow, obj, TRACE_FAULT_KIND_FIFO_OVERFLOW, NULL);
    fault_init(&unit->stuck_idle, obj, TRACE_FAULT_KIND_STUCK_IDLE, NULL);
    fault_init(&unit->parent_obj.slow, obj, TRACE_FAULT_KIND_SLOW, NULL);
    fault_init(&unit->stopped_counter, obj, TRACE_FAULT_KIND_STOPPED_COUNTER,
               NULL);
    fault_init(&unit->context_loss, obj, TRACE_FAULT_KIND_CONTEXT_LOSS,
               coresight_describe_power_down);
    fault_init(&unit->parent_obj.not_authorized, obj,
               TRACE_FAULT_KIND_NOT_AUTHORIZED, trace_unit_recheck);
}

static const Property trace_unit_properties[] = {
    DEFINE_PROP_BOOL("exact-timestamps", TraceUnit, exact_timestamps, false),
    DEFINE_PROP_BOOL("loses-context", TraceUnit, loses_context, false),
};

static void trace_unit_class_init(ObjectClass *klass, ClassData *data)
{
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_CLASS(klass);

    /* Only a board can attach a CPU before that is realized. */
    DEVICE_CLASS(klass)->user_creatable = false;
    device_class_set_props(DEVICE_CLASS(klass), trace_unit_properties);
    resettable_class_set_parent_phases(RESETTABLE_CLASS(klass), NULL,
                                       trace_unit_reset_hold, NULL,
                                       &trace_unit_parent_phases);
    cc->flush = trace_unit_flush;
    cc->is_enabled = trace_unit_is_enabled;
    cc->has_os_lock = true;
    cc->is_live = trace_unit_is_live;
    cc->is_powered = trace_unit_is_powered;
}

static const TypeInfo trace_unit_types[] = {
    {
        .name = TYPE_CORESIGHT_TRACE_UNIT,
        .parent = TYPE_CORESIGHT_COMPONENT,
        .abstract = true,
        .instance_size = sizeof(TraceUnit),
        .instance_init = trace_unit_init,
        .class_size = sizeof(TraceUnitClass),
        .class_init = trace_unit_class_init,
    },
};

DEFINE_TYPES(trace_unit_types)
