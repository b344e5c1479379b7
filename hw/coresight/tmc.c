/*
 * The CoreSight Trace Memory Controller: what ETB, ETF and ETR share
 *
 * It is Disabled, Running, or Stopped (enabled, after a stop or a memory
 * error). The manual's states in between take time only on slow hardware. The
 * memory is 32 bits wide, so pointers and levels move by words.
 *
 * The references are the CoreSight Trace Memory Controller Technical Reference
 * Manual (Arm DDI 0461) and SoC-600's (Arm 100806).
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qemu/bswap.h"
#include "qemu/log.h"
#include "hw/coresight/tmc.h"
#include "trace.h"

REG32(RRD, 0x010)
REG32(RRP, 0x014)
REG32(RWP, 0x018)
REG32(TRG, 0x01c)
REG32(RWD, 0x024)
REG32(LBUFLEVEL, 0x02c)
REG32(CBUFLEVEL, 0x030)
REG32(BUFWM, 0x034)
REG32(RRPHI, 0x038)
REG32(RWPHI, 0x03c)
FIELD(FFCR, DRAIN_BUFFER, 14, 1)
REG32(PSCR, 0x308)
    FIELD(PSCR, PS_COUNT, 0, 5)

#define MEM_WIDTH_32_BITS 2

/* No formatted word has this value. */
#define RRD_EMPTY 0xffffffff

static bool tmc_is_circular(CoreSightTMC *s)
{
    return s->parent_obj.mode == SINK_CIRCULAR;
}

static bool tmc_is_full(CoreSightTMC *s)
{
    if (tmc_is_circular(s)) {
        return s->wrapped;
    }
    return s->level && s->level + s->watermark * 4ull >= s->size;
}

/* Move @p past the end of a stretch: it never rests there. */
static bool tmc_leave_span(CoreSightTMC *s, TMCPointer *p)
{
    CoreSightTMCClass *tc = CORESIGHT_TMC_GET_CLASS(s);
    bool is_end = true;

    if (tc->next_span && !tc->next_span(s, p, &is_end)) {
        return false;
    }
    if (is_end && p == &s->write && tmc_is_circular(s)) {
        s->wrapped = true;
    }
    return !is_end || tc->rewind(s, p);
}

/* Read at RRP or write at RWP, and advance that pointer. */
static bool tmc_transfer(CoreSightTMC *s, uint8_t *data, size_t size,
                         bool is_write)
{
    CoreSightTMCClass *tc = CORESIGHT_TMC_GET_CLASS(s);
    TMCPointer *p = is_write ? &s->write : &s->read;

    while (size) {
        uint64_t span = tc->span(s, p);
        size_t count = MIN(size, span);

        if (!span || !tc->access(s, p->address, data, count, is_write)) {
            break;
        }
        p->address += count;
        if (count == span && !tmc_leave_span(s, p)) {
            break;
        }
        data += count;
        size -= count;
    }
    if (size) {
        coresight_guest_error(CORESIGHT_COMPONENT(s), "memory error at 0x%"
                              PRIx64, p->address);
        s->memory_error = true;
    }
    return !size;
}

bool tmc_save(CoreSightTMC *s, int fd, Error **errp)
{
    TMCPointer read = s->read;
    bool had_error = s->memory_error, ok = true;
    uint8_t data[SINK_BATCH_SIZE];
    size_t size;

    s->is_saving = true;
    for (uint64_t left = s->enabled ? s->level : 0; left && ok; left -= size) {
        size = MIN(left, sizeof(data));
        ok = false;
        if (!tmc_transfer(s, data, size, false)) {
            error_setg(errp, "cannot read the buffer at 0x%" PRIx64,
                       s->read.address);
        } else if (qemu_write_full(fd, data, size) != size) {
            error_setg_errno(errp, errno, "cannot write the trace");
        } else {
            ok = true;
        }
    }
    s->is_saving = false;
    s->read = read;
    s->memory_error = had_error;
    return ok;
}

static bool tmc_append(CoreSightTMC *s, const uint8_t *data, size_t size)
{
    if (!tmc_transfer(s, (uint8_t *)data, size, true)) {
        return false;
    }
    s->level = MIN(s->level + size, s->size);
    if (s->wrapped && tmc_is_circular(s) &&
        (s->level == s->size || !s->keeps_write_pointer)) {
        /* The oldest trace is the next to be overwritten. */
        s->read = s->write;
        s->level = s->size;
    }
    s->peak_level = MAX(s->peak_level, s->level);
    return true;
}

