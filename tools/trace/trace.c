/*
 * A recording or a capture, ready to be played for a view
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "tools/trace/trace-internal.h"

#define PROGRESS_PERIOD_US (G_USEC_PER_SEC / 2)
#define CLEAR_LINE "\r\033[K"
#define MAX_NAMED 3

#define A64_MOV_X8 0x52800008
#define A64_MOV_MASK 0x7fe0001f
#define SYSTEM_CALL_REACH 16

static gint64 next_progress;
static bool has_shown_progress;

Trace *trace_open(const TraceOptions *options)
{
    g_autofree char *index = g_build_filename(options->input, "snapshot.ini",
                                              NULL);
    GPtrArray *given = g_ptr_array_new();

    for (char **path = options->symbols; path && *path; path++) {
        SymbolFile *file;

        if (access(*path, R_OK)) {
            die("cannot read '%s': %m", *path);
        }
        file = symbol_file_open(*path);
        if (!file) {
            die("'%s' is not a linked ELF program", *path);
        }
        g_ptr_array_add(given, file);
    }
    return g_file_test(index, G_FILE_TEST_EXISTS) ?
           trace_open_capture(options, given) :
           trace_open_recording(options, given);
}

static void show_progress(Source *source, double share)
{
    gint64 now = g_get_monotonic_time();

    if (now > next_progress) {
        fprintf(stderr, CLEAR_LINE "tracebed: decoding, %.0f%%", share * 100);
        next_progress = now + PROGRESS_PERIOD_US;
        has_shown_progress = true;
    }
}

static void add_clause(GString *text, uint64_t count, const char *what)
{
    if (count) {
        g_string_append_printf(text, "%s%s in %" PRIu64 " place%s",
                               text->len ? "; " : "", what, count,
                               count == 1 ? "" : "s");
    }
}

static void add_missing_code(GString *text, const GPtrArray *images)
{
    unsigned count = 0;

    for (unsigned i = 0; i < images->len; i++) {
        const Image *image = images->pdata[i];

        if (!image->code.missing.runs[true] || count++ > MAX_NAMED) {
            continue;
        }
        g_string_append(text, count > 1 ? ", " :
                        text->len ? "; code is missing" : "code is missing");
        g_string_append_printf(text, "%s%s",
                               count == 1 && image->name ? " of " : "",
                               count > MAX_NAMED ? "..." : image->name ?: "");
    }
}

static void warn_if_unused(const Trace *trace, const SymbolFile *file)
{
    for (unsigned i = 0; i < trace->images->len; i++) {
        if (image_has_file(trace->images->pdata[i], file)) {
            return;
        }
    }
    report("warning: '%s' fits none of the code that was decoded", file->path);
}

void trace_play(Trace *trace, View *view)
{
    g_autoptr(GString) caveat = g_string_new(NULL);
    Playback playback;

    if (isatty(STDERR_FILENO)) {
        trace->source.progress = show_progress;
        next_progress = g_get_monotonic_time() + PROGRESS_PERIOD_US;
    }
    if (trace->set_view) {
        trace->set_view(trace, view);
    }
    playback = player_run(&trace->raw, &trace->source, view);
    if (has_shown_progress) {
        fputs(CLEAR_LINE, stderr);
    }

    for (unsigned i = 0; i < trace->given->len; i++) {
        warn_if_unused(trace, trace->given->pdata[i]);
    }
    add_clause(caveat, playback.gaps[GAP_LOSS], "trace was lost");
    add_clause(caveat, playback.gaps[GAP_PAUSE], "trace was off");
    add_clause(caveat, playback.gaps[GAP_MISMATCH],
               "the code does not fit the trace");
    add_missing_code(caveat, trace->images);
    if (caveat->len) {
        trace->caveat = g_strdup(caveat->str);
        report("warning: %s has gaps: %s", trace->name, trace->caveat);
    }
}

/* libc puts it in X8 just before. */
int trace_system_call(const Block *block)
{
    const Code *code = block->function->code;

    for (unsigned i = 2; i <= SYSTEM_CALL_REACH && block->set == SET_A64; i++) {
        uint64_t address = block->end - 4 * i;
        uint32_t opcode = 0;

        if (address < block->function->start) {
            break;
        }
        code->read(code, address, sizeof(opcode), (void *)&opcode);
        opcode = GUINT32_FROM_LE(opcode);
        if ((opcode & A64_MOV_MASK) == A64_MOV_X8) {
            return opcode >> 5 & UINT16_MAX;
        }
    }
    return -1;
}
