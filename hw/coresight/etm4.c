/*
 * ETMv4 and ETE trace units
 *
 * One register map serves three devices: ETMv4 in memory, ETMv4 in system
 * registers, and ETE. The ID registers follow from the CPU, and advertise only
 * what is modelled: no data trace, Q elements, speculation or stalling.
 *
 * The architecture leaves it unpredictable what a write to the configuration
 * does while the unit is not idle. Here it is reported and ignored.
 *
 * The references are the ETMv4 Architecture Specification (Arm IHI 0064) and,
 * for ETE, the Arm Architecture Reference Manual for A-profile (Arm DDI 0487).
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "compat/qemu-series.h"
#include "hw/coresight/etm4.h"

/* Branch broadcast, cycle counts, return stack, 4 events, 64-bit timestamps */
#define IDR0 0x28000ea1
#define IDR1_ETM4 0x4100f400
#define IDR1_ETE 0x4100fff0
#define CCSIZE_20_BITS 8
#define MIN_CYCLE_THRESHOLD 4
#define ETE_UNIFIED_INPUTS 0x1ff

#define DEVARCH_ETM4 0x47704a13
#define DEVARCH_ETE 0x47705a13
FIELD(DEVARCH, REVISION, 16, 4)

#define PID_ARM 0x000bb000
#define PART_CORTEX_A57 0x95e
#define PART_CORTEX_A72 0x95a

#define NOT_A_SYSREG BIT(0)
#define NOT_IN_ETM4 BIT(1)
#define NOT_IN_ETE BIT(2)
#define READ_ONLY BIT(3)
#define WRITE_ONLY BIT(4)
#define WIDE BIT(5)

typedef struct ETM4Register {
    const char *name;
    hwaddr offset;
    uint64_t writable;
    uint8_t flags;
    uint8_t first;              /* a bank's first number */
    uint8_t count;              /* 0 if it is not a bank */
} ETM4Register;

#define REGISTER(reg, ...) { #reg, A_##reg, __VA_ARGS__ }

