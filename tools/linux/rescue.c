/*
 * Finishing a recording that a kernel panic has cut off
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "tools/decode/recording.h"
#include "tools/linux/rescue.h"
#include "tools/util/host.h"

#define FRAME_SIZE 16
#define FIRST_RESERVED_ID 0x70
#define NAME_SIZE 64

/* What perf got as far as writing */
typedef struct Written {
    const Recording *recording;
    uint64_t size, time;
    GHashTable *ring_ends;      /* by CPU */
    GHashTable *cpus_with_id;
} Written;

typedef struct Name {
    uint32_t size;
    char text[NAME_SIZE];
} Name;

static GPtrArray *find_etrs(const Machine *machine)
{
    const Topology *topology = machine->board->topology;
    GPtrArray *names = g_ptr_array_new();

    for (unsigned i = 0; i < topology->nodes->len; i++) {
        if (topology_is(topology_node(topology, i), KIND_ETR)) {
            g_ptr_array_add(names, topology_node(topology, i)->name);
        }
    }
    return names;
}

void rescue_prepare(Rescue *rescue, const Machine *machine)
{
    g_autoptr(GPtrArray) etrs = find_etrs(machine);
    g_autoptr(GBytes) empty = g_bytes_new("", 0);

    rescue->buffers = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < etrs->len; i++) {
        g_ptr_array_add(rescue->buffers, memory_file(empty));
    }
}

void rescue_ask(Rescue *rescue, const Machine *machine, Monitor *monitor)
{
    g_autoptr(GPtrArray) etrs = find_etrs(machine);

    monitor_stop(monitor);
    for (unsigned i = 0; i < etrs->len; i++) {
        monitor_save_sink(monitor, etrs->pdata[i], rescue->buffers->pdata[i]);
    }
}

static void note_record(Record *record, void *opaque)
{
    Written *w = opaque;
    Origin origin = recording_origin_of(w->recording, record);
    const AuxtraceRecord *copy = &record->auxtrace;

    if (record->header.type == RECORD_AUXTRACE) {
        if (record->payload.size != copy->size) {
            return;
        }
        g_hash_table_insert(w->ring_ends, GUINT_TO_POINTER(copy->cpu),
                            GSIZE_TO_POINTER(copy->offset + copy->size));
    } else if (record->header.type == RECORD_HW_ID) {
        g_hash_table_add(w->cpus_with_id, GUINT_TO_POINTER(origin.cpu));
    }
    if (record->header.type < RECORD_ATTR) {
        w->time = MAX(w->time, origin.time);
    }
    w->size += record->header.size + record->payload.size;
}

static void add_word(GByteArray *bytes, uint64_t word)
{
    g_byte_array_append(bytes, (void *)&word, sizeof(word));
}

/* One of the kernel's, for the trace's own event, which is the first */
static void add_record(GByteArray *bytes, const Written *w, uint32_t type,
                       unsigned cpu, const uint64_t *words, size_t count)
{
    const EventType *event = (EventType *)w->recording->event_types->data;
    size_t start = bytes->len;
    struct perf_event_header header = { type };
    uint64_t id = 0;

    memcpy(&id, recording_bytes(w->recording, event->ids),
           MIN(sizeof(id), event->ids.size));
    add_word(bytes, 0);
    g_byte_array_append(bytes, (void *)words, count * sizeof(*words));
    add_word(bytes, UINT64_MAX);
    add_word(bytes, w->time + 1);
    add_word(bytes, cpu);
    add_word(bytes, id);
    header.size = bytes->len - start;
    memcpy(bytes->data + start, &header, sizeof(header));
}

static unsigned first_trace_id(const uint8_t *frames, size_t size)
{
    for (size_t at = 0; at < size; at += 2) {
        if (frames[at] & 1 && frames[at] > 1 &&
            frames[at] >> 1 < FIRST_RESERVED_ID) {
            return frames[at] >> 1;
        }
    }
    return 0;
}

