/*
 * The user's terminal, while a guest's shell has it
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TOOLS_UTIL_TERMINAL_H
#define TOOLS_UTIL_TERMINAL_H

#include <stdint.h>

/* As MSG_TERMINAL has it. */
uint32_t terminal_size(void);
/* Pass every key on, Ctrl-C included. */
void terminal_make_raw(void);
/* Likewise, but Ctrl-C is still a signal, and output is still cooked. */
void terminal_pass_keys(void);
/* Does nothing unless one of those was called. */
void terminal_restore(void);

#endif
