/*
 * The Trace Memory Controller with RAM of its own: ETB and ETF
 *
 * An ETF is an ETB with an output. As a hardware FIFO it is always empty,
 * since nothing downstream pushes back.
 *
 * The reference is the CoreSight Trace Memory Controller Technical Reference
 * Manual (Arm DDI 0461).
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/units.h"
#include "compat/qemu-series.h"
#include "hw/coresight/atb.h"
#include "hw/coresight/tmc.h"

#define TYPE_CORESIGHT_TMC_RAM "coresight-tmc-ram"
OBJECT_DECLARE_SIMPLE_TYPE(CoreSightTMCRAM, CORESIGHT_TMC_RAM)

struct CoreSightTMCRAM {
    CoreSightTMC parent_obj;

    uint32_t ram_size;
    uint8_t *ram;
};

static bool tmc_ram_rewind(CoreSightTMC *tmc, TMCPointer *p)
{
    p->address = 0;
    return true;
}

static uint64_t tmc_ram_span(CoreSightTMC *tmc, const TMCPointer *p)
{
    return p->address < tmc->size ? tmc->size - p->address : 0;
}

static bool tmc_ram_access(CoreSightTMC *tmc, uint64_t address, void *data,
                           size_t size, bool is_write)
{
    uint8_t *ram = CORESIGHT_TMC_RAM(tmc)->ram + address;

    memcpy(is_write ? ram : data, is_write ? data : ram, size);
    return true;
}

static void tmc_ram_realize(DeviceState *dev, Error **errp)
{
    CoreSightTMCRAM *s = CORESIGHT_TMC_RAM(dev);

    s->ram = sink_alloc_ram(s->ram_size, errp);
    s->parent_obj.size = s->ram_size;
    s->parent_obj.pointer_mask = s->ram_size - 4;
    s->parent_obj.keeps_write_pointer = true;
}

static void tmc_ram_finalize(Object *obj)
{
    g_free(CORESIGHT_TMC_RAM(obj)->ram);
}

static const VMStateDescription vmstate_tmc_ram = {
    .name = TYPE_CORESIGHT_TMC_RAM,
    .version_id = 1,
    .minimum_version_id = 1,
    .post_load = tmc_post_load,
    .fields = (const VMStateField[]) {
        VMSTATE_CORESIGHT_TMC(parent_obj, CoreSightTMCRAM),
        VMSTATE_EQUAL(UINT32, ram_size, CoreSightTMCRAM, NULL),
        VMSTATE_VBUFFER_UINT32(ram, CoreSightTMCRAM, 1, NULL, ram_size),
        VMSTATE_END_OF_LIST()
    }
};

static const Property ram_properties[] = {
    DEFINE_PROP_UINT32("ram-size", CoreSightTMCRAM, ram_size, 64 * KiB),
};

static void tmc_ram_class_init(ObjectClass *klass, ClassData *data)
{
    CoreSightTMCClass *tc = CORESIGHT_TMC_CLASS(klass);
    DeviceClass *dc = DEVICE_CLASS(klass);

    tc->rewind = tmc_ram_rewind;
    tc->span = tmc_ram_span;
    tc->access = tmc_ram_access;
    dc->realize = tmc_ram_realize;
    dc->vmsd = &vmstate_tmc_ram;
    device_class_set_props(dc, ram_properties);
}

static bool etf_forwards(CoreSightComponent *c, unsigned port, uint8_t trace_id)
{
    CoreSightSink *sink = CORESIGHT_SINK(c);

    return sink_is_capturing(sink) && sink->mode == SINK_HARDWARE_FIFO;
}

static bool etf_flush(CoreSightComponent *c, unsigned port)
{
    return !etf_forwards(c, port, 0) || atb_pass_flush(c, port);
}

static void etf_init(Object *obj)
{
    CoreSightIdentity *id = &CORESIGHT_COMPONENT(obj)->id;

    id->devid = FIELD_DP32(id->devid, DEVID, CONFIG_TYPE, TMC_CONFIG_ETF);
    id->devtype = 0x32;
}

static void etf_class_init(ObjectClass *klass, ClassData *data)
{
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_CLASS(klass);

    cc->forwards = etf_forwards;
    cc->flush = etf_flush;
}

static const TypeInfo ram_types[] = {
    {
        .name = TYPE_CORESIGHT_TMC_RAM,
        .parent = TYPE_CORESIGHT_TMC,
        .abstract = true,
        .instance_size = sizeof(CoreSightTMCRAM),
        .instance_finalize = tmc_ram_finalize,
        .class_init = tmc_ram_class_init,
    }, {
        .name = TYPE_CORESIGHT_ETB,
        .parent = TYPE_CORESIGHT_TMC_RAM,
    }, {
        .name = TYPE_CORESIGHT_ETF,
        .parent = TYPE_CORESIGHT_TMC_RAM,
        .instance_init = etf_init,
        .class_init = etf_class_init,
    },
};

DEFINE_TYPES(ram_types)
