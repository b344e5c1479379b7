/*
 * The .tracebed folder, which keeps the code of past boots
 *
 * Each boot has a host name of its own, which perf writes into every recording.
 * .tracebed/NAME has its kernel, modules and vDSO, and the code that it ran as
 * lib/guest-protocol.h lays that out.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TOOLS_DECODE_STORE_H
#define TOOLS_DECODE_STORE_H

#include "tools/decode/recording.h"

#define STORE ".tracebed"
/* A boot's folder has this while a run, which holds a lock on it, fills it. */
#define PARTIAL_SUFFIX ".partial"

/* Links in a boot's folder, to the guest's root and the user's perf and tree */
#define KEPT_ROOT "root"
#define KEPT_PERF "perf"
#define KEPT_KERNEL "kernel"

/* Where the host has the guest's files */
typedef struct GuestFiles {
    const char *guest;          /* as in guest-driver/linux/arch/ */
    const char *root;           /* NULL for Debian stable's */
    const char *perf;           /* the user's own, or NULL */
    const char *directory;      /* the shared one, during a run */
    const char *kernel;         /* the tree that built the user's, or NULL */
} GuestFiles;

char *guest_files_root(const GuestFiles *files);
char *guest_files_tools(const GuestFiles *files);
/* A recording is the guest's word, and may name anything. */
bool is_plain_path(const char *name);
/* NAME.ko, with any further suffix */
bool is_module_path(const char *path);

/* The name of a boot that begins now */
char *store_new_name(void);
/* When that boot began, in seconds; 0 if @name, which may be NULL, is none. */
gint64 store_time_of(const char *name);

/*
 * The recordings below @directory, in files that changed after @since: an array
 * of them by each boot's name. If it may have missed one, *@doubt says why.
 */
GHashTable *store_find_recordings(const char *directory, gint64 since,
                                  char **doubt);

/* The folder kept for @recording, which came from @path; NULL if none was. */
char *store_find_boot(const Recording *recording, const char *path);

#endif
