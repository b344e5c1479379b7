/*
 * CoreSight replicators, which copy one trace stream to two outputs
 *
 * Bit n of an output's filter discards the IDs from 16n to 16n + 15.
 *
 * The references are the CoreSight SoC-400 Technical Reference Manual
 * (Arm DDI 0480) and SoC-600's (Arm 100806).
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/coresight/atb.h"
#include "hw/coresight/component-types.h"
#include "hw/coresight/link-registers.h"

REG32(ITATBCTR1, 0xef8)
REG32(ITATBCTR0, 0xefc)
REG32(SOC600_ITATBCTRL, 0xef8)
REG32(SOC600_ITATBSTAT, 0xefc)

#define PART_SOC600 0x9ec
#define NUM_OUTPUTS 2
#define IDS_PER_FILTER_BIT 16
#define FILTER_ALL 0xff

OBJECT_DECLARE_SIMPLE_TYPE(CoreSightReplicator, CORESIGHT_REPLICATOR)

struct CoreSightReplicator {
    CoreSightComponent parent_obj;

    uint8_t filter[NUM_OUTPUTS];
    Fault lost_filters;
};

static bool replicator_forwards(CoreSightComponent *c, unsigned port,
                                uint8_t trace_id)
{
    return !extract32(CORESIGHT_REPLICATOR(c)->filter[port],
                      trace_id / IDS_PER_FILTER_BIT, 1);
}

static size_t replicator_receive(CoreSightComponent *c, unsigned port,
                                 uint8_t trace_id, const uint8_t *data,
                                 size_t size)
{
    size_t passed = 0;

    for (int out = 0; out < NUM_OUTPUTS; out++) {
        if (coresight_forwards(c, out, trace_id)) {
            atb_send(c, out, trace_id, data, size);
            passed = size;
        }
    }
    return passed;
}

static bool replicator_is_enabled(CoreSightComponent *c)
{
    CoreSightReplicator *s = CORESIGHT_REPLICATOR(c);

    return s->filter[0] != FILTER_ALL || s->filter[1] != FILTER_ALL;
}

/* Some designs reset when their clock stops, as it may once both are shut. */
static void replicator_lose_filters_if_idle(Object *obj)
{
    CoreSightReplicator *s = CORESIGHT_REPLICATOR(obj);

    if (!replicator_is_enabled(&s->parent_obj) &&
        fault_fires(&s->lost_filters)) {
        memset(s->filter, 0, sizeof(s->filter));
    }
}

static bool replicator_read(CoreSightComponent *c, hwaddr offset,
                            uint32_t *value)
{
    if (offset > A_IDFILTER1) {
        return false;
    }
    *value = CORESIGHT_REPLICATOR(c)->filter[offset / 4];
    return true;
}

static bool replicator_write(CoreSightComponent *c, hwaddr offset,
                             uint32_t value)
{
    unsigned live_paths = coresight_count_live_paths(c);

    if (offset > A_IDFILTER1) {
        return false;
    }
    CORESIGHT_REPLICATOR(c)->filter[offset / 4] = value;
    coresight_check_live_paths(c, offset, live_paths);
    replicator_lose_filters_if_idle(OBJECT(c));
    return true;
}

static ResettablePhases replicator_parent_phases;

static void replicator_reset_hold(Object *obj, ResetType type)
{
    CoreSightReplicator *s = CORESIGHT_REPLICATOR(obj);

    replicator_parent_phases.hold(obj, type);
    memset(s->filter, 0, sizeof(s->filter));
}

static void replicator_init(Object *obj)
{
    CORESIGHT_COMPONENT(obj)->id = (CoreSightIdentity) {
        .pid = 0x000bb909,
        .devid = NUM_OUTPUTS,
        .devtype = 0x22,
    };
    fault_init(&CORESIGHT_REPLICATOR(obj)->lost_filters, obj,
               TRACE_FAULT_KIND_LOST_FILTERS, replicator_lose_filters_if_idle);
}

static const RegisterName replicator_names[] = {
    REGISTER_NAME(IDFILTER0), REGISTER_NAME(IDFILTER1),
    { }
};

static const IntegrationBit *replicator_integration(CoreSightComponent *c)
{
    static const IntegrationBit soc400[] = {
        { A_ITATBCTR0, 0, IT_DRIVE_VALID, 0 },
        { A_ITATBCTR0, 2, IT_DRIVE_VALID, 1 },
        { A_ITATBCTR0, 4, IT_DRIVE_READY },
        { A_ITATBCTR1, 0, IT_SENSE_READY, 0 },
        { A_ITATBCTR1, 1, IT_SENSE_READY, 1 },
        { A_ITATBCTR1, 3, IT_SENSE_VALID },
        { }
    };
    static const IntegrationBit soc600[] = {
        { A_SOC600_ITATBCTRL, 0, IT_DRIVE_VALID, 0 },
        { A_SOC600_ITATBCTRL, 2, IT_DRIVE_VALID, 1 },
        { A_SOC600_ITATBCTRL, 4, IT_DRIVE_READY },
        { A_SOC600_ITATBSTAT, 0, IT_SENSE_READY, 0 },
        { A_SOC600_ITATBSTAT, 1, IT_SENSE_READY, 1 },
        { A_SOC600_ITATBSTAT, 3, IT_SENSE_VALID },
        { }
    };

    return coresight_part(c) == PART_SOC600 ? soc600 : soc400;
}

static const VMStateDescription vmstate_replicator = {
    .name = TYPE_CORESIGHT_REPLICATOR,
    .version_id = 1,
    .minimum_version_id = 1,
    .fields = (const VMStateField[]) {
        VMSTATE_CORESIGHT_COMPONENT(parent_obj, CoreSightReplicator),
        VMSTATE_UINT8_ARRAY(filter, CoreSightReplicator, NUM_OUTPUTS),
        VMSTATE_END_OF_LIST()
    }
};

static void static_replicator_class_init(ObjectClass *klass, ClassData *data)
{
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_CLASS(klass);

    cc->receive = replicator_receive;
    cc->flush = atb_pass_flush;
    cc->is_enabled = coresight_always_enabled;
}

static void replicator_class_init(ObjectClass *klass, ClassData *data)
{
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_CLASS(klass);

    cc->read = replicator_read;
    cc->write = replicator_write;
    cc->receive = replicator_receive;
    cc->forwards = replicator_forwards;
    cc->flush = atb_pass_flush;
    cc->is_enabled = replicator_is_enabled;
    cc->integration = replicator_integration;
    cc->register_names = replicator_names;
    cc->outlives_claim = true;
    DEVICE_CLASS(klass)->vmsd = &vmstate_replicator;
    resettable_class_set_parent_phases(RESETTABLE_CLASS(klass), NULL,
                                       replicator_reset_hold, NULL,
                                       &replicator_parent_phases);
}

static const TypeInfo replicator_types[] = {
    {
        .name = TYPE_CORESIGHT_STATIC_REPLICATOR,
        .parent = TYPE_CORESIGHT_COMPONENT,
        .class_init = static_replicator_class_init,
    }, {
        .name = TYPE_CORESIGHT_REPLICATOR,
        .parent = TYPE_CORESIGHT_COMPONENT,
        .instance_size = sizeof(CoreSightReplicator),
        .instance_init = replicator_init,
        .class_init = replicator_class_init,
    },
};

DEFINE_TYPES(replicator_types)
