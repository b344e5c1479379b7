/*
 * "tracebed timeline": each call as a slice, in Trace Event JSON
 *
 * Trace has a time only now and then, and the rest would be guesses. So a
 * track's clock is its own instructions, each shown as a microsecond.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>

#include "tools/subcommands.h"
#include "tools/trace/calls.h"
#include "tools/views/view.h"

/* About 15 MB */
#define MAX_SLICES 200000

typedef struct Slice {
    const char *label;
    uint64_t start, length;
    unsigned lane, depth;
} Slice;

typedef struct Timeline {
    View view;
    GPtrArray *lanes;
    GHashTable *ids;
    GArray *slices, *gaps;
    uint64_t shortest, calls;
} Timeline;

typedef struct Lane {
    CallStack stack;
    Timeline *timeline;
    unsigned number;
    int32_t id;
} Lane;

/* A call is no longer than its caller, so what is left still nests. */
static void merge_short_slices(Timeline *t)
{
    Slice *all = (Slice *)t->slices->data;

    while (t->slices->len > MAX_SLICES / 4 * 3) {
        unsigned kept = 0;

        t->shortest += t->shortest / 2 + 1;
        for (unsigned i = 0; i < t->slices->len; i++) {
            all[kept] = all[i];
            kept += all[i].length >= t->shortest;
        }
        g_array_set_size(t->slices, kept);
    }
}

static void enter(CallStack *stack, Frame *frame)
{
    frame->number = stack->instructions;
}

static void leave(CallStack *stack, Frame *frame)
{
    Lane *lane = (Lane *)stack;
    Timeline *t = lane->timeline;
    Slice slice = {
        frame->label, frame->number, stack->instructions - frame->number,
        lane->number, stack->depth,
    };

    if (frame->kind == FRAME_ROOT || !slice.length) {
        return;
    }
    t->calls++;
    if (slice.length >= t->shortest) {
        g_array_append_val(t->slices, slice);
        if (t->slices->len > MAX_SLICES) {
            merge_short_slices(t);
        }
    }
}

static void begin(View *view, Track *track)
{
    static const CallOps ops = { enter, leave };
    Timeline *t = (Timeline *)view;
    Lane *lane = g_new0(Lane, 1);

    calls_init(&lane->stack, track, &ops);
    lane->timeline = t;
    lane->number = t->lanes->len;
    /* Each CPU's idle thread has the ID 0, and a clock of its own. */
    lane->id = g_hash_table_add(t->ids, GINT_TO_POINTER(track->id)) ?
               track->id : INT32_MAX - lane->number;
    g_ptr_array_add(t->lanes, lane);
}

static void mark_gap(Track *track, Gap gap)
{
    Lane *lane = track->state;
    Slice mark = { "[gap]", lane->stack.instructions, 0, lane->number };

    if (lane->timeline->gaps->len < MAX_SLICES) {
        g_array_append_val(lane->timeline->gaps, mark);
    }
    calls_gap(track, gap);
}

static void start_with_parent(Track *parent, Track *child)
{
    ((CallStack *)child->state)->instructions =
        ((CallStack *)parent->state)->instructions;
    calls_fork(parent, child);
}

static int compare_slices(const void *one, const void *other)
{
    const Slice *a = one, *b = other;

    return a->lane != b->lane ? (a->lane > b->lane ? 1 : -1) :
           a->start != b->start ? (a->start > b->start ? 1 : -1) :
           (a->depth > b->depth) - (a->depth < b->depth);
}

static void add_string(GString *text, const char *string)
{
    json_t *value = json_string(string);
    char *quoted = json_dumps(value, JSON_ENCODE_ANY);

    g_string_append(text, quoted);
    free(quoted);
    json_decref(value);
}

/* The caller adds any other members, and the brace. */
static void open_event(GString *text, const Lane *lane, char phase,
                       const char *name)
{
    g_string_append_printf(text, "%s\n{\"ph\":\"%c\",\"pid\":%" PRId32
                           ",\"tid\":%" PRId32 ",\"name\":",
                           text->str[text->len - 1] == '[' ? "" : ",", phase,
                           lane->stack.track->process, lane->id);
    add_string(text, name);
}

static void add_name(GString *text, const Lane *lane, const char *kind,
                     const char *name)
{
    open_event(text, lane, 'M', kind);
    g_string_append(text, ",\"args\":{\"name\":");
    add_string(text, name);
    g_string_append(text, "}}");
}

static void add_slices(GString *text, const Timeline *t, const GArray *slices)
{
    for (unsigned i = 0; i < slices->len; i++) {
        const Slice *slice = &g_array_index(slices, Slice, i);
        const Lane *lane = t->lanes->pdata[slice->lane];

        open_event(text, lane, slice->length ? 'X' : 'i', slice->label);
        g_string_append_printf(text, ",\"ts\":%" PRIu64, slice->start);
        if (slice->length) {
            g_string_append_printf(text, ",\"dur\":%" PRIu64, slice->length);
        }
        g_string_append_c(text, '}');
    }
}

/* NULL if nothing was. */
static char *describe_merging(const Timeline *t)
{
    g_autofree char *merged = view_number(t->calls - t->slices->len);
    g_autofree char *calls = view_number(t->calls);
    g_autofree char *shortest = view_number(t->shortest);

    return t->calls == t->slices->len ? NULL : g_strdup_printf(
        "%s of %s calls, each of under %s instructions, are merged into their "
        "callers", merged, calls, shortest);
}

static GString *write_timeline(const Timeline *t, const Trace *trace,
                               const char *merging)
{
    GString *text = g_string_new("{\"traceEvents\":[");

    for (unsigned i = 0; i < t->lanes->len; i++) {
        const Lane *lane = t->lanes->pdata[i];
        const Track *track = lane->stack.track;

        add_name(text, lane, "thread_name", track->name);
        if (track->id == track->process) {
            add_name(text, lane, "process_name", trace->has_threads ?
                     track->name : printable_text(trace->name));
        }
    }
    add_slices(text, t, t->slices);
    add_slices(text, t, t->gaps);
    g_string_append(text, "\n],\"otherData\":{\"clock\":\"a microsecond is one "
                    "instruction of that track's\",\"merged\":");
    add_string(text, merging ?: "nothing");
    g_string_append(text, ",\"gaps\":");
    add_string(text, trace->caveat ?: "none");
    return g_string_append(text, "}}\n");
}

int timeline_main(int argc, char **argv)
{
    ViewOptions options = { .output = "timeline.json" };
    Trace *trace = view_open(
        &options, argv,
        "Lay out each thread's or CPU's calls in order, for Perfetto or\n"
        "speedscope. A microsecond there is one instruction.", NULL);
    g_autoptr(GPtrArray) lanes = g_ptr_array_new();
    g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) slices = g_array_new(false, false, sizeof(Slice));
    g_autoptr(GArray) gaps = g_array_new(false, false, sizeof(Slice));
    Timeline t = { CALLS_VIEW(begin), lanes, ids, slices, gaps };
    g_autofree char *merging = NULL;

    t.view.gap = mark_gap;
    t.view.fork = start_with_parent;
    trace_play(trace, &t.view);
    for (unsigned i = 0; i < lanes->len; i++) {
        calls_finish(lanes->pdata[i]);
    }
    if (!t.calls) {
        die("%s has no instruction that could be decoded", trace->name);
    }
    g_array_sort(slices, compare_slices);
    merging = describe_merging(&t);
    if (merging) {
        report("%s", merging);
    }
    view_save(&options, write_timeline(&t, trace, merging));
    return 0;
}
