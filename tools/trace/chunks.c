/*
 * A recording's trace units, and the chunks of trace that Linux took from sinks
 *
 * Each AUX record is a chunk, whose bytes are within some AUXTRACE record.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <string.h>
#include <xxh3.h>

#include "tools/trace/chunks.h"

#define MAX_UNITS 1024
#define MAX_CHUNKS (1 << 24)
#define TRACE_ID_MASK 0x7f
#define END_SIZE (128 << 10)

/* Bytes that perf copied from one of its rings */
typedef struct Copy {
    uint64_t ring, offset, size;
    const uint8_t *bytes;
} Copy;

/* A chunk before its bytes are found, or a thread's turn */
typedef struct Reading {
    Origin origin;
    uint64_t offset, size, flags;
    unsigned number;
    bool is_turn;
} Reading;

typedef struct Reader {
    Chunks chunks;
    const Recording *recording;
    const char *name;
    GArray *copies, *readings;
    GHashTable *units;          /* one more than each's place, by its CPU */
    unsigned aux_records;
    bool is_per_thread;
} Reader;

uint64_t clock_convert(const Clock *clock, uint64_t timestamp)
{
    uint64_t cycles = !clock->is_short ? timestamp :
        clock->cycles + ((timestamp - clock->cycles) & clock->mask);

    return clock->zero + (cycles >> clock->shift) * clock->multiplier +
           ((cycles & ((1ull << clock->shift) - 1)) * clock->multiplier >>
            clock->shift);
}

static Unit *find_unit(Reader *r, uint32_t cpu)
{
    unsigned place =
        GPOINTER_TO_UINT(g_hash_table_lookup(r->units, GUINT_TO_POINTER(cpu)));

    return place ? &g_array_index(r->chunks.trace.units, Unit, place - 1)
                 : NULL;
}

static void read_units(Reader *r, const Record *record)
{
    size_t end = record->header.size / sizeof(uint64_t);
    GArray *units = r->chunks.trace.units;

    for (size_t at = INFO_FIRST_CPU; at + CPU_IDR1 < end;
         at += CPU_CONFIG + MIN(record->words[at + CPU_PARAMETERS], end)) {
        const uint64_t *words = &record->words[at];
        Unit unit = {
            .cpu = words[CPU_NUMBER],
            .config = words[CPU_CONFIG],
            .trace_id = words[CPU_TRACE_ID] & TRACE_ID_MASK,
            .idr0 = words[CPU_IDR0],
            .idr1 = words[CPU_IDR1],
        };

        if (words[CPU_MAGIC] != ETM3_MAGIC) {
            unit.idr2 = words[CPU_IDR2];
            unit.idr8 = words[CPU_IDR8];
            unit.devarch =
                words[CPU_MAGIC] == ETE_MAGIC ? words[CPU_ETE_DEVARCH] : 0;
        }
        if (!unit_identify(&unit) || find_unit(r, unit.cpu)) {
            die("%s is damaged: CPU %u's trace unit is of no known kind, or "
                "comes twice", r->name, unit.cpu);
        }
        if (units->len == MAX_UNITS) {
            die("%s has over %d trace units", r->name, MAX_UNITS);
        }
        g_array_append_val(units, unit);
        g_hash_table_insert(r->units, GUINT_TO_POINTER(unit.cpu),
                            GUINT_TO_POINTER(units->len));
    }
}

static void add_reading(Reader *r, const Record *record, Reading reading)
{
    if (r->readings->len == MAX_CHUNKS) {
        die("%s has over %d pieces of trace", r->name, MAX_CHUNKS);
    }
    reading.origin = recording_origin_of(r->recording, record);
    reading.number = r->aux_records;
    g_array_append_val(r->readings, reading);
}

