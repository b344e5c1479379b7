/*
 * Reading a perf.data file, in its file, folder and pipe forms
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/recording-format.h"
#include "tools/decode/recording.h"
#include "tools/util/build-id.h"

#define MAX_SECTION_SIZE (16 << 20)

static bool read_at(int fd, uint64_t offset, void *data, size_t size)
{
    return pread(fd, data, size, offset) == size;
}

static char *read_string(int fd, Section section)
{
    char text[PATH_MAX];
    size_t size = MIN(section.size, sizeof(text));

    return read_at(fd, section.offset, text, size) ? g_strndup(text, size)
                                                   : NULL;
}

static Section skip(Section section, size_t size)
{
    size = MIN(size, section.size);
    return (Section) { section.offset + size, section.size - size };
}

static void read_attr(Recording *recording, int fd, uint64_t offset)
{
    struct perf_event_attr attr;

    if (read_at(fd, offset, &attr, PERF_ATTR_SIZE_VER0) &&
        !(attr.type == PERF_TYPE_SOFTWARE &&
          attr.config == PERF_COUNT_SW_DUMMY)) {
        recording->covers_kernel |= !attr.exclude_kernel;
        recording->has_branch_stacks |=
            attr.sample_type & PERF_SAMPLE_BRANCH_STACK;
    }
}

/* Takes @name. */
static void add_build_id(Recording *recording, BuildId *id, char *name)
{
    id->size = MAX(id->size, 2);
    g_hash_table_add(recording->programs, g_strdup(name));
    g_hash_table_insert(recording->build_ids, build_id_text(id), name);
}

static void read_build_ids(Recording *recording, int fd, Section section)
{
    BuildIdRecord record;

    while (section.size >= sizeof(record) &&
           read_at(fd, section.offset, &record, sizeof(record)) &&
           record.header.size > sizeof(record)) {
        Section whole = { section.offset, record.header.size };
        char *name = read_string(fd, skip(whole, sizeof(record)));

        if (!name) {
            return;
        }
        if (!(record.header.misc & MISC_BUILD_ID_SIZE)) {
            record.id.size = BUILD_ID_MAX;
        }
        add_build_id(recording, &record.id, name);
        section = skip(section, record.header.size);
    }
}

static void read_feature(Recording *recording, int fd, uint64_t feature,
                         Section section)
{
    /* A string follows its 32-bit length. */
    Section string = skip(section, sizeof(uint32_t));

    if (feature == FEATURE_BUILD_ID && section.size <= MAX_SECTION_SIZE) {
        read_build_ids(recording, fd, section);
    } else if (feature == FEATURE_HOSTNAME && !recording->hostname) {
        recording->hostname = read_string(fd, string);
    } else if (feature == FEATURE_VERSION && !recording->perf_version) {
        recording->perf_version = read_string(fd, string);
    } else if (feature == FEATURE_ARCH && !recording->machine) {
        recording->machine = read_string(fd, string);
    }
}

static void read_file_form(Recording *recording, int fd,
                           const FileHeader *header)
{
    uint64_t table = header->data.offset + header->data.size;
    uint64_t file_size = lseek(fd, 0, SEEK_END);
    Section attrs = header->attrs, section;

    while (header->attr_size >= PERF_ATTR_SIZE_VER0 && attrs.size &&
           attrs.size <= MAX_SECTION_SIZE) {
        read_attr(recording, fd, attrs.offset);
        attrs = skip(attrs, header->attr_size);
    }
    if (!header->data.size) {
        recording->is_unfinished = true;
        recording->is_empty = file_size <= header->data.offset;
        return;
    }
    recording->is_compressed = header->features[0] >> FEATURE_COMPRESSED & 1;
    recording->is_cut_short = table > file_size;
    for (unsigned feature = 0; feature < 8 * sizeof(header->features);
         feature++) {
        if (!(header->features[feature / 64] >> feature % 64 & 1)) {
            continue;
        }
        if (!read_at(fd, table, &section, sizeof(section)) ||
            section.offset > file_size ||
            section.size > file_size - section.offset) {
            recording->is_cut_short = true;
            return;
        }
        read_feature(recording, fd, feature, section);
        table += sizeof(section);
    }
}

