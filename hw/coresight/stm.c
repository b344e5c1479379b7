/*
 * The CoreSight System Trace Macrocell, STM-500
 *
 * Each write to a stimulus port becomes an STPv2 message: the address gives the
 * channel and the kind of packet. The master is the CPU's number, plus 64 if
 * the write is non-secure. Nothing is queued, so no write is ever dropped here
 * and "guaranteed" and "invariant timing" ports act alike. A hardware event
 * becomes a message too, with a master of its own and its number as the data.
 *
 * The references are the STM Programmers' Model Architecture Specification
 * (Arm IHI 0054) and the STM-500 Technical Reference Manual (Arm DDI 0528).
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/timer.h"
#include "qapi/error.h"
#include "compat/qemu-series.h"
#include "hw/core/cpu.h"
#include "hw/coresight/atb.h"
#include "hw/coresight/component-types.h"
#include "hw/hwtrace/misuse.h"
#include "lib/protocol/stp.h"
#include "trace.h"

REG32(DMAIDR, 0xcfc)
REG32(HEER, 0xd00)
REG32(HETER, 0xd20)
REG32(HEBSR, 0xd60)
REG32(HEMCR, 0xd64)
    FIELD(HEMCR, EN, 0, 1)
    FIELD(HEMCR, SINGLE_SHOT, 4, 1)
    FIELD(HEMCR, STATUS, 5, 1)
    FIELD(HEMCR, CLEAR, 6, 1)
    FIELD(HEMCR, ATB_ON_MATCH, 7, 1)
REG32(HEMASTR, 0xdf4)
REG32(HEFEAT1R, 0xdf8)
REG32(HEIDR, 0xdfc)
REG32(SPER, 0xe00)
REG32(SPTER, 0xe20)
REG32(PRIVMASKR, 0xe40)
REG32(SPSCR, 0xe60)
    FIELD(SPSCR, SELECT_TRIGGERS, 0, 1)
    FIELD(SPSCR, SELECT_ENABLES, 1, 1)
    FIELD(SPSCR, GROUP, 20, 12)
REG32(SPMSCR, 0xe64)
REG32(SPTRIGCSR, 0xe70)
    FIELD(SPTRIGCSR, SINGLE_SHOT, 0, 1)
    FIELD(SPTRIGCSR, STATUS, 1, 1)
    FIELD(SPTRIGCSR, CLEAR, 2, 1)
    FIELD(SPTRIGCSR, ATB_ON_MATCH, 3, 1)
    FIELD(SPTRIGCSR, ATB_ON_DIRECT, 4, 1)
REG32(TCSR, 0xe80)
    FIELD(TCSR, EN, 0, 1)
    FIELD(TCSR, TSEN, 1, 1)
    FIELD(TCSR, SYNCEN, 2, 1)
    FIELD(TCSR, TRACEID, 16, 7)
    FIELD(TCSR, BUSY, 23, 1)
REG32(TSSTIMR, 0xe84)
    FIELD(TSSTIMR, FORCETS, 0, 1)
REG32(TSFREQR, 0xe8c)
REG32(SYNCR, 0xe90)
    FIELD(SYNCR, COUNT, 0, 12)
    FIELD(SYNCR, EXPONENT, 7, 5)
    FIELD(SYNCR, MODE, 12, 1)
REG32(AUXCR, 0xe94)
REG32(FEAT1R, 0xea0)
REG32(FEAT2R, 0xea4)
REG32(FEAT3R, 0xea8)
REG32(ITTRIGGER, 0xee8)
REG32(ITATBCTR2, 0xef0)
REG32(ITATBCTR0, 0xef8)

/* A stimulus port's address. What bit 4 means depends on the class. */
FIELD(PORT, NO_TIMESTAMP, 3, 1)
FIELD(PORT, NOT_MARKED, 4, 1)
FIELD(PORT, TRIGGER, 4, 1)
FIELD(PORT, CLASS, 5, 2)

enum { PORT_CLASS_DATA = 0, PORT_CLASS_NON_DATA = 3 };

/* STPv2, absolute timestamps, both sync modes, ATB and single-shot triggers. */
#define FEATURES_1 0x006587d1
/* 64-bit extended ports with SPER and SPTER; no compression or overrides. */
#define FEATURES_2 0x00011492

/* HETER; no error detection or compression, and a fixed master. */
#define EVENT_FEATURES (STM_EVENTS << 15 | 0x11)
#define EVENT_CLASS 0x11