static const ETM4Register registers[] = {
    REGISTER(TRCPRGCTLR, 0x1),
    REGISTER(TRCPROCSELR, 0, NOT_IN_ETE),
    REGISTER(TRCSTATR, 0, READ_ONLY),
    REGISTER(TRCCONFIGR, 0x98d8),
    REGISTER(TRCAUXCTLR, 0),
    REGISTER(TRCEVENTCTL0R, 0x9f9f9f9f),
    REGISTER(TRCEVENTCTL1R, 0x80f),
    REGISTER(TRCRSR, 0x1f0f, NOT_IN_ETM4),
    REGISTER(TRCSTALLCTLR, 0, NOT_A_SYSREG),
    REGISTER(TRCTSCTLR, 0x9f),
    REGISTER(TRCSYNCPR, 0x1f),
    REGISTER(TRCCCCTLR, 0xfff),
    REGISTER(TRCBBCTLR, 0x10f),
    REGISTER(TRCTRACEIDR, 0x7f),
    REGISTER(TRCVICTLR, 0x7f069f),
    REGISTER(TRCVIIECTLR, 0xf000f),
    REGISTER(TRCVISSCTLR, 0xff00ff),
    REGISTER(TRCSEQEVR, 0x9f9f, .count = FILTER_STATES - 1),
    REGISTER(TRCSEQRSTEVR, 0x9f),
    REGISTER(TRCSEQSTR, 0x3),
    REGISTER(TRCEXTINSELR, 0xffffffff, NOT_IN_ETE),
    REGISTER(TRCEXTINSELR, 0xffff, NOT_IN_ETM4, .count = FILTER_INPUTS),
    REGISTER(TRCCNTRLDVR, 0xffff, .count = FILTER_COUNTERS),
    REGISTER(TRCCNTCTLR, 0x39f9f, .count = FILTER_COUNTERS),
    REGISTER(TRCCNTVR, 0xffff, .count = FILTER_COUNTERS),
    { "TRCIDR", A_TRCIDR8, 0, READ_ONLY, .first = 8, .count = 6 },
    REGISTER(TRCIMSPEC0, 0),
    { "TRCIDR", A_TRCIDR0, 0, READ_ONLY, .count = 8 },
    /* The first two selectors are the constants false and true. */
    { "TRCRSCTLR", A_TRCRSCTLR + 8, 0x3fffff, .first = 2,
      .count = ETM4_SELECTORS - 2 },
    REGISTER(TRCSSCCR, 0x10f00ff, .count = 1),
    REGISTER(TRCSSCSR, R_TRCSSCSR_STATUS_MASK, .count = 1),
    REGISTER(TRCOSLAR, 0, WRITE_ONLY | NOT_IN_ETE),
    REGISTER(TRCOSLSR, 0, READ_ONLY),
    REGISTER(TRCPDCR, 0x8, NOT_A_SYSREG),
    REGISTER(TRCPDSR, 0, READ_ONLY | NOT_A_SYSREG),
    REGISTER(TRCACVR, UINT64_MAX, WIDE, .count = FILTER_ADDRESSES),
    REGISTER(TRCACATR, 0x7f0c, WIDE, .count = FILTER_ADDRESSES),
    REGISTER(TRCCIDCVR, UINT32_MAX, WIDE, .count = 1),
    REGISTER(TRCVMIDCVR, UINT32_MAX, WIDE, .count = 1),
    REGISTER(TRCCIDCCTLR0, 0xf),
    REGISTER(TRCVMIDCCTLR0, 0xf),
    /* The base class has these; they are here to get system registers. */
    { "TRCCLAIMSET", 0xfa0 },
    { "TRCCLAIMCLR", 0xfa4 },
    { "TRCAUTHSTATUS", 0xfb8, 0, READ_ONLY },
    { "TRCDEVARCH", 0xfbc, 0, READ_ONLY },
    { "TRCDEVID", 0xfc8, 0, READ_ONLY },
};

static unsigned etm4_register_size(const ETM4Register *reg)
{
    return reg->flags & WIDE ? 8 : 4;
}

/* The register, or bank of them, that @offset lies in. */
static const ETM4Register *etm4_find_register(ETM4State *s, hwaddr offset)
{
    for (int i = 0; i < ARRAY_SIZE(registers); i++) {
        const ETM4Register *reg = &registers[i];
        unsigned count = s->is_ete && reg->offset == A_TRCEXTINSELR ?
                         s->input_selectors : MAX(reg->count, 1);

        if (offset - reg->offset < count * etm4_register_size(reg) &&
            !(reg->flags & (s->is_ete ? NOT_IN_ETE : NOT_IN_ETM4))) {
            return reg;
        }
    }
    return NULL;
}

static bool etm4_describe(TraceUnit *unit, unsigned offset,
                          ARMTraceRegister *sysreg)
{
    const ETM4Register *reg = etm4_find_register(CORESIGHT_ETM4_COMMON(unit),
                                                 offset);

    if (!reg || (reg->flags & NOT_A_SYSREG) ||
        offset % etm4_register_size(reg)) {
        return false;
    }
    if (reg->count) {
        unsigned n = reg->first +
                     (offset - reg->offset) / etm4_register_size(reg);

        snprintf(sysreg->name, sizeof(sysreg->name), "%s%u", reg->name, n);
    } else {
        g_strlcpy(sysreg->name, reg->name, sizeof(sysreg->name));
    }
    sysreg->readable = !(reg->flags & WRITE_ONLY);
    sysreg->writable = !(reg->flags & READ_ONLY);
    return true;
}

static const char *etm4_register_name(CoreSightComponent *c, hwaddr offset)
{
    const ETM4Register *reg = etm4_find_register(CORESIGHT_ETM4_COMMON(c),
                                                 offset);

    return reg ? reg->name : NULL;
}

