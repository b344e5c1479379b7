/*
 * A CoreSight ROM table: a list of components' offsets that ends in zero
 *
 * A debugger walks it to find the components, with no device tree.
 *
 * The reference is the CoreSight Architecture Specification (Arm IHI 0029).
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "hw/coresight/component-types.h"

#define MAX_ENTRIES 960
#define ENTRY_PRESENT_32_BIT 3
#define MEMTYPE_SYSTEM_MEMORY 1

OBJECT_DECLARE_SIMPLE_TYPE(CoreSightROMTable, CORESIGHT_ROM_TABLE)

struct CoreSightROMTable {
    CoreSightComponent parent_obj;

    unsigned count;
    uint32_t entry[MAX_ENTRIES];
};

bool coresight_rom_table_add(DeviceState *table, hwaddr address, Error **errp)
{
    CoreSightROMTable *s = CORESIGHT_ROM_TABLE(table);
    int64_t offset = address - SYS_BUS_DEVICE(table)->mmio[0].addr;

    if (s->count == MAX_ENTRIES) {
        error_setg(errp, "the ROM table is full, with %d entries", MAX_ENTRIES);
        return false;
    }
    if (offset != (int32_t)offset || offset % CORESIGHT_FRAME_SIZE) {
        error_setg(errp, "a ROM table cannot list 0x%" HWADDR_PRIx ": it must "
                   "be 4 KiB-aligned and within 2 GiB of the table", address);
        return false;
    }
    s->entry[s->count++] = offset | ENTRY_PRESENT_32_BIT;
    return true;
}

static bool rom_table_read(CoreSightComponent *c, hwaddr offset,
                           uint32_t *value)
{
    *value = CORESIGHT_ROM_TABLE(c)->entry[offset / 4];
    return true;
}

static void rom_table_init(Object *obj)
{
    /* A table's part number names the system, so this one is made up. */
    CORESIGHT_COMPONENT(obj)->id = (CoreSightIdentity) {
        .pid = 0x000bb4ff,
        .devtype = MEMTYPE_SYSTEM_MEMORY,
    };
}

static void rom_table_class_init(ObjectClass *klass, ClassData *data)
{
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_CLASS(klass);

    cc->read = rom_table_read;
    cc->is_enabled = coresight_always_enabled;
    cc->is_rom_table = true;
}

static const TypeInfo rom_table_types[] = {
    {
        .name = TYPE_CORESIGHT_ROM_TABLE,
        .parent = TYPE_CORESIGHT_COMPONENT,
        .instance_size = sizeof(CoreSightROMTable),
        .instance_init = rom_table_init,
        .class_init = rom_table_class_init,
    },
};

DEFINE_TYPES(rom_table_types)
