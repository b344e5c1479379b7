/*
 * Qualcomm's Trace, Profiling and Diagnostics Aggregator
 *
 * It merges what up to 32 monitors send, under its own trace ID. Silicon packs
 * that into packets whose format is not public, so here it passes as it is and
 * the settings for packets decide nothing. Nothing waits, so a flush that
 * software asks for is complete at once.
 *
 * There is no public manual; the registers are those that Linux's driver uses.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/coresight/atb.h"
#include "hw/coresight/component-types.h"
#include "hw/coresight/link-registers.h"

FIELD(TPDA_CR, FLUSH, 0, 1)
REG32(TPDA_P31_CR, 0x080)
REG32(FPID_CR, 0x084)
REG32(SYNCR, 0x08c)
REG32(FLUSH_CR, 0x090)

#define NUM_PORTS 32

OBJECT_DECLARE_SIMPLE_TYPE(CoreSightTPDA, CORESIGHT_TPDA)

struct CoreSightTPDA {
    CoreSightComponent parent_obj;

    uint32_t control;
    uint32_t ports[NUM_PORTS];
    uint32_t flag_ids;
    uint32_t sync;
};

static bool tpda_listens(CoreSightComponent *c, unsigned port)
{
    return FIELD_EX32(CORESIGHT_TPDA(c)->ports[port], TPDA_P0_CR, ENABLE);
}

static bool tpda_is_enabled(CoreSightComponent *c)
{
    for (unsigned port = 0; port < NUM_PORTS; port++) {
        if (tpda_listens(c, port)) {
            return true;
        }
    }
    return false;
}

static uint8_t tpda_trace_id(CoreSightComponent *c)
{
    return FIELD_EX32(CORESIGHT_TPDA(c)->control, TPDA_CR, ATID);
}

/* NULL if @offset is no register that keeps a value. */
static uint32_t *tpda_register(CoreSightTPDA *s, hwaddr offset)
{
    switch (offset) {
    case A_TPDA_CR:
        return &s->control;
    case A_TPDA_P0_CR ... A_TPDA_P31_CR:
        return &s->ports[(offset - A_TPDA_P0_CR) / 4];
    case A_FPID_CR:
        return &s->flag_ids;
    case A_SYNCR:
        return &s->sync;
    default:
        return NULL;
    }
}

static bool tpda_read(CoreSightComponent *c, hwaddr offset, uint32_t *value)
{
    uint32_t *reg = tpda_register(CORESIGHT_TPDA(c), offset);

    *value = reg ? *reg : 0;
    return reg || offset == A_FLUSH_CR;
}

static bool tpda_write(CoreSightComponent *c, hwaddr offset, uint32_t value)
{
    CoreSightTPDA *s = CORESIGHT_TPDA(c);
    uint32_t *reg = tpda_register(s, offset);
    unsigned live_paths = coresight_count_live_paths(c);

    if (!reg) {
        return offset == A_FLUSH_CR;
    }
    *reg = value;
    s->control &= ~R_TPDA_CR_FLUSH_MASK;
    coresight_check_live_paths(c, offset, live_paths);
    return true;
}

static const char *tpda_register_name(CoreSightComponent *c, hwaddr offset)
{
    return offset == A_TPDA_CR ? "CR" :
           offset <= A_TPDA_P31_CR ? "Pn_CR" : NULL;
}

static ResettablePhases tpda_parent_phases;

static void tpda_reset_hold(Object *obj, ResetType type)
{
    CoreSightTPDA *s = CORESIGHT_TPDA(obj);

    tpda_parent_phases.hold(obj, type);
    s->control = 0;
    memset(s->ports, 0, sizeof(s->ports));
    s->flag_ids = 0;
    s->sync = 0;
}

static void tpda_init(Object *obj)
{
    CORESIGHT_COMPONENT(obj)->id.pid = 0x000f0f00;
}

static int tpda_post_load(void *opaque, int version_id)
{
    CoreSightTPDA *s = opaque;

    if (version_id == CORESIGHT_VERSION_OF_STAND_IN) {
        for (unsigned port = 0; port < NUM_PORTS; port++) {
            s->ports[port] = R_TPDA_P0_CR_ENABLE_MASK;
        }
    }
    return 0;
}

static const VMStateDescription vmstate_tpda = {
    .name = TYPE_CORESIGHT_COMPONENT,
    .version_id = CORESIGHT_VERSION_OF_AGGREGATOR,
    .minimum_version_id = CORESIGHT_VERSION_OF_STAND_IN,
    .post_load = tpda_post_load,
    .fields = (const VMStateField[]) {
        VMSTATE_CORESIGHT_COMPONENT(parent_obj, CoreSightTPDA),
        VMSTATE_UINT32_V(control, CoreSightTPDA,
                         CORESIGHT_VERSION_OF_AGGREGATOR),
        VMSTATE_UINT32_ARRAY_V(ports, CoreSightTPDA, NUM_PORTS,
                               CORESIGHT_VERSION_OF_AGGREGATOR),
        VMSTATE_UINT32_V(flag_ids, CoreSightTPDA,
                         CORESIGHT_VERSION_OF_AGGREGATOR),
        VMSTATE_UINT32_V(sync, CoreSightTPDA, CORESIGHT_VERSION_OF_AGGREGATOR),
        VMSTATE_END_OF_LIST()
    }
};

static void tpda_class_init(ObjectClass *klass, ClassData *data)
{
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_CLASS(klass);

    cc->read = tpda_read;
    cc->write = tpda_write;
    cc->register_name = tpda_register_name;
    cc->receive = atb_merge;
    cc->flush = atb_pass_flush;
    cc->listens = tpda_listens;
    cc->is_enabled = tpda_is_enabled;
    cc->trace_id = tpda_trace_id;
    DEVICE_CLASS(klass)->vmsd = &vmstate_tpda;
    resettable_class_set_parent_phases(RESETTABLE_CLASS(klass), NULL,
                                       tpda_reset_hold, NULL,
                                       &tpda_parent_phases);
}

static const TypeInfo tpda_types[] = {
    {
        .name = TYPE_CORESIGHT_TPDA,
        .parent = TYPE_CORESIGHT_COMPONENT,
        .instance_size = sizeof(CoreSightTPDA),
        .instance_init = tpda_init,
        .class_init = tpda_class_init,
    },
};

DEFINE_TYPES(tpda_types)
