/*
 * Reading a perf.data file's header, and walking its records
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>
#include <zstd.h>

#include "lib/decode/streams.h"
#include "tools/decode/recording-internal.h"
#include "tools/util/build-id.h"

#define MAX_EVENT_TYPES 65536
#define MAX_EVENT_IDS (1 << 22)
/* More than any record's fixed part */
#define ZEROES_AFTER_RECORD 256

typedef struct Walk {
    RecordFunction *function;
    void *opaque;
    Record record;
    ZSTD_DStream *zstd;
    GByteArray *unpacked;       /* the start of a record that is to go on */
    bool is_whole;
} Walk;

static Section skip(Section section, uint64_t size)
{
    size = MIN(size, section.size);
    return (Section) { section.offset + size, section.size - size };
}

static Section first(Section section, uint64_t size)
{
    return (Section) { section.offset, MIN(size, section.size) };
}

static Section whole_file(const Recording *recording)
{
    return (Section) { 0, g_mapped_file_get_length(recording->file) };
}

/* The part of @section that the file has */
static Section within_file(const Recording *recording, Section section)
{
    return first(skip(whole_file(recording), section.offset), section.size);
}

const char *recording_bytes(const Recording *recording, Section section)
{
    return g_mapped_file_get_contents(recording->file) + section.offset;
}

/* Zeroes stand for what @section lacks. Returns whether it lacked nothing. */
static bool read_start(const Recording *recording, Section section, void *data,
                       size_t size)
{
    memset(data, 0, size);
    memcpy(data, recording_bytes(recording, section), MIN(size, section.size));
    return size <= section.size;
}

/* A string follows its 32-bit length. */
static char *read_string(const Recording *recording, unsigned feature)
{
    Section text = skip(recording->features[feature], sizeof(uint32_t));

    return text.size ? g_strndup(recording_bytes(recording, text),
                                 MIN(text.size, PATH_MAX)) : NULL;
}

static void add_event_type(Recording *recording, EventType type)
{
    struct perf_event_attr attr;
    uint64_t id;

    read_start(recording, type.attr, &attr, sizeof(attr));
    if (!recording->event_types->len && attr.sample_id_all) {
        recording->sample_type = attr.sample_type;
    }
    if (attr.type != PERF_TYPE_SOFTWARE || attr.config != PERF_COUNT_SW_DUMMY) {
        recording->covers_kernel |= !attr.exclude_kernel;
        recording->has_branch_stacks |=
            attr.sample_type & PERF_SAMPLE_BRANCH_STACK;
        recording->needs_unwinding |=
            attr.sample_type & PERF_SAMPLE_CALLCHAIN &&
            attr.sample_type & PERF_SAMPLE_REGS_USER;
    }
    type.sample_type = attr.sample_type;
    type.branch_sample_type = attr.branch_sample_type;
    type.read_format = attr.read_format;
    for (Section ids = type.ids;
         g_hash_table_size(recording->event_numbers) < MAX_EVENT_IDS &&
         read_start(recording, ids, &id, sizeof(id)) &&
         g_hash_table_insert(recording->event_numbers, GSIZE_TO_POINTER(id),
                             GUINT_TO_POINTER(recording->event_types->len));
         ids = skip(ids, sizeof(id))) {
        continue;
    }
    g_array_append_val(recording->event_types, type);
}

/* Take a record off the front of @data. Returns its size, or 0. */
static size_t take_record(Record *record, const char *data, size_t size)
{
    if (size < sizeof(record->header)) {
        return 0;
    }
    memcpy(&record->header, data, sizeof(record->header));
    if (record->header.size < sizeof(record->header) ||
        record->header.size > size) {
        return 0;
    }
    size = record->header.size;
    memcpy(record->words, data, size);
    memset((char *)record->words + size, 0, ZEROES_AFTER_RECORD);
    record->payload = (Section) { 0 };
    return size;
}

/* Likewise from the front of @rest, with whatever follows the record. */
static bool next_record(const Recording *recording, Section *rest,
                        Record *record)
{
    size_t size = take_record(record, recording_bytes(recording, *rest),
                              rest->size);

    if (!size) {
        return false;
    }
    *rest = skip(*rest, size);
    if (record->header.type == RECORD_AUXTRACE) {
        record->payload = first(*rest, record->auxtrace.size);
    } else if (record->header.type == RECORD_TRACING_DATA) {
        record->payload = first(*rest, (uint32_t)record->words[1]);
    }
    *rest = skip(*rest, record->payload.size);
    return true;
}

void recording_add_build_id(Recording *recording, const Record *record)
{
    BuildId id = record->build_id.id;

    if (!(record->header.misc & MISC_BUILD_ID_SIZE)) {
        id.size = BUILD_ID_MAX;
    }
    id.size = MAX(id.size, 2);
    g_hash_table_insert(recording->build_ids,
                        g_strdup((const char *)(&record->build_id + 1)),
                        build_id_text(&id));
}

