/*
 * The base class of CoreSight sinks
 *
 * Trace is formatted and handed to the subclass to store. A trigger, from the
 * trigger input or in the trace, starts a count of stored words, and the
 * trigger event comes when that runs out. FFCR says what the event and a flush
 * lead to: a flush, a mark in the trace, a stop. All of it completes at once,
 * but for a flush of running trace units, which waits until the CPUs are held.
 * On slow hardware, software's flush and the stop after a flush wait for polls.
 *
 * A CTI can route our outputs back to our inputs, so outputs are pulsed only
 * when the state is consistent, at the end of each entry point.
 *
 * The references are the CoreSight Trace Memory Controller Technical Reference
 * Manual (Arm DDI 0461) and, for the ETB and the TPIU, the CoreSight SoC-400
 * Technical Reference Manual (Arm DDI 0480).
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/units.h"
#include "qapi/error.h"
#include "compat/qemu-series.h"
#include "hw/core/cpu.h"
#include "hw/coresight/atb.h"
#include "hw/coresight/cpu-hold.h"
#include "hw/coresight/sink.h"
#include "trace.h"

REG32(ITATBMCTR2, 0xed4)
REG32(ITATBMCTR0, 0xedc)
REG32(ITMISCOP0, 0xee0)
REG32(ITTRFLINACK, 0xee4)
REG32(ITTRFLIN, 0xee8)
REG32(ITATBCTR2, 0xef0)
REG32(ITATBCTR0, 0xef8)

#define FFCR_KEPT_BITS \
    (R_FFCR_EN_FT_MASK | R_FFCR_EN_TI_MASK | R_FFCR_FON_FLIN_MASK | \
     R_FFCR_FON_TRIG_EVT_MASK | R_FFCR_TRIG_ON_TRIGIN_MASK | \
     R_FFCR_TRIG_ON_TRIG_EVT_MASK | R_FFCR_TRIG_ON_FL_MASK | \
     R_FFCR_STOP_ON_FL_MASK | R_FFCR_STOP_ON_TRIG_EVT_MASK)

#define MIN_RAM_SIZE 512
#define MAX_RAM_SIZE (64 * MiB)

enum { FLUSH_MANUAL = 1, FLUSH_INPUT = 2, FLUSH_EVENT = 4 };

static const char *sink_name(CoreSightSink *s)
{
    return coresight_name(&s->parent_obj);
}

void sink_signal(CoreSightSink *s, unsigned line)
{
    s->pending_out |= BIT(line);
}

static void sink_pulse_outputs(CoreSightSink *s)
{
    while (s->pending_out) {
        unsigned line = ctz32(s->pending_out);

        s->pending_out &= ~BIT(line);
        qemu_irq_pulse(s->trigger_out[line]);
    }
}

static void sink_end_flush(CoreSightSink *s)
{
    if (s->flush_causes) {
        notifier_remove(&s->cpus_held);
    }
    s->flush_causes = 0;
    s->overtaken_id = -1;
}

static CoreSightEffect sink_begin_flush, sink_finish_stop;

bool sink_is_capturing(CoreSightSink *s)
{
    return s->running && !coresight_awaits(&s->parent_obj, sink_finish_stop);
}

static bool sink_keeps_trace(CoreSightComponent *c)
{
    return CORESIGHT_SINK(c)->mode != SINK_HARDWARE_FIFO;
}

static void sink_halt(CoreSightSink *s)
{
    sink_end_flush(s);
    coresight_cancel_delay(&s->parent_obj);
    if (s->running) {
        trace_coresight_sink_stop(sink_name(s));
        s->running = false;
        s->counting = false;
        if (CORESIGHT_SINK_GET_CLASS(s)->clears_trigger_delay) {
            s->trigger_delay = 0;
        }
        fault_begin_delay(&s->stuck_ready);
        sink_signal(s, SINK_OUT_ACQCOMP);
    }
}

/* Store the @size bytes that the formatter has just written. */
static void sink_store(CoreSightSink *s, size_t size)
{
    if (size && !CORESIGHT_SINK_GET_CLASS(s)->store(s, s->frames, size)) {
        sink_halt(s);
    }
    s->countdown -= MIN(s->countdown, size / 4);
}