#define MASTERS_PER_STATE 64
#define EVENT_MASTER (2 * MASTERS_PER_STATE)
#define MAX_CHANNELS 65536
#define CHANNELS_PER_GROUP 32

OBJECT_DECLARE_SIMPLE_TYPE(CoreSightSTM, CORESIGHT_STM)

struct CoreSightSTM {
    CoreSightComponent parent_obj;

    MemoryRegion stimulus;
    qemu_irq trigger_out[STM_NUM_OUT];
    uint32_t channels;
    uint64_t counter_frequency;
    Fault stopped_counter;

    uint32_t sper;
    uint32_t spter;
    uint32_t spscr;
    uint32_t sptrigcsr;
    uint32_t tcsr;
    uint32_t tsfreqr;
    uint32_t syncr;
    uint32_t heer;
    uint32_t heter;
    uint32_t hemcr;

    bool force_timestamp;
    bool sync_due;
    uint32_t bytes_since_sync;
    STPEncoder encoder;

    /* A message can raise events, which wait for its end. */
    bool is_sending;
    uint32_t waiting_events;
};

static bool stm_is_enabled(CoreSightComponent *c)
{
    return FIELD_EX32(CORESIGHT_STM(c)->tcsr, TCSR, EN);
}

/* Nothing is queued, so all that a slow stop puts off is the end of BUSY. */
static void stm_become_idle(CoreSightComponent *c)
{
}

static bool stm_is_live(CoreSightComponent *c)
{
    return stm_is_enabled(c) || coresight_awaits(c, stm_become_idle);
}

static uint8_t stm_trace_id(CoreSightComponent *c)
{
    return FIELD_EX32(CORESIGHT_STM(c)->tcsr, TCSR, TRACEID);
}

/* The generic timer rounds its period down to whole nanoseconds: so must we. */
static uint64_t stm_read_counter(CoreSightSTM *s)
{
    if (fault_is_armed(&s->stopped_counter)) {
        return 0;
    }
    return qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL) /
           MAX(NANOSECONDS_PER_SECOND / s->counter_frequency, 1);
}

static void stm_emit(CoreSightSTM *s, const uint8_t *bytes, size_t size)
{
    s->bytes_since_sync += size;
    atb_send(&s->parent_obj, 0, stm_trace_id(&s->parent_obj), bytes, size);
}

static void stm_sync_if_due(CoreSightSTM *s)
{
    uint32_t period = FIELD_EX32(s->syncr, SYNCR, COUNT);
    uint8_t bytes[STP_MAX_OUTPUT];

    if (period && FIELD_EX32(s->syncr, SYNCR, MODE)) {
        period = 1u << FIELD_EX32(s->syncr, SYNCR, EXPONENT);
    }
    if (!s->sync_due && (!period || s->bytes_since_sync < period)) {
        return;
    }
    s->sync_due = false;
    s->bytes_since_sync = 0;
    stm_emit(s, bytes, stp_sync(&s->encoder, bytes));
    if (FIELD_EX32(s->tcsr, TCSR, TSEN)) {
        stm_emit(s, bytes, stp_frequency(s->tsfreqr, bytes));
        s->force_timestamp = true;
    }
    qemu_irq_pulse(s->trigger_out[STM_OUT_ASYNC]);
}

/* @mask covers every group of channels, unless SPSCR's @select picks one. */
static bool stm_channel_matches(CoreSightSTM *s, unsigned channel,
                                uint32_t mask, uint32_t select)
{
    if ((s->spscr & select) == select &&
        channel / CHANNELS_PER_GROUP != FIELD_EX32(s->spscr, SPSCR, GROUP)) {
        return false;
    }
    return extract32(mask, channel % CHANNELS_PER_GROUP, 1);
}

static void stm_trigger(CoreSightSTM *s, unsigned line, bool on_atb)
{
    uint8_t source = stm_trace_id(&s->parent_obj);

    if (on_atb) {
        atb_send(&s->parent_obj, 0, ATB_ID_TRIGGER, &source, 1);
    }
    qemu_irq_pulse(s->trigger_out[line]);
}

