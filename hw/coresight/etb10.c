/*
 * The CoreSight Embedded Trace Buffer that came before the TMC
 *
 * It is a ring of words and no more: software sets both pointers, which count
 * words, and RRD does not know when the trace has all been read.
 *
 * The reference is the CoreSight Components Technical Reference Manual
 * (Arm DDI 0314).
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/bswap.h"
#include "qemu/units.h"
#include "compat/qemu-series.h"
#include "hw/coresight/sink.h"

REG32(RDP, 0x004)
REG32(STS, 0x00c)
    FIELD(STS, FULL, 0, 1)
    FIELD(STS, TRIGGERED, 1, 1)
    FIELD(STS, ACQ_COMP, 2, 1)
    FIELD(STS, FT_EMPTY, 3, 1)
REG32(RRD, 0x010)
REG32(RRP, 0x014)
REG32(RWP, 0x018)
REG32(TRG, 0x01c)
REG32(CTL, 0x020)
    FIELD(CTL, TRACE_CAPT_EN, 0, 1)
REG32(RWD, 0x024)

OBJECT_DECLARE_SIMPLE_TYPE(CoreSightETB10, CORESIGHT_ETB10)

struct CoreSightETB10 {
    CoreSightSink parent_obj;

    uint32_t ram_size;
    uint8_t *ram;

    bool enabled;
    bool full;
    uint32_t read_pointer;
    uint32_t write_pointer;
};

static uint32_t etb10_depth(CoreSightETB10 *s)
{
    return s->ram_size / 4;
}

/* The word at @pointer, which moves on. */
static uint8_t *etb10_next_word(CoreSightETB10 *s, uint32_t *pointer)
{
    uint8_t *word = s->ram + *pointer * 4;

    *pointer = (*pointer + 1) & (etb10_depth(s) - 1);
    return word;
}

static bool etb10_store(CoreSightSink *sink, const uint8_t *frames, size_t size)
{
    CoreSightETB10 *s = CORESIGHT_ETB10(sink);

    for (size_t done = 0, part; done < size; done += part) {
        size_t offset = s->write_pointer * 4;

        part = MIN(size - done, s->ram_size - offset);
        memcpy(s->ram + offset, frames + done, part);
        s->write_pointer = (offset + part) % s->ram_size / 4;
        if (!s->write_pointer && !s->full) {
            s->full = true;
            sink_signal(sink, SINK_OUT_FULL);
        }
    }
    return true;
}

static uint32_t etb10_status(CoreSightETB10 *s)
{
    CoreSightSink *sink = &s->parent_obj;
    uint32_t sts = 0;

    coresight_poll(&sink->parent_obj);
    sts = FIELD_DP32(sts, STS, FULL, s->full);
    sts = FIELD_DP32(sts, STS, TRIGGERED, sink->triggered);
    sts = FIELD_DP32(sts, STS, ACQ_COMP, s->enabled && !sink->running);
    sts = FIELD_DP32(sts, STS, FT_EMPTY, !sink->running);
    return sts;
}

static bool etb10_read(CoreSightComponent *c, hwaddr offset, uint32_t *value)
{
    CoreSightETB10 *s = CORESIGHT_ETB10(c);
    CoreSightSink *sink = &s->parent_obj;

    switch (offset) {
    case A_RDP:
        *value = etb10_depth(s);
        return true;
    case A_STS:
        *value = etb10_status(s);
        return true;
    case A_RRD:
        if (sink->running) {
            coresight_misuse(c, offset, MISUSE_SINK_NOT_READY);
        }
        *value = sink->running ? UINT32_MAX
                               : ldl_le_p(etb10_next_word(s, &s->read_pointer));
        return true;
    case A_RRP:
        *value = s->read_pointer;
        return true;
    case A_RWP:
        sink_check_ready(sink, offset);
        *value = s->write_pointer;
        return true;
    case A_TRG:
        *value = sink->trigger_delay;
        return true;
    case A_CTL:
        *value = s->enabled;
        return true;
    default:
        return sink_read(sink, offset, value);
    }
}

/* The registers that cannot be written during a capture. */
static void etb10_configure(CoreSightETB10 *s, hwaddr offset, uint32_t value)
{
    switch (offset) {
    case A_RRP:
        s->read_pointer = value & (etb10_depth(s) - 1);
        break;
    case A_RWP:
        s->write_pointer = value & (etb10_depth(s) - 1);
        break;
    case A_TRG:
        s->parent_obj.trigger_delay = value & (etb10_depth(s) - 1);
        break;
    case A_RWD:
        stl_le_p(etb10_next_word(s, &s->write_pointer), value);
        break;
    }
}