static void read_record(Record *record, void *opaque)
{
    const AuxtraceRecord *copied = &record->auxtrace;
    const uint64_t *words = record->words;
    Reader *r = opaque;
    Unit *unit;

    switch (record->header.type) {
    case RECORD_AUXTRACE_INFO:
        read_units(r, record);
        break;
    case RECORD_TIME_CONV:
        r->chunks.clock = (Clock) {
            words[1] % 64, words[2], words[3], words[4], words[5], words[2],
            words[6] >> 8 & 1,
        };
        break;
    case RECORD_HW_ID:
        unit = find_unit(r, recording_origin_of(r->recording, record).cpu);
        if (unit) {
            unit->trace_id = words[1] & TRACE_ID_MASK;
            unit->sink = HW_ID_SINK(words[1]);
        }
        break;
    case RECORD_AUXTRACE:
        r->is_per_thread = copied->cpu == UINT32_MAX;
        g_array_append_vals(r->copies, &(Copy) {
            r->is_per_thread ? copied->tid : copied->cpu, copied->offset,
            record->payload.size,
            (void *)recording_bytes(r->recording, record->payload),
        }, 1);
        break;
    case PERF_RECORD_AUX:
        add_reading(r, record, (Reading) {
            .offset = record->aux.offset, .size = record->aux.size,
            .flags = record->aux.flags,
        });
        r->aux_records++;
        break;
    case PERF_RECORD_LOST:
        add_reading(r, record, (Reading) { .flags = PERF_AUX_FLAG_TRUNCATED });
        break;
    case PERF_RECORD_ITRACE_START:
    case PERF_RECORD_SWITCH_CPU_WIDE:
        add_reading(r, record, (Reading) { .is_turn = true });
        break;
    }
}

static int compare_ends(const void *one, const void *other)
{
    const Copy *a = one, *b = other;
    uint64_t a_end = a->offset + a->size, b_end = b->offset + b->size;

    return a->ring != b->ring ? (a->ring > b->ring ? 1 : -1) :
           (a_end > b_end) - (a_end < b_end);
}

static int compare_times(const void *one, const void *other)
{
    const Reading *a = one, *b = other;

    return (a->origin.time > b->origin.time) -
           (a->origin.time < b->origin.time);
}

/* In a snapshot, an AUX record gives the end, and the start may be gone. */
static void find_bytes(const Reader *r, const Reading *reading, Chunk *chunk)
{
    bool is_snapshot = reading->flags & PERF_AUX_FLAG_OVERWRITE;
    const Copy *all = (Copy *)r->copies->data, *copy;
    Copy wanted = {
        r->is_per_thread ? reading->origin.tid : reading->origin.cpu,
        reading->offset - (is_snapshot ? reading->size : 0), reading->size,
    };
    uint64_t end = wanted.offset + wanted.size;
    unsigned low = 0;

    for (unsigned high = r->copies->len; low < high;) {
        unsigned middle = (low + high) / 2;

        if (compare_ends(&all[middle], &wanted) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    copy = low < r->copies->len ? &all[low] : NULL;
    if (copy && copy->ring == wanted.ring && end - copy->offset <= copy->size) {
        chunk->size = MIN(wanted.size, end - copy->offset);
        chunk->data = copy->bytes + (end - copy->offset - chunk->size);
    }
    chunk->lost_before |= is_snapshot || chunk->size != reading->size;
}

static Chunk make_chunk(Reader *r, const Reading *reading)
{
    const Unit *unit = find_unit(r, reading->origin.cpu) ?:
                       &g_array_index(r->chunks.trace.units, Unit, 0);
    bool has_lost = reading->flags &
        (PERF_AUX_FLAG_TRUNCATED | PERF_AUX_FLAG_PARTIAL |
         PERF_AUX_FLAG_COLLISION);
    Chunk chunk = {
        .data = (const uint8_t *)"",
        .framed = !(reading->flags & AUX_FLAG_RAW),
        .cpu = unit->cpu,
        .sink = unit->sink,
        .pid = reading->origin.pid,
        .tid = reading->origin.tid,
        .time = reading->origin.time,
    };

    /* A TMC keeps the newest trace, and a TRBE stops when it is full. */
    *(chunk.framed ? &chunk.lost_before : &chunk.lost_after) = has_lost;
    if (reading->size) {
        find_bytes(r, reading, &chunk);
    }
    return chunk;
}

/* See etr-restart in docs/findings.md. */
static void drop_if_repeat(GHashTable *seen, Chunk *chunk)
{
    void *hash = GSIZE_TO_POINTER(XXH3_64bits(chunk->data, chunk->size));

    if (chunk->size && !g_hash_table_add(seen, hash)) {
        chunk->size = 0;
        chunk->lost_before = true;
    }
}

/* Whether a thread or CPU needs more. If so, it now has @size more. */
static bool takes_more(GHashTable *sizes, uint32_t id, size_t size)
{
    size_t had = GPOINTER_TO_SIZE(g_hash_table_lookup(sizes,
                                                      GUINT_TO_POINTER(id)));

    g_hash_table_insert(sizes, GUINT_TO_POINTER(id),
                        GSIZE_TO_POINTER(had + size));
    return had < END_SIZE;
}

/* A thread's turn is in the next chunk that is taken from its CPU's sink. */
static void choose_ends(Reader *r, Chunk *chunks, bool *is_wanted)
{
    g_autoptr(GHashTable) threads = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) cpus = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) next = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) counted = g_hash_table_new(NULL, NULL);

    for (unsigned i = r->readings->len; i--;) {
        const Reading *reading = &g_array_index(r->readings, Reading, i);
        void *sink = GUINT_TO_POINTER(chunks[i].sink);
        void *tid = GUINT_TO_POINTER(reading->origin.tid);
        Chunk *chunk = reading->is_turn ? g_hash_table_lookup(next, sink)
                                        : &chunks[i];

        if (!reading->is_turn) {
            is_wanted[i] = takes_more(cpus, chunk->cpu, chunk->size);
            if (chunk->size) {
                g_hash_table_insert(next, sink, chunk);
            }
        }
        if (chunk && g_hash_table_lookup(counted, tid) != chunk) {
            is_wanted[chunk - chunks] |=
                takes_more(threads, reading->origin.tid, chunk->size);
            g_hash_table_insert(counted, tid, chunk);
        }
    }
}