static void stm_raise_triggers(CoreSightSTM *s, const STPMessage *m)
{
    if (stm_channel_matches(s, m->channel, s->spter,
                            R_SPSCR_SELECT_TRIGGERS_MASK) &&
        !FIELD_EX32(s->sptrigcsr, SPTRIGCSR, STATUS)) {
        if (FIELD_EX32(s->sptrigcsr, SPTRIGCSR, SINGLE_SHOT)) {
            s->sptrigcsr |= R_SPTRIGCSR_STATUS_MASK;
        }
        stm_trigger(s, STM_OUT_SPTE,
                    FIELD_EX32(s->sptrigcsr, SPTRIGCSR, ATB_ON_MATCH));
    }
    if (m->kind == STP_TRIGGER) {
        stm_trigger(s, STM_OUT_SW,
                    FIELD_EX32(s->sptrigcsr, SPTRIGCSR, ATB_ON_DIRECT));
    }
}

static bool stm_may_trace(CoreSightSTM *s)
{
    return stm_is_enabled(&s->parent_obj) && !s->parent_obj.clock_stopped &&
           !fault_is_armed(&s->parent_obj.not_authorized);
}

static void stm_send(CoreSightSTM *s, STPMessage *m, bool wants_timestamp)
{
    uint8_t bytes[STP_MAX_OUTPUT];

    stm_sync_if_due(s);
    if (FIELD_EX32(s->tcsr, TCSR, TSEN) &&
        (s->force_timestamp || wants_timestamp)) {
        s->force_timestamp = false;
        m->has_timestamp = true;
        m->timestamp = stm_read_counter(s);
    }
    stm_emit(s, bytes, stp_message(&s->encoder, m, bytes));
}

static void stm_send_event(CoreSightSTM *s, unsigned event)
{
    STPMessage m = {
        .kind = STP_DATA, .master = EVENT_MASTER, .is_marked = true,
        .size = 1, .data = event,
    };

    stm_send(s, &m, true);
    if (extract32(s->heter, event, 1) && !FIELD_EX32(s->hemcr, HEMCR, STATUS)) {
        if (FIELD_EX32(s->hemcr, HEMCR, SINGLE_SHOT)) {
            s->hemcr |= R_HEMCR_STATUS_MASK;
        }
        stm_trigger(s, STM_OUT_HETE, FIELD_EX32(s->hemcr, HEMCR, ATB_ON_MATCH));
    }
}

/* An event can lead back to itself through a CTI, so each is sent once. */
static void stm_finish_sending(CoreSightSTM *s)
{
    uint32_t sent = 0;

    while (s->waiting_events & ~sent) {
        unsigned event = ctz32(s->waiting_events & ~sent);

        sent |= BIT(event);
        stm_send_event(s, event);
    }
    s->waiting_events = 0;
    s->is_sending = false;
}

static void stm_event_in(void *opaque, int line, int level)
{
    CoreSightSTM *s = opaque;

    if (!coresight_trigger_arrives(&s->parent_obj, line, level) ||
        !stm_may_trace(s) || !FIELD_EX32(s->hemcr, HEMCR, EN)) {
        return;
    }
    s->waiting_events |= s->heer & BIT(line);
    if (!s->is_sending) {
        s->is_sending = true;
        stm_finish_sending(s);
    }
}

static MemTxResult stm_stimulus_write(void *opaque, hwaddr offset,
                                      uint64_t value, unsigned size,
                                      MemTxAttrs attrs)
{
    CoreSightSTM *s = opaque;
    unsigned cpu = current_cpu ? current_cpu->cpu_index : 0;
    STPMessage m = {
        .master = cpu % MASTERS_PER_STATE + !attrs.secure * MASTERS_PER_STATE,
        .channel = offset / STM_CHANNEL_SIZE,
    };

    trace_coresight_stm_stimulus(m.master, offset, value, size);
    switch (FIELD_EX32(offset, PORT, CLASS)) {
    case PORT_CLASS_DATA:
        m.kind = STP_DATA;
        m.is_marked = !FIELD_EX32(offset, PORT, NOT_MARKED);
        m.size = size;
        m.data = value;
        break;
    case PORT_CLASS_NON_DATA:
        m.kind = FIELD_EX32(offset, PORT, TRIGGER) ? STP_TRIGGER : STP_FLAG;
        break;
    default:
        coresight_guest_error(&s->parent_obj, "write to reserved stimulus "
                              "address 0x%" HWADDR_PRIx, offset);
        return MEMTX_OK;
    }
    if (s->parent_obj.clock_stopped) {
        misuse_report(DEVICE(s), coresight_name(&s->parent_obj),
                      "a stimulus port", MISUSE_UNPOWERED);
        return MEMTX_OK;
    }
    if (!stm_may_trace(s) ||
        !stm_channel_matches(s, m.channel, s->sper,
                             R_SPSCR_SELECT_TRIGGERS_MASK |
                                 R_SPSCR_SELECT_ENABLES_MASK)) {
        return MEMTX_OK;
    }

    s->is_sending = true;
    stm_send(s, &m, !FIELD_EX32(offset, PORT, NO_TIMESTAMP));
    stm_raise_triggers(s, &m);
    stm_finish_sending(s);
    return MEMTX_OK;
}

