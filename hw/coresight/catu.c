/*
 * The CoreSight Address Translation Unit
 *
 * It makes scattered pages look like one buffer to an ETR. A list of tables
 * starts at SLADDR; each maps the next 1 MiB of input addresses from INADDR.
 * We chose that a disabled CATU acts as in pass-through mode.
 *
 * The reference is the CoreSight SoC-600 Technical Reference Manual
 * (Arm 100806). The format of the tables is taken from Linux's
 * coresight-catu.c.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/bswap.h"
#include "qemu/units.h"
#include "compat/qemu-series.h"
#include "hw/coresight/catu.h"
#include "hw/hwtrace/misuse.h"

REG32(CONTROL, 0x000)
    FIELD(CONTROL, ENABLE, 0, 1)
REG32(MODE, 0x004)
    FIELD(MODE, TRANSLATE, 0, 1)
REG32(AXICTRL, 0x008)
    FIELD(AXICTRL, ARPROT, 0, 2)
    FIELD(AXICTRL, ARCACHE, 4, 4)
REG32(IRQEN, 0x00c)
    FIELD(IRQEN, ENABLE, 0, 1)
REG32(SLADDRLO, 0x020)
REG32(SLADDRHI, 0x024)
REG32(INADDRLO, 0x028)
REG32(INADDRHI, 0x02c)
REG32(STATUS, 0x100)
    FIELD(STATUS, ADDRERR, 0, 1)
    FIELD(STATUS, AXIERR, 4, 1)
    FIELD(STATUS, READY, 8, 1)

#define ADDRESS_BITS 48
#define CATU_PAGE_SIZE (4 * KiB)
#define TABLE_REACH (1 * MiB)
#define PAGE_ADDRESS_MASK MAKE_64BIT_MASK(12, ADDRESS_BITS - 12)
#define INADDR_MASK MAKE_64BIT_MASK(20, ADDRESS_BITS - 20)
#define ENTRY_VALID 1
#define ENTRY_NEXT_TABLE 511

/* Enough for an ETR's largest buffer. It bounds the walk of a looping list. */
#define MAX_TABLES (8 * GiB / TABLE_REACH)

struct CoreSightCATU {
    CoreSightComponent parent_obj;

    qemu_irq irq;
    Fault stuck_ready;

    bool enabled;
    bool translates;
    bool irq_enabled;
    uint32_t axictrl;
    uint32_t errors;                /* as STATUS has them */
    uint64_t list;
    uint64_t input_base;

    /* The table that was used last, and its place in the list. */
    uint64_t table;
    uint64_t table_index;
    /* Likewise for the last step back, or each wrap would walk the list. */
    uint64_t wrap_table;
    uint64_t wrap_index;

    bool is_debug;                  /* the access is not the guest's */
};

static void catu_update_irq(CoreSightCATU *s)
{
    qemu_set_irq(s->irq, s->irq_enabled && (s->errors & R_STATUS_ADDRERR_MASK));
}

static bool catu_fail(CoreSightCATU *s, uint32_t error)
{
    if (!s->is_debug) {
        s->errors |= error;
        catu_update_irq(s);
    }
    return false;
}

static bool catu_read_entry(CoreSightCATU *s, unsigned index, uint64_t *target)
{
    uint64_t entry;

    if (!coresight_dma(s->table + index * sizeof(entry), &entry, sizeof(entry),
                       false)) {
        return catu_fail(s, R_STATUS_AXIERR_MASK);
    }
    entry = le64_to_cpu(entry);
    if (!(entry & ENTRY_VALID)) {
        if (!s->is_debug) {
            misuse_report_unprompted(coresight_name(&s->parent_obj),
                                     "a table's entry", MISUSE_STALE_BUFFER);
        }
        return catu_fail(s, R_STATUS_ADDRERR_MASK);
    }
    *target = entry & PAGE_ADDRESS_MASK;
    return true;
}

static void catu_rewind_list(CoreSightCATU *s)
{
    s->table = s->list;
    s->table_index = 0;
    s->wrap_index = 0;
}

