/*
 * Checks on a graph as a whole
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "lib/topology/build.h"

/* A search of every path from one node */
typedef struct Walk {
    const TopologyNode *start;
    unsigned *depths;           /* of the nodes on the present path, or 0 */
    unsigned paths;
    GError **error;
} Walk;

/*
 * Trace is passed on by nested calls, once along every path, until that ends or
 * meets itself. The limits keep that from taking unbounded stack or, where
 * paths part and join, time. @last_switch is the depth of the latest node with
 * registers, which can break a ring.
 */
static bool follow(Walk *walk, const TopologyNode *node, unsigned depth,
                   unsigned last_switch)
{
    unsigned *place = &walk->depths[node->index];
    bool ends = true;

    if (*place > last_switch) {
        return topology_fail(walk->error, node->path, "is part of a cycle, "
                             "which no link with registers can break");
    }
    if (!*place) {
        if (depth > TOPOLOGY_MAX_PATH_LENGTH) {
            return topology_fail(walk->error, walk->start->path,
                                 "starts a path of more than %d components",
                                 TOPOLOGY_MAX_PATH_LENGTH);
        }
        *place = depth;
        for (unsigned port = 0; port < node->kind->outputs; port++) {
            const TopologyNode *peer = node->out[port].peer;

            if (peer && !follow(walk, peer, depth + 1,
                                node->kind->has_frame ? depth : last_switch)) {
                return false;
            }
            ends &= !peer;
        }
        *place = 0;
    }
    if (ends && ++walk->paths > TOPOLOGY_MAX_PATHS) {
        return topology_fail(walk->error, walk->start->path,
                             "its trace splits into more than %d paths",
                             TOPOLOGY_MAX_PATHS);
    }
    return true;
}

bool topology_regions_overlap(const TopologyRegion *a, const TopologyRegion *b)
{
    if (a == b || !a->size || a->base == TOPOLOGY_NO_ADDRESS ||
        !b->size || b->base == TOPOLOGY_NO_ADDRESS) {
        return false;
    }
    return a->base - b->base < b->size || b->base - a->base < a->size;
}

static bool check_pair(const TopologyNode *node, const TopologyNode *other,
                       GError **error)
{
    for (int i = 0; i < TOPOLOGY_REGIONS; i++) {
        for (int j = 0; j < TOPOLOGY_REGIONS; j++) {
            if (topology_regions_overlap(&node->regions[i],
                                         &other->regions[j])) {
                return topology_fail(error, node->path,
                                     "its addresses overlap those of %s",
                                     other->path);
            }
        }
    }
    if (node != other && node->cpu == other->cpu &&
        node->kind->role == TOPOLOGY_TRACE_UNIT &&
        other->kind->role == TOPOLOGY_TRACE_UNIT) {
        return topology_fail(error, node->path,
                             "CPU %d already has the trace unit %s",
                             node->cpu, other->path);
    }
    return true;
}

/* The link from an ETR to its helper carries no trace. */
static bool check_helper_link(const TopologyNode *node, GError **error)
{
    for (unsigned port = 0; port < node->kind->outputs; port++) {
        const TopologyNode *peer = node->out[port].peer;

        if (peer && topology_is(node, KIND_ETR) !=
                    (peer->kind->role == TOPOLOGY_HELPER)) {
            return topology_fail(error, node->path, "cannot feed %s: an ETR "
                                 "feeds only a CATU or a CTCU, and nothing "
                                 "else does", peer->path);
        }
    }
    return true;
}

bool topology_check(const Topology *topology, GError **error)
{
    g_autofree unsigned *depths = g_new0(unsigned, topology->nodes->len);
    unsigned frames = 0;

    for (unsigned i = 0; i < topology->nodes->len; i++) {
        const TopologyNode *node = topology_node(topology, i);
        Walk walk = { .start = node, .depths = depths, .error = error };

        frames += node->kind->has_frame;
        if (frames > TOPOLOGY_MAX_FRAMES) {
            return topology_fail(error, NULL, "there are more than %d "
                                 "components with registers",
                                 TOPOLOGY_MAX_FRAMES);
        }
        if (!follow(&walk, node, 1, 0) || !check_helper_link(node, error)) {
            return false;
        }
        for (unsigned j = 0; j <= i; j++) {
            if (!check_pair(node, topology_node(topology, j), error)) {
                return false;
            }
        }
    }
    return true;
}
