/*
 * Reading a perf.data file, in its file, folder and pipe forms
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TOOLS_DECODE_RECORDING_H
#define TOOLS_DECODE_RECORDING_H

#include "lib/recording-format.h"
#include "tools/util/util.h"

#define RECORDING_VDSO "[vdso]"
#define RECORDING_KERNEL "[kernel.kallsyms]"

/* A mapping that we rename for perf gets this and a number before its path. */
#define RENAMED_PREFIX "/."
/* One of a JIT's code gets this and its process's ID, as perf would show it. */
#define JIT_PREFIX "/tmp/[JIT] tid "

/* The content of some file, as far as the recording tells them apart */
typedef struct Mapping {
    char *path;
    char *build_id;             /* in hexadecimal; or NULL, and then: */
    uint64_t inode, generation;
    uint32_t jit_process;       /* if it is no file, and then all else is 0 */

    char *new_name;             /* to give it in a copy; may be NULL */
} Mapping;

typedef struct EventType {
    Section attr, ids;
    uint64_t sample_type, branch_sample_type, read_format;
} EventType;

/* Who made a record, and when. What it does not say is -1, or for time 0. */
typedef struct Origin {
    uint32_t pid, tid, cpu;
    uint64_t time;
} Origin;

typedef struct Recording {
    char *path;
    GMappedFile *file;
    GArray *event_types;
    GHashTable *event_numbers;          /* places in that, by each ID */
    Section data;
    Section features[MAX_FEATURES];     /* at offset 0 if it lacks one */

    char *hostname;             /* these three are NULL if it does not say */
    char *machine;
    char *perf_version;
    uint64_t sample_type;       /* of the first event */
    bool covers_kernel;
    bool has_branch_stacks;
    bool needs_unwinding;
    bool is_pipe_form;
    bool is_unfinished;         /* perf record never wrote its header */
    bool is_empty;
    bool is_cut_short;
    GHashTable *build_ids;      /* in hexadecimal, by the file's name */

    /* These are complete after recording_read_maps(). */
    bool maps_vdso;
    bool has_bad_record;
    uint32_t auxtrace;          /* its kind, or 0 */
    GHashTable *mappings;       /* a set */
} Recording;

/* Zeroes follow the record, so any fixed part may be read. */
typedef struct Record {
    union {
        struct perf_event_header header;
        Mmap2Record map;
        AuxRecord aux;
        AuxtraceRecord auxtrace;
        BuildIdRecord build_id;
        uint64_t words[(UINT16_MAX + 1) / sizeof(uint64_t) + 32];
    };
    Section payload;            /* what follows it in the file, if anything */
} Record;

typedef void RecordFunction(Record *record, void *opaque);

/* NULL if @path is no recording. It may hold anything. */
Recording *recording_open(const char *path);
/* The bytes of one of the sections that were found in it. */
const char *recording_bytes(const Recording *recording, Section section);
/*
 * Those that perf record -z compressed come as the others do. Returns false if
 * some could not be read.
 */
bool recording_for_each(const Recording *recording, RecordFunction *function,
                        void *opaque);
/* Add what its records say of mapped code, which takes a pass over them all. */
void recording_read_maps(Recording *recording);
/* NULL unless the record is a map of code. */
Mapping *recording_find_mapping(const Recording *recording,
                                const Record *record);
/* The event that made a record of the kernel's, or NULL. */
const EventType *recording_event_of(const Recording *recording,
                                    const Record *record);
/* Of a record of the kernel's other than a sample */
Origin recording_origin_of(const Recording *recording, const Record *record);
/* The file that has the header: @path, or one in that folder. */
char *recording_file(const char *path);
void recording_free(Recording *recording);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recording, recording_free)

#endif