static bool catu_find_page(CoreSightCATU *s, uint64_t address, uint64_t *page)
{
    uint64_t offset = address - s->input_base;
    uint64_t index = offset / TABLE_REACH;
    bool wraps = index < s->table_index;

    if (index >= MAX_TABLES) {
        return catu_fail(s, R_STATUS_ADDRERR_MASK);
    }
    /* An ETR goes back only to wrap, so the backward links are not needed. */
    if (wraps && s->wrap_index && s->wrap_index <= index) {
        s->table = s->wrap_table;
        s->table_index = s->wrap_index;
    } else if (wraps) {
        catu_rewind_list(s);
    }
    for (; s->table_index < index; s->table_index++) {
        if (!catu_read_entry(s, ENTRY_NEXT_TABLE, &s->table)) {
            return false;
        }
    }
    if (wraps) {
        s->wrap_table = s->table;
        s->wrap_index = index;
    }
    return catu_read_entry(s, offset % TABLE_REACH / CATU_PAGE_SIZE, page);
}

static void catu_become_ready(CoreSightComponent *c)
{
    fault_begin_delay(&CORESIGHT_CATU(c)->stuck_ready);
}

static bool catu_is_busy(CoreSightCATU *s)
{
    return s->enabled || coresight_awaits(&s->parent_obj, catu_become_ready);
}

bool catu_access(CoreSightCATU *s, uint64_t address, void *data, size_t size,
                 bool is_write, bool is_debug)
{
    CoreSightComponent *c = &s->parent_obj;

    s->is_debug = is_debug;
    for (size_t done = 0, count; done < size; done += count) {
        uint64_t offset = (address + done) % CATU_PAGE_SIZE;
        uint64_t page = address + done - offset;

        count = MIN(size - done, CATU_PAGE_SIZE - offset);
        if (catu_is_busy(s) && s->translates &&
            !catu_find_page(s, address + done, &page)) {
            coresight_guest_error(c, "cannot translate 0x%" PRIx64,
                                  address + done);
            return false;
        }
        if (!coresight_dma(page + offset, data + done, count, is_write)) {
            return false;
        }
    }
    if (is_write) {
        c->bytes_passed += size;
    }
    return true;
}

static bool catu_read(CoreSightComponent *c, hwaddr offset, uint32_t *value)
{
    CoreSightCATU *s = CORESIGHT_CATU(c);

    switch (offset) {
    case A_CONTROL:
        *value = s->enabled;
        return true;
    case A_MODE:
        *value = s->translates;
        return true;
    case A_AXICTRL:
        *value = s->axictrl;
        return true;
    case A_IRQEN:
        *value = s->irq_enabled;
        return true;
    case A_SLADDRLO:
    case A_SLADDRHI:
        *value = s->list >> (offset - A_SLADDRLO) * 8;
        return true;
    case A_INADDRLO:
    case A_INADDRHI:
        *value = s->input_base >> (offset - A_INADDRLO) * 8;
        return true;
    case A_STATUS:
        coresight_poll(c);
        *value = FIELD_DP32(s->errors, STATUS, READY,
                            !catu_is_busy(s) && !fault_poll(&s->stuck_ready));
        return true;
    default:
        return false;
    }
}

/* The registers that can be written only while disabled. */
static void catu_configure(CoreSightCATU *s, hwaddr offset, uint32_t value)
{
    switch (offset) {
    case A_MODE:
        s->translates = FIELD_EX32(value, MODE, TRANSLATE);
        break;
    case A_AXICTRL:
        s->axictrl = value & (R_AXICTRL_ARPROT_MASK | R_AXICTRL_ARCACHE_MASK);
        break;
    case A_SLADDRLO:
    case A_SLADDRHI:
        s->list = deposit64(s->list, (offset - A_SLADDRLO) * 8, 32, value) &
                  PAGE_ADDRESS_MASK;
        break;
    case A_INADDRLO:
    case A_INADDRHI:
        s->input_base = deposit64(s->input_base, (offset - A_INADDRLO) * 8, 32,
                                  value) & INADDR_MASK;
        break;
    }
}

static void catu_set_enabled(CoreSightCATU *s, bool enabled)
{
    CoreSightComponent *c = &s->parent_obj, *etr = c->in[0].peer;

    if (enabled == s->enabled) {
        return;
    }
    /* The ETR's addresses are about to mean other memory. */
    if (s->translates && etr &&
        CORESIGHT_COMPONENT_GET_CLASS(etr)->is_enabled(etr)) {
        coresight_misuse(c, A_CONTROL, MISUSE_STALE_BUFFER);
    }
    s->enabled = enabled;
    if (enabled) {
        coresight_cancel_delay(c);
        s->errors = 0;
        catu_rewind_list(s);
    } else if (!coresight_delay(c, catu_become_ready)) {
        catu_become_ready(c);
    }
}

