/*
 * The options that change the guest: the user's own kernel, perf and so on
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TOOLS_CUSTOM_H
#define TOOLS_CUSTOM_H

#include "tools/emulator.h"

/* As the user gave them; NULL if not. */
typedef struct CustomOptions {
    char *kernel;
    char *perf;
    char *skiboot;
    char *cpus;
    char *memory;
    char *console_log;
    GStrv append;
    GStrv packages;
    gboolean gdb;
} CustomOptions;

/* Check the options, and change @qemu, whose other fields are set, to suit. */
void custom_apply(const CustomOptions *custom, EmulatorOptions *qemu);

/* Leave links in a boot's @folder, by which its programs are found later. */
void custom_keep_links(const EmulatorOptions *qemu, const char *folder);
/* Where the link @name in that folder, which may be NULL, leads; or NULL. */
char *custom_kept_link(const char *folder, const char *name);

#define KEPT_ROOT "root"
#define KEPT_PERF "perf"

#endif