static void read_file_form(Recording *recording, const FileHeader *header)
{
    Section attrs = within_file(recording, header->attrs);
    Section table = skip(skip(whole_file(recording), header->data.offset),
                         header->data.size);

    for (; header->attr_size > sizeof(Section) &&
           attrs.size >= header->attr_size &&
           recording->event_types->len < MAX_EVENT_TYPES;
         attrs = skip(attrs, header->attr_size)) {
        EventType type = { first(attrs, header->attr_size - sizeof(Section)) };

        read_start(recording, skip(attrs, type.attr.size), &type.ids,
                   sizeof(type.ids));
        type.ids = within_file(recording, type.ids);
        add_event_type(recording, type);
    }
    if (!header->data.size) {
        recording->data = skip(whole_file(recording), header->data.offset);
        recording->is_unfinished = true;
        recording->is_empty = !recording->data.size;
        return;
    }
    recording->data = within_file(recording, header->data);
    recording->is_cut_short = recording->data.size != header->data.size;
    for (unsigned i = 0; i < MAX_FEATURES && !recording->is_cut_short; i++) {
        Section section;

        if (header->features[i / 64] >> i % 64 & 1) {
            recording->is_cut_short =
                !read_start(recording, table, &section, sizeof(section)) ||
                within_file(recording, section).size != section.size;
            recording->features[i] = within_file(recording, section);
            table = skip(table, sizeof(section));
        }
    }
}

/* What a file has in its header are the stream's first records. */
static void read_pipe_form(Recording *recording, Record *record)
{
    Section rest = skip(whole_file(recording), PIPE_HEADER_SIZE);

    for (recording->data = rest; next_record(recording, &rest, record);
         recording->data = rest) {
        Section body = skip(first(recording->data, record->header.size),
                            sizeof(record->header));

        if (record->header.type == RECORD_ATTR &&
            recording->event_types->len < MAX_EVENT_TYPES) {
            Section attr = first(body, record->words[1] >> 32);

            add_event_type(recording,
                           (EventType) { attr, skip(body, attr.size) });
        } else if (record->header.type == RECORD_FEATURE) {
            /* An empty one marks their end. */
            if (record->words[1] < MAX_FEATURES &&
                body.size > sizeof(uint64_t)) {
                recording->features[record->words[1]] =
                    skip(body, sizeof(uint64_t));
            }
        } else if (record->header.type == RECORD_TRACING_DATA) {
            recording->features[FEATURE_TRACING_DATA] = record->payload;
        } else {
            return;
        }
    }
}

static void read_header(Recording *recording)
{
    g_autofree Record *record = g_new(Record, 1);
    FileHeader header;
    Section ids;

    read_start(recording, whole_file(recording), &header, sizeof(header));
    recording->is_pipe_form = header.size == PIPE_HEADER_SIZE;
    if (recording->is_pipe_form) {
        read_pipe_form(recording, record);
    } else {
        read_file_form(recording, &header);
    }
    recording->hostname = read_string(recording, FEATURE_HOSTNAME);
    recording->machine = read_string(recording, FEATURE_ARCH);
    recording->perf_version = read_string(recording, FEATURE_VERSION);
    ids = recording->features[FEATURE_BUILD_ID];
    while (next_record(recording, &ids, record)) {
        recording_add_build_id(recording, record);
    }
}

char *recording_file(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_DIR) ?
           g_build_filename(path, "data", NULL) : g_strdup(path);
}

static GMappedFile *map_if_recording(const char *path)
{
    /* Merely opening a FIFO would disturb its writer. */
    int fd = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY)
                                                       : -1;
    char magic[sizeof(RECORDING_MAGIC)] = "";
    GMappedFile *file = NULL;

    if (fd < 0) {
        return NULL;
    }
    if (read(fd, magic, sizeof(magic) - 1) > 0 &&
        g_str_equal(magic, RECORDING_MAGIC)) {
        file = g_mapped_file_new_from_fd(fd, false, NULL);
    }
    close(fd);
    return file;
}

Recording *recording_open(const char *path)
{
    g_autofree char *name = recording_file(path);
    GMappedFile *file = map_if_recording(name);
    Recording *recording;

    if (!file) {
        return NULL;
    }
    recording = g_new0(Recording, 1);
    recording->path = g_strdup(path);
    recording->file = file;
    recording->event_types = g_array_new(false, false, sizeof(EventType));
    recording->event_numbers = g_hash_table_new(NULL, NULL);
    recording->build_ids = g_hash_table_new_full(g_str_hash, g_str_equal,
                                                 g_free, g_free);
    read_header(recording);
    return recording;
}