/* The events' attributes and the features are the stream's first records. */
static void read_pipe_form(Recording *recording, int fd)
{
    struct {
        struct perf_event_header header;
        uint64_t feature;
    } record;

    for (uint64_t offset = PIPE_HEADER_SIZE;
         read_at(fd, offset, &record, sizeof(record)) &&
         record.header.size >= sizeof(record); offset += record.header.size) {
        Section whole = { offset, record.header.size };

        if (record.header.type == RECORD_ATTR) {
            read_attr(recording, fd, offset + sizeof(record.header));
        } else if (record.header.type == RECORD_FEATURE) {
            read_feature(recording, fd, record.feature,
                         skip(whole, sizeof(record)));
        } else {
            return;
        }
    }
}

char *recording_file(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_DIR) ?
           g_build_filename(path, "data", NULL) : g_strdup(path);
}

Recording *recording_open(const char *path)
{
    g_autofree char *file = recording_file(path);
    Recording *recording = NULL;
    FileHeader header;
    int fd;

    /* Merely opening a FIFO would disturb its writer. */
    if (!g_file_test(file, G_FILE_TEST_IS_REGULAR)) {
        return NULL;
    }
    fd = open(file, O_RDONLY);
    if (fd < 0) {
        return NULL;
    }
    if (read_at(fd, 0, &header, sizeof(header)) &&
        !memcmp(header.magic, RECORDING_MAGIC, sizeof(header.magic))) {
        recording = g_new0(Recording, 1);
        recording->path = g_strdup(path);
        recording->build_ids = g_hash_table_new_full(g_str_hash, g_str_equal,
                                                     g_free, g_free);
        recording->programs = g_hash_table_new_full(g_str_hash, g_str_equal,
                                                    g_free, NULL);
        if (header.size == PIPE_HEADER_SIZE) {
            recording->is_pipe_form = true;
            read_pipe_form(recording, fd);
        } else {
            read_file_form(recording, fd, &header);
        }
    }
    close(fd);
    return recording;
}

static void read_map(Recording *recording, const char *data, size_t size)
{
    g_autofree char *name = NULL;
    Mmap2Record record;
    BuildId id;

    if (size <= sizeof(record)) {
        return;
    }
    memcpy(&record, data, sizeof(record));
    name = g_strndup(data + sizeof(record), size - sizeof(record));
    recording->maps_vdso |= g_str_equal(name, RECORDING_VDSO);
    if (record.header.misc & MISC_MMAP_BUILD_ID && record.id_size &&
        *name == '/') {
        memcpy(id.bytes, record.id, sizeof(id.bytes));
        id.size = record.id_size;
        add_build_id(recording, &id, g_steal_pointer(&name));
    } else if (record.protection & PROT_EXEC) {
        g_hash_table_add(recording->programs, g_steal_pointer(&name));
    }
}

void recording_read_maps(Recording *recording)
{
    g_autofree char *name = recording_file(recording->path);
    g_autoptr(GMappedFile) file = g_mapped_file_new(name, false, NULL);
    const char *start = file ? g_mapped_file_get_contents(file) : NULL;
    Section data, whole = { 0, file ? g_mapped_file_get_length(file) : 0 };
    FileHeader header;

    if (whole.size < sizeof(header)) {
        return;
    }
    memcpy(&header, start, sizeof(header));
    if (header.size == PIPE_HEADER_SIZE) {
        header.data = (Section) { PIPE_HEADER_SIZE };
    }
    data = skip(whole, header.data.offset);
    data.size = MIN(data.size, header.data.size ?: data.size);
    while (data.size >= sizeof(struct perf_event_header)) {
        AuxtraceRecord record = { 0 };

        memcpy(&record, start + data.offset, MIN(data.size, sizeof(record)));
        if (record.header.size < sizeof(record.header)) {
            return;
        }
        if (record.header.type == PERF_RECORD_MMAP2) {
            read_map(recording, start + data.offset,
                     MIN(record.header.size, data.size));
        } else if (record.header.type == RECORD_AUXTRACE_INFO) {
            recording->auxtrace = record.size;
        } else if (record.header.type == RECORD_AUXTRACE) {
            data = skip(data, record.size);
        }
        data = skip(data, record.header.size);
    }
}

void recording_free(Recording *recording)
{
    g_free(recording->path);
    g_free(recording->hostname);
    g_free(recording->machine);
    g_free(recording->perf_version);
    g_hash_table_unref(recording->build_ids);
    g_hash_table_unref(recording->programs);
    g_free(recording);
}
