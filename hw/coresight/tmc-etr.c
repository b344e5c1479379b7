/*
 * The Trace Memory Controller as ETR, with its buffer in system memory
 *
 * The buffer is RSZ words from DBA, or the 4 KiB pages that a scatter-gather
 * table at DBA lists. The SoC-600 design leaves scattering to a CATU, and lets
 * software set the pointers, so that a capture can resume.
 *
 * The references are the CoreSight Trace Memory Controller Technical Reference
 * Manual (Arm DDI 0461) and SoC-600's (Arm 100806).
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/bswap.h"
#include "qemu/units.h"
#include "compat/qemu-series.h"
#include "hw/coresight/catu.h"
#include "hw/coresight/ctcu.h"
#include "hw/coresight/tmc.h"
#include "hw/hwtrace/misuse.h"

FIELD(RSZ, WORDS, 0, 31)
FIELD(AXICTL, PROT, 0, 2)
FIELD(AXICTL, CACHE, 2, 4)
FIELD(AXICTL, SCATTER_GATHER, 7, 1)
FIELD(AXICTL, BURST, 8, 4)
FIELD(AXICTL, READ_CACHE, 16, 4)

FIELD(SG_ENTRY, TYPE, 0, 2)
FIELD(SG_ENTRY, PAGE, 4, 28)

enum { SG_INVALID, SG_LAST, SG_NORMAL, SG_LINK };

#define SG_PAGE_SIZE (4 * KiB)
#define SOC400_ADDRESS_BITS 40
#define SOC600_ADDRESS_BITS 48

OBJECT_DECLARE_SIMPLE_TYPE(CoreSightETR, CORESIGHT_ETR)

struct CoreSightETR {
    CoreSightTMC parent_obj;

    bool has_scatter_gather;
    uint32_t axictl_mask;

    uint32_t axictl;
    uint64_t base;
    Fault bus_error;
};

static bool etr_access(CoreSightTMC *tmc, uint64_t address, void *data,
                       size_t size, bool is_write)
{
    CoreSightComponent *c = CORESIGHT_COMPONENT(tmc);
    Object *peer = OBJECT(c->out[0].peer);

    if (fault_is_armed(&c->not_authorized) ||
        (is_write && fault_fires(&CORESIGHT_ETR(tmc)->bus_error))) {
        return false;
    }
    if (object_dynamic_cast(peer, TYPE_CORESIGHT_CATU)) {
        return catu_access(CORESIGHT_CATU(peer), address, data, size, is_write,
                           tmc->is_saving);
    }
    return coresight_dma(address, data, size, is_write);
}

static size_t etr_receive(CoreSightComponent *c, unsigned port,
                          uint8_t trace_id, const uint8_t *data, size_t size)
{
    Object *peer = OBJECT(c->out[0].peer);

    if (object_dynamic_cast(peer, TYPE_CORESIGHT_CTCU) &&
        !ctcu_admits(CORESIGHT_CTCU(peer), c->out[0].peer_port, trace_id)) {
        return 0;
    }
    return sink_receive(c, port, trace_id, data, size);
}

/* Its output leads to a helper. */
static bool etr_forwards(CoreSightComponent *c, unsigned port, uint8_t trace_id)
{
    return false;
}

static bool etr_is_scattered(CoreSightTMC *tmc)
{
    return FIELD_EX32(CORESIGHT_ETR(tmc)->axictl, AXICTL, SCATTER_GATHER);
}

/* Point @p at the page that the entry at @entry names. */
static bool etr_enter_page(CoreSightETR *s, TMCPointer *p, uint64_t entry)
{
    /* A link must lead to a page, or a table could keep us here for ever. */
    for (int links = 0; links <= 1; links++) {
        uint32_t value, type;
        uint64_t target;

        if (!etr_access(&s->parent_obj, entry, &value, sizeof(value), false)) {
            break;
        }
        value = le32_to_cpu(value);
        type = FIELD_EX32(value, SG_ENTRY, TYPE);
        target = (uint64_t)FIELD_EX32(value, SG_ENTRY, PAGE) * SG_PAGE_SIZE;
        if (type == SG_INVALID) {
            if (!s->parent_obj.is_saving) {
                misuse_report_unprompted(coresight_name(CORESIGHT_COMPONENT(s)),
                                         "a table's entry",
                                         MISUSE_STALE_BUFFER);
            }
            break;
        }
        if (type != SG_LINK) {
            *p = (TMCPointer) { target, entry, type == SG_LAST };
            return true;
        }
        entry = target;
    }
    coresight_guest_error(CORESIGHT_COMPONENT(s), "bad scatter-gather entry "
                          "at 0x%" PRIx64, entry);
    return false;
}

static bool etr_rewind(CoreSightTMC *tmc, TMCPointer *p)
{
    CoreSightETR *s = CORESIGHT_ETR(tmc);

    *p = (TMCPointer) { .address = s->base };
    return !etr_is_scattered(tmc) || etr_enter_page(s, p, s->base);
}

static uint64_t etr_span(CoreSightTMC *tmc, const TMCPointer *p)
{
    CoreSightETR *s = CORESIGHT_ETR(tmc);
    uint64_t offset = p->address - s->base;

    if (etr_is_scattered(tmc)) {
        return SG_PAGE_SIZE - p->address % SG_PAGE_SIZE;
    }
    return offset < tmc->size ? tmc->size - offset : 0;
}

static bool etr_next_span(CoreSightTMC *tmc, TMCPointer *p, bool *is_end)
{
    CoreSightETR *s = CORESIGHT_ETR(tmc);

    *is_end = !etr_is_scattered(tmc) || p->in_last_page;
    return *is_end || etr_enter_page(s, p, p->entry + sizeof(uint32_t));
}