static bool etm4_is_64bit(TraceUnit *unit, unsigned offset)
{
    return etm4_find_register(CORESIGHT_ETM4_COMMON(unit), offset)->flags &
           WIDE;
}

static bool etm4_is_os_locked(ETM4State *s)
{
    return s->is_ete ? arm_trace_os_locked(s->parent_obj.port) : s->os_locked;
}

static bool etm4_is_programmed(TraceUnit *unit)
{
    ETM4State *s = CORESIGHT_ETM4_COMMON(unit);

    return ARRAY_FIELD_EX32(s->regs, TRCPRGCTLR, EN) && !etm4_is_os_locked(s);
}

static uint8_t etm4_trace_id(CoreSightComponent *c)
{
    return CORESIGHT_ETM4_COMMON(c)->regs[R_TRCTRACEIDR];
}

/* The access to @offset needs an ISB after any of these @writes. */
static void etm4_check_synchronized(ETM4State *s, hwaddr offset,
                                    unsigned writes)
{
    if (arm_trace_unit_writes_since_sync(s->parent_obj.port) & writes) {
        coresight_misuse(CORESIGHT_COMPONENT(s), offset, MISUSE_MISSING_ISB);
    }
}

static bool etm4_read(CoreSightComponent *c, hwaddr offset, uint32_t *value)
{
    ETM4State *s = CORESIGHT_ETM4_COMMON(c);
    TraceUnit *unit = &s->parent_obj;
    const ETM4Register *reg = etm4_find_register(s, offset);

    if (!reg || (reg->flags & WRITE_ONLY)) {
        return false;
    }
    switch (offset) {
    case A_TRCSTATR:
        etm4_check_synchronized(s, offset, ARM_TRACE_UNIT_SWITCH);
        *value = trace_unit_poll_idle(unit, offset) ?
                 R_TRCSTATR_IDLE_MASK | R_TRCSTATR_PMSTABLE_MASK : 0;
        break;
    case A_TRCOSLSR:
        *value = FIELD_DP32(s->is_ete ? R_TRCOSLSR_CPU_LOCK_MASK :
                                        R_TRCOSLSR_OWN_LOCK_MASK,
                            TRCOSLSR, OSLK, etm4_is_os_locked(s));
        break;
    case A_TRCPDSR:
        *value = trace_unit_read_pdsr(unit, etm4_is_os_locked(s));
        break;
    default:
        trace_unit_refresh_state(unit);
        *value = s->regs[offset / 4];
        break;
    }
    return true;
}

/* The bits of TRCCONFIGR that read as one. */
static uint32_t etm4_reserved_options(ETM4State *s)
{
    return FIELD_DP32(1, TRCCONFIGR, VMIDOPT,
                      ARRAY_FIELD_EX32(s->regs, TRCIDR2, VMIDOPT) ==
                      ETM4_VMIDOPT_ALWAYS);
}

static void etm4_write_control(ETM4State *s, bool enable)
{
    TraceUnit *unit = &s->parent_obj;

    s->regs[R_TRCPRGCTLR] = FIELD_DP32(0, TRCPRGCTLR, EN, enable);
    unit->enabled_under_lock = enable && etm4_is_os_locked(s);
    if (etm4_is_programmed(unit)) {
        etm4_check_synchronized(s, A_TRCPRGCTLR, ARM_TRACE_UNIT_SETTING);
    }
    trace_unit_switch(unit);
}