static void sink_put(CoreSightSink *s, uint8_t trace_id, const uint8_t *data,
                     size_t size)
{
    if (s->mode == SINK_HARDWARE_FIFO) {
        atb_send(&s->parent_obj, 0, trace_id, data, size);
    } else if (s->bypass) {
        sink_store(s, formatter_put_raw(&s->formatter, data, size, s->frames));
    } else {
        sink_store(s, formatter_put(&s->formatter, trace_id, data, size,
                                    s->frames));
    }
}

void sink_empty_formatter(CoreSightSink *s, bool is_stop)
{
    if (!s->running || s->mode == SINK_HARDWARE_FIFO) {
        return;
    }
    if (!s->bypass) {
        sink_store(s, formatter_flush(&s->formatter, s->frames));
    } else if (is_stop) {
        sink_store(s, formatter_stop_raw(&s->formatter, s->frames));
    }
}

static void sink_drain_and_halt(CoreSightSink *s)
{
    sink_empty_formatter(s, true);
    sink_halt(s);
}

/* Mark a trigger in the trace, if FFCR has the bit for its @cause. */
static void sink_mark_trigger(CoreSightSink *s, uint32_t cause)
{
    static const uint8_t no_source;

    if (sink_is_capturing(s) && !s->bypass && (s->ffcr & cause) &&
        FIELD_EX32(s->ffcr, FFCR, EN_TI)) {
        sink_put(s, ATB_ID_TRIGGER, &no_source, 1);
    }
}

/* What follows the trigger event, and its flush if it has one. */
static void sink_finish_trigger_event(CoreSightSink *s)
{
    sink_mark_trigger(s, R_FFCR_TRIG_ON_TRIG_EVT_MASK);
    if (FIELD_EX32(s->ffcr, FFCR, STOP_ON_TRIG_EVT)) {
        sink_drain_and_halt(s);
    }
}

static void sink_complete_flush(CoreSightSink *s)
{
    bool is_for_event = s->flush_causes & FLUSH_EVENT;

    sink_mark_trigger(s, R_FFCR_TRIG_ON_FL_MASK);
    if (!FIELD_EX32(s->ffcr, FFCR, STOP_ON_FL)) {
        sink_empty_formatter(s, false);
    } else if (is_for_event || !s->running ||
               !coresight_delay(&s->parent_obj, sink_finish_stop)) {
        sink_drain_and_halt(s);
    }
    sink_signal(s, SINK_OUT_FLUSHCOMP);
    if (is_for_event) {
        sink_finish_trigger_event(s);
    }
    sink_end_flush(s);
}

/* A request that arrives during a flush is served by that flush. */
static void sink_flush(CoreSightSink *s, unsigned causes)
{
    if (!sink_is_capturing(s)) {
        return;
    }
    if (!s->flush_causes) {
        trace_coresight_sink_flush(sink_name(s));
        cpu_hold_add_notifier(&s->cpus_held);
    }
    s->flush_causes |= causes;
    if (!s->flushing) {
        s->flushing = true;
        if (atb_request_flush(&s->parent_obj)) {
            sink_complete_flush(s);
        }
        s->flushing = false;
    }
}

/* Only a capture's first trigger counts. */
static void sink_start_countdown(CoreSightSink *s)
{
    if (sink_is_capturing(s) && s->mode == SINK_CIRCULAR && !s->triggered) {
        trace_coresight_sink_trigger(sink_name(s), s->trigger_delay);
        s->triggered = true;
        s->counting = true;
        s->countdown = s->trigger_delay;
    }
}

static void sink_check_trigger_event(CoreSightSink *s)
{
    if (!s->counting || s->countdown) {
        return;
    }
    s->counting = false;
    if (FIELD_EX32(s->ffcr, FFCR, FON_TRIG_EVT)) {
        sink_flush(s, FLUSH_EVENT);
    } else {
        sink_finish_trigger_event(s);
    }
}