static bool etr_read(CoreSightComponent *c, hwaddr offset, uint32_t *value)
{
    CoreSightETR *s = CORESIGHT_ETR(c);

    switch (offset) {
    case A_AXICTL:
        *value = s->axictl;
        return true;
    case A_DBALO:
        *value = s->base;
        return true;
    case A_DBAHI:
        *value = s->base >> 32;
        return true;
    default:
        return tmc_read(c, offset, value);
    }
}

static bool etr_write(CoreSightComponent *c, hwaddr offset, uint32_t value)
{
    CoreSightETR *s = CORESIGHT_ETR(c);
    CoreSightTMC *tmc = &s->parent_obj;

    switch (offset) {
    case A_RSZ:
        if (tmc_may_configure(tmc, offset)) {
            tmc->size = FIELD_EX32(value, RSZ, WORDS) * 4ull;
            tmc->level = MIN(tmc->level, tmc->size);
        }
        return true;
    case A_AXICTL:
        if (tmc_may_configure(tmc, offset)) {
            s->axictl = value & s->axictl_mask;
        }
        return true;
    case A_DBALO:
    case A_DBAHI:
        if (tmc_may_configure(tmc, offset)) {
            s->base = deposit64(s->base, offset == A_DBALO ? 0 : 32, 32, value);
            s->base &= tmc->pointer_mask;
        }
        return true;
    default:
        return tmc_write(c, offset, value);
    }
}

static ResettablePhases etr_parent_phases;

static void etr_reset_hold(Object *obj, ResetType type)
{
    CoreSightETR *s = CORESIGHT_ETR(obj);

    etr_parent_phases.hold(obj, type);
    s->parent_obj.size = 0;
    s->axictl = 0;
    s->base = 0;
}

static void etr_init(Object *obj)
{
    fault_init(&CORESIGHT_ETR(obj)->bus_error, obj, TRACE_FAULT_KIND_BUS_ERROR,
               NULL);
    fault_init(&CORESIGHT_COMPONENT(obj)->not_authorized, obj,
               TRACE_FAULT_KIND_NOT_AUTHORIZED, NULL);
}

static void etr_realize(DeviceState *dev, Error **errp)
{
    CoreSightETR *s = CORESIGHT_ETR(dev);
    CoreSightIdentity *id = &CORESIGHT_COMPONENT(dev)->id;
    bool is_soc600 = coresight_is_soc600_etr(id->pid);
    int address_bits = is_soc600 ? SOC600_ADDRESS_BITS : SOC400_ADDRESS_BITS;

    s->parent_obj.keeps_pointers = is_soc600;
    s->parent_obj.pointer_mask = MAKE_64BIT_MASK(2, address_bits - 2);
    s->axictl_mask = R_AXICTL_PROT_MASK | R_AXICTL_CACHE_MASK |
                     R_AXICTL_BURST_MASK;
    id->authstatus = CORESIGHT_AUTH_NON_SECURE;
    id->devid = FIELD_DP32(id->devid, DEVID, CONFIG_TYPE, TMC_CONFIG_ETR);

    if (is_soc600) {
        s->axictl_mask |= R_AXICTL_READ_CACHE_MASK;
        id->devid = FIELD_DP32(id->devid, DEVID, AW_VALID, 1);
        id->devid = FIELD_DP32(id->devid, DEVID, AW, address_bits);
    }
    if (s->has_scatter_gather && !is_soc600) {
        s->axictl_mask |= R_AXICTL_SCATTER_GATHER_MASK;
    } else {
        id->devid = FIELD_DP32(id->devid, DEVID, NO_SCAT, 1);
    }
}

static int etr_post_load(void *opaque, int version_id)
{
    CoreSightTMC *tmc = opaque;

    return tmc->size > R_RSZ_WORDS_MASK * 4ull ? -EINVAL :
           tmc_post_load(tmc, version_id);
}

static const VMStateDescription vmstate_etr = {
    .name = TYPE_CORESIGHT_ETR,
    .version_id = 1,
    .minimum_version_id = 1,
    .post_load = etr_post_load,
    .fields = (const VMStateField[]) {
        VMSTATE_CORESIGHT_TMC(parent_obj, CoreSightETR),
        VMSTATE_UINT64(parent_obj.size, CoreSightETR),
        VMSTATE_UINT32(axictl, CoreSightETR),
        VMSTATE_UINT64(base, CoreSightETR),
        VMSTATE_END_OF_LIST()
    }
};

static const Property etr_properties[] = {
    DEFINE_PROP_BOOL("scatter-gather", CoreSightETR, has_scatter_gather, true),
};

static void etr_class_init(ObjectClass *klass, ClassData *data)
{
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_CLASS(klass);
    CoreSightTMCClass *tc = CORESIGHT_TMC_CLASS(klass);
    DeviceClass *dc = DEVICE_CLASS(klass);

    cc->read = etr_read;
    cc->write = etr_write;
    cc->receive = etr_receive;
    cc->forwards = etr_forwards;
    tc->rewind = etr_rewind;
    tc->span = etr_span;
    tc->next_span = etr_next_span;
    tc->is_scattered = etr_is_scattered;
    tc->access = etr_access;
    dc->realize = etr_realize;
    dc->vmsd = &vmstate_etr;
    device_class_set_props(dc, etr_properties);
    resettable_class_set_parent_phases(RESETTABLE_CLASS(klass), NULL,
                                       etr_reset_hold, NULL,
                                       &etr_parent_phases);
}

static const TypeInfo etr_types[] = {
    {
        .name = TYPE_CORESIGHT_ETR,
        .parent = TYPE_CORESIGHT_TMC,
        .instance_size = sizeof(CoreSightETR),
        .instance_init = etr_init,
        .class_init = etr_class_init,
    },
};

DEFINE_TYPES(etr_types)
