/*
 * ETMv3.5 and PTM trace units
 *
 * The two share a register map, which the property "cp14" also puts in the
 * CPU's coprocessor 14. Neither traces data or can stall the CPU. The trigger
 * is the unit's event 0, and its two external outputs are events 1 and 2.
 *
 * A write to the configuration while the unit is not idle is unpredictable.
 * Here it is reported and ignored.
 *
 * The references are the ETM Architecture Specification (Arm IHI 0014) and the
 * Program Flow Trace Architecture Specification (Arm IHI 0035).
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "compat/qemu-series.h"
#include "hw/coresight/etm3.h"

/* As on a Cortex-A7 and a Cortex-A15. */
#define PID_ETM3 0x000bb956
#define PID_PTM 0x000bb95f
#define ETMIDR_ETM3 0x410cf250
#define ETMIDR_PTM 0x411cf312

#define OS_LOCK_KEY 0xc5acce55
#define EVENT_MASK 0x1ffff
#define DEFAULT_SYNC_PERIOD 1024

typedef struct ETM3Register {
    const char *name;
    uint32_t writable;
    uint32_t reset;
    bool read_only;
} ETM3Register;

#define BANK(reg, count, ...) \
    [R_##reg ... R_##reg + (count) - 1] = { #reg, __VA_ARGS__ }
#define REGISTER(reg, ...) BANK(reg, 1, __VA_ARGS__)
#define EVENTS(reg, count) BANK(reg, count, EVENT_MASK, ETM3_EVENT_NEVER)

static const ETM3Register registers[ETM3_REGISTERS] = {
    REGISTER(ETMCR, 0x7023dd71,
             R_ETMCR_POWER_DOWN_MASK | R_ETMCR_PROGRAMMING_MASK),
    REGISTER(ETMCCR, .read_only = true),
    EVENTS(ETMTRIGGER, 1),
    REGISTER(ETMSR, R_ETMSR_STARTED_MASK | R_ETMSR_TRIGGERED_MASK),
    REGISTER(ETMSCR, .read_only = true),
    REGISTER(ETMTSSCR, 0xff00ff),
    REGISTER(ETMTECR2, 0xff),
    EVENTS(ETMTEEVR, 1),
    REGISTER(ETMTECR1, 0x300000f),
    REGISTER(ETMFFLR, 0),
    BANK(ETMACVR, FILTER_ADDRESSES, UINT32_MAX),
    BANK(ETMACTR, FILTER_ADDRESSES, 0xff9f),
    BANK(ETMCNTRLDVR, FILTER_COUNTERS, 0xffff),
    EVENTS(ETMCNTENR, FILTER_COUNTERS),
    EVENTS(ETMCNTRLDEVR, FILTER_COUNTERS),
    BANK(ETMCNTVR, FILTER_COUNTERS, 0xffff),
    EVENTS(ETMSQ12EVR, 1),
    EVENTS(ETMSQ21EVR, 1),
    EVENTS(ETMSQ23EVR, 1),
    EVENTS(ETMSQ31EVR, 1),
    EVENTS(ETMSQ32EVR, 1),
    EVENTS(ETMSQ13EVR, 1),
    REGISTER(ETMSQR, 0x3),
    EVENTS(ETMEXTOUTEVR, ETM3_OUTPUTS),
    REGISTER(ETMCIDCVR, UINT32_MAX),
    REGISTER(ETMCIDCMR, UINT32_MAX),
    REGISTER(ETMSYNCFR, 0xfff, DEFAULT_SYNC_PERIOD),
    REGISTER(ETMIDR, .read_only = true),
    REGISTER(ETMCCER, .read_only = true),
    REGISTER(ETMEXTINSELR, 0),
    EVENTS(ETMTSEVR, 1),
    REGISTER(ETMAUXCR, 0),
    REGISTER(ETMTRACEIDR, 0x7f),
    REGISTER(ETMIDR2, .read_only = true),
    REGISTER(ETMVMIDCVR, 0xff),
    REGISTER(ETMOSLAR, 0),
    REGISTER(ETMOSLSR, .read_only = true),
    REGISTER(ETMPDCR, 0x8),
    REGISTER(ETMPDSR, .read_only = true),
};

static const char *etm3_register_name(CoreSightComponent *c, hwaddr offset)
{
    return offset / 4 < ETM3_REGISTERS ? registers[offset / 4].name : NULL;
}

/* CP14 has the unit's own registers, and few of the management registers. */
static bool etm3_describe(TraceUnit *unit, unsigned offset,
                          ARMTraceRegister *reg)
{
    const char *name = etm3_register_name(&unit->parent_obj, offset);

    switch (offset) {
    case A_CLAIMSET:
    case A_CLAIMCLR:
        name = offset == A_CLAIMSET ? "ETMCLAIMSET" : "ETMCLAIMCLR";
        reg->writable = true;
        break;
    case A_AUTHSTATUS:
    case A_DEVID:
        name = offset == A_DEVID ? "ETMDEVID" : "ETMAUTHSTATUS";
        reg->writable = false;
        break;
    default:
        reg->writable = name && !registers[offset / 4].read_only;
        break;
    }
    reg->readable = offset != A_ETMOSLAR;
    g_strlcpy(reg->name, name ?: "", sizeof(reg->name));
    return name;
}

static bool etm3_is_programmed(TraceUnit *unit)
{
    ETM3State *s = CORESIGHT_ETM3_COMMON(unit);

    return !s->os_locked && !(s->regs[R_ETMCR] & (R_ETMCR_POWER_DOWN_MASK |
                                                  R_ETMCR_PROGRAMMING_MASK));
}

static uint8_t etm3_trace_id(CoreSightComponent *c)
{
    return CORESIGHT_ETM3_COMMON(c)->regs[R_ETMTRACEIDR];
}

static bool etm3_read(CoreSightComponent *c, hwaddr offset, uint32_t *value)
{
    ETM3State *s = CORESIGHT_ETM3_COMMON(c);
    TraceUnit *unit = &s->parent_obj;

    if (!etm3_register_name(c, offset) || offset == A_ETMOSLAR) {
        return false;
    }
    trace_unit_refresh_state(unit);
    switch (offset) {
    case A_ETMSR:
        *value = FIELD_DP32(s->regs[R_ETMSR], ETMSR, PROGRAMMING,
                            trace_unit_poll_idle(unit, offset));
        break;
    case A_ETMOSLSR:
        *value = FIELD_DP32(R_ETMOSLSR_IMPLEMENTED_MASK, ETMOSLSR, LOCKED,
                            s->os_locked);
        break;
    case A_ETMPDSR:
        *value = trace_unit_read_pdsr(unit, s->os_locked);
        break;
    default:
        *value = s->regs[offset / 4];
        break;
    }
    return true;
}

static void etm3_write_control(ETM3State *s, uint32_t value)
{
    uint32_t switches = R_ETMCR_POWER_DOWN_MASK | R_ETMCR_PROGRAMMING_MASK;
    uint32_t *control = &s->regs[R_ETMCR];

    value &= registers[R_ETMCR].writable &
             ~(s->is_ptm ? 0 : R_ETMCR_RETURN_STACK_MASK);
    if (((value ^ *control) & ~switches) &&
        !trace_unit_is_idle(&s->parent_obj)) {
        coresight_misuse(CORESIGHT_COMPONENT(s), A_ETMCR, MISUSE_UNIT_NOT_IDLE);
        value = (value & switches) | (*control & ~switches);
    }
    /* The trigger fires once for each time that the unit is programmed. */
    if ((*control & ~value) & R_ETMCR_PROGRAMMING_MASK) {
        ARRAY_FIELD_DP32(s->regs, ETMSR, TRIGGERED, 0);
    }
    s->parent_obj.enabled_under_lock = s->os_locked && !(value & switches);
    *control = value;
    trace_unit_switch(&s->parent_obj);
}

static bool etm3_write(CoreSightComponent *c, hwaddr offset, uint32_t value)
{
    ETM3State *s = CORESIGHT_ETM3_COMMON(c);
    TraceUnit *unit = &s->parent_obj;

    if (!etm3_register_name(c, offset) || registers[offset / 4].read_only) {
        return false;
    }
    if (offset == A_ETMOSLAR) {
        s->os_locked = value == OS_LOCK_KEY;
    } else if (offset == A_ETMCR) {
        etm3_write_control(s, value);
    } else if (offset == A_ETMPDCR || trace_unit_is_idle(unit)) {
        s->regs[offset / 4] = value & registers[offset / 4].writable;
    } else {
        coresight_misuse(c, offset, MISUSE_UNIT_NOT_IDLE);
    }
    trace_unit_update(unit);
    return true;
}

static void etm3_set_id_registers(ETM3State *s)
{
    uint32_t *regs = s->regs;

    regs[R_ETMIDR] = s->is_ptm ? ETMIDR_PTM : ETMIDR_ETM3;

    regs[R_ETMCCR] = R_ETMCCR_SEQUENCER_MASK | R_ETMCCR_START_STOP_MASK |
                     R_ETMCCR_SOFTWARE_ACCESS_MASK | R_ETMCCR_HAS_ETMIDR_MASK;
    ARRAY_FIELD_DP32(regs, ETMCCR, ADDRESS_PAIRS, FILTER_RANGES);
    ARRAY_FIELD_DP32(regs, ETMCCR, COUNTERS, FILTER_COUNTERS);
    ARRAY_FIELD_DP32(regs, ETMCCR, INPUTS, FILTER_INPUTS);
    ARRAY_FIELD_DP32(regs, ETMCCR, OUTPUTS, ETM3_OUTPUTS);
    ARRAY_FIELD_DP32(regs, ETMCCR, CONTEXT_IDS, 1);

    regs[R_ETMCCER] = R_ETMCCER_READABLE_MASK | R_ETMCCER_TIMESTAMP_MASK |
                      R_ETMCCER_TIMESTAMP_BINARY_MASK |
                      R_ETMCCER_TIMESTAMP_64_MASK |
                      R_ETMCCER_VIRTUALIZATION_MASK;
    ARRAY_FIELD_DP32(regs, ETMCCER, RETURN_STACK, s->is_ptm);
}

static ResettablePhases etm3_parent_phases;

static void etm3_reset_hold(Object *obj, ResetType type)
{
    ETM3State *s = CORESIGHT_ETM3_COMMON(obj);

    etm3_parent_phases.hold(obj, type);
    for (int i = 0; i < ETM3_REGISTERS; i++) {
        s->regs[i] = registers[i].reset;
    }
    etm3_set_id_registers(s);
    s->os_locked = true;
}

static void etm3_realize(DeviceState *dev, Error **errp)
{
    trace_unit_realize(CORESIGHT_TRACE_UNIT(dev), errp);
}

static const VMStateDescription vmstate_etm3 = {
    .name = TYPE_CORESIGHT_ETM3,
    .version_id = 1,
    .minimum_version_id = 1,
    .pre_save = trace_unit_pre_save,
    .fields = (const VMStateField[]) {
        VMSTATE_UINT32_ARRAY(regs, ETM3State, ETM3_REGISTERS),
        VMSTATE_BOOL(os_locked, ETM3State),
        VMSTATE_TRACE_UNIT(parent_obj, ETM3State),
        VMSTATE_END_OF_LIST()
    }
};

static const IntegrationBit *etm3_integration(CoreSightComponent *c)
{
    static const IntegrationBit bits[] = {
        { 0xef8, 0, IT_DRIVE_VALID },                           /* ITATBCTR0 */
        { 0xef0, 0, IT_SENSE_READY },                           /* ITATBCTR2 */
        { 0xee8, 0, IT_DRIVE_TRIGGER, 0 },                      /* ITTRIGGER */
        { 0xedc, 8, IT_DRIVE_TRIGGER, 1, ETM3_OUTPUTS - 1 },    /* ITMISCOUT */
        { 0xee0, 0, IT_SENSE_TRIGGER, 0, FILTER_INPUTS - 1 },   /* ITMISCIN */
        { }
    };

    return bits;
}

static const Property etm3_properties[] = {
    DEFINE_PROP_BOOL("cp14", TraceUnit, has_cp14, false),
};

static void etm3_common_class_init(ObjectClass *klass, ClassData *data)
{
    DeviceClass *dc = DEVICE_CLASS(klass);
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_CLASS(klass);
    TraceUnitClass *tc = CORESIGHT_TRACE_UNIT_CLASS(klass);

    dc->realize = etm3_realize;
    dc->vmsd = &vmstate_etm3;
    device_class_set_props(dc, etm3_properties);
    resettable_class_set_parent_phases(RESETTABLE_CLASS(klass), NULL,
                                       etm3_reset_hold, NULL,
                                       &etm3_parent_phases);
    cc->read = etm3_read;
    cc->write = etm3_write;
    cc->register_name = etm3_register_name;
    cc->trace_id = etm3_trace_id;
    cc->integration = etm3_integration;
    tc->is_programmed = etm3_is_programmed;
    tc->describe = etm3_describe;
    tc->configure = etm3_configure;
    tc->save_state = etm3_save_state;
}

static void etm3_init(Object *obj)
{
    CORESIGHT_COMPONENT(obj)->id.pid = PID_ETM3;
}

static void ptm_init(Object *obj)
{
    CORESIGHT_COMPONENT(obj)->id.pid = PID_PTM;
    CORESIGHT_ETM3_COMMON(obj)->is_ptm = true;
}

static const TypeInfo etm3_types[] = {
    {
        .name = TYPE_CORESIGHT_ETM3_COMMON,
        .parent = TYPE_CORESIGHT_TRACE_UNIT,
        .abstract = true,
        .instance_size = sizeof(ETM3State),
        .class_init = etm3_common_class_init,
    }, {
        .name = TYPE_CORESIGHT_ETM3,
        .parent = TYPE_CORESIGHT_ETM3_COMMON,
        .instance_init = etm3_init,
    }, {
        .name = TYPE_CORESIGHT_PTM,
        .parent = TYPE_CORESIGHT_ETM3_COMMON,
        .instance_init = ptm_init,
    },
};

DEFINE_TYPES(etm3_types)
