/*
 * Each unit's events, in order, from chunks in which their bytes are mixed
 *
 * The frames are those of the CoreSight Architecture Specification (IHI 0029).
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <sched.h>
#include <string.h>
#include <sys/mman.h>

#include "lib/decode/streams.h"

#define FRAME_SIZE 16
#define TRACE_IDS 128
#define NO_ID 0
/* Linux writes four of these where it has lost trace. */
#define FRAME_SYNC 0x7fffffff

#define PIECE_SIZE (64 << 10)
#define OVERRUN_STEP (4 << 10)
/* A thousand times Linux's period of syncs */
#define MAX_WITHOUT_SYNC (4 << 20)
#define PIECES_PER_CORE 4

/* A part of a chunk. Its stretch is from its first sync to the next piece's. */
typedef struct Piece {
    Stretch stretch;
    struct Stream *stream;
    size_t begin, end;
    uint32_t frames;            /* that have some of this unit's bytes */
    uint8_t first_id;
    bool is_first, is_last;     /* of the unit's in the chunk */
    bool is_ready;
} Piece;

typedef struct Stream {
    const Unit *unit;
    GArray *pieces;
    unsigned taken, started;
    GAsyncQueue *readers;       /* those that are idle */
} Stream;

struct Streams {
    const RawTrace *trace;
    Stream *all;
    GThreadPool *pool;          /* NULL on one core */
    GAsyncQueue *spare;         /* of Events */
    unsigned ahead;
    GMutex lock;
    GCond readied;
    uint64_t done, total, unreleased;
};

void mapped_file_release(GMappedFile *file)
{
    if (file && g_mapped_file_get_length(file)) {
        madvise(g_mapped_file_get_contents(file),
                g_mapped_file_get_length(file), MADV_DONTNEED);
    }
}

static void note_reading(Streams *s, size_t size)
{
    s->unreleased += size;
    if (s->unreleased > RELEASE_PERIOD) {
        mapped_file_release(s->trace->file);
        s->unreleased = 0;
    }
}

static uint64_t load64(const uint8_t *bytes)
{
    uint64_t word;

    memcpy(&word, bytes, sizeof(word));
    return GUINT64_FROM_LE(word);
}

static bool frame_has_ids(const uint8_t *frame)
{
    return (load64(frame) | load64(frame + 8)) & 0x0001000100010001;
}

static bool frame_is_barrier(const uint8_t *frame)
{
    return (uint32_t)load64(frame) == FRAME_SYNC;
}

/* Bit n of the last byte is bit 0 of byte 2n. It writes a byte too many. */
static uint8_t *copy_plain_frame(const uint8_t *frame, uint8_t *out)
{
    for (int half = 0; half < 2; half++) {
        uint64_t bits = frame[FRAME_SIZE - 1] >> 4 * half & 0xf;
        uint64_t word = GUINT64_TO_LE(load64(frame + 8 * half) |
            (bits * 0x0000200040008001 & 0x0001000100010001));

        memcpy(out + 8 * half, &word, sizeof(word));
    }
    return out + FRAME_SIZE - 1;
}

static uint8_t *copy_mixed_frame(const uint8_t *frame, uint8_t *id,
                                 uint8_t wanted, uint8_t *out)
{
    for (int i = 0; i < FRAME_SIZE - 1; i += 2) {
        unsigned flag = frame[FRAME_SIZE - 1] >> i / 2 & 1;
        uint8_t owner = *id;

        if (frame[i] & 1) {
            *id = frame[i] >> 1;
            owner = flag ? owner : *id;
        } else if (owner == wanted) {
            *out++ = frame[i] | flag;
        }
        if (i + 2 < FRAME_SIZE && owner == wanted) {
            *out++ = frame[i + 1];
        }
    }
    return out;
}

/* Add the unit's bytes from a part of @chunk. *id is whose come first. */
static void gather(const Chunk *chunk, const Unit *unit, size_t begin,
                   size_t end, uint8_t *id, GByteArray *bytes)
{
    size_t had = bytes->len;
    uint8_t *out;

    if (!chunk->framed) {
        g_byte_array_append(bytes, chunk->data + begin, end - begin);
        return;
    }
    out = g_byte_array_set_size(bytes, had + end - begin + 1)->data + had;
    for (size_t at = begin; at + FRAME_SIZE <= end; at += FRAME_SIZE) {
        const uint8_t *frame = chunk->data + at;

        if (!frame_has_ids(frame)) {
            out = *id == unit->trace_id ? copy_plain_frame(frame, out) : out;
        } else if (frame_is_barrier(frame)) {
            *id = NO_ID;
        } else {
            out = copy_mixed_frame(frame, id, unit->trace_id, out);
        }
    }
    g_byte_array_set_size(bytes, out - bytes->data);
}

