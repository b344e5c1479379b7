/*
 * Finding room for a board's components in virt's memory map
 *
 * The result does not depend on the machine's options, so a component has the
 * same address and name in every run. That rules out all from 1 GiB up, where
 * there may be RAM.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <inttypes.h>

#include "lib/topology/build.h"

static const TopologyRegion windows[] = {
    /* Two gaps among virt's devices. */
    { 0x0b000000, 0x01000000 },
    { 0x0f000000, 0x01000000 },
    /* The 32-bit PCIe window, but for the 128 MiB that it always keeps. */
    { 0x18000000, 0x26ff0000 },
};

static bool is_in_a_window(const TopologyRegion *region)
{
    for (size_t i = 0; i < G_N_ELEMENTS(windows); i++) {
        uint64_t offset = region->base - windows[i].base;

        if (offset < windows[i].size &&
            region->size <= windows[i].size - offset) {
            return true;
        }
    }
    return false;
}

static int compare_bases(const void *a, const void *b)
{
    const TopologyRegion *left = a, *right = b;

    return (left->base > right->base) - (left->base < right->base);
}

/* Move @region to the first gap in @taken, which is in order of address. */
static bool relocate(TopologyRegion *region, GList *taken)
{
    for (size_t i = 0; i < G_N_ELEMENTS(windows); i++) {
        uint64_t base = windows[i].base;

        for (GList *item = taken; item; item = item->next) {
            const TopologyRegion *other = item->data;

            if (other->base < base + region->size) {
                base = MAX(base, other->base + other->size);
            }
        }
        if (base + region->size <= windows[i].base + windows[i].size) {
            region->base = base;
            return true;
        }
    }
    return false;
}

static bool can_stay(const TopologyRegion *region, GList *taken)
{
    if (region->base % TOPOLOGY_FRAME_SIZE || !is_in_a_window(region)) {
        return false;
    }
    for (GList *item = taken; item; item = item->next) {
        if (topology_regions_overlap(region, item->data)) {
            return false;
        }
    }
    return true;
}

/* Leave each of @nodes where it is if it can stay, and then move the others. */
static bool place_nodes(GPtrArray *nodes, GList **taken, GError **error)
{
    for (unsigned i = 0; i < nodes->len; i++) {
        TopologyNode *node = g_ptr_array_index(nodes, i);

        for (int r = 0; r < TOPOLOGY_REGIONS; r++) {
            TopologyRegion *region = &node->regions[r];

            if (region->size && can_stay(region, *taken)) {
                *taken = g_list_insert_sorted(*taken, region, compare_bases);
            }
        }
    }
    for (unsigned i = 0; i < nodes->len; i++) {
        TopologyNode *node = g_ptr_array_index(nodes, i);

        for (int r = 0; r < TOPOLOGY_REGIONS; r++) {
            TopologyRegion *region = &node->regions[r];

            if (!region->size || g_list_find(*taken, region)) {
                continue;
            }
            node->moved |= r == TOPOLOGY_FRAME && node->kind->compatible;
            if (!relocate(region, *taken)) {
                return topology_fail(error, node->path,
                                     "no room is left in the memory map");
            }
            *taken = g_list_insert_sorted(*taken, region, compare_bases);
        }
    }
    return true;
}

/* In a device tree, the path "/funnel" also leads to "/funnel@1000". */
void topology_name_nodes(Topology *topology)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);

    for (unsigned i = 0; i < topology->nodes->len; i++) {
        TopologyNode *node = topology_node(topology, i);

        if (node->kind->has_frame && !node->name) {
            node->name = g_strdup_printf("%" PRIx64 ".%s",
                                         node->regions[TOPOLOGY_FRAME].base,
                                         node->stem);
        }
        if (node->name) {
            g_hash_table_add(taken,
                             node->kind->has_frame ? node->stem : node->name);
        }
    }
    for (unsigned i = 0; i < topology->nodes->len; i++) {
        TopologyNode *node = topology_node(topology, i);

        if (node->name) {
            continue;
        }
        node->name = g_strdup(node->stem);
        for (unsigned n = 1; g_hash_table_contains(taken, node->name); n++) {
            g_free(node->name);
            node->name = g_strdup_printf("%s-%u", node->stem, n);
        }
        g_hash_table_add(taken, node->name);
    }
}

bool topology_place(Topology *topology, GError **error)
{
    g_autoptr(GList) taken = NULL;
    g_autoptr(GPtrArray) first = g_ptr_array_new();
    g_autoptr(GPtrArray) last = g_ptr_array_new();
    TopologyNode *rom = topology_add(topology, topology_kind(KIND_ROM_TABLE),
                                     "ROM table", "rom-table");

    /* The table has the first choice, so that it is easy to find. */
    g_ptr_array_add(first, rom);
    for (unsigned i = 0; i < rom->index; i++) {
        TopologyNode *node = topology_node(topology, i);

        g_ptr_array_add(node->is_placed_last ? last : first, node);
    }
    if (!place_nodes(first, &taken, error) ||
        !place_nodes(last, &taken, error)) {
        return false;
    }
    topology_name_nodes(topology);
    return true;
}
