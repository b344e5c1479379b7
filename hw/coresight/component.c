/*
 * The base class of CoreSight components
 *
 * It owns the management registers at the top of the register frame: the
 * IDs, the software lock, the claim tags and the integration mode switch.
 *
 * The reference is the CoreSight Architecture Specification (Arm IHI 0029).
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/log.h"
#include "compat/qemu-series.h"
#include "hw/coresight/component-internal.h"
#include "hw/hwtrace/misuse.h"
#include "trace.h"

#define LOCK_KEY 0xc5acce55
#define CLAIM_TAGS 0xf
/* Each AUTHSTATUS field has a bit for "implemented" above one for "enabled". */
#define AUTH_IMPLEMENTED 0xaaaaaaaa
#define CID_CORESIGHT 0xb105900d
#define CID_ROM_TABLE 0xb105100d
#define JEP106_ARM_CONTINUATION 4
/* SoC-600's components, from its TPIU to its CATU, have no software lock. */
#define PART_SOC600_FIRST 0x9e7
#define PART_SOC600_LAST 0x9ee

const char *coresight_name(CoreSightComponent *c)
{
    return c->name ?: object_get_typename(OBJECT(c));
}

static const char *coresight_find_name(const RegisterName *names, hwaddr offset)
{
    for (; names && names->name; names++) {
        if (names->offset == offset) {
            return names->name;
        }
    }
    return NULL;
}

static const char *coresight_register_name(CoreSightComponent *c, hwaddr offset)
{
    static const RegisterName common[] = {
        REGISTER_NAME(ITCTRL), REGISTER_NAME(CLAIMSET), REGISTER_NAME(CLAIMCLR),
        { }
    };
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_GET_CLASS(c);

    return coresight_find_name(common, offset) ?:
           cc->register_name ? cc->register_name(c, offset)
                             : coresight_find_name(cc->register_names, offset);
}

void coresight_guest_error(CoreSightComponent *c, const char *fmt, ...)
{
    g_autofree char *message = NULL;
    va_list ap;

    if (!qemu_loglevel_mask(LOG_GUEST_ERROR)) {
        return;
    }
    va_start(ap, fmt);
    message = g_strdup_vprintf(fmt, ap);
    va_end(ap);
    qemu_log("%s: %s\n", coresight_name(c), message);
}

void coresight_misuse(CoreSightComponent *c, hwaddr offset,
                      TraceMisuseRule rule)
{
    const char *name = coresight_register_name(c, offset);
    g_autofree char *reg = g_strdup_printf("%s at 0x%03" HWADDR_PRIx,
                                           name ?: "the register", offset);

    misuse_report(DEVICE(c), coresight_name(c), reg, rule);
}

bool coresight_listens(CoreSightComponent *c, unsigned in_port)
{
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_GET_CLASS(c);

    return !cc->listens || cc->listens(c, in_port);
}

bool coresight_forwards(CoreSightComponent *c, unsigned out_port,
                        uint8_t trace_id)
{
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_GET_CLASS(c);

    return !cc->forwards || cc->forwards(c, out_port, trace_id);
}

uint8_t coresight_lend_id(CoreSightComponent *c, uint8_t trace_id)
{
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_GET_CLASS(c);

    return trace_id == ATB_ID_NONE && cc->trace_id ? cc->trace_id(c) : trace_id;
}

static bool coresight_has_lock(CoreSightComponent *c)
{
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_GET_CLASS(c);
    unsigned part = coresight_part(c);

    return !cc->is_rom_table && !cc->is_never_locked &&
           (part < PART_SOC600_FIRST || part > PART_SOC600_LAST);
}

bool coresight_dma(uint64_t address, void *data, size_t size, bool is_write)
{
    return address_space_rw(&address_space_memory, address,
                            (MemTxAttrs) { .memory = true }, data, size,
                            is_write) == MEMTX_OK;
}

bool coresight_always_enabled(CoreSightComponent *c)
{
    return true;
}

static bool coresight_read_id(CoreSightComponent *c, hwaddr offset,
                              uint32_t *value)
{
    bool is_rom_table = CORESIGHT_COMPONENT_GET_CLASS(c)->is_rom_table;

    switch (offset) {
    case A_DEVAFF0:
        *value = c->id.devaff;
        return true;
    case A_DEVAFF1:
        *value = c->id.devaff >> 32;
        return true;
    case A_AUTHSTATUS:
        *value = c->id.authstatus;
        if (fault_is_armed(&c->not_authorized)) {
            *value &= AUTH_IMPLEMENTED;
        }
        return true;
    case A_DEVARCH:
        *value = c->id.devarch;
        return true;
    case A_DEVID1:
        *value = c->id.devid1;
        return true;
    case A_DEVID:
        *value = c->id.devid;
        return true;
    case A_DEVTYPE:
        *value = c->id.devtype;
        return true;
    case A_PIDR4:
        *value = JEP106_ARM_CONTINUATION;
        return true;
    case A_DEVID2:
    case A_PIDR5 ... A_PIDR7:
        *value = 0;
        return true;
    case A_PIDR0 ... A_PIDR3:
        *value = extract32(c->id.pid, (offset - A_PIDR0) * 2, 8);
        return true;
    case A_CIDR0 ... A_CIDR3:
        *value = extract32(is_rom_table ? CID_ROM_TABLE : CID_CORESIGHT,
                           (offset - A_CIDR0) * 2, 8);
        return true;
    default:
        return false;
    }
}