static bool etb10_write(CoreSightComponent *c, hwaddr offset, uint32_t value)
{
    CoreSightETB10 *s = CORESIGHT_ETB10(c);
    CoreSightSink *sink = &s->parent_obj;

    switch (offset) {
    case A_RRP:
    case A_RWP:
    case A_TRG:
    case A_RWD:
        if (!sink->running) {
            etb10_configure(s, offset, value);
        } else if (sink_check_ready(sink, offset)) {
            coresight_misuse(c, offset, MISUSE_CAPTURE_ENABLED);
        }
        return true;
    case A_CTL:
        if (!FIELD_EX32(value, CTL, TRACE_CAPT_EN)) {
            sink_stop(sink);
            s->enabled = false;
        } else if (!s->enabled) {
            sink_check_ready(sink, offset);
            coresight_end_delay(c);
            s->enabled = true;
            s->full = false;
            sink_start(sink);
        }
        return true;
    default:
        return sink_write(sink, offset, value);
    }
}

static void etb10_get_fill(CoreSightComponent *c, uint64_t *used,
                           uint64_t *size)
{
    CoreSightETB10 *s = CORESIGHT_ETB10(c);

    *used = s->full ? s->ram_size : s->write_pointer * 4;
    *size = s->ram_size;
}

static ResettablePhases etb10_parent_phases;

static void etb10_reset_hold(Object *obj, ResetType type)
{
    CoreSightETB10 *s = CORESIGHT_ETB10(obj);

    etb10_parent_phases.hold(obj, type);
    s->enabled = false;
    s->full = false;
    s->read_pointer = 0;
    s->write_pointer = 0;
}

static void etb10_init(Object *obj)
{
    CORESIGHT_COMPONENT(obj)->id = (CoreSightIdentity) {
        .pid = 0x000bb907,
        .devtype = 0x21,
    };
}

static void etb10_realize(DeviceState *dev, Error **errp)
{
    CoreSightETB10 *s = CORESIGHT_ETB10(dev);

    s->ram = sink_alloc_ram(s->ram_size, errp);
}

static void etb10_finalize(Object *obj)
{
    g_free(CORESIGHT_ETB10(obj)->ram);
}

static const RegisterName etb10_names[] = {
    REGISTER_NAME(RRP), REGISTER_NAME(RWP), REGISTER_NAME(TRG),
    REGISTER_NAME(CTL), REGISTER_NAME(RWD), REGISTER_NAME(FFCR),
    REGISTER_NAME(RRD),
    { }
};

static bool etb10_pointers_are_valid(void *opaque, int version_id)
{
    CoreSightETB10 *s = opaque;

    return s->read_pointer < etb10_depth(s) &&
           s->write_pointer < etb10_depth(s);
}

static const VMStateDescription vmstate_etb10 = {
    .name = TYPE_CORESIGHT_ETB10,
    .version_id = 1,
    .minimum_version_id = 1,
    .fields = (const VMStateField[]) {
        VMSTATE_CORESIGHT_SINK(parent_obj, CoreSightETB10),
        VMSTATE_EQUAL(UINT32, ram_size, CoreSightETB10, NULL),
        VMSTATE_VBUFFER_UINT32(ram, CoreSightETB10, 1, NULL, ram_size),
        VMSTATE_BOOL(enabled, CoreSightETB10),
        VMSTATE_BOOL(full, CoreSightETB10),
        VMSTATE_UINT32(read_pointer, CoreSightETB10),
        VMSTATE_UINT32(write_pointer, CoreSightETB10),
        VMSTATE_VALIDATE("pointers", etb10_pointers_are_valid),
        VMSTATE_END_OF_LIST()
    }
};

/* Linux clears and reads all the RAM at each schedule-in: keep it small. */
static const Property etb10_properties[] = {
    DEFINE_PROP_UINT32("ram-size", CoreSightETB10, ram_size, 8 * KiB),
};

static void etb10_class_init(ObjectClass *klass, ClassData *data)
{
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_CLASS(klass);
    DeviceClass *dc = DEVICE_CLASS(klass);

    cc->read = etb10_read;
    cc->write = etb10_write;
    cc->get_fill = etb10_get_fill;
    cc->register_names = etb10_names;
    CORESIGHT_SINK_CLASS(klass)->store = etb10_store;
    dc->realize = etb10_realize;
    dc->vmsd = &vmstate_etb10;
    device_class_set_props(dc, etb10_properties);
    resettable_class_set_parent_phases(RESETTABLE_CLASS(klass), NULL,
                                       etb10_reset_hold, NULL,
                                       &etb10_parent_phases);
}

static const TypeInfo etb10_types[] = {
    {
        .name = TYPE_CORESIGHT_ETB10,
        .parent = TYPE_CORESIGHT_SINK,
        .instance_size = sizeof(CoreSightETB10),
        .instance_init = etb10_init,
        .instance_finalize = etb10_finalize,
        .class_init = etb10_class_init,
    },
};

DEFINE_TYPES(etb10_types)