static bool etm4_write(CoreSightComponent *c, hwaddr offset, uint32_t value)
{
    ETM4State *s = CORESIGHT_ETM4_COMMON(c);
    TraceUnit *unit = &s->parent_obj;
    const ETM4Register *reg = etm4_find_register(s, offset);
    uint32_t writable;

    if (!reg || (reg->flags & READ_ONLY)) {
        return false;
    }
    if (offset == A_TRCOSLAR) {
        s->os_locked = value & 1;
    } else if (offset == A_TRCPRGCTLR) {
        etm4_write_control(s, FIELD_EX32(value, TRCPRGCTLR, EN));
    } else if (offset == A_TRCPDCR || trace_unit_is_idle(unit)) {
        writable = reg->writable >> offset % etm4_register_size(reg) * 8;
        if (offset == A_TRCCONFIGR) {
            value |= etm4_reserved_options(s);
        }
        s->regs[offset / 4] = (s->regs[offset / 4] & ~writable) |
                              (value & writable);
    } else {
        coresight_misuse(c, offset, MISUSE_UNIT_NOT_IDLE);
    }
    trace_unit_update(unit);
    return true;
}

/* Decoders take pointer authentication branches as waypoints from v4.4. */
static unsigned etm4_minor_version(ETM4State *s)
{
    const ARMHubFeatures *cpu = &s->parent_obj.features;

    if (cpu->pauth || CORESIGHT_TRACE_UNIT_GET_CLASS(s)->access !=
                      ARM_TRACE_MEMORY_MAPPED) {
        return 4;
    }
    return cpu->vhe ? 2 : 0;
}

static uint32_t etm4_implemented_levels(const ARMHubFeatures *cpu)
{
    uint32_t levels = FILTER_LEVEL(false, 0) | FILTER_LEVEL(false, 1);

    if (cpu->el2) {
        levels |= FILTER_LEVEL(false, 2);
    }
    if (cpu->el3) {
        levels |= FILTER_LEVEL(true, 0) | FILTER_LEVEL(true, 1) |
                  FILTER_LEVEL(true, 3) |
                  (cpu->secure_el2 ? FILTER_LEVEL(true, 2) : 0);
    }
    return levels;
}

static void etm4_set_id_registers(ETM4State *s)
{
    const ARMHubFeatures *cpu = &s->parent_obj.features;
    uint32_t *regs = s->regs;

    regs[R_TRCIDR0] = IDR0;
    regs[R_TRCIDR1] = s->is_ete ? IDR1_ETE :
                                  FIELD_DP32(IDR1_ETM4, TRCIDR1, MINOR,
                                             etm4_minor_version(s));

    ARRAY_FIELD_DP32(regs, TRCIDR2, IASIZE, cpu->aarch64 ? 8 : 4);
    ARRAY_FIELD_DP32(regs, TRCIDR2, CIDSIZE, 4);
    ARRAY_FIELD_DP32(regs, TRCIDR2, CCSIZE, CCSIZE_20_BITS);
    if (cpu->el2 && cpu->vhe) {
        ARRAY_FIELD_DP32(regs, TRCIDR2, VMIDSIZE, 4);
        ARRAY_FIELD_DP32(regs, TRCIDR2, VMIDOPT,
                         s->is_ete ? ETM4_VMIDOPT_ALWAYS :
                                     ETM4_VMIDOPT_SELECTABLE);
    } else {
        ARRAY_FIELD_DP32(regs, TRCIDR2, VMIDSIZE, cpu->el2);
    }

    ARRAY_FIELD_DP32(regs, TRCIDR3, CCITMIN, MIN_CYCLE_THRESHOLD);
    ARRAY_FIELD_DP32(regs, TRCIDR3, EXLEVEL, etm4_implemented_levels(cpu));

    ARRAY_FIELD_DP32(regs, TRCIDR4, NUMACPAIRS, FILTER_RANGES);
    ARRAY_FIELD_DP32(regs, TRCIDR4, NUMRSPAIR, ETM4_SELECTORS / 2 - 1);
    ARRAY_FIELD_DP32(regs, TRCIDR4, NUMSSCC, 1);
    ARRAY_FIELD_DP32(regs, TRCIDR4, NUMCIDC, 1);
    ARRAY_FIELD_DP32(regs, TRCIDR4, NUMVMIDC, cpu->el2);

    ARRAY_FIELD_DP32(regs, TRCIDR5, NUMEXTIN,
                     s->is_ete ? ETE_UNIFIED_INPUTS : FILTER_INPUTS);
    ARRAY_FIELD_DP32(regs, TRCIDR5, NUMEXTINSEL, s->input_selectors);
    ARRAY_FIELD_DP32(regs, TRCIDR5, TRACEIDSIZE, 7);
    ARRAY_FIELD_DP32(regs, TRCIDR5, ATBTRIG, 1);
    ARRAY_FIELD_DP32(regs, TRCIDR5, NUMSEQSTATE, FILTER_STATES);
    ARRAY_FIELD_DP32(regs, TRCIDR5, NUMCNTR, FILTER_COUNTERS);
}

