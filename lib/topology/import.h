/*
 * What the files that read Linux's CoreSight bindings share
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef LIB_TOPOLOGY_IMPORT_H
#define LIB_TOPOLOGY_IMPORT_H

#include "lib/topology/build.h"
#include "lib/topology/tree.h"

typedef struct Import {
    Tree *tree;
    TreeNode *root;
    Topology *topology;
    GPtrArray *cpus;            /* of TreeNode, in the order of their numbers */
    GPtrArray *origins;         /* The TreeNode of each node of the graph. */
    GHashTable *components;     /* from TreeNode to TopologyNode */
    GHashTable *left_out;       /* of TreeNode */
    GPtrArray *memories;        /* The TreeNode of each TopologyMemory. */
    GHashTable *labelled;       /* from a path to the kind that its label has */
    bool has_iommu;
    GError **error;
} Import;

/* Set the error, after the path of the TreeNode @origin, and return false. */
#define import_fail(import, origin, ...) \
    topology_fail((import)->error, tree_path(origin), __VA_ARGS__)

/* Record that @origin has no model. @sequel ends the message. */
void import_leave_out(Import *import, TreeNode *origin, const char *sequel);

/* @origin's name up to the "@", made plain, or else a copy of @otherwise. */
char *import_stem(const TreeNode *origin, const char *otherwise);

/* Set @node's CPU from the "cpu" property of @origin. */
bool import_cpu(Import *import, TreeNode *origin, TopologyNode *node);

/* import-board.c: the CPUs come before the components, the rest after. */
bool import_cpus(Import *import);
bool import_board(Import *import);

/* import-links.c */
typedef struct Endpoint {
    TreeNode *node;
    bool is_input;
} Endpoint;

/* The Endpoints of a device that name a remote endpoint. */
GArray *import_endpoints(TreeNode *device);
TreeNode *import_endpoint_owner(TreeNode *endpoint);
bool import_links(Import *import);

/* import-memory.c */
void import_memory(Import *import, TreeNode *origin, TopologyNode *node);

/* import-cti.c */
bool import_cti(Import *import, TreeNode *origin, TopologyNode *cti);

/* identify.c */
typedef struct Identity {
    const TopologyKind *kind;   /* NULL for no component, or one left out */
    bool is_guess;
    bool is_undeclared;         /* Its compatible strings do not name it. */
} Identity;

/* Call this once, and then import_identify() for each node. */
void import_gather_clues(Import *import);
bool import_identify(Import *import, TreeNode *origin, Identity *identity);

/* The peripheral ID that @origin gives, or 0. */
uint32_t import_pid(const TreeNode *origin);

#endif
