/*
 * The trace buffer of a CPU with ETE (FEAT_TRBE)
 *
 * It writes unformatted trace, byte by byte with no alignment or padding,
 * between two virtual addresses. Reaching the limit, a trigger and a fault are
 * buffer management events, which may stop it and raise its interrupt.
 *
 * A write pointer outside the buffer is unpredictable; here it stops collection
 * with an IMPLEMENTATION DEFINED event. The architecture lets it ignore a write
 * to its settings while it is enabled; here that is reported and ignored.
 *
 * The reference is the Arm Architecture Reference Manual for A-profile
 * (Arm DDI 0487).
 *
 * At the limit it sets WRAP; in wrap mode also IRQ; in fill mode also S. ETE's
 * event 0 sets TRG, and after TRBTRG_EL1 more bytes IRQ, or S too. A fault sets
 * S and IRQ, with EA if the address is not RAM. Where QEMU stands in for
 * firmware, Non-secure state owns the buffer.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qemu/units.h"
#include "compat/qemu-series.h"
#include "hw/coresight/trace-unit.h"
#include "hw/hwtrace/misuse.h"
#include "target/arm/hwtrace/buffer-status.h"
#include "trace.h"

FIELD(TRBLIMITR, E, 0, 1)
FIELD(TRBLIMITR, FM, 1, 2)
FIELD(TRBLIMITR, TM, 3, 2)
FIELD(TRBLIMITR, NVM, 5, 1)
FIELD(TRBSR, WRAP, 20, 1)
FIELD(TRBSR, TRG, 21, 1)
FIELD(TRBSR, IRQ, 22, 1)
FIELD(TRBIDR, ALIGN, 0, 4)
FIELD(TRBIDR, F, 5, 1)

enum { FM_FILL = 0, FM_CIRCULAR = 3 };
enum { TM_STOP = 0, TM_IRQ = 1 };

#define TRBE_TRIGGERED ARM_BUFFER_REASON(BUFFER_EC_OTHER, 2)
#define TRBE_IMPDEF_EVENT ARM_BUFFER_REASON(0x1f, 0)

#define GRANULE (4 * KiB)
#define GRANULE_MASK (-(uint64_t)GRANULE)
#define MAX_ALIGNMENT 11
#define IGNORE_PACKET 0x70

/* The most that Neoverse N2's errata 2139208 and 2253138 let it write */
#define FILL_OVERWRITE_BYTES 192
#define PAST_LIMIT_BYTES 64

static const char *const register_names[ARM_TRBIDR] = {
    [ARM_TRBLIMITR] = "TRBLIMITR_EL1",
    [ARM_TRBPTR] = "TRBPTR_EL1",
    [ARM_TRBBASER] = "TRBBASER_EL1",
    [ARM_TRBSR] = "TRBSR_EL1",
    [ARM_TRBMAR] = "TRBMAR_EL1",
    [ARM_TRBTRG] = "TRBTRG_EL1",
};

static const uint64_t writable[ARM_TRBIDR] = {
    [ARM_TRBLIMITR] = GRANULE_MASK | 0x3f,
    [ARM_TRBPTR] = UINT64_MAX,
    [ARM_TRBBASER] = GRANULE_MASK,
    [ARM_TRBSR] = 0xfc76ffff,
    [ARM_TRBMAR] = 0x3ff,
    [ARM_TRBTRG] = UINT32_MAX,
};

OBJECT_DECLARE_SIMPLE_TYPE(TRBEState, CORESIGHT_TRBE)

struct TRBEState {
    CoreSightComponent parent_obj;

    TraceUnit *source;
    ARMHubClient client;
    qemu_irq irq;
    uint8_t alignment;          /* a property: TRBIDR_EL1.Align */
    uint64_t regs[ARM_TRBIDR];

    Fault spurious_irq;
    Fault abort;
    Fault context_loss;
    Fault no_restart_sync;
    Fault fill_overwrite;
    Fault write_past_limit;
    /* What is left for those two to write */
    uint32_t overwrite_bytes;
    uint32_t past_limit_bytes;

    /* For the rules of misuse, and not migrated */
    bool undrained;             /* trace has come since the last TSB CSYNC */
    bool just_disabled;         /* by the last write to TRBLIMITR_EL1 */
    bool discarding;
};

static bool trbe_is_enabled(void *opaque)
{
    TRBEState *s = opaque;

    return FIELD_EX64(s->regs[ARM_TRBLIMITR], TRBLIMITR, E);
}

