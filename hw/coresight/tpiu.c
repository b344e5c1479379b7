/*
 * The CoreSight Trace Port Interface Unit, with a character device on its pins
 *
 * The stream is whole frames. In continuous mode a sync word precedes the first
 * and then one in every FSCR; a port that is idle sends nothing.
 *
 * It has no enable: it runs from reset until a flush or a trigger stops it,
 * and again once FFCR no longer asks for a stop.
 *
 * The reference is the CoreSight SoC-400 Technical Reference Manual
 * (Arm DDI 0480).
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/error-report.h"
#include "compat/qemu-series.h"
#include "chardev/char-fe.h"
#include "hw/coresight/sink.h"
#include "system/runstate.h"

REG32(SUPPORTED_PORT_SIZES, 0x000)
REG32(CURRENT_PORT_SIZE, 0x004)
REG32(TRIGGER_MODES, 0x100)
    FIELD(TRIGGER_MODES, MULTIPLIERS, 0, 5)
    FIELD(TRIGGER_MODES, COUNTER_8_BITS, 8, 1)
    FIELD(TRIGGER_MODES, TRIGGERED, 16, 1)
    FIELD(TRIGGER_MODES, RUNNING, 17, 1)
REG32(TRIGGER_COUNTER, 0x104)
REG32(TRIGGER_MULTIPLIER, 0x108)
REG32(SUPPORTED_TEST_PATTERNS, 0x200)
REG32(CURRENT_TEST_PATTERN, 0x204)
REG32(FSCR, 0x308)
    FIELD(FSCR, CYCLE_COUNT, 0, 12)

#define RESET_FSCR 0x40

OBJECT_DECLARE_SIMPLE_TYPE(CoreSightTPIU, CORESIGHT_TPIU)

struct CoreSightTPIU {
    CoreSightSink parent_obj;

    CharFrontend chardev;

    uint32_t frames_to_sync;
    uint32_t port_size;
    uint32_t fscr;
    uint8_t trigger_counter;
    uint8_t trigger_multiplier;
};

/* The guest waits for a slow reader. A capture with a hole in it is no use. */
static bool tpiu_send_to_port(CoreSightTPIU *s, const uint8_t *data,
                              size_t size)
{
    if (qemu_chr_fe_write_all(&s->chardev, data, size) == size) {
        return true;
    }
    error_report("%s: cannot write the trace: %s",
                 coresight_name(CORESIGHT_COMPONENT(s)), strerror(errno));
    qemu_system_shutdown_request_with_code(SHUTDOWN_CAUSE_HOST_ERROR,
                                           EXIT_FAILURE);
    return false;
}

static bool tpiu_store(CoreSightSink *sink, const uint8_t *frames, size_t size)
{
    static const uint8_t sync[] = { 0xff, 0xff, 0xff, 0x7f };
    CoreSightTPIU *s = CORESIGHT_TPIU(sink);

    if (!qemu_chr_fe_backend_connected(&s->chardev)) {
        return true;
    }
    /* On a TPIU this bit is EnFCont. */
    if (!FIELD_EX32(sink->ffcr, FFCR, EN_TI) || sink->bypass || !s->fscr) {
        return tpiu_send_to_port(s, frames, size);
    }
    for (size_t count; size; frames += count, size -= count) {
        if (!s->frames_to_sync) {
            s->frames_to_sync = s->fscr;
            if (!tpiu_send_to_port(s, sync, sizeof(sync))) {
                return false;
            }
        }
        count = MIN(size, (size_t)s->frames_to_sync * FORMATTER_FRAME_SIZE);
        s->frames_to_sync -= count / FORMATTER_FRAME_SIZE;
        if (!tpiu_send_to_port(s, frames, count)) {
            return false;
        }
    }
    return true;
}

static void tpiu_write_ffcr(CoreSightTPIU *s, uint32_t value)
{
    CoreSightSink *sink = &s->parent_obj;
    uint32_t stops = R_FFCR_STOP_ON_FL_MASK | R_FFCR_STOP_ON_TRIG_EVT_MASK;
    bool new_format = (value ^ sink->ffcr) & FFCR_FORMAT_BITS;

    /* The format can change at any time, as there is no enable. */
    if (new_format) {
        if (sink->formatter.used) {
            sink_empty_formatter(sink, true);
        }
        sink->bypass = !(value & FFCR_FORMAT_BITS);
        sink->formatter = (Formatter) { };
    }
    sink_write(sink, A_FFCR, value);
    if (!sink_is_capturing(sink) && !(value & stops)) {
        coresight_end_delay(&sink->parent_obj);
        s->frames_to_sync = 0;
        sink_start(sink);
    }
}

static uint32_t tpiu_trigger_modes(CoreSightSink *sink)
{
    uint32_t modes = R_TRIGGER_MODES_MULTIPLIERS_MASK |
                     R_TRIGGER_MODES_COUNTER_8_BITS_MASK;

    modes = FIELD_DP32(modes, TRIGGER_MODES, TRIGGERED,
                       sink->triggered && !sink->counting);
    return FIELD_DP32(modes, TRIGGER_MODES, RUNNING, sink->counting);
}