/* Where the first sync starts in @bytes. It may end in a later piece. */
static size_t find_first_sync(const Piece *piece, uint8_t id, GByteArray *bytes)
{
    const Chunk *chunk = piece->stretch.chunk;
    const Unit *unit = piece->stream->unit;
    size_t own = bytes->len, sync = packets_find_sync(unit, bytes->data, own);

    if (sync < own || piece->is_last) {
        return sync;
    }
    for (size_t at = piece->end;
         at < chunk->size && bytes->len < own + FRAME_SIZE;
         at += OVERRUN_STEP) {
        gather(chunk, unit, at, MIN(at + OVERRUN_STEP, chunk->size), &id,
               bytes);
    }
    sync = packets_find_sync(unit, bytes->data, bytes->len);
    g_byte_array_set_size(bytes, own);
    return MIN(sync, own);
}

/* Go on to the next piece's first sync. Returns false if that is too far. */
static bool gather_overrun(const Piece *piece, uint8_t id, GByteArray *bytes)
{
    const Chunk *chunk = piece->stretch.chunk;
    const Unit *unit = piece->stream->unit;
    size_t own = bytes->len, searched = own;

    for (size_t at = piece->end; at < chunk->size && !piece->is_last;
         at += OVERRUN_STEP) {
        gather(chunk, unit, at, MIN(at + OVERRUN_STEP, chunk->size), &id,
               bytes);
        searched += packets_find_sync(unit, bytes->data + searched,
                                      bytes->len - searched);
        if (searched < bytes->len) {
            g_byte_array_set_size(bytes, searched);
            break;
        }
        if (bytes->len - own > MAX_WITHOUT_SYNC) {
            return false;
        }
        /* A sync may have begun already. */
        searched = MAX(own + FRAME_SIZE, searched) - FRAME_SIZE;
    }
    return true;
}

/* A TRBE's buffer may start with Ignore packets. */
static bool is_padding(const uint8_t *bytes, size_t size)
{
    while (size && (bytes[size - 1] == ETM4_PKT_I_IGNORE || !bytes[size - 1])) {
        size--;
    }
    return !size;
}

static void read_piece(void *data, void *opaque)
{
    Piece *piece = data;
    Streams *s = opaque;
    Stream *stream = piece->stream;
    const Chunk *chunk = piece->stretch.chunk;
    Events *events = &piece->stretch.events;
    g_autofree Events *spare = g_async_queue_try_pop(s->spare);
    g_autoptr(GByteArray) bytes = g_byte_array_sized_new(FRAME_SIZE);
    PacketReader *reader = g_async_queue_try_pop(stream->readers) ?:
                           packet_reader_new(stream->unit);
    uint8_t id = piece->first_id;
    bool is_whole = reader;
    size_t sync;

    *events = spare ? (Events) { spare->all, 0, spare->room } : *events;
    gather(chunk, stream->unit, piece->begin, piece->end, &id, bytes);
    sync = find_first_sync(piece, id, bytes);
    if (piece->is_first && (chunk->lost_before ||
        (!chunk->follows_skip && !is_padding(bytes->data, sync)))) {
        events_add(events, EVENT_LOSS, 0, 0);
    }
    if (reader && sync < bytes->len) {
        is_whole = gather_overrun(piece, id, bytes);
        packets_read(reader, bytes->data + sync, bytes->len - sync, events);
    }
    if (!is_whole || (piece->is_last && chunk->lost_after)) {
        events_add(events, EVENT_LOSS, 0, 0);
    }
    if (reader) {
        g_async_queue_push(stream->readers, reader);
    }

    g_mutex_lock(&s->lock);
    piece->is_ready = true;
    g_cond_signal(&s->readied);
    g_mutex_unlock(&s->lock);
}

/* Count the frames in which each ID may have bytes. */
static void survey_frames(const uint8_t *frame, size_t size, uint8_t *id,
                          uint32_t *counts)
{
    for (; size >= FRAME_SIZE; size -= FRAME_SIZE, frame += FRAME_SIZE) {
        counts[*id]++;
        if (!frame_has_ids(frame)) {
            continue;
        }
        if (frame_is_barrier(frame)) {
            *id = NO_ID;
            continue;
        }
        for (int i = 0; i < FRAME_SIZE; i += 2) {
            if (frame[i] & 1) {
                *id = frame[i] >> 1;
                counts[*id]++;
            }
        }
    }
}

static void add_piece(Stream *stream, Piece piece)
{
    GArray *pieces = stream->pieces;
    Piece *last = pieces->len ? &g_array_index(pieces, Piece, pieces->len - 1)
                              : NULL;

    piece.stream = stream;
    piece.is_first = !last || last->stretch.chunk != piece.stretch.chunk;
    piece.is_last = true;
    piece.stretch.follows_skip =
        piece.is_first && piece.stretch.chunk->follows_skip;
    if (!piece.is_first) {
        last->is_last = false;
    }
    g_array_append_val(pieces, piece);
}