static bool trbe_is_collecting(TRBEState *s)
{
    return trbe_is_enabled(s) &&
           !FIELD_EX64(s->regs[ARM_TRBSR], BUFFER_STATUS, S);
}

static uint64_t trbe_limit(TRBEState *s)
{
    return s->regs[ARM_TRBLIMITR] & GRANULE_MASK;
}

static bool trbe_pointer_is_inside(TRBEState *s)
{
    return s->regs[ARM_TRBPTR] >= s->regs[ARM_TRBBASER] &&
           s->regs[ARM_TRBPTR] < trbe_limit(s);
}

/* Whether bytes count towards the trigger event. */
static bool trbe_is_counting(TRBEState *s)
{
    return FIELD_EX64(s->regs[ARM_TRBSR], TRBSR, TRG) && s->regs[ARM_TRBTRG];
}

static uint64_t trbe_room(void *opaque)
{
    TRBEState *s = opaque;
    uint64_t room = trbe_limit(s) - s->regs[ARM_TRBPTR];

    if (!trbe_is_collecting(s) || !trbe_pointer_is_inside(s)) {
        return UINT64_MAX;
    }
    return trbe_is_counting(s) ? MIN(room, s->regs[ARM_TRBTRG]) : room;
}

static void trbe_set_status(TRBEState *s, uint64_t status)
{
    s->regs[ARM_TRBSR] = status;
    qemu_set_irq(s->irq, FIELD_EX64(status, TRBSR, IRQ));
}

static void trbe_interrupt(TRBEState *s)
{
    trbe_set_status(s, s->regs[ARM_TRBSR] | R_TRBSR_IRQ_MASK);
}

static void trbe_stop(TRBEState *s, uint32_t reason)
{
    trace_coresight_trbe_stop(coresight_name(&s->parent_obj),
                              FIELD_EX32(reason, BUFFER_STATUS, EC),
                              FIELD_EX32(reason, BUFFER_STATUS, MSS),
                              s->regs[ARM_TRBPTR]);
    s->regs[ARM_TRBSR] = arm_buffer_stop(s->regs[ARM_TRBSR], reason);
    trbe_interrupt(s);
}

static void trbe_trigger_event(TRBEState *s)
{
    arm_profile_count_event(s->client.cpu, ARM_EVENT_BUFFER_TRIGGER, 1);
    switch (FIELD_EX64(s->regs[ARM_TRBLIMITR], TRBLIMITR, TM)) {
    case TM_STOP:
        trbe_stop(s, TRBE_TRIGGERED);
        break;
    case TM_IRQ:
        trbe_interrupt(s);
        break;
    }
}

static void trbe_trigger(void *opaque)
{
    TRBEState *s = opaque;

    if (trbe_is_collecting(s) && !FIELD_EX64(s->regs[ARM_TRBSR], TRBSR, TRG)) {
        s->regs[ARM_TRBSR] |= R_TRBSR_TRG_MASK;
        if (!trbe_is_counting(s)) {
            trbe_trigger_event(s);
        }
    }
}

static void trbe_wrap(TRBEState *s)
{
    unsigned mode = FIELD_EX64(s->regs[ARM_TRBLIMITR], TRBLIMITR, FM);

    s->regs[ARM_TRBPTR] = s->regs[ARM_TRBBASER];
    s->regs[ARM_TRBSR] |= R_TRBSR_WRAP_MASK;
    arm_profile_count_event(s->client.cpu, ARM_EVENT_BUFFER_WRAP, 1);
    if (mode == FM_FILL) {
        trbe_stop(s, ARM_BUFFER_FILLED);
        s->overwrite_bytes =
            fault_fires(&s->fill_overwrite) ? FILL_OVERWRITE_BYTES : 0;
        s->past_limit_bytes =
            fault_fires(&s->write_past_limit) ? PAST_LIMIT_BYTES : 0;
    } else if (mode != FM_CIRCULAR) {
        trbe_interrupt(s);
    }
}

static bool trbe_store(TRBEState *s, uint64_t address, const uint8_t *data,
                       size_t size, ARMTraceFault *fault)
{
    return arm_trace_buffer_store(s->source->port, address,
                                  FIELD_EX64(s->regs[ARM_TRBLIMITR], TRBLIMITR,
                                             NVM),
                                  data, size, fault);
}