static void sink_settle(CoreSightSink *s)
{
    sink_check_trigger_event(s);
    sink_pulse_outputs(s);
}

static void sink_begin_flush(CoreSightComponent *c)
{
    sink_flush(CORESIGHT_SINK(c), FLUSH_MANUAL);
    sink_settle(CORESIGHT_SINK(c));
}

static void sink_finish_stop(CoreSightComponent *c)
{
    sink_drain_and_halt(CORESIGHT_SINK(c));
    sink_settle(CORESIGHT_SINK(c));
}

static void sink_resume_flush(Notifier *notifier, void *data)
{
    CoreSightSink *s = container_of(notifier, CoreSightSink, cpus_held);

    sink_flush(s, s->flush_causes);
    sink_settle(s);
}

/*
 * The trigger count has run out within a transfer from @trace_id. If the flush
 * is to stop the capture, the rest from that source comes too late for it, and
 * must not overwrite what led to the trigger.
 */
static void sink_note_overtaken(CoreSightSink *s, uint8_t trace_id)
{
    if ((s->flush_causes & FLUSH_EVENT) &&
        (s->ffcr & (R_FFCR_STOP_ON_FL_MASK | R_FFCR_STOP_ON_TRIG_EVT_MASK))) {
        s->overtaken_id = trace_id;
    }
}

static bool sink_fifo_is_full(CoreSightSink *s)
{
    CoreSightComponent *c = &s->parent_obj;
    uint64_t used, size;

    if (s->mode != SINK_SOFTWARE_FIFO) {
        return false;
    }
    CORESIGHT_COMPONENT_GET_CLASS(c)->get_fill(c, &used, &size);
    return used + FORMATTER_FRAME_SIZE > size;
}

size_t sink_receive(CoreSightComponent *c, unsigned port, uint8_t trace_id,
                    const uint8_t *data, size_t size)
{
    CoreSightSink *s = CORESIGHT_SINK(c);
    size_t taken = 0;

    while (taken < size && sink_is_capturing(s) && !sink_fifo_is_full(s) &&
           trace_id != s->overtaken_id) {
        /* Go frame by frame where any frame may be the last. */
        bool counting = s->counting;
        bool careful = counting || s->mode == SINK_SOFTWARE_FIFO;
        size_t count = MIN(size - taken,
                           careful ? FORMATTER_STEP : SINK_BATCH_SIZE);

        sink_put(s, trace_id, data + taken, count);
        taken += count;
        sink_check_trigger_event(s);
        if (counting) {
            sink_note_overtaken(s, trace_id);
        }
    }
    if (trace_id == ATB_ID_TRIGGER) {
        sink_start_countdown(s);
    }
    sink_settle(s);
    return taken;
}

static void sink_trigger_in(void *opaque, int line, int level)
{
    CoreSightSink *s = opaque;

    if (!coresight_trigger_arrives(&s->parent_obj, line, level)) {
        return;
    }
    if (line == SINK_IN_TRIGGER) {
        sink_mark_trigger(s, R_FFCR_TRIG_ON_TRIGIN_MASK);
        sink_start_countdown(s);
    } else if (FIELD_EX32(s->ffcr, FFCR, FON_FLIN)) {
        sink_flush(s, FLUSH_INPUT);
    }
    sink_settle(s);
}

void sink_start(CoreSightSink *s)
{
    trace_coresight_sink_start(sink_name(s), s->mode, s->ffcr);
    s->running = true;
    s->bypass = !(s->ffcr & FFCR_FORMAT_BITS);
    s->triggered = false;
    s->counting = false;
    s->formatter = (Formatter) { };
}

void sink_stop(CoreSightSink *s)
{
    if (sink_is_capturing(s)) {
        sink_end_flush(s);
        if (!coresight_delay(&s->parent_obj, sink_finish_stop)) {
            sink_finish_stop(&s->parent_obj);
        }
    }
}

static bool sink_has_manual_flush(CoreSightSink *s)
{
    return (s->flush_causes & FLUSH_MANUAL) ||
           coresight_awaits(&s->parent_obj, sink_begin_flush);
}

