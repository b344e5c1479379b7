/*
 * PC sampling through an Arm CPU's external debug interface
 *
 * A sample does not stop the CPU, so that a stuck one can be sampled too. It is
 * the PC as TCG last stored it: the start of the block that is running. There
 * is no halting debug, and the OS lock here is not the CPU's OSLAR_EL1.
 *
 * The reference is the Arm Architecture Reference Manual for A-profile
 * (Arm DDI 0487).
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "compat/qemu-series.h"
#include "hw/coresight/component-types.h"
#include "target/arm/hwtrace/hub.h"

REG32(EDPCSRLO, 0x0a0)
REG32(EDCIDSR, 0x0a4)
REG32(EDVIDSR, 0x0a8)
    FIELD(EDVIDSR, VMID, 0, 8)
    FIELD(EDVIDSR, HV, 28, 1)
    FIELD(EDVIDSR, E3, 29, 1)
    FIELD(EDVIDSR, E2, 30, 1)
    FIELD(EDVIDSR, NS, 31, 1)
REG32(EDPCSRHI, 0x0ac)
REG32(EDOSLAR, 0x300)
    FIELD(EDOSLAR, OSLK, 0, 1)
REG32(EDPRCR, 0x310)
    FIELD(EDPRCR, CORENPDRQ, 0, 1)
    FIELD(EDPRCR, COREPURQ, 3, 1)
REG32(EDPRSR, 0x314)
    FIELD(EDPRSR, PU, 0, 1)
    FIELD(EDPRSR, OSLK, 5, 1)
REG32(EDMIDR, 0xd00)
REG64(EDPFR, 0xd20)
REG64(EDDFR, 0xd28)

#define PID_ARM 0x000bb000
#define NO_SAMPLE 0xffffffff
#define DEVID_PC_CID_AND_VID 3
#define DEVID1_NO_PC_OFFSET 1

OBJECT_DECLARE_SIMPLE_TYPE(CoreSightCPUDebug, CORESIGHT_CPU_DEBUG)

struct CoreSightCPUDebug {
    CoreSightComponent parent_obj;

    Object *cpu;
    ARMHubClient client;

    bool os_locked;
    uint32_t edprcr;

    /* The rest of the last sample. */
    uint32_t pc_high;
    uint32_t context_id;
    uint32_t edvidsr;
};

static uint32_t cpu_debug_edvidsr(const ARMHubSample *sample)
{
    uint32_t value = 0;

    if (sample->el < 2) {
        value = FIELD_DP32(value, EDVIDSR, VMID, sample->vmid);
    }
    value = FIELD_DP32(value, EDVIDSR, HV, sample->aarch64);
    value = FIELD_DP32(value, EDVIDSR, E3, sample->el == 3);
    value = FIELD_DP32(value, EDVIDSR, E2, sample->el == 2);
    return FIELD_DP32(value, EDVIDSR, NS, !sample->secure);
}

static uint32_t cpu_debug_take_sample(CoreSightCPUDebug *s)
{
    ARMHubSample sample = arm_hub_sample(&s->client);

    if (s->os_locked) {
        coresight_misuse(&s->parent_obj, A_EDPCSRLO, MISUSE_OS_LOCKED);
        return NO_SAMPLE;
    }
    if (!sample.powered) {
        return NO_SAMPLE;
    }
    /* The software lock takes the side effects from a read. */
    if (!s->parent_obj.locked) {
        s->pc_high = sample.pc >> 32;
        s->context_id = sample.context_id;
        s->edvidsr = cpu_debug_edvidsr(&sample);
    }
    return sample.pc;
}

/* The sample's registers are part of the core, and reset with it. */
static void cpu_debug_forget_sample(ARMHubClient *client)
{
    CoreSightCPUDebug *s = container_of(client, CoreSightCPUDebug, client);

    s->pc_high = 0;
    s->context_id = 0;
    s->edvidsr = 0;
}

static const ARMHubOps cpu_debug_hub_ops = {
    .before_reset = cpu_debug_forget_sample,
};

static bool cpu_debug_core_is_up(CoreSightCPUDebug *s)
{
    return arm_hub_sample(&s->client).powered ||
           FIELD_EX32(s->edprcr, EDPRCR, COREPURQ);
}

static bool cpu_debug_is_powered(CoreSightComponent *c, hwaddr offset)
{
    CoreSightCPUDebug *s = CORESIGHT_CPU_DEBUG(c);

    return offset > A_EDOSLAR || !arm_hub_has_lost_power(s->cpu) ||
           FIELD_EX32(s->edprcr, EDPRCR, COREPURQ);
}

static bool cpu_debug_read(CoreSightComponent *c, hwaddr offset,
                           uint32_t *value)
{
    CoreSightCPUDebug *s = CORESIGHT_CPU_DEBUG(c);

    switch (offset) {
    case A_EDPCSRLO:
        *value = cpu_debug_take_sample(s);
        return true;
    case A_EDCIDSR:
        *value = s->context_id;
        return true;
    case A_EDVIDSR:
        *value = s->edvidsr;
        return true;
    case A_EDPCSRHI:
        *value = s->pc_high;
        return true;
    case A_EDPRCR:
        *value = s->edprcr;
        return true;
    case A_EDPRSR:
        *value = FIELD_DP32(0, EDPRSR, PU, cpu_debug_core_is_up(s)) |
                 FIELD_DP32(0, EDPRSR, OSLK, s->os_locked);
        return true;
    case A_EDMIDR:
        *value = arm_hub_features(s->cpu).midr;
        return true;
    case A_EDPFR:
    case A_EDPFR + 4:
        *value = arm_hub_features(s->cpu).pfr >> (offset - A_EDPFR) * 8;
        return true;
    case A_EDDFR:
    case A_EDDFR + 4:
        *value = arm_hub_features(s->cpu).dfr >> (offset - A_EDDFR) * 8;
        return true;
    default:
        return false;
    }
}

