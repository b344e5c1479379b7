/*
 * What a snapshot holds of a trace unit, apart from its registers
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/coresight/trace-unit.h"

static const VMStateDescription vmstate_flow_context = {
    .name = "coresight-flow-context",
    .version_id = 1,
    .minimum_version_id = 1,
    .fields = (const VMStateField[]) {
        VMSTATE_UINT32(context_id, FlowContext),
        VMSTATE_UINT32(vmid, FlowContext),
        VMSTATE_UINT8(el, FlowContext),
        VMSTATE_BOOL(secure, FlowContext),
        VMSTATE_BOOL(aarch64, FlowContext),
        VMSTATE_BOOL(prohibited, FlowContext),
        VMSTATE_END_OF_LIST()
    }
};

static bool trace_unit_has_unviewed(void *opaque)
{
    TraceUnit *unit = opaque;

    return unit->tracer.unviewed;
}

static const VMStateDescription vmstate_trace_unit_unviewed = {
    .name = TYPE_CORESIGHT_TRACE_UNIT "/unviewed",
    .version_id = 1,
    .minimum_version_id = 1,
    .needed = trace_unit_has_unviewed,
    .fields = (const VMStateField[]) {
        VMSTATE_UINT32(tracer.unviewed, TraceUnit),
        VMSTATE_UINT64(tracer.block_start, TraceUnit),
        VMSTATE_END_OF_LIST()
    }
};

static bool trace_unit_holds_stamp(void *opaque)
{
    TraceUnit *unit = opaque;

    return unit->tracer.holds_stamp;
}

static const VMStateDescription vmstate_trace_unit_held_stamp = {
    .name = TYPE_CORESIGHT_TRACE_UNIT "/held-stamp",
    .version_id = 1,
    .minimum_version_id = 1,
    .needed = trace_unit_holds_stamp,
    .fields = (const VMStateField[]) {
        VMSTATE_BOOL(tracer.holds_stamp, TraceUnit),
        VMSTATE_UINT64(tracer.held_stamp, TraceUnit),
        VMSTATE_END_OF_LIST()
    }
};

static bool trace_unit_has_lost_power(void *opaque)
{
    TraceUnit *unit = opaque;

    return unit->cpu && arm_hub_has_lost_power(unit->cpu);
}

static int trace_unit_load_lost_power(void *opaque, int version_id)
{
    TraceUnit *unit = opaque;

    if (!unit->cpu) {
        return -EINVAL;
    }
    arm_hub_restore_lost_power(unit->cpu);
    return 0;
}

static const VMStateDescription vmstate_trace_unit_lost_power = {
    .name = TYPE_CORESIGHT_TRACE_UNIT "/lost-power",
    .version_id = 1,
    .minimum_version_id = 1,
    .needed = trace_unit_has_lost_power,
    .post_load = trace_unit_load_lost_power,
    .fields = (const VMStateField[]) {
        VMSTATE_END_OF_LIST()
    }
};

static bool trace_unit_passes_by_buffer(void *opaque)
{
    TraceUnit *unit = opaque;

    return unit->running && unit->buffer && !unit->started_for_buffer;
}

static const VMStateDescription vmstate_trace_unit_way_out = {
    .name = TYPE_CORESIGHT_TRACE_UNIT "/way-out",
    .version_id = 1,
    .minimum_version_id = 1,
    .needed = trace_unit_passes_by_buffer,
    .fields = (const VMStateField[]) {
        VMSTATE_BOOL(started_for_buffer, TraceUnit),
        VMSTATE_END_OF_LIST()
    }
};

static int trace_unit_pre_load(void *opaque)
{
    TraceUnit *unit = opaque;

    unit->started_for_buffer = unit->buffer;
    return 0;
}

/* The return stack is left out: it only ever lets an address be omitted. */
const VMStateDescription vmstate_trace_unit = {
    .name = TYPE_CORESIGHT_TRACE_UNIT,
    .version_id = 1,
    .minimum_version_id = 1,
    .pre_load = trace_unit_pre_load,
    .post_load = trace_unit_post_load,
    .fields = (const VMStateField[]) {
        VMSTATE_CORESIGHT_COMPONENT(parent_obj, TraceUnit),
        VMSTATE_BOOL(running, TraceUnit),
        VMSTATE_UINT32(inputs, TraceUnit),
        VMSTATE_UINT8(tracer.mode, TraceUnit),
        VMSTATE_STRUCT(tracer.context, TraceUnit, 1, vmstate_flow_context,
                       FlowContext),
        VMSTATE_BOOL(tracer.synced, TraceUnit),
        VMSTATE_BOOL(tracer.tracing, TraceUnit),
        VMSTATE_INT64(tracer.until_sync, TraceUnit),
        VMSTATE_UINT64(tracer.address, TraceUnit),
        VMSTATE_UINT8(tracer.last_size, TraceUnit),
        VMSTATE_UINT8(tracer.events, TraceUnit),
        VMSTATE_BOOL(tracer.block_traced, TraceUnit),
        VMSTATE_BOOL(tracer.timestamp_due, TraceUnit),
        VMSTATE_UINT64_ARRAY(tracer.encoder.history, TraceUnit,
                             ENCODER_HISTORY),
        VMSTATE_UINT64(tracer.encoder.timestamp, TraceUnit),
        VMSTATE_STRUCT(tracer.encoder.context, TraceUnit, 1,
                       vmstate_flow_context, FlowContext),
        VMSTATE_UINT32(tracer.encoder.cycles, TraceUnit),
        VMSTATE_BOOL(tracer.encoder.overflowed, TraceUnit),
        VMSTATE_END_OF_LIST()
    },
    .subsections = (const VMStateDescription * const []) {
        &vmstate_trace_unit_unviewed,
        &vmstate_trace_unit_lost_power,
        &vmstate_trace_unit_held_stamp,
        &vmstate_trace_unit_way_out,
        NULL
    }
};
