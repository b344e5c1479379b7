/*
 * Finding room in RAM for a board's reserved memory
 *
 * A crash dump must outlast a reset, at which QEMU loads the kernel, the initrd
 * and the device tree again. Those go at the bottom of RAM, so this keeps to
 * the top.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "compat/qemu-series.h"
#include "hw/coresight/board/board.h"
#include "qemu/error-report.h"
#include "qemu/range.h"
#include "qemu/units.h"

#define BOOT_AREA_SIZE (256 * MiB)
#define SMALLEST_PAGE (4 * KiB)
#define LARGEST_PAGE (64 * KiB)

static const TopologyMemory *board_memory_at(const CoreSightSystem *system,
                                             unsigned i)
{
    return &g_array_index(system->topology->memories, TopologyMemory, i);
}

/* Memory that is already placed and overlaps @region, or NULL. */
static const TopologyRegion *board_find_obstacle(const CoreSightSystem *system,
                                                 TopologyRegion region)
{
    for (unsigned i = 0; i < system->topology->memories->len; i++) {
        const TopologyRegion *other = &system->memories[i];

        if (other->size && ranges_overlap(region.base, region.size,
                                          other->base, other->size)) {
            return other;
        }
    }
    return NULL;
}

/* The highest free place from @low up to @high; it has no size if none is. */
static TopologyRegion board_find_room(const CoreSightSystem *system,
                                      uint64_t size, uint64_t low,
                                      uint64_t high)
{
    while (size <= high - low) {
        TopologyRegion room = { ROUND_DOWN(high - size, LARGEST_PAGE), size };
        const TopologyRegion *obstacle = board_find_obstacle(system, room);

        if (!obstacle) {
            return room;
        }
        high = obstacle->base;
    }
    return (TopologyRegion) { };
}

void coresight_place_memories(CoreSightSystem *system, TopologyRegion ram)
{
    unsigned count = system->topology->memories->len;
    uint64_t low = ram.base + ROUND_DOWN(MIN(ram.size / 2, BOOT_AREA_SIZE),
                                         LARGEST_PAGE);
    uint64_t high = ram.base + ram.size;

    system->memories = g_new0(TopologyRegion, count);
    for (unsigned i = 0; i < count; i++) {
        TopologyRegion region = board_memory_at(system, i)->region;

        if (region.base >= low && region.base < high &&
            region.size <= high - region.base &&
            QEMU_IS_ALIGNED(region.base, SMALLEST_PAGE) &&
            !board_find_obstacle(system, region)) {
            system->memories[i] = region;
        }
    }
    for (unsigned i = 0; i < count; i++) {
        const TopologyMemory *memory = board_memory_at(system, i);

        if (!system->memories[i].size) {
            system->memories[i] = board_find_room(system, memory->region.size,
                                                  low, high);
        }
        if (!system->memories[i].size) {
            warn_report("%s: left out, as RAM has no room for its %" PRIu64
                        " bytes", memory->path, memory->region.size);
        }
    }
}

void coresight_check_memories(const CoreSightSystem *system)
{
    for (unsigned i = 0; i < system->topology->memories->len; i++) {
        TopologyRegion region = system->memories[i];

        if (region.size &&
            rom_find_largest_gap_between(region.base, region.size).size <
            region.size) {
            warn_report("%s: an image is loaded over it, at 0x%" PRIx64 ", so "
                        "it will not outlast a reset; add RAM or move it",
                        board_memory_at(system, i)->path, region.base);
        }
    }
}
