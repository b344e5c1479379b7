/*
 * The files of saved boots, in the user's cache
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TOOLS_LINUX_BOOT_CACHE_H
#define TOOLS_LINUX_BOOT_CACHE_H

#include "tools/util/util.h"

/* Where in a file QEMU's part starts */
#define BOOT_STATE_OFFSET (4 << 20)

/* What a boot told the host, which each run from it must hear again */
typedef struct BootOutput {
    GString *console;
    GString *misuse;
} BootOutput;

/* QEMU inherits the descriptor. */
typedef struct BootFile {
    int fd;
    char *key;
    char *draft;                /* its path, until it is published */
} BootFile;

/* Whether the user leaves it any room. Dies if the limit is no number. */
bool boot_cache_is_on(void);

/* NULL if there is no such boot. */
BootFile *boot_cache_open(const char *key);
/* Append to @output; false if the file is not as it was published. */
bool boot_cache_read(const BootFile *file, BootOutput *output);

/* A file for QEMU to save into; NULL if the cache cannot be written. */
BootFile *boot_cache_draft(const char *key);
/* Let other runs have the draft, if that can be done, and keep to the limit. */
void boot_cache_publish(BootFile *file, const BootOutput *output);

/* A draft that was not published is removed. */
void boot_cache_close(BootFile *file);

#endif