static bool catu_write(CoreSightComponent *c, hwaddr offset, uint32_t value)
{
    CoreSightCATU *s = CORESIGHT_CATU(c);

    switch (offset) {
    case A_CONTROL:
        catu_set_enabled(s, FIELD_EX32(value, CONTROL, ENABLE));
        break;
    case A_IRQEN:
        s->irq_enabled = FIELD_EX32(value, IRQEN, ENABLE);
        break;
    case A_MODE:
    case A_AXICTRL:
    case A_SLADDRLO ... A_INADDRHI:
        if (s->enabled) {
            coresight_misuse(c, offset, MISUSE_CAPTURE_ENABLED);
        } else if (catu_is_busy(s)) {
            coresight_misuse(c, offset, MISUSE_SINK_NOT_READY);
        } else {
            catu_configure(s, offset, value);
        }
        break;
    default:
        return false;
    }
    catu_update_irq(s);
    return true;
}

static bool catu_is_enabled(CoreSightComponent *c)
{
    return CORESIGHT_CATU(c)->enabled;
}

static ResettablePhases catu_parent_phases;

static void catu_reset_hold(Object *obj, ResetType type)
{
    CoreSightCATU *s = CORESIGHT_CATU(obj);

    catu_parent_phases.hold(obj, type);
    s->enabled = false;
    s->translates = false;
    s->irq_enabled = false;
    s->axictrl = 0;
    s->errors = 0;
    s->list = 0;
    s->input_base = 0;
    catu_rewind_list(s);
    catu_update_irq(s);
}

static void catu_init(Object *obj)
{
    CORESIGHT_COMPONENT(obj)->id = (CoreSightIdentity) {
        .pid = 0x000bb9ee,
        .devid = ADDRESS_BITS,
        .authstatus = CORESIGHT_AUTH_NON_SECURE,
    };
    sysbus_init_irq(SYS_BUS_DEVICE(obj), &CORESIGHT_CATU(obj)->irq);
    fault_init(&CORESIGHT_CATU(obj)->stuck_ready, obj,
               TRACE_FAULT_KIND_STUCK_READY, NULL);
    fault_init(&CORESIGHT_COMPONENT(obj)->slow, obj, TRACE_FAULT_KIND_SLOW,
               NULL);
}

static const RegisterName catu_names[] = {
    REGISTER_NAME(CONTROL), REGISTER_NAME(MODE), REGISTER_NAME(AXICTRL),
    REGISTER_NAME(IRQEN), REGISTER_NAME(SLADDRLO), REGISTER_NAME(SLADDRHI),
    REGISTER_NAME(INADDRLO), REGISTER_NAME(INADDRHI),
    { }
};

static const VMStateDescription vmstate_catu = {
    .name = TYPE_CORESIGHT_CATU,
    .version_id = 1,
    .minimum_version_id = 1,
    .fields = (const VMStateField[]) {
        VMSTATE_CORESIGHT_COMPONENT(parent_obj, CoreSightCATU),
        VMSTATE_BOOL(enabled, CoreSightCATU),
        VMSTATE_BOOL(translates, CoreSightCATU),
        VMSTATE_BOOL(irq_enabled, CoreSightCATU),
        VMSTATE_UINT32(axictrl, CoreSightCATU),
        VMSTATE_UINT32(errors, CoreSightCATU),
        VMSTATE_UINT64(list, CoreSightCATU),
        VMSTATE_UINT64(input_base, CoreSightCATU),
        VMSTATE_UINT64(table, CoreSightCATU),
        VMSTATE_UINT64(table_index, CoreSightCATU),
        VMSTATE_END_OF_LIST()
    }
};

static void catu_class_init(ObjectClass *klass, ClassData *data)
{
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_CLASS(klass);

    cc->read = catu_read;
    cc->write = catu_write;
    cc->is_enabled = catu_is_enabled;
    cc->register_names = catu_names;
    DEVICE_CLASS(klass)->vmsd = &vmstate_catu;
    resettable_class_set_parent_phases(RESETTABLE_CLASS(klass), NULL,
                                       catu_reset_hold, NULL,
                                       &catu_parent_phases);
}

static const TypeInfo catu_types[] = {
    {
        .name = TYPE_CORESIGHT_CATU,
        .parent = TYPE_CORESIGHT_COMPONENT,
        .instance_size = sizeof(CoreSightCATU),
        .instance_init = catu_init,
        .class_init = catu_class_init,
    },
};

DEFINE_TYPES(catu_types)
