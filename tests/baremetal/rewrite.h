/*
 * The layout of the code that rewrite.c copies and runs, for C and assembly
 *
 * An image is two pages. The second starts with the slot, which takes one
 * version of a function after another. Each entry leads there in its own way.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TESTS_BAREMETAL_REWRITE_H
#define TESTS_BAREMETAL_REWRITE_H

#define SLOT                    0x1000
#define SLOT_SIZE               0x40
#define VERSIONS                8

#define ENTRY_FAR               0
#define ENTRY_FAR_CONDITIONAL   0x10
#define ENTRY_RETURN            (SLOT - 8)
#define ENTRY_NEAR              (SLOT + SLOT_SIZE)

/* The versions follow the image. Version N adds N + 1 to its argument. */
#define IMAGE_SIZE              (SLOT + 2 * SLOT_SIZE)

#endif
