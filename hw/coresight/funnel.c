/*
 * CoreSight funnels, which merge up to eight trace streams into one
 *
 * Transfers never contend, so the hold time and the priorities are kept but
 * decide nothing.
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

REG32(ITATBCTR2, 0xef0)
REG32(ITATBCTR0, 0xef8)
REG32(SOC600_ITATBCTR2, 0xef4)
REG32(SOC600_ITATBCTR0, 0xefc)

#define PART_SOC600 0x9eb
#define RESET_HOLD_TIME 3
#define DEVID_STATIC_PRIORITY 0x30

OBJECT_DECLARE_SIMPLE_TYPE(CoreSightFunnel, CORESIGHT_FUNNEL)

struct CoreSightFunnel {
    CoreSightComponent parent_obj;

    uint32_t ctrl;
    uint32_t priority;
};

static bool funnel_listens(CoreSightComponent *c, unsigned port)
{
    return extract32(CORESIGHT_FUNNEL(c)->ctrl, port, 1);
}

static bool funnel_is_enabled(CoreSightComponent *c)
{
    return FIELD_EX32(CORESIGHT_FUNNEL(c)->ctrl, CTRL, ENABLES);
}

static bool funnel_read(CoreSightComponent *c, hwaddr offset, uint32_t *value)
{
    CoreSightFunnel *s = CORESIGHT_FUNNEL(c);

    switch (offset) {
    case A_CTRL:
        *value = s->ctrl;
        return true;
    case A_PRIORITY:
        *value = s->priority;
        return true;
    default:
        return false;
    }
}

static bool funnel_write(CoreSightComponent *c, hwaddr offset, uint32_t value)
{
    CoreSightFunnel *s = CORESIGHT_FUNNEL(c);
    unsigned live_paths = coresight_count_live_paths(c);

    switch (offset) {
    case A_CTRL:
        s->ctrl = value & (R_CTRL_ENABLES_MASK | R_CTRL_HOLD_TIME_MASK);
        coresight_check_live_paths(c, offset, live_paths);
        return true;
    case A_PRIORITY:
        s->priority = value & R_PRIORITY_LEVELS_MASK;
        return true;
    default:
        return false;
    }
}

static ResettablePhases funnel_parent_phases;

static void funnel_reset_hold(Object *obj, ResetType type)
{
    CoreSightFunnel *s = CORESIGHT_FUNNEL(obj);

    funnel_parent_phases.hold(obj, type);
    s->ctrl = FIELD_DP32(0, CTRL, HOLD_TIME, RESET_HOLD_TIME);
    s->priority = 0;
}

static void funnel_init(Object *obj)
{
    CORESIGHT_COMPONENT(obj)->id = (CoreSightIdentity) {
        .pid = 0x000bb908,
        .devid = DEVID_STATIC_PRIORITY | CORESIGHT_BASIC_INPUTS,
        .devtype = 0x12,
    };
}

static const RegisterName funnel_names[] = {
    REGISTER_NAME(CTRL), REGISTER_NAME(PRIORITY),
    { }
};

/* The input's signals are those of the port that CTRL enables. */
static const IntegrationBit *funnel_integration(CoreSightComponent *c)
{
    static const IntegrationBit soc400[] = {
        { A_ITATBCTR0, 0, IT_DRIVE_VALID },
        { A_ITATBCTR0, 0, IT_SENSE_VALID },
        { A_ITATBCTR2, 0, IT_DRIVE_READY },
        { A_ITATBCTR2, 0, IT_SENSE_READY },
        { }
    };
    static const IntegrationBit soc600[] = {
        { A_SOC600_ITATBCTR0, 0, IT_DRIVE_VALID },
        { A_SOC600_ITATBCTR0, 0, IT_SENSE_VALID },
        { A_SOC600_ITATBCTR2, 0, IT_DRIVE_READY },
        { A_SOC600_ITATBCTR2, 0, IT_SENSE_READY },
        { }
    };

    return coresight_part(c) == PART_SOC600 ? soc600 : soc400;
}

static const VMStateDescription vmstate_funnel = {
    .name = TYPE_CORESIGHT_FUNNEL,
    .version_id = 1,
    .minimum_version_id = 1,
    .fields = (const VMStateField[]) {
        VMSTATE_CORESIGHT_COMPONENT(parent_obj, CoreSightFunnel),
        VMSTATE_UINT32(ctrl, CoreSightFunnel),
        VMSTATE_UINT32(priority, CoreSightFunnel),
        VMSTATE_END_OF_LIST()
    }
};

static void static_funnel_class_init(ObjectClass *klass, ClassData *data)
{
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_CLASS(klass);

    cc->receive = atb_merge;
    cc->flush = atb_pass_flush;
    cc->is_enabled = coresight_always_enabled;
}

static void funnel_class_init(ObjectClass *klass, ClassData *data)
{
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_CLASS(klass);

    static_funnel_class_init(klass, data);
    cc->read = funnel_read;
    cc->write = funnel_write;
    cc->listens = funnel_listens;
    cc->is_enabled = funnel_is_enabled;
    cc->integration = funnel_integration;
    cc->register_names = funnel_names;
    DEVICE_CLASS(klass)->vmsd = &vmstate_funnel;
    resettable_class_set_parent_phases(RESETTABLE_CLASS(klass), NULL,
                                       funnel_reset_hold, NULL,
                                       &funnel_parent_phases);
}

static const TypeInfo funnel_types[] = {
    {
        .name = TYPE_CORESIGHT_STATIC_FUNNEL,
        .parent = TYPE_CORESIGHT_COMPONENT,
        .class_init = static_funnel_class_init,
    }, {
        .name = TYPE_CORESIGHT_FUNNEL,
        .parent = TYPE_CORESIGHT_COMPONENT,
        .instance_size = sizeof(CoreSightFunnel),
        .instance_init = funnel_init,
        .class_init = funnel_class_init,
    },
};

DEFINE_TYPES(funnel_types)