static ResettablePhases etm4_parent_phases;

static void etm4_reset_hold(Object *obj, ResetType type)
{
    ETM4State *s = CORESIGHT_ETM4_COMMON(obj);

    etm4_parent_phases.hold(obj, type);
    memset(s->regs, 0, sizeof(s->regs));
    etm4_set_id_registers(s);
    s->regs[R_TRCCONFIGR] = etm4_reserved_options(s);
    s->regs[R_TRCSSCSR] = R_TRCSSCSR_INST_MASK;
    s->os_locked = true;
}

/* The older cores' units have part numbers of their own. */
static uint32_t etm4_default_pid(const ARMHubFeatures *cpu)
{
    unsigned part = arm_hub_cpu_part(cpu);

    switch (part) {
    case 0xd03:                     /* Cortex-A53 */
        return PID_ARM | 0x95d;
    case 0xd04:                     /* Cortex-A35 */
        return PID_ARM | 0x9da;
    case 0xd07:                     /* Cortex-A57 */
        return PID_ARM | PART_CORTEX_A57;
    case 0xd08:                     /* Cortex-A72 */
        return PID_ARM | PART_CORTEX_A72;
    default:
        return PID_ARM | part;
    }
}

static void etm4_realize(DeviceState *dev, Error **errp)
{
    ETM4State *s = CORESIGHT_ETM4_COMMON(dev);
    CoreSightIdentity *id = &CORESIGHT_COMPONENT(dev)->id;

    if (s->input_selectors > FILTER_INPUTS) {
        error_setg(errp, "input-selectors is %u, but must be from 0 to %u",
                   s->input_selectors, FILTER_INPUTS);
        return;
    }
    if (!trace_unit_realize(&s->parent_obj, errp)) {
        return;
    }
    id->devaff = s->parent_obj.features.mpidr;
    id->pid = id->pid ?: etm4_default_pid(&s->parent_obj.features);
    id->devarch = s->is_ete ? DEVARCH_ETE :
                              FIELD_DP32(DEVARCH_ETM4, DEVARCH, REVISION,
                                         etm4_minor_version(s));
}

static const VMStateDescription vmstate_etm4 = {
    .name = TYPE_CORESIGHT_ETM4,
    .version_id = 1,
    .minimum_version_id = 1,
    .pre_save = trace_unit_pre_save,
    .fields = (const VMStateField[]) {
        VMSTATE_UINT32_ARRAY(regs, ETM4State, ETM4_REGISTERS),
        VMSTATE_BOOL(os_locked, ETM4State),
        VMSTATE_TRACE_UNIT(parent_obj, ETM4State),
        VMSTATE_END_OF_LIST()
    }
};

static void etm4_common_class_init(ObjectClass *klass, ClassData *data)
{
    DeviceClass *dc = DEVICE_CLASS(klass);
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_CLASS(klass);
    TraceUnitClass *tc = CORESIGHT_TRACE_UNIT_CLASS(klass);

    dc->realize = etm4_realize;
    dc->vmsd = &vmstate_etm4;
    resettable_class_set_parent_phases(RESETTABLE_CLASS(klass), NULL,
                                       etm4_reset_hold, NULL,
                                       &etm4_parent_phases);
    cc->read = etm4_read;
    cc->write = etm4_write;
    cc->register_name = etm4_register_name;
    cc->trace_id = etm4_trace_id;
    tc->traces_aarch64 = true;
    tc->is_programmed = etm4_is_programmed;
    tc->configure = etm4_configure;
    tc->save_state = etm4_save_state;
    tc->describe = etm4_describe;
    tc->is_64bit = etm4_is_64bit;
}