/* Write what fits before the next page or event, and return how much. */
static size_t trbe_write_some(TRBEState *s, const uint8_t *data, size_t size)
{
    uint64_t pointer = s->regs[ARM_TRBPTR];
    ARMTraceFault fault = ARM_TRACE_EXTERNAL_ABORT;

    if (!trbe_pointer_is_inside(s)) {
        coresight_guest_error(&s->parent_obj, "the write pointer 0x%" PRIx64
                              " is outside the buffer", pointer);
        trbe_stop(s, TRBE_IMPDEF_EVENT);
        return 0;
    }
    size = MIN(MIN(size, trbe_room(s)), GRANULE - pointer % GRANULE);
    if (fault_fires(&s->abort) || !trbe_store(s, pointer, data, size, &fault)) {
        if (arm_buffer_is_unmapped(&fault)) {
            misuse_report_unprompted(coresight_name(&s->parent_obj),
                                     "an unmapped page", MISUSE_STALE_BUFFER);
        }
        trbe_stop(s, arm_buffer_fault_reason(&fault));
        return 0;
    }

    s->regs[ARM_TRBPTR] += size;
    if (s->regs[ARM_TRBPTR] == trbe_limit(s)) {
        trbe_wrap(s);
    }
    if (trbe_is_counting(s)) {
        s->regs[ARM_TRBTRG] -= size;
        if (!s->regs[ARM_TRBTRG]) {
            trbe_trigger_event(s);
        }
    }
    return size;
}

/* The errata: trace that comes after the buffer has filled is stored yet. */
static void trbe_spill(TRBEState *s, const uint8_t *data, size_t size)
{
    size_t count = MIN(size, s->overwrite_bytes);
    ARMTraceFault fault;

    if (count && trbe_store(s, s->regs[ARM_TRBPTR], data, count, &fault)) {
        s->regs[ARM_TRBPTR] += count;
    }
    s->overwrite_bytes -= count;

    count = MIN(size, s->past_limit_bytes);
    if (count) {
        trbe_store(s, trbe_limit(s) + PAST_LIMIT_BYTES - s->past_limit_bytes,
                   data, count, &fault);
    }
    s->past_limit_bytes -= count;
}

static void trbe_receive(void *opaque, const uint8_t *data, size_t size)
{
    TRBEState *s = opaque;
    size_t done = 0;

    s->undrained = true;
    while (done < size && trbe_is_collecting(s) && !s->discarding) {
        done += trbe_write_some(s, data + done, size - done);
    }
    trbe_spill(s, data + done, size - done);
    if (trbe_is_collecting(s) && fault_fires(&s->spurious_irq)) {
        trbe_interrupt(s);
    }
    s->parent_obj.bytes_passed += done;
    s->parent_obj.bytes_dropped += size - done;
}

static bool trbe_is_aligned(TRBEState *s, uint64_t pointer)
{
    return QEMU_IS_ALIGNED(pointer, BIT(s->alignment));
}

static void trbe_drained(void *opaque)
{
    static const uint8_t padding = IGNORE_PACKET;
    TRBEState *s = opaque;

    while (trbe_is_collecting(s) && !trbe_is_aligned(s, s->regs[ARM_TRBPTR])) {
        trbe_write_some(s, &padding, 1);
    }
    if (s->undrained) {
        arm_trace_expect_dsb(s->source->port, true);
    }
    s->undrained = false;
}

static void trbe_misuse(TRBEState *s, ARMTraceBufferRegister reg,
                        TraceMisuseRule rule)
{
    /* A debugger may read every register. */
    if (current_cpu) {
        misuse_report(DEVICE(s), coresight_name(&s->parent_obj),
                      register_names[reg], rule);
    }
}

static uint64_t trbe_read(void *opaque, ARMTraceBufferRegister reg)
{
    TRBEState *s = opaque;

    /* The CPU's own table walker updates the access and dirty flags. */
    if (reg == ARM_TRBIDR) {
        return FIELD_DP64(R_TRBIDR_F_MASK, TRBIDR, ALIGN, s->alignment);
    }
    if (!fault_is_armed(&s->parent_obj.slow)) {
        arm_trace_settle_buffer(s->source->port);
    }
    if (reg == ARM_TRBPTR && !trbe_is_enabled(s) &&
        (s->undrained || arm_trace_awaits_dsb(s->source->port))) {
        trbe_misuse(s, reg, MISUSE_MISSING_TSB);
    }
    return s->regs[reg];
}

