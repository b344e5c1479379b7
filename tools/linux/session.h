/*
 * The host's side of a run: talking to the guest's init until the command ends
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TOOLS_LINUX_SESSION_H
#define TOOLS_LINUX_SESSION_H

#include "tools/linux/rescue.h"
#include "tools/linux/software.h"
#include "tools/qemu/machine.h"

typedef struct SessionOptions {
    const Machine *machine;
    const Software *software;
    const char *directory;      /* to share */
    char **command;
    const GByteArray *files;    /* a cpio archive for the guest, or NULL */
    Rescue *rescue;             /* for a panic; may be NULL */
    bool on_terminal;
    bool uses_saved_boot;
    unsigned reboots;           /* how often the guest may restart */
} SessionOptions;

/*
 * Boot, run the command, report any failure, and return the exit status. The
 * caller is to end by *@ending, unless that is 0.
 */
int session_run(const SessionOptions *options, int *ending);

#endif