static bool coresight_read_control(CoreSightComponent *c, hwaddr offset,
                                   uint32_t *value)
{
    switch (offset) {
    case A_ITCTRL:
        *value = c->integration_mode;
        return true;
    case A_CLAIMSET:
        *value = CLAIM_TAGS;
        return true;
    case A_CLAIMCLR:
        *value = c->claim;
        if (fault_is_armed(&c->external_claim)) {
            *value |= CLAIM_EXTERNAL;
        }
        return true;
    case A_LSR:
        *value = FIELD_DP32(0, LSR, IMPLEMENTED, coresight_has_lock(c)) |
                 FIELD_DP32(0, LSR, LOCKED, c->locked);
        return true;
    default:
        return false;
    }
}

static void coresight_clear_claim(CoreSightComponent *c, uint32_t tags)
{
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_GET_CLASS(c);

    if ((tags & CLAIM_EXTERNAL) && fault_is_armed(&c->external_claim)) {
        coresight_misuse(c, A_CLAIMCLR, MISUSE_DEBUGGER_CLAIM);
    } else if ((tags & c->claim & CLAIM_SELF_HOSTED) && c->driver_claims &&
               !cc->outlives_claim && cc->is_enabled(c)) {
        coresight_misuse(c, A_CLAIMCLR, MISUSE_UNCLAIMED);
    }
    c->claim &= ~tags;
}

static bool coresight_write_control(CoreSightComponent *c, hwaddr offset,
                                    uint32_t value)
{
    switch (offset) {
    case A_ITCTRL:
        c->integration_mode = FIELD_EX32(value, ITCTRL, IME);
        if (!c->integration_mode) {
            coresight_release_signals(c);
        }
        return true;
    case A_CLAIMSET:
        c->claim |= value & CLAIM_TAGS;
        c->driver_claims |= !!(value & CLAIM_SELF_HOSTED);
        return true;
    case A_CLAIMCLR:
        coresight_clear_claim(c, value);
        return true;
    case A_LAR:
        c->locked = value != LOCK_KEY && coresight_has_lock(c);
        return true;
    default:
        return false;
    }
}

bool coresight_read(CoreSightComponent *c, hwaddr offset, uint32_t *value)
{
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_GET_CLASS(c);
    bool ok;

    *value = 0;
    if (offset >= A_ITCTRL) {
        ok = coresight_read_id(c, offset, value) ||
             (!cc->is_rom_table && coresight_read_control(c, offset, value));
    } else {
        ok = coresight_integration_read(c, offset, value) ||
             (cc->read && cc->read(c, offset, value));
    }
    trace_coresight_read(coresight_name(c), offset, *value);
    return ok;
}

/* Software that has no use for claim tags need not set one. */
static void coresight_check_claim(CoreSightComponent *c, hwaddr offset)
{
    if (fault_is_armed(&c->external_claim)) {
        coresight_misuse(c, offset, MISUSE_DEBUGGER_CLAIM);
    } else if (c->driver_claims && !(c->claim & CLAIM_SELF_HOSTED)) {
        coresight_misuse(c, offset, MISUSE_UNCLAIMED);
    }
}

/* Claims and trace IDs are judged at the write that enables a component. */
static bool coresight_write_own(CoreSightComponent *c, hwaddr offset,
                                uint32_t value)
{
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_GET_CLASS(c);
    bool was_enabled = cc->is_enabled(c);

    if (!cc->write(c, offset, value)) {
        return false;
    }
    if (!was_enabled && cc->is_enabled(c)) {
        coresight_check_claim(c, offset);
        if (cc->trace_id) {
            coresight_check_trace_id(c, offset);
        }
    }
    return true;
}

bool coresight_write(CoreSightComponent *c, hwaddr offset, uint32_t value)
{
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_GET_CLASS(c);

    trace_coresight_write(coresight_name(c), offset, value);
    if (offset >= A_ITCTRL) {
        return !cc->is_rom_table && coresight_write_control(c, offset, value);
    }
    if (coresight_integration_write(c, offset, value)) {
        return true;
    }
    return cc->write && coresight_write_own(c, offset, value);
}

static void coresight_update_stale_claim(Object *obj)
{
    CoreSightComponent *c = CORESIGHT_COMPONENT(obj);

    c->claim &= ~CLAIM_SELF_HOSTED;
    if (fault_is_armed(&c->stale_claim)) {
        c->claim |= CLAIM_SELF_HOSTED;
    }
}

