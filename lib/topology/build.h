/*
 * What the files that build a graph share
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef LIB_TOPOLOGY_BUILD_H
#define LIB_TOPOLOGY_BUILD_H

#include "lib/topology/topology.h"

#define TOPOLOGY_FRAME_SIZE 0x1000

/* Set @error to "PATH: message", or just the message, and return false. */
bool topology_fail(GError **error, const char *path, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* The first kind in the table that goes by @compatible, or NULL. */
const TopologyKind *topology_kind_by_compatible(const char *compatible);

Topology *topology_new(void);

/* The node has no CPU, and no address yet for its frame. */
TopologyNode *topology_add(Topology *topology, const TopologyKind *kind,
                           const char *path, const char *stem);
void topology_connect(TopologyNode *from, unsigned out_port,
                      TopologyNode *to, unsigned in_port);

/* @name must outlive the node. */
void topology_set(TopologyNode *node, const char *name, uint32_t value);

/* Give a TRBE to each CPU that has an ETE. Return whether there is one. */
bool topology_add_trbes(Topology *topology, const char *path);

/* False if they are the same, or if one has no size or no address. */
bool topology_regions_overlap(const TopologyRegion *a, const TopologyRegion *b);

/* Refuse a graph that no hardware could be, or that is beyond the limits. */
bool topology_check(const Topology *topology, GError **error);

/* Add the ROM table, then settle each node's address on virt, and its name. */
bool topology_place(Topology *topology, GError **error);

/* Name the nodes that have no name yet. */
void topology_name_nodes(Topology *topology);

#endif