static uint64_t stm_stimulus_read(void *opaque, hwaddr offset, unsigned size)
{
    return 0;
}

static const MemoryRegionOps stimulus_ops = {
    .read = stm_stimulus_read,
    .write_with_attrs = stm_stimulus_write,
    .endianness = DEVICE_LITTLE_ENDIAN,
    .valid = { .min_access_size = 1, .max_access_size = 8 },
    .impl = { .min_access_size = 1, .max_access_size = 8 },
};

static bool stm_read(CoreSightComponent *c, hwaddr offset, uint32_t *value)
{
    CoreSightSTM *s = CORESIGHT_STM(c);

    switch (offset) {
    case A_SPER:
        *value = s->sper;
        return true;
    case A_SPTER:
        *value = s->spter;
        return true;
    case A_SPSCR:
        *value = s->spscr;
        return true;
    case A_SPTRIGCSR:
        *value = s->sptrigcsr;
        return true;
    case A_TCSR:
        coresight_poll(c);
        *value = FIELD_DP32(s->tcsr | R_TCSR_SYNCEN_MASK, TCSR, BUSY,
                            coresight_awaits(c, stm_become_idle));
        return true;
    case A_TSFREQR:
        *value = s->tsfreqr;
        return true;
    case A_SYNCR:
        *value = s->syncr;
        return true;
    case A_FEAT1R:
        *value = FEATURES_1;
        return true;
    case A_FEAT2R:
        *value = FEATURES_2;
        return true;
    case A_FEAT3R:
        *value = 2 * MASTERS_PER_STATE - 1;
        return true;
    case A_HEER:
        *value = s->heer;
        return true;
    case A_HETER:
        *value = s->heter;
        return true;
    case A_HEMCR:
        *value = s->hemcr;
        return true;
    case A_HEMASTR:
        *value = EVENT_MASTER;
        return true;
    case A_HEFEAT1R:
        *value = EVENT_FEATURES;
        return true;
    case A_HEIDR:
        *value = EVENT_CLASS;
        return true;
    case A_DMAIDR:
    case A_HEBSR:
    case A_PRIVMASKR:
    case A_SPMSCR:
    case A_AUXCR:
        *value = 0;
        return true;
    default:
        return false;
    }
}

static void stm_write_sptrigcsr(CoreSightSTM *s, uint32_t value)
{
    bool stays_fired = FIELD_EX32(value, SPTRIGCSR, SINGLE_SHOT) &&
                       !FIELD_EX32(value, SPTRIGCSR, CLEAR);

    s->sptrigcsr &= stays_fired ? R_SPTRIGCSR_STATUS_MASK : 0;
    s->sptrigcsr |= value & (R_SPTRIGCSR_SINGLE_SHOT_MASK |
                             R_SPTRIGCSR_ATB_ON_MATCH_MASK |
                             R_SPTRIGCSR_ATB_ON_DIRECT_MASK);
}

static void stm_write_hemcr(CoreSightSTM *s, uint32_t value)
{
    bool stays_fired = FIELD_EX32(value, HEMCR, SINGLE_SHOT) &&
                       !FIELD_EX32(value, HEMCR, CLEAR);

    s->hemcr &= stays_fired ? R_HEMCR_STATUS_MASK : 0;
    s->hemcr |= value & (R_HEMCR_EN_MASK | R_HEMCR_SINGLE_SHOT_MASK |
                         R_HEMCR_ATB_ON_MATCH_MASK);
}