static void trbe_write_setting(TRBEState *s, ARMTraceBufferRegister reg,
                               uint64_t value)
{
    if (trbe_is_enabled(s)) {
        trbe_misuse(s, reg, MISUSE_CAPTURE_ENABLED);
        return;
    }
    if (s->just_disabled &&
        (arm_trace_buffer_writes_since_sync(s->source->port) &
         BIT(ARM_TRBLIMITR))) {
        trbe_misuse(s, reg, MISUSE_MISSING_ISB);
    }
    if (reg == ARM_TRBBASER ? value & ~GRANULE_MASK :
        reg == ARM_TRBPTR && !trbe_is_aligned(s, value)) {
        trbe_misuse(s, reg, MISUSE_MISALIGNED_BUFFER);
    }
    s->regs[reg] = value & writable[reg];
    trbe_set_status(s, s->regs[ARM_TRBSR]);
}

static void trbe_check_enable(TRBEState *s)
{
    if (arm_trace_buffer_writes_since_sync(s->source->port) &
        ~BIT(ARM_TRBLIMITR)) {
        trbe_misuse(s, ARM_TRBLIMITR, MISUSE_MISSING_ISB);
    }
    if (trbe_is_collecting(s) && !trbe_pointer_is_inside(s)) {
        trbe_misuse(s, ARM_TRBLIMITR, MISUSE_STALE_BUFFER);
    }
}

static void trbe_write_limit(TRBEState *s, uint64_t value)
{
    bool was_enabled = trbe_is_enabled(s);
    bool enable = FIELD_EX64(value, TRBLIMITR, E);

    if (value & ~writable[ARM_TRBLIMITR]) {
        trbe_misuse(s, ARM_TRBLIMITR, MISUSE_MISALIGNED_BUFFER);
        value &= writable[ARM_TRBLIMITR];
    }
    if (was_enabled && enable) {
        if (value != s->regs[ARM_TRBLIMITR]) {
            trbe_misuse(s, ARM_TRBLIMITR, MISUSE_CAPTURE_ENABLED);
        }
        return;
    }

    /* On slow hardware, what no TSB CSYNC has drained comes too late. */
    s->discarding = fault_is_armed(&s->parent_obj.slow);
    arm_trace_settle_buffer(s->source->port);
    s->discarding = false;

    s->regs[ARM_TRBLIMITR] = value;
    s->just_disabled = was_enabled;
    s->overwrite_bytes = s->past_limit_bytes = 0;
    if (enable) {
        trbe_check_enable(s);
    }
    /* Linux restarts the buffer alone, and decodes each filling by itself. */
    if (was_enabled != enable) {
        trace_unit_redirect(s->source,
                            !fault_is_armed(&s->no_restart_sync));
    }
}

static void trbe_write(void *opaque, ARMTraceBufferRegister reg, uint64_t value)
{
    TRBEState *s = opaque;

    trace_coresight_trbe_write(coresight_name(&s->parent_obj), reg, value);
    if (reg == ARM_TRBLIMITR) {
        trbe_write_limit(s, value);
    } else {
        trbe_write_setting(s, reg, value);
    }
}

static void trbe_power_down(ARMHubClient *client)
{
    TRBEState *s = container_of(client, TRBEState, client);

    if (s->source->loses_context || fault_fires(&s->context_loss)) {
        coresight_lose_power(&s->parent_obj);
    }
}

static const ARMHubOps trbe_hub_ops = {
    .power_down = trbe_power_down,
};

static const ARMTraceBufferOps trbe_cpu_ops = {
    .read = trbe_read,
    .write = trbe_write,
    .drained = trbe_drained,
    .is_enabled = trbe_is_enabled,
};

static const TraceBufferOps trbe_unit_ops = {
    .is_enabled = trbe_is_enabled,
    .room = trbe_room,
    .receive = trbe_receive,
    .trigger = trbe_trigger,
};

static bool trbe_component_is_enabled(CoreSightComponent *c)
{
    return trbe_is_enabled(CORESIGHT_TRBE(c));
}

static void trbe_get_fill(CoreSightComponent *c, uint64_t *used, uint64_t *size)
{
    TRBEState *s = CORESIGHT_TRBE(c);

    *used = *size = 0;
    if (trbe_pointer_is_inside(s)) {
        *size = trbe_limit(s) - s->regs[ARM_TRBBASER];
        *used = FIELD_EX64(s->regs[ARM_TRBSR], TRBSR, WRAP) ?
                *size : s->regs[ARM_TRBPTR] - s->regs[ARM_TRBBASER];
    }
}

