/*
 * QEMU's reports of misuse, and the names of the code that they point at
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TOOLS_QEMU_MISUSE_H
#define TOOLS_QEMU_MISUSE_H

#include "tools/util/util.h"

/* Add the arguments that have QEMU send its reports here. */
void misuse_listen(GStrvBuilder *args);
/* Polls as readable when a report has come; -1 if none can. */
int misuse_fd(void);

/* All that QEMU has reported, and taking that in a run that restores it. */
const char *misuse_so_far(void);
void misuse_replay(const char *text);

/* Get the PC of a report that this has not given before, if there is one. */
bool misuse_next_pc(guint64 *pc);
/* The code at @pc is @name, such as "tmc_probe+0x44 [coresight_tmc]". */
void misuse_name_pc(guint64 pc, const char *name);

/* Print the reports that are not known, and return whether there are any. */
bool misuse_print(void);

#endif
