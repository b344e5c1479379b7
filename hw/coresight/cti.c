/*
 * The CoreSight Cross Trigger Interface, and the matrix that joins several
 *
 * Trigger inputs and software raise channels. The gate lets a channel out to
 * the other CTIs on the matrix. An output is pulsed when a channel that it
 * listens to rises. An output that nothing is wired to gets no acknowledgement,
 * so it shows in TRIGOUTSTATUS until software writes INTACK. One such may be
 * the CPU's interrupt.
 *
 * The reference is the CoreSight SoC-400 Technical Reference Manual
 * (Arm DDI 0480).
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "compat/qemu-series.h"
#include "hw/coresight/component-types.h"
#include "target/arm/hwtrace/hub.h"
#include "trace.h"

REG32(CONTROL, 0x000)
    FIELD(CONTROL, GLBEN, 0, 1)
REG32(INTACK, 0x010)
REG32(APPSET, 0x014)
REG32(APPCLEAR, 0x018)
REG32(APPPULSE, 0x01c)
REG32(INEN0, 0x020)
REG32(INEN31, 0x09c)
REG32(OUTEN0, 0x0a0)
REG32(OUTEN31, 0x11c)
REG32(TRIGINSTATUS, 0x130)
REG32(TRIGOUTSTATUS, 0x134)
REG32(CHINSTATUS, 0x138)
REG32(CHOUTSTATUS, 0x13c)
REG32(GATE, 0x140)
REG32(ASICCTL, 0x144)
REG32(ITTRIGINACK, 0xee0)
REG32(ITTRIGOUT, 0xee8)
REG32(ITTRIGIN, 0xef8)
FIELD(DEVID, TRIGGERS, 8, 8)
FIELD(DEVID, CHANNELS, 16, 4)

#define PART_SOC400 0x906
#define DEVARCH_CTI 0x47701a14
#define NUM_CHANNELS 4
#define ALL_CHANNELS MAKE_64BIT_MASK(0, NUM_CHANNELS)

OBJECT_DECLARE_SIMPLE_TYPE(CoreSightCTI, CORESIGHT_CTI)

struct CoreSightCTI {
    CoreSightComponent parent_obj;

    qemu_irq trigger_out[CTI_MAX_TRIGGERS];
    qemu_irq irq;
    uint32_t irq_trigger;
    uint32_t triggers;
    uint32_t matrix;
    Object *cpu;                    /* NULL if it belongs to none */
    ARMHubClient client;
    Fault context_loss;
    QLIST_ENTRY(CoreSightCTI) link;

    bool enabled;
    uint8_t app_channels;
    uint8_t gate;
    uint8_t in_enable[CTI_MAX_TRIGGERS];
    uint8_t out_enable[CTI_MAX_TRIGGERS];
    uint32_t held_outputs;          /* by some CTI's APPSET */
    uint32_t unacknowledged;

    uint32_t fired;                 /* in the cascade that is under way */
};

static QLIST_HEAD(, CoreSightCTI) all_ctis = QLIST_HEAD_INITIALIZER(all_ctis);

/*
 * An output can lead back to an input. In hardware that would ring for ever;
 * here each output fires once at most, until the first event has played out.
 */
static unsigned cascade_depth;

static void cti_begin_cascade(void)
{
    CoreSightCTI *s;

    if (cascade_depth++ == 0) {
        QLIST_FOREACH(s, &all_ctis, link) {
            s->fired = 0;
        }
    }
}

static void cti_end_cascade(void)
{
    cascade_depth--;
}

static uint32_t cti_output_status(CoreSightCTI *s)
{
    return s->held_outputs | s->unacknowledged;
}

static void cti_update_irq(CoreSightCTI *s)
{
    if (s->irq_trigger < s->triggers) {
        qemu_set_irq(s->irq,
                     extract32(cti_output_status(s), s->irq_trigger, 1));
    }
}

