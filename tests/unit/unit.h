/*
 * What the Check programs share
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TESTS_UNIT_UNIT_H
#define TESTS_UNIT_UNIT_H

#include <check.h>
#include <glib.h>
#include <opencsd/c_api/opencsd_c_api.h>

/* Run @tests, and return main()'s result. */
int unit_run(TCase *tests);

/* Give @tree all of @trace and then its end. A decoding error fails. */
void unit_decode(dcd_tree_handle_t tree, const uint8_t *trace, size_t size);

#endif