static bool stm_write(CoreSightComponent *c, hwaddr offset, uint32_t value)
{
    CoreSightSTM *s = CORESIGHT_STM(c);

    switch (offset) {
    case A_SPER:
        s->sper = value;
        return true;
    case A_SPTER:
        s->spter = value;
        return true;
    case A_SPSCR:
        s->spscr = value & (R_SPSCR_SELECT_TRIGGERS_MASK |
                            R_SPSCR_SELECT_ENABLES_MASK | R_SPSCR_GROUP_MASK);
        return true;
    case A_SPTRIGCSR:
        stm_write_sptrigcsr(s, value);
        return true;
    case A_TCSR:
        value &= R_TCSR_EN_MASK | R_TCSR_TSEN_MASK | R_TCSR_TRACEID_MASK;
        if (FIELD_EX32(value, TCSR, EN)) {
            coresight_end_delay(c);
        } else if (stm_is_enabled(c)) {
            coresight_delay(c, stm_become_idle);
        }
        s->sync_due |= value != s->tcsr;
        s->tcsr = value;
        return true;
    case A_TSSTIMR:
        s->force_timestamp |= FIELD_EX32(value, TSSTIMR, FORCETS);
        return true;
    case A_TSFREQR:
        s->tsfreqr = value;
        s->sync_due = true;
        return true;
    case A_SYNCR:
        s->syncr = value & (R_SYNCR_COUNT_MASK | R_SYNCR_MODE_MASK);
        s->sync_due = true;
        return true;
    case A_HEER:
        s->heer = value;
        return true;
    case A_HETER:
        s->heter = value;
        return true;
    case A_HEMCR:
        stm_write_hemcr(s, value);
        return true;
    case A_HEBSR:                   /* there is one bank */
    case A_SPMSCR:
    case A_AUXCR:
        return value == 0;
    default:
        return false;
    }
}

static ResettablePhases stm_parent_phases;

static void stm_reset_hold(Object *obj, ResetType type)
{
    CoreSightSTM *s = CORESIGHT_STM(obj);

    stm_parent_phases.hold(obj, type);
    s->sper = 0;
    s->spter = 0;
    s->spscr = 0;
    s->sptrigcsr = 0;
    s->tcsr = 0;
    s->tsfreqr = 0;
    s->syncr = 0;
    s->heer = 0;
    s->heter = 0;
    s->hemcr = 0;
    s->force_timestamp = false;
    s->sync_due = true;
    s->bytes_since_sync = 0;
    s->encoder = (STPEncoder) { };
}

static void stm_init(Object *obj)
{
    CORESIGHT_COMPONENT(obj)->id = (CoreSightIdentity) {
        .pid = 0x000bb963,
        .devarch = 0x47710a63,
        .devtype = 0x63,
        .authstatus = CORESIGHT_AUTH_NON_SECURE,
    };
    qdev_init_gpio_out_named(DEVICE(obj), CORESIGHT_STM(obj)->trigger_out,
                             CORESIGHT_TRIGGER_OUT, STM_NUM_OUT);
    qdev_init_gpio_in_named(DEVICE(obj), stm_event_in, CORESIGHT_TRIGGER_IN,
                            STM_EVENTS);
    fault_init(&CORESIGHT_COMPONENT(obj)->not_authorized, obj,
               TRACE_FAULT_KIND_NOT_AUTHORIZED, NULL);
    fault_init(&CORESIGHT_COMPONENT(obj)->slow, obj, TRACE_FAULT_KIND_SLOW,
               NULL);
    fault_init(&CORESIGHT_STM(obj)->stopped_counter, obj,
               TRACE_FAULT_KIND_STOPPED_COUNTER, NULL);
}

static void stm_realize(DeviceState *dev, Error **errp)
{
    CoreSightSTM *s = CORESIGHT_STM(dev);

    if (s->channels < 1 || s->channels > MAX_CHANNELS) {
        error_setg(errp, "channels is %u, but must be from 1 to %u",
                   s->channels, MAX_CHANNELS);
        return;
    }
    if (!s->counter_frequency) {
        error_setg(errp, "counter-frequency must not be 0");
        return;
    }
    s->parent_obj.id.devid = s->channels;
    memory_region_init_io(&s->stimulus, OBJECT(s), &stimulus_ops, s,
                          "coresight-stm-stimulus",
                          s->channels * STM_CHANNEL_SIZE);
    sysbus_init_mmio(SYS_BUS_DEVICE(s), &s->stimulus);
}

static const RegisterName stm_names[] = {
    REGISTER_NAME(SPER), REGISTER_NAME(SPTER), REGISTER_NAME(SPSCR),
    REGISTER_NAME(SPTRIGCSR), REGISTER_NAME(TCSR), REGISTER_NAME(TSSTIMR),
    REGISTER_NAME(TSFREQR), REGISTER_NAME(SYNCR), REGISTER_NAME(HEER),
    REGISTER_NAME(HETER), REGISTER_NAME(HEBSR), REGISTER_NAME(HEMCR),
    { }
};