bool sink_check_ready(CoreSightSink *s, hwaddr offset)
{
    if (sink_has_manual_flush(s) || s->running != sink_is_capturing(s)) {
        coresight_misuse(&s->parent_obj, offset, MISUSE_SINK_NOT_READY);
        return false;
    }
    return true;
}

/* However slow the host, a CPU that polls waits for the others only once. */
static void sink_poll(CoreSightSink *s)
{
    coresight_poll(&s->parent_obj);
    if (s->flush_causes) {
        cpu_hold_request(current_cpu);
    }
}

bool sink_poll_stopped(CoreSightSink *s)
{
    sink_poll(s);
    return !s->running && !fault_poll(&s->stuck_ready);
}

bool sink_read(CoreSightSink *s, hwaddr offset, uint32_t *value)
{
    switch (offset) {
    case A_FFSR:
        *value = FIELD_DP32(0, FFSR, FT_STOPPED, sink_poll_stopped(s));
        *value = FIELD_DP32(*value, FFSR, FL_IN_PROG,
                            s->flush_causes || sink_has_manual_flush(s));
        return true;
    case A_FFCR:
        sink_poll(s);
        *value = FIELD_DP32(s->ffcr, FFCR, FLUSH_MAN,
                            sink_has_manual_flush(s) ||
                            fault_poll(&s->stuck_flush));
        return true;
    default:
        return false;
    }
}

bool sink_write(CoreSightSink *s, hwaddr offset, uint32_t value)
{
    if (offset != A_FFCR) {
        return false;
    }
    s->ffcr = value & FFCR_KEPT_BITS;
    if (FIELD_EX32(value, FFCR, FLUSH_MAN)) {
        fault_begin_delay(&s->stuck_flush);
        if (sink_is_capturing(s) && !sink_has_manual_flush(s) &&
            !coresight_delay(&s->parent_obj, sink_begin_flush)) {
            sink_begin_flush(&s->parent_obj);
        }
    }
    return true;
}

uint8_t *sink_alloc_ram(uint32_t size, Error **errp)
{
    if (!is_power_of_2(size) || size < MIN_RAM_SIZE || size > MAX_RAM_SIZE) {
        error_setg(errp, "ram-size is %u, but must be a power of two from %u "
                   "to %u", size, MIN_RAM_SIZE, (unsigned)MAX_RAM_SIZE);
        return NULL;
    }
    return g_malloc0(size);
}

static bool sink_is_enabled(CoreSightComponent *c)
{
    return CORESIGHT_SINK(c)->running;
}

static ResettablePhases sink_parent_phases;

static void sink_reset_hold(Object *obj, ResetType type)
{
    CoreSightSink *s = CORESIGHT_SINK(obj);

    sink_parent_phases.hold(obj, type);
    sink_end_flush(s);
    s->mode = SINK_CIRCULAR;
    s->trigger_delay = 0;
    s->ffcr = 0;
    s->running = false;
    s->bypass = false;
    s->triggered = false;
    s->counting = false;
    s->countdown = 0;
    s->formatter = (Formatter) { };
}

static void sink_init(Object *obj)
{
    CoreSightSink *s = CORESIGHT_SINK(obj);
    DeviceState *dev = DEVICE(obj);

    s->cpus_held.notify = sink_resume_flush;
    fault_init(&s->stuck_flush, obj, TRACE_FAULT_KIND_STUCK_FLUSH, NULL);
    fault_init(&s->stuck_ready, obj, TRACE_FAULT_KIND_STUCK_READY, NULL);
    fault_init(&s->parent_obj.slow, obj, TRACE_FAULT_KIND_SLOW, NULL);
    qdev_init_gpio_in_named(dev, sink_trigger_in, CORESIGHT_TRIGGER_IN,
                            SINK_NUM_IN);
    qdev_init_gpio_out_named(dev, s->trigger_out, CORESIGHT_TRIGGER_OUT,
                             SINK_NUM_OUT);
}