static void cti_fire(CoreSightCTI *s, uint32_t outputs)
{
    outputs &= ~s->fired;
    s->fired |= outputs;
    for (; outputs; outputs &= outputs - 1) {
        unsigned line = ctz32(outputs);

        trace_coresight_cti_fire(coresight_name(&s->parent_obj), line);
        if (s->trigger_out[line]) {
            qemu_irq_pulse(s->trigger_out[line]);
        } else {
            s->unacknowledged |= BIT(line);
            cti_update_irq(s);
        }
    }
}

static uint32_t cti_outputs_on(CoreSightCTI *s, uint8_t channels)
{
    uint32_t outputs = 0;

    for (int line = 0; s->enabled && line < s->triggers; line++) {
        if (s->out_enable[line] & channels) {
            outputs |= BIT(line);
        }
    }
    return outputs;
}

/* Which of @channels, raised in @from, are seen in @to. */
static uint8_t cti_reach(CoreSightCTI *from, CoreSightCTI *to, uint8_t channels)
{
    if (!from->enabled || from->matrix != to->matrix) {
        return 0;
    }
    return from == to ? channels : channels & from->gate;
}

static void cti_pulse_channels(CoreSightCTI *from, uint8_t channels)
{
    CoreSightCTI *to;

    cti_begin_cascade();
    QLIST_FOREACH(to, &all_ctis, link) {
        cti_fire(to, cti_outputs_on(to, cti_reach(from, to, channels)) &
                         ~to->held_outputs);
    }
    cti_end_cascade();
}

/* The channels that the other CTIs hold high. */
static uint8_t cti_channels_in(CoreSightCTI *to)
{
    CoreSightCTI *from;
    uint8_t channels = 0;

    QLIST_FOREACH(from, &all_ctis, link) {
        if (from != to) {
            channels |= cti_reach(from, to, from->app_channels);
        }
    }
    return channels;
}

/* A change to any register may bring a held channel to a new output. */
static void cti_update_held_outputs(void)
{
    CoreSightCTI *s;

    cti_begin_cascade();
    QLIST_FOREACH(s, &all_ctis, link) {
        uint32_t before = s->held_outputs;

        s->held_outputs = cti_outputs_on(s,
                                         s->app_channels | cti_channels_in(s));
        cti_fire(s, s->held_outputs & ~before);
        if (s->held_outputs != before) {
            cti_update_irq(s);
        }
    }
    cti_end_cascade();
}

static void cti_trigger_in(void *opaque, int line, int level)
{
    CoreSightCTI *s = opaque;

    if (coresight_trigger_arrives(&s->parent_obj, line, level)) {
        cti_pulse_channels(s, s->in_enable[line]);
    }
}

/* The INEN or OUTEN register at @offset, if the CTI has that trigger. */
static uint8_t *cti_enable_register(CoreSightCTI *s, hwaddr offset)
{
    bool is_input = offset < A_OUTEN0;
    unsigned line = (offset - (is_input ? A_INEN0 : A_OUTEN0)) / 4;

    if (line >= s->triggers) {
        return NULL;
    }
    return is_input ? &s->in_enable[line] : &s->out_enable[line];
}

static bool cti_read(CoreSightComponent *c, hwaddr offset, uint32_t *value)
{
    CoreSightCTI *s = CORESIGHT_CTI(c);
    uint8_t *enable;

    switch (offset) {
    case A_CONTROL:
        *value = s->enabled;
        return true;
    case A_APPSET:
        *value = s->app_channels;
        return true;
    case A_INEN0 ... A_INEN31:
    case A_OUTEN0 ... A_OUTEN31:
        enable = cti_enable_register(s, offset);
        *value = enable ? *enable : 0;
        return enable;
    case A_TRIGINSTATUS:            /* a pulse is over before it can be seen */
    case A_ASICCTL:
        *value = 0;
        return true;
    case A_TRIGOUTSTATUS:
        *value = cti_output_status(s);
        return true;
    case A_CHINSTATUS:
        *value = cti_channels_in(s);
        return true;
    case A_CHOUTSTATUS:
        *value = s->enabled ? s->app_channels & s->gate : 0;
        return true;
    case A_GATE:
        *value = s->gate;
        return true;
    default:
        return false;
    }
}

