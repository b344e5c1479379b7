/*
 * A reader for flattened device trees
 *
 * A node is a pointer to what follows its FDT_BEGIN_NODE token.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef BAREMETAL_FDT_H
#define BAREMETAL_FDT_H

#include "lib/runtime.h"

typedef const uint32_t *FdtNode;

/* Choose the tree that the other functions read, and return its root. */
FdtNode fdt_open(const void *tree);

/* The child of @parent after @child, or the first if @child is NULL. */
FdtNode fdt_next_child(FdtNode parent, FdtNode child);

#define FDT_FOR_EACH_CHILD(child, parent)                           \
    for (FdtNode child = fdt_next_child(parent, NULL); child;       \
         child = fdt_next_child(parent, child))

const char *fdt_name(FdtNode node);
FdtNode fdt_child(FdtNode parent, const char *name);
bool fdt_is_compatible(FdtNode node, const char *compatible);

/* Cell @index of a property, or 0 if there is none. */
uint32_t fdt_cell(FdtNode node, const char *property, unsigned index);

#endif
