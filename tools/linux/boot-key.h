/*
 * The name of a saved boot: a hash of all that shapes it
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TOOLS_LINUX_BOOT_KEY_H
#define TOOLS_LINUX_BOOT_KEY_H

#include "tools/util/util.h"

#define BOOT_KEY_PATTERN "[0-9a-f]{32}"

/* @command is QEMU's, and @root the folder of the guest's programs. */
char *boot_key(GStrv command, const char *root);

#endif