static const IntegrationBit *stm_integration(CoreSightComponent *c)
{
    static const IntegrationBit bits[] = {
        { A_ITATBCTR0, 0, IT_DRIVE_VALID },
        { A_ITATBCTR2, 0, IT_SENSE_READY },
        { A_ITTRIGGER, 0, IT_DRIVE_TRIGGER, STM_OUT_SPTE },
        { A_ITTRIGGER, 1, IT_DRIVE_TRIGGER, STM_OUT_SW },
        { A_ITTRIGGER, 2, IT_DRIVE_TRIGGER, STM_OUT_HETE },
        { A_ITTRIGGER, 3, IT_DRIVE_TRIGGER, STM_OUT_ASYNC },
        { }
    };

    return bits;
}

static bool stm_uses_events(void *opaque)
{
    CoreSightSTM *s = opaque;

    return s->heer || s->heter || s->hemcr;
}

static const VMStateDescription vmstate_stm_events = {
    .name = TYPE_CORESIGHT_STM "/events",
    .version_id = 1,
    .minimum_version_id = 1,
    .needed = stm_uses_events,
    .fields = (const VMStateField[]) {
        VMSTATE_UINT32(heer, CoreSightSTM),
        VMSTATE_UINT32(heter, CoreSightSTM),
        VMSTATE_UINT32(hemcr, CoreSightSTM),
        VMSTATE_END_OF_LIST()
    }
};

static const VMStateDescription vmstate_stm = {
    .name = TYPE_CORESIGHT_STM,
    .version_id = 1,
    .minimum_version_id = 1,
    .fields = (const VMStateField[]) {
        VMSTATE_CORESIGHT_COMPONENT(parent_obj, CoreSightSTM),
        VMSTATE_UINT32(sper, CoreSightSTM),
        VMSTATE_UINT32(spter, CoreSightSTM),
        VMSTATE_UINT32(spscr, CoreSightSTM),
        VMSTATE_UINT32(sptrigcsr, CoreSightSTM),
        VMSTATE_UINT32(tcsr, CoreSightSTM),
        VMSTATE_UINT32(tsfreqr, CoreSightSTM),
        VMSTATE_UINT32(syncr, CoreSightSTM),
        VMSTATE_BOOL(force_timestamp, CoreSightSTM),
        VMSTATE_BOOL(sync_due, CoreSightSTM),
        VMSTATE_UINT32(bytes_since_sync, CoreSightSTM),
        VMSTATE_BOOL(encoder.has_master, CoreSightSTM),
        VMSTATE_UINT8(encoder.master, CoreSightSTM),
        VMSTATE_UINT16(encoder.channel, CoreSightSTM),
        VMSTATE_BOOL(encoder.has_timestamp, CoreSightSTM),
        VMSTATE_UINT64(encoder.timestamp, CoreSightSTM),
        VMSTATE_END_OF_LIST()
    },
    .subsections = (const VMStateDescription * const []) {
        &vmstate_stm_events,
        NULL
    }
};

static const Property stm_properties[] = {
    DEFINE_PROP_UINT32("channels", CoreSightSTM, channels, MAX_CHANNELS),
    DEFINE_PROP_UINT64("counter-frequency", CoreSightSTM, counter_frequency,
                       NANOSECONDS_PER_SECOND),
};

static void stm_class_init(ObjectClass *klass, ClassData *data)
{
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_CLASS(klass);
    DeviceClass *dc = DEVICE_CLASS(klass);

    cc->read = stm_read;
    cc->write = stm_write;
    cc->is_enabled = stm_is_enabled;
    cc->trace_id = stm_trace_id;
    cc->is_live = stm_is_live;
    cc->integration = stm_integration;
    cc->register_names = stm_names;
    dc->realize = stm_realize;
    dc->vmsd = &vmstate_stm;
    device_class_set_props(dc, stm_properties);
    resettable_class_set_parent_phases(RESETTABLE_CLASS(klass), NULL,
                                       stm_reset_hold, NULL,
                                       &stm_parent_phases);
}

static const TypeInfo stm_types[] = {
    {
        .name = TYPE_CORESIGHT_STM,
        .parent = TYPE_CORESIGHT_COMPONENT,
        .instance_size = sizeof(CoreSightSTM),
        .instance_init = stm_init,
        .class_init = stm_class_init,
    },
};

DEFINE_TYPES(stm_types)
