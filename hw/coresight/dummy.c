/*
 * The dummy source and sink, which stand for what another processor programs
 *
 * That processor is not modelled. So the source sends nothing, and the sink
 * takes all that comes and keeps none of it.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/coresight/component-types.h"

static size_t dummy_sink_receive(CoreSightComponent *c, unsigned port,
                                 uint8_t trace_id, const uint8_t *data,
                                 size_t size)
{
    return size;
}

static void dummy_class_init(ObjectClass *klass, ClassData *data)
{
    DEVICE_CLASS(klass)->vmsd = NULL;   /* it has no state */
}

static void dummy_sink_class_init(ObjectClass *klass, ClassData *data)
{
    dummy_class_init(klass, data);
    CORESIGHT_COMPONENT_CLASS(klass)->receive = dummy_sink_receive;
}

static const TypeInfo dummy_types[] = {
    {
        .name = TYPE_CORESIGHT_DUMMY_SOURCE,
        .parent = TYPE_CORESIGHT_COMPONENT,
        .class_init = dummy_class_init,
    }, {
        .name = TYPE_CORESIGHT_DUMMY_SINK,
        .parent = TYPE_CORESIGHT_COMPONENT,
        .class_init = dummy_sink_class_init,
    },
};

DEFINE_TYPES(dummy_types)
