/*
 * The reserved memory that a component's driver is given
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "lib/topology/import.h"

/* The size is 0 if @origin is no reserved memory. */
static TopologyRegion reserved_region(const TreeNode *origin)
{
    TopologyRegion region = { .base = TOPOLOGY_NO_ADDRESS };

    if (origin && origin->parent &&
        tree_is_named(origin->parent, "reserved-memory") &&
        !tree_region(origin, 0, &region)) {
        region.size = tree_size(origin, "size");
    }
    return region;
}

/* Components may share memory. Return its index. */
static unsigned add_memory(Import *import, TreeNode *origin)
{
    unsigned index;

    if (!g_ptr_array_find(import->memories, origin, &index)) {
        TopologyMemory memory = {
            .path = g_strdup(tree_path(origin)),
            .stem = import_stem(origin, "region"),
            .region = reserved_region(origin),
            .no_map = tree_has(origin, "no-map"),
        };

        index = import->memories->len;
        g_ptr_array_add(import->memories, origin);
        g_array_append_val(import->topology->memories, memory);
    }
    return index;
}

void import_memory(Import *import, TreeNode *origin, TopologyNode *node)
{
    unsigned count = tree_cell_count(origin, "memory-region");
    TreeNode *targets[TOPOLOGY_MAX_MEMORIES];

    for (unsigned i = 0; i < count; i++) {
        TreeNode *target = tree_follow_nth(import->tree, origin,
                                           "memory-region", i);

        if (i == TOPOLOGY_MAX_MEMORIES || !reserved_region(target).size) {
            g_ptr_array_add(import->topology->left_out, g_strdup_printf(
                "%s: its memory-region is left out, as that must name at most "
                "%d nodes of /reserved-memory, each with a \"reg\" or a "
                "\"size\"", node->path, TOPOLOGY_MAX_MEMORIES));
            return;
        }
        targets[i] = target;
    }
    for (unsigned i = 0; i < count; i++) {
        const char *name = tree_string(origin, "memory-region-names", i);
        TopologyMemoryUse use = {
            .index = add_memory(import, targets[i]),
            .name = name ? tree_printable(name) : NULL,
        };

        g_array_append_val(node->memories, use);
    }
}