static void coresight_reset_hold(Object *obj, ResetType type)
{
    CoreSightComponent *c = CORESIGHT_COMPONENT(obj);

    trace_coresight_reset(coresight_name(c));
    c->locked = coresight_has_lock(c);
    c->integration_mode = false;
    c->claim = 0;
    c->driver_claims = false;
    coresight_update_stale_claim(obj);
    c->bytes_passed = 0;
    c->bytes_dropped = 0;
    coresight_release_signals(c);
    coresight_cancel_delay(c);
}

void coresight_lose_power(CoreSightComponent *c)
{
    uint64_t passed = c->bytes_passed, dropped = c->bytes_dropped;

    device_cold_reset(DEVICE(c));
    c->bytes_passed = passed;
    c->bytes_dropped = dropped;
}

static void coresight_component_init(Object *obj)
{
    CoreSightComponent *c = CORESIGHT_COMPONENT(obj);
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_GET_CLASS(c);

    c->inputs = CORESIGHT_BASIC_INPUTS;
    c->in = g_new0(ATBPort, c->inputs);
    if (cc->write) {
        fault_init(&c->external_claim, obj, TRACE_FAULT_KIND_EXTERNAL_CLAIM,
                   NULL);
        fault_init(&c->stale_claim, obj, TRACE_FAULT_KIND_STALE_CLAIM,
                   coresight_update_stale_claim);
    }
    if (cc->read) {
        coresight_init_frame(c);
    }
}

static void coresight_component_finalize(Object *obj)
{
    g_free(CORESIGHT_COMPONENT(obj)->in);
}

static const VMStateDescription vmstate_atb_port = {
    .name = "coresight-atb-port",
    .version_id = 1,
    .minimum_version_id = 1,
    .fields = (const VMStateField[]) {
        VMSTATE_BOOL(driven, ATBPort),
        VMSTATE_END_OF_LIST()
    }
};

static bool coresight_has_levels(void *opaque)
{
    CoreSightComponent *c = opaque;

    return c->clock_stopped || c->triggers_sensed || c->triggers_driven;
}

static const VMStateDescription vmstate_coresight_levels = {
    .name = TYPE_CORESIGHT_COMPONENT "/levels",
    .version_id = 1,
    .minimum_version_id = 1,
    .needed = coresight_has_levels,
    .fields = (const VMStateField[]) {
        VMSTATE_BOOL(clock_stopped, CoreSightComponent),
        VMSTATE_UINT32(triggers_sensed, CoreSightComponent),
        VMSTATE_UINT32(triggers_driven, CoreSightComponent),
        VMSTATE_END_OF_LIST()
    }
};

/* Earlier releases saved a lock for parts that have none. */
static int coresight_post_load(void *opaque, int version_id)
{
    CoreSightComponent *c = opaque;

    c->locked &= coresight_has_lock(c);
    return 0;
}

const VMStateDescription vmstate_coresight_component = {
    .name = TYPE_CORESIGHT_COMPONENT,
    .version_id = 1,
    .minimum_version_id = 1,
    .post_load = coresight_post_load,
    .fields = (const VMStateField[]) {
        VMSTATE_STRUCT_VARRAY_POINTER_KNOWN(in, CoreSightComponent,
                                            CORESIGHT_BASIC_INPUTS, 1,
                                            vmstate_atb_port, ATBPort),
        VMSTATE_STRUCT_ARRAY(out, CoreSightComponent, CORESIGHT_MAX_OUTPUTS, 1,
                             vmstate_atb_port, ATBPort),
        VMSTATE_BOOL(locked, CoreSightComponent),
        VMSTATE_BOOL(integration_mode, CoreSightComponent),
        VMSTATE_UINT32(claim, CoreSightComponent),
        VMSTATE_UINT64(bytes_passed, CoreSightComponent),
        VMSTATE_UINT64(bytes_dropped, CoreSightComponent),
        VMSTATE_END_OF_LIST()
    },
    .subsections = (const VMStateDescription * const []) {
        &vmstate_coresight_levels,
        NULL
    }
};

/* A subclass's instance_init runs later, and sets its own default ID. */
static const Property component_properties[] = {
    DEFINE_PROP_UINT32("pid", CoreSightComponent, id.pid, 0),
    DEFINE_PROP_STRING("name", CoreSightComponent, name),
};

static void coresight_component_class_init(ObjectClass *klass, ClassData *data)
{
    DeviceClass *dc = DEVICE_CLASS(klass);

    dc->vmsd = &vmstate_coresight_component;
    device_class_set_props(dc, component_properties);
    RESETTABLE_CLASS(klass)->phases.hold = coresight_reset_hold;
}

static const TypeInfo component_types[] = {
    {
        .name = TYPE_CORESIGHT_COMPONENT,
        .parent = TYPE_SYS_BUS_DEVICE,
        .abstract = true,
        .instance_size = sizeof(CoreSightComponent),
        .instance_init = coresight_component_init,
        .instance_finalize = coresight_component_finalize,
        .class_size = sizeof(CoreSightComponentClass),
        .class_init = coresight_component_class_init,
    },
};

DEFINE_TYPES(component_types)