static ResettablePhases trbe_parent_phases;

static void trbe_reset_hold(Object *obj, ResetType type)
{
    TRBEState *s = CORESIGHT_TRBE(obj);

    trbe_parent_phases.hold(obj, type);
    memset(s->regs, 0, sizeof(s->regs));
    s->overwrite_bytes = s->past_limit_bytes = 0;
    s->undrained = s->just_disabled = false;
    arm_trace_expect_dsb(s->source->port, false);
    qemu_irq_lower(s->irq);
}

static void trbe_init(Object *obj)
{
    TRBEState *s = CORESIGHT_TRBE(obj);

    sysbus_init_irq(SYS_BUS_DEVICE(obj), &s->irq);
    fault_init(&s->spurious_irq, obj, TRACE_FAULT_KIND_SPURIOUS_IRQ, NULL);
    fault_init(&s->abort, obj, TRACE_FAULT_KIND_BUFFER_ABORT, NULL);
    fault_init(&s->context_loss, obj, TRACE_FAULT_KIND_CONTEXT_LOSS, NULL);
    fault_init(&s->no_restart_sync, obj, TRACE_FAULT_KIND_NO_RESTART_SYNC,
               NULL);
    fault_init(&s->fill_overwrite, obj, TRACE_FAULT_KIND_FILL_OVERWRITE, NULL);
    fault_init(&s->write_past_limit, obj, TRACE_FAULT_KIND_WRITE_PAST_LIMIT,
               NULL);
    fault_init(&s->parent_obj.slow, obj, TRACE_FAULT_KIND_SLOW, NULL);
}

static void trbe_realize(DeviceState *dev, Error **errp)
{
    TRBEState *s = CORESIGHT_TRBE(dev);

    if (!s->source || !s->source->port || s->source->buffer) {
        error_setg(errp, "a TRBE needs an ETE of its own as its source");
        return;
    }
    if (s->alignment > MAX_ALIGNMENT) {
        error_setg(errp, "alignment is %u, but must be from 0 to %u",
                   s->alignment, MAX_ALIGNMENT);
        return;
    }
    arm_hub_attach(&s->client, s->source->cpu, &trbe_hub_ops);
    arm_profile_offer(s->client.cpu,
                      ARM_EVENT_RANGE(BUFFER_WRAP, BUFFER_TRIGGER));
    s->source->buffer_ops = &trbe_unit_ops;
    s->source->buffer = s;
    arm_trace_attach_buffer(s->source->port, &trbe_cpu_ops, s);
}

static const VMStateDescription vmstate_trbe = {
    .name = TYPE_CORESIGHT_TRBE,
    .version_id = 1,
    .minimum_version_id = 1,
    .fields = (const VMStateField[]) {
        VMSTATE_CORESIGHT_COMPONENT(parent_obj, TRBEState),
        VMSTATE_UINT64_ARRAY(regs, TRBEState, ARM_TRBIDR),
        VMSTATE_END_OF_LIST()
    }
};

static const Property trbe_properties[] = {
    DEFINE_PROP_LINK("source", TRBEState, source, TYPE_CORESIGHT_ETE,
                     TraceUnit *),
    DEFINE_PROP_UINT8("alignment", TRBEState, alignment, 0),
};

static void trbe_class_init(ObjectClass *klass, ClassData *data)
{
    DeviceClass *dc = DEVICE_CLASS(klass);
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_CLASS(klass);

    dc->desc = "Trace Buffer Extension";
    dc->realize = trbe_realize;
    dc->vmsd = &vmstate_trbe;
    device_class_set_props(dc, trbe_properties);
    resettable_class_set_parent_phases(RESETTABLE_CLASS(klass), NULL,
                                       trbe_reset_hold, NULL,
                                       &trbe_parent_phases);
    cc->is_enabled = trbe_component_is_enabled;
    cc->get_fill = trbe_get_fill;
}

static const TypeInfo trbe_types[] = {
    {
        .name = TYPE_CORESIGHT_TRBE,
        .parent = TYPE_CORESIGHT_COMPONENT,
        .instance_size = sizeof(TRBEState),
        .instance_init = trbe_init,
        .class_init = trbe_class_init,
    },
};

DEFINE_TYPES(trbe_types)
