/*
 * The CoreSight Trace Port Interface Unit, with nothing on its pins
 *
 * It has no enable: it runs from reset until a flush or a trigger stops it,
 * and again once FFCR no longer asks for a stop.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/coresight/sink.h"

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

    uint32_t port_size;
    uint32_t fscr;
    uint8_t trigger_counter;
    uint8_t trigger_multiplier;
};

static bool tpiu_store(CoreSightSink *sink, const uint8_t *frames, size_t size)
{
    return true;
}

static uint32_t trigger_modes(CoreSightSink *sink)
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
        *value = trigger_modes(&s->parent_obj);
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
static void update_trigger_delay(CoreSightTPIU *s)
{
    uint64_t words = (uint64_t)s->trigger_counter << s->trigger_multiplier;

    s->parent_obj.trigger_delay = MIN(words, UINT32_MAX);
}

static bool tpiu_write(CoreSightComponent *c, hwaddr offset, uint32_t value)
{
    CoreSightTPIU *s = CORESIGHT_TPIU(c);
    CoreSightSink *sink = &s->parent_obj;

    switch (offset) {
    case A_CURRENT_PORT_SIZE:
        if (!is_power_of_2(value)) {
            return false;
        }
        s->port_size = value;
        return true;
    case A_TRIGGER_COUNTER:
        s->trigger_counter = value;
        update_trigger_delay(s);
        return true;
    case A_TRIGGER_MULTIPLIER:
        s->trigger_multiplier = FIELD_EX32(value, TRIGGER_MODES, MULTIPLIERS);
        update_trigger_delay(s);
        return true;
    case A_CURRENT_TEST_PATTERN:
        return value == 0;
    case A_FSCR:
        s->fscr = FIELD_EX32(value, FSCR, CYCLE_COUNT);
        return true;
    case A_FFCR:
        sink_write(sink, offset, value);
        if (!sink->running && !(value & (R_FFCR_STOP_ON_FL_MASK |
                                         R_FFCR_STOP_ON_TRIG_EVT_MASK))) {
            sink_start(sink);
        }
        return true;
    default:
        return false;
    }
}

static void tpiu_reset_hold(Object *obj, ResetType type)
{
    CoreSightTPIU *s = CORESIGHT_TPIU(obj);

    sink_reset_hold(obj, type);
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

static bool multiplier_is_valid(void *opaque, int version_id)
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
        VMSTATE_UINT32(port_size, CoreSightTPIU),
        VMSTATE_UINT32(fscr, CoreSightTPIU),
        VMSTATE_UINT8(trigger_counter, CoreSightTPIU),
        VMSTATE_UINT8(trigger_multiplier, CoreSightTPIU),
        VMSTATE_VALIDATE("trigger multiplier", multiplier_is_valid),
        VMSTATE_END_OF_LIST()
    }
};

static void tpiu_class_init(ObjectClass *klass, void *data)
{
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_CLASS(klass);

    cc->read = tpiu_read;
    cc->write = tpiu_write;
    CORESIGHT_SINK_CLASS(klass)->store = tpiu_store;
    DEVICE_CLASS(klass)->vmsd = &vmstate_tpiu;
    RESETTABLE_CLASS(klass)->phases.hold = tpiu_reset_hold;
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