static bool tmc_store(CoreSightSink *sink, const uint8_t *frames, size_t size)
{
    CoreSightTMC *s = CORESIGHT_TMC(sink);
    bool was_full = tmc_is_full(s);

    if (!tmc_is_circular(s)) {
        size = MIN(size, ROUND_DOWN(s->size - s->level, FORMATTER_FRAME_SIZE));
    }
    if (!tmc_append(s, frames, size)) {
        return false;
    }
    if (!was_full && tmc_is_full(s)) {
        trace_coresight_tmc_full(coresight_name(CORESIGHT_COMPONENT(s)));
        sink_signal(sink, SINK_OUT_FULL);
    }
    return true;
}

static uint32_t tmc_read_word(CoreSightTMC *s)
{
    uint8_t word[4];

    if (s->parent_obj.parent_obj.locked) {
        return RRD_EMPTY;
    }
    if (s->parent_obj.running && tmc_is_circular(s)) {
        coresight_misuse(CORESIGHT_COMPONENT(s), A_RRD, MISUSE_SINK_NOT_READY);
        return RRD_EMPTY;
    }
    /* While Disabled, it reads whatever the memory holds. */
    if (s->enabled && s->level < sizeof(word)) {
        return RRD_EMPTY;
    }
    if (!tmc_transfer(s, word, sizeof(word), false)) {
        s->level = 0;
        sink_stop(&s->parent_obj);
        return RRD_EMPTY;
    }
    s->level -= MIN(s->level, sizeof(word));
    return ldl_le_p(word);
}

static bool tmc_shows_level(CoreSightTMC *s)
{
    CoreSightTMCClass *tc = CORESIGHT_TMC_GET_CLASS(s);

    return !tc->is_scattered || !tc->is_scattered(s);
}

static uint32_t tmc_read_peak_level(CoreSightTMC *s)
{
    uint32_t words = s->peak_level / 4;

    if (s->parent_obj.parent_obj.locked || !tmc_shows_level(s)) {
        return 0;
    }
    if (s->enabled) {
        s->peak_level = s->level;
    }
    return words;
}

/* Work the level out anew, after software has moved a pointer. */
static void tmc_measure_level(CoreSightTMC *s)
{
    uint64_t distance = s->write.address - s->read.address;

    if (s->write.address < s->read.address || (!distance && s->wrapped)) {
        distance += s->size;
    }
    s->level = MIN(distance, s->size);
}

static void tmc_set_pointer(CoreSightTMC *s, TMCPointer *p, unsigned shift,
                            uint32_t value)
{
    p->address = deposit64(p->address, shift, 32, value) & s->pointer_mask;
    tmc_measure_level(s);
}

static void tmc_enable(CoreSightTMC *s)
{
    CoreSightTMCClass *tc = CORESIGHT_TMC_GET_CLASS(s);

    sink_check_ready(&s->parent_obj, A_CTL);
    coresight_end_delay(CORESIGHT_COMPONENT(s));

    s->enabled = true;
    s->memory_error = false;
    if (!s->keeps_pointers) {
        if (!s->keeps_write_pointer || !tmc_is_circular(s)) {
            s->memory_error = !tc->rewind(s, &s->write);
        }
        s->read = s->write;
        s->wrapped = false;
    } else if (!tc->span(s, &s->write)) {
        coresight_misuse(CORESIGHT_COMPONENT(s), A_CTL, MISUSE_STALE_BUFFER);
    }
    tmc_measure_level(s);
    s->peak_level = s->level;
    if (!s->memory_error) {
        sink_start(&s->parent_obj);
    }
}

static void tmc_disable(CoreSightTMC *s)
{
    CoreSightSink *sink = &s->parent_obj;

    /* Silicon would lose the open frame. We keep it, and say so. */
    if (sink_is_capturing(sink) && sink->formatter.used) {
        coresight_misuse(&sink->parent_obj, A_CTL, MISUSE_UNFLUSHED_DISABLE);
    }
    sink_stop(sink);
    s->enabled = false;
}

static uint32_t tmc_status(CoreSightTMC *s)
{
    CoreSightSink *sink = &s->parent_obj;
    uint32_t sts = FIELD_DP32(0, STS, TMC_READY, sink_poll_stopped(sink));

    sts = FIELD_DP32(sts, STS, FULL, tmc_is_full(s));
    sts = FIELD_DP32(sts, STS, TRIGGERED, sink->triggered && !sink->countdown);
    sts = FIELD_DP32(sts, STS, FT_EMPTY, !sink->running);
    sts = FIELD_DP32(sts, STS, EMPTY, s->enabled && !s->level);
    sts = FIELD_DP32(sts, STS, MEM_ERR, s->memory_error);
    return sts;
}