/* All such records are one stream, which may cut another record in two. */
static void walk_compressed(Walk *walk)
{
    const Record *record = &walk->record;
    bool has_size = record->header.type == RECORD_COMPRESSED2;
    size_t size = record->header.size -
                  MIN(record->header.size, sizeof(uint64_t) * (1 + has_size));
    g_autofree void *packed = g_memdup2(&record->words[1 + has_size], size);
    ZSTD_inBuffer in = {
        packed, has_size ? MIN(size, record->words[1]) : size,
    };
    GByteArray *bytes = walk->unpacked;
    ZSTD_outBuffer out;

    do {
        size_t at = 0, taken;

        out.pos = bytes->len;
        out.size = out.pos + sizeof(Record);
        out.dst = g_byte_array_set_size(bytes, out.size)->data;
        if (ZSTD_isError(ZSTD_decompressStream(walk->zstd, &out, &in))) {
            out.pos = 0;
            in.pos = in.size;
            walk->is_whole = false;
        }
        while ((taken = take_record(&walk->record, (char *)bytes->data + at,
                                    out.pos - at))) {
            walk->function(&walk->record, walk->opaque);
            at += taken;
        }
        g_byte_array_set_size(bytes, MIN(out.pos, at + UINT16_MAX));
        g_byte_array_remove_range(bytes, 0, at);
    } while (in.pos < in.size || out.pos == out.size);
}

bool recording_for_each(const Recording *recording, RecordFunction *function,
                        void *opaque)
{
    g_autofree Walk *walk = g_new(Walk, 1);
    Section rest = recording->data;
    uint64_t released = 0;

    walk->function = function;
    walk->opaque = opaque;
    walk->zstd = ZSTD_createDStream();
    walk->unpacked = g_byte_array_new();
    walk->is_whole = true;
    while (next_record(recording, &rest, &walk->record)) {
        if (walk->record.header.type == RECORD_AUXTRACE) {
            walk->is_whole &=
                walk->record.payload.size == walk->record.auxtrace.size;
        }
        if (walk->record.header.type == RECORD_COMPRESSED ||
            walk->record.header.type == RECORD_COMPRESSED2) {
            walk_compressed(walk);
        } else {
            function(&walk->record, opaque);
        }
        if (rest.offset - released > RELEASE_PERIOD) {
            mapped_file_release(recording->file);
            released = rest.offset;
        }
    }
    ZSTD_freeDStream(walk->zstd);
    g_byte_array_unref(walk->unpacked);
    return walk->is_whole && !rest.size;
}

const EventType *recording_event_of(const Recording *recording,
                                    const Record *record)
{
    size_t words = record->header.size / sizeof(uint64_t);
    uint64_t id = record->words[record->header.type == PERF_RECORD_SAMPLE ?
                                1 : words - 1];
    /* Without that field, all events have one layout. */
    unsigned number = recording->sample_type & PERF_SAMPLE_IDENTIFIER ?
        GPOINTER_TO_UINT(g_hash_table_lookup(recording->event_numbers,
                                             GSIZE_TO_POINTER(id))) : 0;

    return number < recording->event_types->len ?
           &g_array_index(recording->event_types, EventType, number) : NULL;
}

Origin recording_origin_of(const Recording *recording, const Record *record)
{
    const EventType *event = recording_event_of(recording, record);
    uint64_t type = event && recording->sample_type ? event->sample_type : 0;
    size_t at = record->header.size / sizeof(uint64_t);
    Origin origin = { UINT32_MAX, UINT32_MAX, UINT32_MAX };

    at -= at > 1 && type & PERF_SAMPLE_IDENTIFIER;
    if (at > 1 && type & PERF_SAMPLE_CPU) {
        origin.cpu = record->words[--at];
    }
    at -= at > 1 && type & PERF_SAMPLE_STREAM_ID;
    at -= at > 1 && type & PERF_SAMPLE_ID;
    if (at > 1 && type & PERF_SAMPLE_TIME) {
        origin.time = record->words[--at];
    }
    if (at > 1 && type & PERF_SAMPLE_TID) {
        origin.pid = record->words[--at];
        origin.tid = record->words[at] >> 32;
    }
    return origin;
}

void recording_free(Recording *recording)
{
    g_free(recording->path);
    g_mapped_file_unref(recording->file);
    g_array_unref(recording->event_types);
    g_hash_table_unref(recording->event_numbers);
    g_free(recording->hostname);
    g_free(recording->machine);
    g_free(recording->perf_version);
    g_hash_table_unref(recording->build_ids);
    g_clear_pointer(&recording->mappings, g_hash_table_unref);
    g_free(recording);
}