static bool tpiu_read(CoreSightComponent *c, hwaddr offset, uint32_t *value)
{
    CoreSightTPIU *s = CORESIGHT_TPIU(c);

    switch (offset) {
    case A_SUPPORTED_PORT_SIZES:
        *value = UINT32_MAX;
        return true;
    case A_CURRENT_PORT_SIZE:
        *value = s->port_size;
        return true;
    case A_TRIGGER_MODES:
        *value = tpiu_trigger_modes(&s->parent_obj);
        return true;
    case A_TRIGGER_COUNTER:
        *value = s->trigger_counter;
        return true;
    case A_TRIGGER_MULTIPLIER:
        *value = s->trigger_multiplier;
        return true;
    case A_SUPPORTED_TEST_PATTERNS:
    case A_CURRENT_TEST_PATTERN:
        *value = 0;
        return true;
    case A_FSCR:
        *value = s->fscr;
        return true;
    default:
        return sink_read(&s->parent_obj, offset, value);
    }
}

/* Bit n of the multiplier multiplies by 2 to the power of 2 to the n. */
static void tpiu_update_trigger_delay(CoreSightTPIU *s)
{
    uint64_t words = (uint64_t)s->trigger_counter << s->trigger_multiplier;

    s->parent_obj.trigger_delay = MIN(words, UINT32_MAX);
}

static bool tpiu_write(CoreSightComponent *c, hwaddr offset, uint32_t value)
{
    CoreSightTPIU *s = CORESIGHT_TPIU(c);

    switch (offset) {
    case A_CURRENT_PORT_SIZE:
        if (!is_power_of_2(value)) {
            return false;
        }
        s->port_size = value;
        return true;
    case A_TRIGGER_COUNTER:
        s->trigger_counter = value;
        tpiu_update_trigger_delay(s);
        return true;
    case A_TRIGGER_MULTIPLIER:
        s->trigger_multiplier = FIELD_EX32(value, TRIGGER_MODES, MULTIPLIERS);
        tpiu_update_trigger_delay(s);
        return true;
    case A_CURRENT_TEST_PATTERN:
        return value == 0;
    case A_FSCR:
        s->fscr = FIELD_EX32(value, FSCR, CYCLE_COUNT);
        return true;
    case A_FFCR:
        tpiu_write_ffcr(s, value);
        return true;
    default:
        return false;
    }
}

static ResettablePhases tpiu_parent_phases;

static void tpiu_reset_hold(Object *obj, ResetType type)
{
    CoreSightTPIU *s = CORESIGHT_TPIU(obj);

    tpiu_parent_phases.hold(obj, type);
    s->frames_to_sync = 0;
    s->port_size = 1;
    s->fscr = RESET_FSCR;
    s->trigger_counter = 0;
    s->trigger_multiplier = 0;
    sink_start(&s->parent_obj);
}

static void tpiu_init(Object *obj)
{
    CORESIGHT_COMPONENT(obj)->id = (CoreSightIdentity) {
        .pid = 0x000bb912,
        .devtype = 0x11,
    };
}

static const RegisterName tpiu_names[] = {
    REGISTER_NAME(CURRENT_PORT_SIZE), REGISTER_NAME(TRIGGER_COUNTER),
    REGISTER_NAME(TRIGGER_MULTIPLIER), REGISTER_NAME(FFCR), REGISTER_NAME(FSCR),
    { }
};

static bool tpiu_multiplier_is_valid(void *opaque, int version_id)
{
    CoreSightTPIU *s = opaque;

    return s->trigger_multiplier <= R_TRIGGER_MODES_MULTIPLIERS_MASK;
}

static const VMStateDescription vmstate_tpiu = {
    .name = TYPE_CORESIGHT_TPIU,
    .version_id = 1,
    .minimum_version_id = 1,
    .fields = (const VMStateField[]) {
        VMSTATE_CORESIGHT_SINK(parent_obj, CoreSightTPIU),
        VMSTATE_UINT32(frames_to_sync, CoreSightTPIU),
        VMSTATE_UINT32(port_size, CoreSightTPIU),
        VMSTATE_UINT32(fscr, CoreSightTPIU),
        VMSTATE_UINT8(trigger_counter, CoreSightTPIU),
        VMSTATE_UINT8(trigger_multiplier, CoreSightTPIU),
        VMSTATE_VALIDATE("trigger multiplier", tpiu_multiplier_is_valid),
        VMSTATE_END_OF_LIST()
    }
};

static const Property tpiu_properties[] = {
    DEFINE_PROP_CHR("chardev", CoreSightTPIU, chardev),
};

static void tpiu_class_init(ObjectClass *klass, ClassData *data)
{
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_CLASS(klass);

    cc->read = tpiu_read;
    cc->write = tpiu_write;
    cc->register_names = tpiu_names;
    CORESIGHT_SINK_CLASS(klass)->store = tpiu_store;
    DEVICE_CLASS(klass)->vmsd = &vmstate_tpiu;
    device_class_set_props(DEVICE_CLASS(klass), tpiu_properties);
    resettable_class_set_parent_phases(RESETTABLE_CLASS(klass), NULL,
                                       tpiu_reset_hold, NULL,
                                       &tpiu_parent_phases);
}

static const TypeInfo tpiu_types[] = {
    {
        .name = TYPE_CORESIGHT_TPIU,
        .parent = TYPE_CORESIGHT_SINK,
        .instance_size = sizeof(CoreSightTPIU),
        .instance_init = tpiu_init,
        .class_init = tpiu_class_init,
    },
};

DEFINE_TYPES(tpiu_types)