static bool cti_write(CoreSightComponent *c, hwaddr offset, uint32_t value)
{
    CoreSightCTI *s = CORESIGHT_CTI(c);
    uint8_t channels = value & ALL_CHANNELS;
    uint8_t *enable;

    switch (offset) {
    case A_CONTROL:
        s->enabled = FIELD_EX32(value, CONTROL, GLBEN);
        break;
    case A_INTACK:
        s->unacknowledged &= ~value;
        cti_update_irq(s);
        return true;
    case A_APPSET:
        s->app_channels |= channels;
        break;
    case A_APPCLEAR:
        s->app_channels &= ~channels;
        break;
    case A_APPPULSE:
        cti_pulse_channels(s, channels);
        return true;
    case A_INEN0 ... A_INEN31:
    case A_OUTEN0 ... A_OUTEN31:
        enable = cti_enable_register(s, offset);
        if (!enable) {
            return false;
        }
        *enable = channels;
        break;
    case A_GATE:
        s->gate = channels;
        break;
    case A_ASICCTL:                 /* DEVID says that there is no mux */
        return true;
    default:
        return false;
    }
    cti_update_held_outputs();
    return true;
}

static bool cti_is_enabled(CoreSightComponent *c)
{
    return CORESIGHT_CTI(c)->enabled;
}

static ResettablePhases cti_parent_phases;

static void cti_reset_hold(Object *obj, ResetType type)
{
    CoreSightCTI *s = CORESIGHT_CTI(obj);

    cti_parent_phases.hold(obj, type);
    s->enabled = false;
    s->app_channels = 0;
    s->gate = ALL_CHANNELS;
    memset(s->in_enable, 0, sizeof(s->in_enable));
    memset(s->out_enable, 0, sizeof(s->out_enable));
    s->held_outputs = 0;
    s->unacknowledged = 0;
    cti_update_irq(s);
}

static void cti_init(Object *obj)
{
    CORESIGHT_COMPONENT(obj)->id = (CoreSightIdentity) {
        .pid = 0x000bb906,
        .devid = FIELD_DP32(0, DEVID, CHANNELS, NUM_CHANNELS),
        .devtype = 0x14,
        .authstatus = CORESIGHT_AUTH_NON_SECURE,
    };
    sysbus_init_irq(SYS_BUS_DEVICE(obj), &CORESIGHT_CTI(obj)->irq);
}

static void cti_power_down(ARMHubClient *client)
{
    CoreSightCTI *s = container_of(client, CoreSightCTI, client);

    if (fault_fires(&s->context_loss)) {
        device_cold_reset(DEVICE(s));
        cti_update_held_outputs();
    }
}

static const ARMHubOps cti_hub_ops = {
    .power_down = cti_power_down,
};

static void cti_realize(DeviceState *dev, Error **errp)
{
    CoreSightCTI *s = CORESIGHT_CTI(dev);
    CoreSightIdentity *id = &s->parent_obj.id;

    if (s->triggers < 1 || s->triggers > CTI_MAX_TRIGGERS) {
        error_setg(errp, "triggers is %u, but must be from 1 to %u",
                   s->triggers, CTI_MAX_TRIGGERS);
        return;
    }
    id->devid = FIELD_DP32(id->devid, DEVID, TRIGGERS, s->triggers);
    if (s->cpu || coresight_part(&s->parent_obj) != PART_SOC400) {
        id->devarch = DEVARCH_CTI;
    }
    if (s->cpu) {
        id->devaff = arm_hub_features(s->cpu).mpidr;
        arm_hub_attach(&s->client, s->cpu, &cti_hub_ops);
        fault_init(&s->context_loss, OBJECT(s), TRACE_FAULT_KIND_CONTEXT_LOSS,
                   NULL);
    }
    qdev_init_gpio_in_named(dev, cti_trigger_in, CORESIGHT_TRIGGER_IN,
                            s->triggers);
    qdev_init_gpio_out_named(dev, s->trigger_out, CORESIGHT_TRIGGER_OUT,
                             s->triggers);
    QLIST_INSERT_HEAD(&all_ctis, s, link);
}