static bool cpu_debug_write(CoreSightComponent *c, hwaddr offset,
                            uint32_t value)
{
    CoreSightCPUDebug *s = CORESIGHT_CPU_DEBUG(c);

    switch (offset) {
    case A_EDOSLAR:
        s->os_locked = FIELD_EX32(value, EDOSLAR, OSLK);
        return true;
    case A_EDPRCR:
        s->edprcr = value & (R_EDPRCR_CORENPDRQ_MASK | R_EDPRCR_COREPURQ_MASK);
        return true;
    default:
        return false;
    }
}

static bool cpu_debug_is_enabled(CoreSightComponent *c)
{
    return !CORESIGHT_CPU_DEBUG(c)->os_locked;
}

static ResettablePhases cpu_debug_parent_phases;

static void cpu_debug_reset_hold(Object *obj, ResetType type)
{
    CoreSightCPUDebug *s = CORESIGHT_CPU_DEBUG(obj);

    cpu_debug_parent_phases.hold(obj, type);
    s->os_locked = true;
    s->edprcr = 0;
    cpu_debug_forget_sample(&s->client);
}

static void cpu_debug_init(Object *obj)
{
    CORESIGHT_COMPONENT(obj)->id = (CoreSightIdentity) {
        .devarch = 0x47706a15,
        .devid = DEVID_PC_CID_AND_VID,
        .devid1 = DEVID1_NO_PC_OFFSET,
        .devtype = 0x15,
        .authstatus = 0x0e,         /* non-invasive debug alone is enabled */
    };
}

/* A Cortex-A53's, A57's or A72's: Linux binds to few others. */
static uint32_t cpu_debug_default_pid(const ARMHubFeatures *cpu)
{
    unsigned part = arm_hub_cpu_part(cpu);

    return PID_ARM | (part == 0xd03 || part == 0xd08 ? part : 0xd07);
}

static void cpu_debug_realize(DeviceState *dev, Error **errp)
{
    CoreSightCPUDebug *s = CORESIGHT_CPU_DEBUG(dev);
    CoreSightIdentity *id = &s->parent_obj.id;
    ARMHubFeatures cpu;

    if (!s->cpu) {
        error_setg(errp, "the \"cpu\" link is not set");
        return;
    }
    arm_hub_attach(&s->client, s->cpu, &cpu_debug_hub_ops);
    cpu = arm_hub_features(s->cpu);
    id->pid = id->pid ?: cpu_debug_default_pid(&cpu);
    id->devaff = cpu.mpidr;
}

static const RegisterName cpu_debug_names[] = {
    REGISTER_NAME(EDPCSRLO), REGISTER_NAME(EDOSLAR), REGISTER_NAME(EDPRCR),
    { }
};

static const VMStateDescription vmstate_cpu_debug = {
    .name = TYPE_CORESIGHT_CPU_DEBUG,
    .version_id = 1,
    .minimum_version_id = 1,
    .fields = (const VMStateField[]) {
        VMSTATE_CORESIGHT_COMPONENT(parent_obj, CoreSightCPUDebug),
        VMSTATE_BOOL(os_locked, CoreSightCPUDebug),
        VMSTATE_UINT32(edprcr, CoreSightCPUDebug),
        VMSTATE_UINT32(pc_high, CoreSightCPUDebug),
        VMSTATE_UINT32(context_id, CoreSightCPUDebug),
        VMSTATE_UINT32(edvidsr, CoreSightCPUDebug),
        VMSTATE_END_OF_LIST()
    }
};

static const Property cpu_debug_properties[] = {
    DEFINE_PROP_LINK("cpu", CoreSightCPUDebug, cpu, TYPE_ARM_CPU, Object *),
};

static void cpu_debug_class_init(ObjectClass *klass, ClassData *data)
{
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_CLASS(klass);
    DeviceClass *dc = DEVICE_CLASS(klass);

    cc->read = cpu_debug_read;
    cc->write = cpu_debug_write;
    cc->is_enabled = cpu_debug_is_enabled;
    cc->is_powered = cpu_debug_is_powered;
    cc->register_names = cpu_debug_names;
    dc->realize = cpu_debug_realize;
    dc->vmsd = &vmstate_cpu_debug;
    device_class_set_props(dc, cpu_debug_properties);
    resettable_class_set_parent_phases(RESETTABLE_CLASS(klass), NULL,
                                       cpu_debug_reset_hold, NULL,
                                       &cpu_debug_parent_phases);
}

static const TypeInfo cpu_debug_types[] = {
    {
        .name = TYPE_CORESIGHT_CPU_DEBUG,
        .parent = TYPE_CORESIGHT_COMPONENT,
        .instance_size = sizeof(CoreSightCPUDebug),
        .instance_init = cpu_debug_init,
        .class_init = cpu_debug_class_init,
    },
};

DEFINE_TYPES(cpu_debug_types)