bool tmc_read(CoreSightComponent *c, hwaddr offset, uint32_t *value)
{
    CoreSightTMC *s = CORESIGHT_TMC(c);
    CoreSightSink *sink = &s->parent_obj;

    switch (offset) {
    case A_RSZ:
        *value = s->size / 4;
        return true;
    case A_STS:
        *value = tmc_status(s);
        return true;
    case A_RRD:
        *value = tmc_read_word(s);
        return true;
    case A_RRP:
        sink_check_ready(sink, offset);
        *value = s->read.address;
        return true;
    case A_RRPHI:
        *value = s->read.address >> 32;
        return true;
    case A_RWP:
        sink_check_ready(sink, offset);
        *value = s->write.address;
        return true;
    case A_RWPHI:
        *value = s->write.address >> 32;
        return true;
    case A_TRG:
        *value = sink->running && sink->triggered ? sink->countdown
                                                  : sink->trigger_delay;
        return true;
    case A_CTL:
        *value = s->enabled;
        return true;
    case A_MODE:
        *value = sink->mode;
        return true;
    case A_LBUFLEVEL:
        *value = tmc_read_peak_level(s);
        return true;
    case A_CBUFLEVEL:
        *value = s->enabled && tmc_shows_level(s) ? s->level / 4 : 0;
        return true;
    case A_BUFWM:
        *value = s->watermark;
        return true;
    case A_PSCR:
        *value = s->sync_period;
        return true;
    default:
        return sink_read(sink, offset, value);
    }
}

bool tmc_may_configure(CoreSightTMC *s, hwaddr offset)
{
    if (s->enabled) {
        coresight_misuse(CORESIGHT_COMPONENT(s), offset,
                         MISUSE_CAPTURE_ENABLED);
    }
    return !s->enabled && sink_check_ready(&s->parent_obj, offset);
}

static bool tmc_has_mode(CoreSightTMC *s, uint32_t mode)
{
    uint32_t devid = CORESIGHT_COMPONENT(s)->id.devid;

    return mode == SINK_CIRCULAR || mode == SINK_SOFTWARE_FIFO ||
           (mode == SINK_HARDWARE_FIFO &&
            FIELD_EX32(devid, DEVID, CONFIG_TYPE) == TMC_CONFIG_ETF);
}

/* The registers that can be written only while Disabled. */
static bool tmc_configure(CoreSightTMC *s, hwaddr offset, uint32_t value)
{
    uint8_t word[4];

    switch (offset) {
    case A_STS:
        if (!s->keeps_pointers) {
            return false;
        }
        s->wrapped = FIELD_EX32(value, STS, FULL);
        tmc_measure_level(s);
        return true;
    case A_RWP:
    case A_RWPHI:
        tmc_set_pointer(s, &s->write, offset == A_RWP ? 0 : 32, value);
        return true;
    case A_TRG:
        s->parent_obj.trigger_delay = value;
        return true;
    case A_RWD:
        stl_le_p(word, value);
        tmc_append(s, word, sizeof(word));
        return true;
    case A_MODE:
        if (!tmc_has_mode(s, FIELD_EX32(value, MODE, MODE))) {
            return false;
        }
        s->parent_obj.mode = FIELD_EX32(value, MODE, MODE);
        return true;
    case A_BUFWM:
        s->watermark = value;
        return true;
    default:
        g_assert_not_reached();
    }
}

bool tmc_write(CoreSightComponent *c, hwaddr offset, uint32_t value)
{
    CoreSightTMC *s = CORESIGHT_TMC(c);
    CoreSightSink *sink = &s->parent_obj;

    switch (offset) {
    case A_STS:
    case A_RWP:
    case A_RWPHI:
    case A_TRG:
    case A_RWD:
    case A_MODE:
    case A_BUFWM:
        return !tmc_may_configure(s, offset) || tmc_configure(s, offset, value);
    case A_RRP:
    case A_RRPHI:
        /* Linux moves RRP while Stopped, to skip what it has no room for. */
        if (!sink->running || tmc_may_configure(s, offset)) {
            tmc_set_pointer(s, &s->read, offset == A_RRP ? 0 : 32, value);
        }
        return true;
    case A_CTL:
        if (!FIELD_EX32(value, CTL, TRACE_CAPT_EN)) {
            tmc_disable(s);
        } else if (!s->enabled) {
            tmc_enable(s);
        }
        return true;
    case A_PSCR:
        s->sync_period = FIELD_EX32(value, PSCR, PS_COUNT);
        return true;
    case A_FFCR:
        if (FIELD_EX32(value, FFCR, DRAIN_BUFFER)) {
            qemu_log_mask(LOG_UNIMP, "%s: FFCR.DrainBuffer is not modelled\n",
                          coresight_name(c));
        }
        return sink_write(sink, offset, value);
    default:
        return sink_write(sink, offset, value);
    }
}

