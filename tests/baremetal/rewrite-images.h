/*
 * The code that rewrite.c copies, in each instruction set
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TESTS_BAREMETAL_REWRITE_IMAGES_H
#define TESTS_BAREMETAL_REWRITE_IMAGES_H

#include <stdint.h>

#include "rewrite.h"

extern const uint8_t image_a64[], image_a32[], image_t32[];

#endif