static void cti_unrealize(DeviceState *dev)
{
    QLIST_REMOVE(CORESIGHT_CTI(dev), link);
}

static const RegisterName cti_names[] = {
    REGISTER_NAME(CONTROL), REGISTER_NAME(INTACK), REGISTER_NAME(APPSET),
    REGISTER_NAME(APPCLEAR), REGISTER_NAME(APPPULSE), REGISTER_NAME(GATE),
    REGISTER_NAME(ASICCTL),
    { }
};

static const IntegrationBit *cti_integration(CoreSightComponent *c)
{
    static const IntegrationBit bits[] = {
        { A_ITTRIGOUT, 0, IT_DRIVE_TRIGGER, 0, CTI_MAX_TRIGGERS - 1 },
        { A_ITTRIGIN, 0, IT_SENSE_TRIGGER, 0, CTI_MAX_TRIGGERS - 1 },
        { A_ITTRIGINACK, 0, IT_ACKNOWLEDGE },
        { }
    };

    return bits;
}

static const VMStateDescription vmstate_cti = {
    .name = TYPE_CORESIGHT_CTI,
    .version_id = 1,
    .minimum_version_id = 1,
    .fields = (const VMStateField[]) {
        VMSTATE_CORESIGHT_COMPONENT(parent_obj, CoreSightCTI),
        VMSTATE_BOOL(enabled, CoreSightCTI),
        VMSTATE_UINT8(app_channels, CoreSightCTI),
        VMSTATE_UINT8(gate, CoreSightCTI),
        VMSTATE_UINT8_ARRAY(in_enable, CoreSightCTI, CTI_MAX_TRIGGERS),
        VMSTATE_UINT8_ARRAY(out_enable, CoreSightCTI, CTI_MAX_TRIGGERS),
        VMSTATE_UINT32(held_outputs, CoreSightCTI),
        VMSTATE_UINT32(unacknowledged, CoreSightCTI),
        VMSTATE_END_OF_LIST()
    }
};

static const Property cti_properties[] = {
    DEFINE_PROP_UINT32("triggers", CoreSightCTI, triggers, 8),
    DEFINE_PROP_UINT32("matrix", CoreSightCTI, matrix, 0),
    DEFINE_PROP_UINT32("irq-trigger", CoreSightCTI, irq_trigger, UINT32_MAX),
    DEFINE_PROP_LINK("cpu", CoreSightCTI, cpu, TYPE_ARM_CPU, Object *),
};

static void cti_class_init(ObjectClass *klass, ClassData *data)
{
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_CLASS(klass);
    DeviceClass *dc = DEVICE_CLASS(klass);

    cc->read = cti_read;
    cc->write = cti_write;
    cc->is_enabled = cti_is_enabled;
    cc->register_names = cti_names;
    cc->integration = cti_integration;
    cc->outlives_claim = true;
    dc->realize = cti_realize;
    dc->unrealize = cti_unrealize;
    dc->vmsd = &vmstate_cti;
    device_class_set_props(dc, cti_properties);
    resettable_class_set_parent_phases(RESETTABLE_CLASS(klass), NULL,
                                       cti_reset_hold, NULL,
                                       &cti_parent_phases);
}

static const TypeInfo cti_types[] = {
    {
        .name = TYPE_CORESIGHT_CTI,
        .parent = TYPE_CORESIGHT_COMPONENT,
        .instance_size = sizeof(CoreSightCTI),
        .instance_init = cti_init,
        .class_init = cti_class_init,
    },
};

DEFINE_TYPES(cti_types)