static void cut_chunk(Streams *s, const Chunk *chunk)
{
    bool has_loss = chunk->lost_before || chunk->lost_after;
    Piece piece = { .stretch.chunk = chunk };
    uint8_t id = NO_ID;

    do {
        uint32_t counts[TRACE_IDS] = { 0 };

        piece.begin = piece.end;
        piece.end = MIN(piece.begin + PIECE_SIZE, chunk->size);
        piece.first_id = id;
        if (chunk->framed) {
            survey_frames(chunk->data + piece.begin, piece.end - piece.begin,
                          &id, counts);
            note_reading(s, piece.end - piece.begin);
        }
        counts[NO_ID] = 0;
        for (unsigned i = 0; i < s->trace->units->len; i++) {
            const Unit *unit = s->all[i].unit;
            bool is_own = unit->cpu == chunk->cpu;

            piece.frames = !chunk->framed ? is_own * PIECE_SIZE / FRAME_SIZE :
                           unit->sink == chunk->sink ?
                           counts[unit->trace_id % TRACE_IDS] : 0;
            if (piece.frames || (is_own && has_loss && !piece.begin)) {
                add_piece(&s->all[i], piece);
            }
        }
    } while (piece.end < chunk->size);
}

static void keep_tail(Stream *stream, size_t size)
{
    unsigned first = stream->pieces->len;

    for (size_t kept = 0; first && kept < size;) {
        first--;
        kept += g_array_index(stream->pieces, Piece, first).frames * FRAME_SIZE;
    }
    if (first) {
        g_array_remove_range(stream->pieces, 0, first);
        g_array_index(stream->pieces, Piece, 0).stretch.follows_skip = true;
    }
}

static void free_events(void *events)
{
    g_free(((Events *)events)->all);
    g_free(events);
}

Streams *streams_new(const RawTrace *trace)
{
    unsigned count = trace->units->len, cores = g_get_num_processors();
    Streams *s = g_new0(Streams, 1);
    cpu_set_t allowed;

    /* Older GLibs count those that we may not use, too. */
    if (!sched_getaffinity(0, sizeof(allowed), &allowed)) {
        cores = CPU_COUNT(&allowed);
    }
    s->trace = trace;
    s->all = g_new0(Stream, count);
    s->spare = g_async_queue_new_full(free_events);
    g_mutex_init(&s->lock);
    g_cond_init(&s->readied);
    if (cores > 1) {
        s->pool = g_thread_pool_new(read_piece, s, cores, true, NULL);
        s->ahead = MAX(1, cores * PIECES_PER_CORE / MAX(count / 2, 1));
    }
    for (unsigned i = 0; i < count; i++) {
        s->all[i] = (Stream) {
            .unit = &g_array_index(trace->units, Unit, i),
            .pieces = g_array_new(false, false, sizeof(Piece)),
            .readers = g_async_queue_new_full((void *)packet_reader_free),
        };
    }
    for (unsigned i = 0; i < trace->chunks->len; i++) {
        cut_chunk(s, &g_array_index(trace->chunks, Chunk, i));
    }
    for (unsigned i = 0; i < count; i++) {
        if (trace->tail) {
            keep_tail(&s->all[i], trace->tail);
        }
        s->total += s->all[i].pieces->len;
    }
    return s;
}

void streams_free(Streams *s)
{
    if (s->pool) {
        g_thread_pool_free(s->pool, true, true);
    }
    for (unsigned i = 0; i < s->trace->units->len; i++) {
        GArray *pieces = s->all[i].pieces;

        for (unsigned n = 0; n < pieces->len; n++) {
            g_free(g_array_index(pieces, Piece, n).stretch.events.all);
        }
        g_array_unref(pieces);
        g_async_queue_unref(s->all[i].readers);
    }
    g_async_queue_unref(s->spare);
    g_mutex_clear(&s->lock);
    g_cond_clear(&s->readied);
    g_free(s->all);
    g_free(s);
}

const Stretch *streams_next(Streams *s, unsigned unit)
{
    Stream *stream = &s->all[unit];
    Piece *pieces = (Piece *)stream->pieces->data, *piece;

    if (stream->taken && pieces[stream->taken - 1].stretch.events.all) {
        Events *used = &pieces[stream->taken - 1].stretch.events;

        g_async_queue_push(s->spare, g_memdup2(used, sizeof(*used)));
        *used = (Events) { 0 };
    }
    if (stream->taken == stream->pieces->len) {
        return NULL;
    }
    piece = &pieces[stream->taken++];
    while (s->pool && stream->started < MIN(stream->taken + s->ahead,
                                            stream->pieces->len)) {
        g_thread_pool_push(s->pool, &pieces[stream->started++], NULL);
    }
    if (!s->pool) {
        read_piece(piece, s);
    }
    g_mutex_lock(&s->lock);
    while (!piece->is_ready) {
        g_cond_wait(&s->readied, &s->lock);
    }
    g_mutex_unlock(&s->lock);
    s->done++;
    note_reading(s, piece->end - piece->begin);
    return &piece->stretch;
}

double streams_progress(const Streams *s)
{
    return (double)s->done / MAX(s->total, 1);
}
