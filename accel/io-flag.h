/*
 * Sparing a TB that can do no I/O the stores that would forbid it
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef ACCEL_TCG_HWTRACE_IO_FLAG_H
#define ACCEL_TCG_HWTRACE_IO_FLAG_H

/* Call this once a TB has all its ops. */
void io_flag_drop_if_needless(void);

#endif