static void add_chunks(Reader *r, bool has_repeats, bool only_ends)
{
    unsigned count = r->readings->len;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autofree Chunk *all = g_new(Chunk, count);
    g_autofree bool *is_wanted = g_new0(bool, count);
    uint64_t room = 2 * g_mapped_file_get_length(r->recording->file);
    g_autoptr(GHashTable) skipped = g_hash_table_new(NULL, NULL);

    for (unsigned i = 0; i < count; i++) {
        all[i] = make_chunk(r, &g_array_index(r->readings, Reading, i));
        if (all[i].size > room) {
            die("%s is damaged: its pieces of trace overlap", r->name);
        }
        room -= all[i].size;
        if (has_repeats) {
            drop_if_repeat(seen, &all[i]);
        }
    }
    if (only_ends) {
        choose_ends(r, all, is_wanted);
    }
    for (unsigned i = 0; i < count; i++) {
        void *sink = GUINT_TO_POINTER(all[i].sink);

        if (!all[i].size && !all[i].lost_before && !all[i].lost_after) {
            continue;
        }
        if (only_ends && !is_wanted[i]) {
            g_hash_table_add(skipped, sink);
            continue;
        }
        all[i].follows_skip = g_hash_table_remove(skipped, sink);
        g_array_append_val(r->chunks.trace.chunks, all[i]);
        g_array_append_val(r->chunks.numbers,
                           g_array_index(r->readings, Reading, i).number);
    }
}

Chunks chunks_read(const Recording *recording, const char *name,
                   bool has_repeats, bool only_ends)
{
    g_autoptr(GArray) copies = g_array_new(false, false, sizeof(Copy));
    g_autoptr(GArray) readings = g_array_new(false, false, sizeof(Reading));
    g_autoptr(GHashTable) units = g_hash_table_new(NULL, NULL);
    Reader r = {
        .chunks = {
            .trace = {
                g_array_new(false, false, sizeof(Unit)),
                g_array_new(false, false, sizeof(Chunk)), recording->file,
            },
            .numbers = g_array_new(false, false, sizeof(unsigned)),
        },
        recording, name, copies, readings, units,
    };

    recording_for_each(recording, read_record, &r);
    if (!r.chunks.trace.units->len) {
        die("%s is damaged: it describes no trace unit", name);
    }
    g_array_sort(copies, compare_ends);
    g_array_sort(readings, compare_times);
    add_chunks(&r, has_repeats, only_ends);
    return r.chunks;
}
