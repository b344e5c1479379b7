/*
 * The part of QEMU's command line that boots Linux
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TOOLS_LINUX_BOOT_H
#define TOOLS_LINUX_BOOT_H

#include "tools/linux/software.h"

/* The character devices that the caller is to have added. */
#define CHARDEV_CHANNEL "channel"
#define CHARDEV_CONSOLE "console"

/* @directory is the one to share, and QEMU notes its use in @journal. */
void boot_add_args(GStrvBuilder *args, const Software *software,
                   const char *directory, const char *journal);
/* With @keeps_start, QEMU adds to what the log has. */
void boot_add_log_args(GStrvBuilder *args, const Software *software,
                       bool keeps_start);

/* The folder of the guest's programs. */
char *boot_root(const Software *software);

#endif