static void tmc_get_fill(CoreSightComponent *c, uint64_t *used, uint64_t *size)
{
    CoreSightTMC *s = CORESIGHT_TMC(c);

    *used = s->level;
    *size = s->size;
}

static ResettablePhases tmc_parent_phases;

static void tmc_reset_hold(Object *obj, ResetType type)
{
    CoreSightTMC *s = CORESIGHT_TMC(obj);

    tmc_parent_phases.hold(obj, type);
    s->enabled = false;
    s->wrapped = false;
    s->memory_error = false;
    s->read = (TMCPointer) { };
    s->write = (TMCPointer) { };
    s->level = 0;
    s->peak_level = 0;
    s->watermark = 0;
    s->sync_period = 0;
}

static void tmc_init(Object *obj)
{
    CORESIGHT_COMPONENT(obj)->id = (CoreSightIdentity) {
        .pid = 0x000bb961,
        .devid = FIELD_DP32(0, DEVID, MEM_WIDTH, MEM_WIDTH_32_BITS),
        .devtype = 0x21,
    };
}

static const RegisterName tmc_names[] = {
    REGISTER_NAME(RSZ), REGISTER_NAME(STS), REGISTER_NAME(RRP),
    REGISTER_NAME(RWP), REGISTER_NAME(TRG), REGISTER_NAME(CTL),
    REGISTER_NAME(RWD), REGISTER_NAME(MODE), REGISTER_NAME(BUFWM),
    REGISTER_NAME(RRPHI), REGISTER_NAME(RWPHI), REGISTER_NAME(AXICTL),
    REGISTER_NAME(DBALO), REGISTER_NAME(DBAHI), REGISTER_NAME(FFCR),
    REGISTER_NAME(PSCR), REGISTER_NAME(RRD),
    { }
};

static const VMStateDescription vmstate_tmc_pointer = {
    .name = "coresight-tmc-pointer",
    .version_id = 1,
    .minimum_version_id = 1,
    .fields = (const VMStateField[]) {
        VMSTATE_UINT64(address, TMCPointer),
        VMSTATE_UINT64(entry, TMCPointer),
        VMSTATE_BOOL(in_last_page, TMCPointer),
        VMSTATE_END_OF_LIST()
    }
};

int tmc_post_load(void *opaque, int version_id)
{
    CoreSightTMC *s = opaque;

    s->level = MIN(s->level, s->size);
    return 0;
}

/* The pointers need no check: the span method makes one at each use. */
const VMStateDescription vmstate_coresight_tmc = {
    .name = TYPE_CORESIGHT_TMC,
    .version_id = 1,
    .minimum_version_id = 1,
    .fields = (const VMStateField[]) {
        VMSTATE_CORESIGHT_SINK(parent_obj, CoreSightTMC),
        VMSTATE_BOOL(enabled, CoreSightTMC),
        VMSTATE_BOOL(wrapped, CoreSightTMC),
        VMSTATE_BOOL(memory_error, CoreSightTMC),
        VMSTATE_STRUCT(read, CoreSightTMC, 1, vmstate_tmc_pointer, TMCPointer),
        VMSTATE_STRUCT(write, CoreSightTMC, 1, vmstate_tmc_pointer, TMCPointer),
        VMSTATE_UINT64(level, CoreSightTMC),
        VMSTATE_UINT64(peak_level, CoreSightTMC),
        VMSTATE_UINT32(watermark, CoreSightTMC),
        VMSTATE_UINT32(sync_period, CoreSightTMC),
        VMSTATE_END_OF_LIST()
    }
};

static void tmc_class_init(ObjectClass *klass, ClassData *data)
{
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_CLASS(klass);

    cc->read = tmc_read;
    cc->write = tmc_write;
    cc->get_fill = tmc_get_fill;
    cc->register_names = tmc_names;
    CORESIGHT_SINK_CLASS(klass)->store = tmc_store;
    CORESIGHT_SINK_CLASS(klass)->clears_trigger_delay = true;
    resettable_class_set_parent_phases(RESETTABLE_CLASS(klass), NULL,
                                       tmc_reset_hold, NULL,
                                       &tmc_parent_phases);
}

static const TypeInfo tmc_types[] = {
    {
        .name = TYPE_CORESIGHT_TMC,
        .parent = TYPE_CORESIGHT_SINK,
        .abstract = true,
        .instance_size = sizeof(CoreSightTMC),
        .instance_init = tmc_init,
        .class_size = sizeof(CoreSightTMCClass),
        .class_init = tmc_class_init,
    },
};

DEFINE_TYPES(tmc_types)