static const IntegrationBit *etm4_integration(CoreSightComponent *c)
{
    static const IntegrationBit usual[] = {
        { 0xefc, 0, IT_DRIVE_VALID },   /* TRCITIATBOUTR */
        { 0xef4, 0, IT_SENSE_READY },   /* TRCITIATBINR */
        { }
    };
    static const IntegrationBit a57[] = {
        { 0xef8, 0, IT_DRIVE_VALID },   /* TRCITATBCTR0 */
        { 0xef0, 0, IT_SENSE_READY },   /* TRCITATBCTR2 */
        { 0xedc, 8, IT_DRIVE_TRIGGER, 0, FILTER_EVENTS - 1 }, /* TRCITMISCOUT */
        { 0xee0, 0, IT_SENSE_TRIGGER, 0, FILTER_INPUTS - 1 }, /* TRCITMISCIN */
        { }
    };
    unsigned part = coresight_part(c);

    return part == PART_CORTEX_A57 || part == PART_CORTEX_A72 ? a57 : usual;
}

static void etm4_class_init(ObjectClass *klass, ClassData *data)
{
    DEVICE_CLASS(klass)->desc = "CoreSight ETMv4 trace unit";
    CORESIGHT_COMPONENT_CLASS(klass)->integration = etm4_integration;
}

static void etm4_sysreg_class_init(ObjectClass *klass, ClassData *data)
{
    TraceUnitClass *tc = CORESIGHT_TRACE_UNIT_CLASS(klass);

    DEVICE_CLASS(klass)->desc = "ETMv4 trace unit with system registers";
    tc->access = ARM_TRACE_SYSTEM_REGISTERS;
    tc->needs_aarch64 = true;
}

static const Property ete_properties[] = {
    DEFINE_PROP_UINT8("input-selectors", ETM4State, input_selectors,
                      FILTER_INPUTS),
};

static void ete_class_init(ObjectClass *klass, ClassData *data)
{
    TraceUnitClass *tc = CORESIGHT_TRACE_UNIT_CLASS(klass);

    DEVICE_CLASS(klass)->desc = "Embedded Trace Extension";
    device_class_set_props(DEVICE_CLASS(klass), ete_properties);
    tc->access = ARM_TRACE_SYSTEM_REGISTERS_TRBE;
    tc->needs_aarch64 = true;
}

static void etm4_common_init(Object *obj)
{
    CORESIGHT_ETM4_COMMON(obj)->input_selectors = FILTER_INPUTS;
}

static void ete_init(Object *obj)
{
    CORESIGHT_ETM4_COMMON(obj)->is_ete = true;
}

static const TypeInfo etm4_types[] = {
    {
        .name = TYPE_CORESIGHT_ETM4_COMMON,
        .parent = TYPE_CORESIGHT_TRACE_UNIT,
        .abstract = true,
        .instance_size = sizeof(ETM4State),
        .instance_init = etm4_common_init,
        .class_init = etm4_common_class_init,
    }, {
        .name = TYPE_CORESIGHT_ETM4,
        .parent = TYPE_CORESIGHT_ETM4_COMMON,
        .class_init = etm4_class_init,
    }, {
        .name = TYPE_CORESIGHT_ETM4_SYSREG,
        .parent = TYPE_CORESIGHT_ETM4_COMMON,
        .class_init = etm4_sysreg_class_init,
    }, {
        .name = TYPE_CORESIGHT_ETE,
        .parent = TYPE_CORESIGHT_ETM4_COMMON,
        .instance_init = ete_init,
        .class_init = ete_class_init,
    },
};

DEFINE_TYPES(etm4_types)
