/*
 * A user's own kernel, in the tree that built it, installed, or in packages
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TOOLS_KERNEL_KERNEL_H
#define TOOLS_KERNEL_KERNEL_H

#include "tools/boards/board.h"

typedef struct Kernel {
    const Platform *platform;
    char *release;              /* as uname gives it */
    char *image;
    char *config_path;
    char *config;               /* its text */
    char *module_lists;         /* the folder that has modules.order */
    char *module_files;         /* the one that has drivers/ and fs/ */
    bool is_in_cache;           /* so its folder is ours to add to */
} Kernel;

/*
 * NULL if @path is a file and no package, and so could be a bare image. Dies
 * unless it has a built kernel for one of our guests.
 */
Kernel *kernel_open(const char *path);
void kernel_free(Kernel *kernel);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Kernel, kernel_free)

/* The environment variable that names @platform's default kernel. */
char *kernel_variable(const Platform *platform);
/* Likewise for the guest's perf. */
#define PERF_VARIABLE "TRACEBED_PERF"

/*
 * Add to @initrd the modules that init must load, and modprobe's index of all.
 * Returns whether there are any; if so, the guest needs module_files shared.
 */
bool kernel_add_modules(const Kernel *kernel, GByteArray *initrd);

#endif