static const IntegrationBit *sink_integration(CoreSightComponent *c)
{
    enum { OUTPUT_BITS = 2 };
    static const IntegrationBit bits[] = {
        { A_ITATBMCTR0, 0, IT_DRIVE_VALID },
        { A_ITATBMCTR2, 0, IT_SENSE_READY },
        [OUTPUT_BITS] = { A_ITATBCTR0, 0, IT_SENSE_VALID },
        { A_ITATBCTR2, 0, IT_DRIVE_READY },
        { A_ITTRFLIN, 0, IT_SENSE_TRIGGER, SINK_IN_TRIGGER },
        { A_ITTRFLIN, 1, IT_SENSE_TRIGGER, SINK_IN_FLUSH },
        { A_ITTRFLINACK, 0, IT_ACKNOWLEDGE },
        { A_ITMISCOP0, 0, IT_DRIVE_TRIGGER, SINK_OUT_ACQCOMP },
        { A_ITMISCOP0, 1, IT_DRIVE_TRIGGER, SINK_OUT_FULL },
        { A_ITMISCOP0, 2, IT_DRIVE_TRIGGER, SINK_OUT_FLUSHCOMP },
        { }
    };

    /* Only an ETF has an output. */
    return object_dynamic_cast(OBJECT(c), TYPE_CORESIGHT_ETF) ?
           bits : bits + OUTPUT_BITS;
}

static bool sink_state_is_valid(void *opaque, int version_id)
{
    CoreSightSink *s = opaque;
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_GET_CLASS(s);

    return s->formatter.used < (s->bypass ? FORMATTER_FRAME_SIZE
                                          : FORMATTER_SLOTS) &&
           (s->mode == SINK_CIRCULAR || cc->get_fill);
}

const VMStateDescription vmstate_coresight_sink = {
    .name = TYPE_CORESIGHT_SINK,
    .version_id = 1,
    .minimum_version_id = 1,
    .fields = (const VMStateField[]) {
        VMSTATE_CORESIGHT_COMPONENT(parent_obj, CoreSightSink),
        VMSTATE_UINT32(mode, CoreSightSink),
        VMSTATE_UINT32(trigger_delay, CoreSightSink),
        VMSTATE_UINT32(ffcr, CoreSightSink),
        VMSTATE_BOOL(running, CoreSightSink),
        VMSTATE_BOOL(bypass, CoreSightSink),
        VMSTATE_BOOL(triggered, CoreSightSink),
        VMSTATE_BOOL(counting, CoreSightSink),
        VMSTATE_UINT32(countdown, CoreSightSink),
        VMSTATE_UINT8_ARRAY(formatter.slot, CoreSightSink,
                            FORMATTER_FRAME_SIZE),
        VMSTATE_UINT8(formatter.used, CoreSightSink),
        VMSTATE_UINT8(formatter.id_slots, CoreSightSink),
        VMSTATE_UINT8(formatter.id, CoreSightSink),
        VMSTATE_UINT8(formatter.frames_since_id, CoreSightSink),
        VMSTATE_VALIDATE("formatter and mode", sink_state_is_valid),
        VMSTATE_END_OF_LIST()
    }
};

static void sink_class_init(ObjectClass *klass, ClassData *data)
{
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_CLASS(klass);

    cc->receive = sink_receive;
    cc->is_enabled = sink_is_enabled;
    cc->keeps_trace = sink_keeps_trace;
    cc->integration = sink_integration;
    resettable_class_set_parent_phases(RESETTABLE_CLASS(klass), NULL,
                                       sink_reset_hold, NULL,
                                       &sink_parent_phases);
}

static const TypeInfo sink_types[] = {
    {
        .name = TYPE_CORESIGHT_SINK,
        .parent = TYPE_CORESIGHT_COMPONENT,
        .abstract = true,
        .instance_size = sizeof(CoreSightSink),
        .instance_init = sink_init,
        .class_size = sizeof(CoreSightSinkClass),
        .class_init = sink_class_init,
    },
};

DEFINE_TYPES(sink_types)
