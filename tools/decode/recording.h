/*
 * What a perf.data file says about where it was recorded, and of what code
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TOOLS_DECODE_RECORDING_H
#define TOOLS_DECODE_RECORDING_H

#include "tools/util/util.h"

#define RECORDING_VDSO "[vdso]"

typedef struct Recording {
    char *path;
    char *hostname;             /* these three are NULL if it does not say */
    char *machine;
    char *perf_version;
    bool covers_kernel;
    bool has_branch_stacks;
    bool is_pipe_form;
    bool is_compressed;
    bool is_unfinished;         /* perf record never wrote its header */
    bool is_empty;
    bool is_cut_short;
    GHashTable *build_ids;      /* in hexadecimal, to the file's name */

    /* These are complete after recording_read_maps(). */
    bool maps_vdso;
    uint32_t auxtrace;          /* its kind, or 0 */
    GHashTable *programs;       /* the set of the mapped files' names */
} Recording;

/* NULL if @path is no recording. It may hold anything. */
Recording *recording_open(const char *path);
/* Add what its records say of mapped code, which takes a pass over them all. */
void recording_read_maps(Recording *recording);
/* The file that has the header: @path, or one in that folder. */
char *recording_file(const char *path);
void recording_free(Recording *recording);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recording, recording_free)

#endif