/* It counts as truncated: perf's rings may have held trace from before it. */
static void add_buffer(GByteArray *bytes, const Written *w, unsigned cpu,
                       GBytes *buffer)
{
    size_t size = g_bytes_get_size(buffer) / FRAME_SIZE * FRAME_SIZE;
    const uint8_t *frames = g_bytes_get_data(buffer, NULL);
    /* Past any bytes that an AUX record tells of, and that never came */
    uint64_t offset = GPOINTER_TO_SIZE(g_hash_table_lookup(
        w->ring_ends, GUINT_TO_POINTER(cpu))) + (1ull << 40);
    AuxtraceRecord copy = {
        { RECORD_AUXTRACE, 0, sizeof(copy) }, size, offset, 0, cpu, UINT32_MAX,
        cpu,
    };

    if (!size) {
        return;
    }
    if (!g_hash_table_contains(w->cpus_with_id, GUINT_TO_POINTER(cpu))) {
        add_record(bytes, w, RECORD_HW_ID, cpu, &(uint64_t) {
            HW_ID(cpu + 1, first_trace_id(frames, size))
        }, 1);
    }
    add_record(bytes, w, PERF_RECORD_AUX, cpu,
               (uint64_t[]) { offset, size, PERF_AUX_FLAG_TRUNCATED }, 3);
    g_byte_array_append(bytes, (void *)&copy, sizeof(copy));
    g_byte_array_append(bytes, frames, size);
}

/* @start is where @bytes go in the file. */
static void add_names(GByteArray *bytes, uint64_t start, const char *boot,
                      const char *machine)
{
    Name names[] = { { NAME_SIZE }, { NAME_SIZE } };
    uint64_t first = start + bytes->len + 2 * sizeof(Section);
    Section table[] = {
        { first, sizeof(Name) }, { first + sizeof(Name), sizeof(Name) },
    };

    g_strlcpy(names[0].text, boot, NAME_SIZE);
    g_strlcpy(names[1].text, machine, NAME_SIZE);
    g_byte_array_append(bytes, (void *)table, sizeof(table));
    g_byte_array_append(bytes, (void *)names, sizeof(names));
}

void rescue_finish(Rescue *rescue, const Machine *machine, const char *boot)
{
    g_autoptr(Recording) recording = recording_open(rescue->recording);
    g_autoptr(GHashTable) ends = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) cpus = g_hash_table_new(NULL, NULL);
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    Written w = { recording, .ring_ends = ends, .cpus_with_id = cpus };
    FileHeader header;
    uint64_t end;
    int fd;

    if (!recording || file_stamp(rescue->recording) == rescue->earlier ||
        !recording->is_unfinished || recording->is_empty ||
        !recording->event_types->len ||
        recording->data.offset < sizeof(header)) {
        return;
    }
    recording_for_each(recording, note_record, &w);
    for (unsigned i = 0; i < rescue->buffers->len; i++) {
        g_autoptr(GBytes) buffer = read_bytes(rescue->buffers->pdata[i]);

        add_buffer(bytes, &w, rescue->has_etr_per_cpu ? i : 0, buffer);
    }
    memcpy(&header, recording_bytes(recording, (Section) { 0 }),
           sizeof(header));
    end = header.data.offset + w.size;
    header.data.size = w.size + bytes->len;
    memset(header.features, 0, sizeof(header.features));
    header.features[0] = 1 << FEATURE_HOSTNAME | 1 << FEATURE_ARCH;
    add_names(bytes, end, boot, machine->board->platform->uname_machine);

    /* The guest could have put a link there. */
    fd = open(rescue->recording, O_WRONLY | O_NOFOLLOW | O_CLOEXEC);
    rescue->is_done = fd >= 0 &&
                      pwrite(fd, bytes->data, bytes->len, end) == bytes->len &&
                      pwrite(fd, &header, sizeof(header), 0) == sizeof(header);
    if (!rescue->is_done) {
        report("cannot finish %s: %m", rescue->recording);
    }
    close(fd);
}
