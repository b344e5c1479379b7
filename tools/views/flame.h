/*
 * A tree of calls, and its picture
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TOOLS_VIEWS_FLAME_H
#define TOOLS_VIEWS_FLAME_H

#include "tools/util/util.h"

typedef struct CallNode {
    const char *label;          /* interned */
    struct CallNode *child, *sibling;
    uint64_t own, total;        /* instructions */
    unsigned depth;
    bool is_kernel;
} CallNode;

/* @caveat may be NULL. */
GString *flame_draw(const CallNode *root, const char *title,
                    const char *caveat);

#endif
