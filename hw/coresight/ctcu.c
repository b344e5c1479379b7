/*
 * Qualcomm's CoreSight TMC Control Unit, which filters two ETRs' trace by ID
 *
 * Each ETR has a bit for each trace ID. Its filter is off until the first write
 * to those bits, so that the ETR works under a kernel with no CTCU driver.
 *
 * There is no public manual; the registers are those that Linux's driver uses.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/coresight/atb.h"
#include "hw/coresight/ctcu.h"

#define NUM_ETRS 2
#define WORDS_PER_ETR 4
#define NUM_WORDS (NUM_ETRS * WORDS_PER_ETR)

REG32(ETR0ATID, 0x0f8)

struct CoreSightCTCU {
    CoreSightComponent parent_obj;

    bool filters[NUM_ETRS];
    uint32_t admitted[NUM_WORDS];
};

bool ctcu_admits(CoreSightCTCU *s, unsigned port, uint8_t trace_id)
{
    unsigned word = port * WORDS_PER_ETR + trace_id / 32 % WORDS_PER_ETR;

    return !s->filters[port] || trace_id == ATB_ID_TRIGGER ||
           extract32(s->admitted[word], trace_id % 32, 1);
}

/* NUM_WORDS or more if @offset is none of them. */
static hwaddr ctcu_word_at(hwaddr offset)
{
    return (offset - A_ETR0ATID) / 4;
}

static bool ctcu_read(CoreSightComponent *c, hwaddr offset, uint32_t *value)
{
    hwaddr word = ctcu_word_at(offset);

    if (word >= NUM_WORDS) {
        return false;
    }
    *value = CORESIGHT_CTCU(c)->admitted[word];
    return true;
}

static bool ctcu_write(CoreSightComponent *c, hwaddr offset, uint32_t value)
{
    CoreSightCTCU *s = CORESIGHT_CTCU(c);
    hwaddr word = ctcu_word_at(offset);

    if (word >= NUM_WORDS) {
        return false;
    }
    s->admitted[word] = value;
    s->filters[word / WORDS_PER_ETR] = true;
    return true;
}

static const char *ctcu_register_name(CoreSightComponent *c, hwaddr offset)
{
    hwaddr word = ctcu_word_at(offset);

    return word < WORDS_PER_ETR ? "ETR0ATID" :
           word < NUM_WORDS ? "ETR1ATID" : NULL;
}

static bool ctcu_is_enabled(CoreSightComponent *c)
{
    CoreSightCTCU *s = CORESIGHT_CTCU(c);

    return s->filters[0] || s->filters[1];
}

static ResettablePhases ctcu_parent_phases;

static void ctcu_reset_hold(Object *obj, ResetType type)
{
    CoreSightCTCU *s = CORESIGHT_CTCU(obj);

    ctcu_parent_phases.hold(obj, type);
    memset(s->filters, 0, sizeof(s->filters));
    memset(s->admitted, 0, sizeof(s->admitted));
}

static const VMStateDescription vmstate_ctcu = {
    .name = TYPE_CORESIGHT_CTCU,
    .version_id = 1,
    .minimum_version_id = 1,
    .fields = (const VMStateField[]) {
        VMSTATE_CORESIGHT_COMPONENT(parent_obj, CoreSightCTCU),
        VMSTATE_BOOL_ARRAY(filters, CoreSightCTCU, NUM_ETRS),
        VMSTATE_UINT32_ARRAY(admitted, CoreSightCTCU, NUM_WORDS),
        VMSTATE_END_OF_LIST()
    }
};

static void ctcu_class_init(ObjectClass *klass, ClassData *data)
{
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_CLASS(klass);

    cc->read = ctcu_read;
    cc->write = ctcu_write;
    cc->register_name = ctcu_register_name;
    cc->is_enabled = ctcu_is_enabled;
    cc->outlives_claim = true;
    DEVICE_CLASS(klass)->vmsd = &vmstate_ctcu;
    resettable_class_set_parent_phases(RESETTABLE_CLASS(klass), NULL,
                                       ctcu_reset_hold, NULL,
                                       &ctcu_parent_phases);
}

static const TypeInfo ctcu_types[] = {
    {
        .name = TYPE_CORESIGHT_CTCU,
        .parent = TYPE_CORESIGHT_COMPONENT,
        .instance_size = sizeof(CoreSightCTCU),
        .class_init = ctcu_class_init,
    },
};

DEFINE_TYPES(ctcu_types)
