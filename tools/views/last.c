/*
 * "tracebed last": how each thread or CPU got to its end
 *
 * What a kernel does about a crash would hide the crash. So the end is the
 * first fault that was never returned from; or else the call of panic(); or
 * else a thread's last entry to the kernel.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <inttypes.h>
#include <string.h>

#include "tools/subcommands.h"
#include "tools/trace/calls.h"
#include "tools/views/view.h"

#define DEFAULT_STEPS "20"
#define MAX_STEPS 10000
#define MAX_INDENT 24
#define MAX_OPEN_EXCEPTIONS 8
/* A line may be several blocks. */
#define BLOCKS_PER_STEP 4

/* A frame that was entered, or a mark such as that of a gap */
typedef struct Call {
    const char *label;
    unsigned depth;
    const Block *caller;        /* may be NULL */
} Call;

/* Two rings, and what ended them */
typedef struct History {
    Call *calls;
    const Block **blocks;       /* NULL stands for a gap */
    uint64_t call_count, block_count;

    Exception exception;
    const Block *next;          /* may be NULL */
    uint64_t address;
    GPtrArray *stack;           /* of labels */
    unsigned depth;             /* of the whole stack */
} History;

typedef struct Last {
    View view;
    unsigned steps;
    GPtrArray *tails;
} Last;

typedef struct Tail {
    CallStack stack;
    unsigned steps;
    History now;
    /* As it was at each exception that has not returned, and at a panic */
    History open[MAX_OPEN_EXCEPTIONS];
    unsigned open_count;
    History panic;
} Tail;

static const char *const exception_names[EXCEPTION_COUNT] = {
    [EXCEPTION_HALT] = "halted",
    [EXCEPTION_CALL] = "system call",
    [EXCEPTION_TRAP] = "undefined instruction or trap",
    [EXCEPTION_SYSTEM_ERROR] = "system error",
    [EXCEPTION_BREAKPOINT] = "breakpoint",
    [EXCEPTION_WATCHPOINT] = "watchpoint",
    [EXCEPTION_ALIGNMENT] = "alignment fault",
    [EXCEPTION_INSTRUCTION_FAULT] = "instruction fault",
    [EXCEPTION_DATA_FAULT] = "data fault",
    [EXCEPTION_IRQ] = "interrupt",
    [EXCEPTION_FIQ] = "fast interrupt",
};

/* What Linux makes of each, if it cannot put it right */
static const char *const signal_names[EXCEPTION_COUNT] = {
    [EXCEPTION_TRAP] = "SIGILL",
    [EXCEPTION_BREAKPOINT] = "SIGTRAP",
    [EXCEPTION_ALIGNMENT] = "SIGBUS",
    [EXCEPTION_INSTRUCTION_FAULT] = "SIGSEGV",
    [EXCEPTION_DATA_FAULT] = "SIGSEGV or SIGBUS",
};

static const char *const system_call_names[] = {
    [93] = "exit", [94] = "exit_group", [129] = "kill", [130] = "tkill",
    [131] = "tgkill", [221] = "execve",
};

static unsigned block_room(const Tail *t)
{
    return t->steps * BLOCKS_PER_STEP;
}

static const Block *recent_block(const Tail *t, const History *h, unsigned age)
{
    return age < h->block_count ?
           h->blocks[(h->block_count - 1 - age) % block_room(t)] : NULL;
}

static void remember(Tail *t, History *copy)
{
    g_free(copy->calls);
    g_free(copy->blocks);
    g_clear_pointer(&copy->stack, g_ptr_array_unref);
    *copy = t->now;
    copy->calls = g_memdup2(t->now.calls, t->steps * sizeof(Call));
    copy->blocks = g_memdup2(t->now.blocks, block_room(t) * sizeof(Block *));
    copy->stack = g_ptr_array_new();
    copy->depth = t->stack.depth;
    for (unsigned i = t->stack.depth; i > 1 && copy->stack->len < t->steps;) {
        g_ptr_array_add(copy->stack, (char *)t->stack.frames[--i].label);
    }
}

static void add_call(Tail *t, const char *label, unsigned depth,
                     const Block *caller)
{
    t->now.calls[t->now.call_count++ % t->steps] =
        (Call) { label, depth, caller };
}

static void enter(CallStack *stack, Frame *frame)
{
    Tail *t = (Tail *)stack;
    const Function *function = frame->function;

    if (frame->kind == FRAME_ROOT ||
        (function && function->kind == FUNCTION_STUB)) {
        return;
    }
    add_call(t, frame->label, stack->depth,
             frame->kind >= FRAME_CALL ? recent_block(t, &t->now, 0) : NULL);
    if (function && !function->code->is_user && !t->panic.calls &&
        g_str_equal(frame->label, "panic")) {
        remember(t, &t->panic);
    }
}

static void leave(CallStack *stack, Frame *frame)
{
    Tail *t = (Tail *)stack;

    while (frame->kind == FRAME_EXCEPTION && t->open_count &&
           t->open[t->open_count - 1].depth >= stack->depth - 1) {
        t->open_count--;
    }
}

static void begin(View *view, Track *track)
{
    static const CallOps ops = { enter, leave };
    Last *last = (Last *)view;
    Tail *t = g_new0(Tail, 1);

    calls_init(&t->stack, track, &ops);
    t->steps = last->steps;
    t->now.calls = g_new0(Call, t->steps);
    t->now.blocks = g_new0(const Block *, block_room(t));
    g_ptr_array_add(last->tails, t);
}

static void add_block(Tail *t, const Block *block)
{
    if (!t->now.block_count || block != recent_block(t, &t->now, 0)) {
        t->now.blocks[t->now.block_count++ % block_room(t)] = block;
    }
}

/* An exception is over, too, if the trace goes on with no handler. */
static void close_unhandled(Tail *t, const Block *block)
{
    if (t->stack.transfer == TRANSFER_EXCEPTION && t->open_count &&
        (block->function->code->is_user ||
         block == t->open[t->open_count - 1].next)) {
        t->open_count--;
    }
}

static void take_block(Track *track, const Block *block, Bias bias, bool taken)
{
    Tail *t = track->state;

    close_unhandled(t, block);
    calls_block(track, block, bias, taken);
    if (block->function->kind != FUNCTION_STUB) {
        add_block(t, block);
    }
}

static void take_exception(Track *track, Exception exception, const Block *next,
                           Bias bias)
{
    Tail *t = track->state;
    History *h;

    if (next) {
        close_unhandled(t, next);
    }
    calls_exception(track, exception, next, bias);
    if (t->open_count < MAX_OPEN_EXCEPTIONS) {
        h = &t->open[t->open_count++];
        remember(t, h);
        h->exception = exception;
        h->next = next;
        h->address = next ? next->start + bias : 0;
    }
}

static void take_gap(Track *track, Gap gap)
{
    Tail *t = track->state;

    /* What came before the part that was decoded is of no interest. */
    if (gap == GAP_SKIP) {
        t->now.call_count = t->now.block_count = 0;
    } else {
        add_block(t, NULL);
    }
    calls_gap(track, gap);
    while (t->open_count &&
           t->open[t->open_count - 1].depth >= t->stack.depth) {
        t->open_count--;
    }
}

static const History *choose_end(Tail *t, bool is_linux)
{
    const History *first = &t->open[0];

    for (unsigned i = 0; i < t->open_count; i++) {
        if (signal_names[t->open[i].exception]) {
            return &t->open[i];
        }
    }
    if (t->panic.calls) {
        return &t->panic;
    }
    if (t->open_count && is_linux && first->next &&
        first->next->function->code->is_user) {
        return first;
    }
    if (t->open_count && t->stack.transfer == TRANSFER_EXCEPTION) {
        return &t->open[t->open_count - 1];
    }
    remember(t, &t->panic);
    return &t->panic;
}

/* As "file.c:12"; or else NULL. */
static char *line_of(const Block *block, uint64_t address)
{
    int line;
    const char *file = image_line_at(image_of(block), address, &line);
    g_autofree char *name = file ? g_path_get_basename(file) : NULL;

    return file ? g_strdup_printf("%s:%d", printable_text(name), line) : NULL;
}

static char *describe_place(const Block *block, uint64_t address)
{
    Function *function = block->function;
    const char *label = image_label(function, address);
    g_autofree char *line = block_is_missing(block) ? NULL :
                            line_of(block, address);

    return line ? g_strdup_printf("%s at %s", label, line) :
           !function->symbol ? g_strdup(label) :
           g_strdup_printf("%s+0x%" PRIx64, label, address - function->start);
}

static void write_calls(GString *text, const Tail *t, const History *h)
{
    uint64_t first = h->call_count - MIN(h->call_count, t->steps);
    unsigned shallowest = G_MAXUINT;

    for (uint64_t i = first; i < h->call_count; i++) {
        shallowest = MIN(shallowest, h->calls[i % t->steps].depth);
    }
    g_string_append(text, "  Last calls:\n");
    for (uint64_t i = first; i < h->call_count; i++) {
        const Call *call = &h->calls[i % t->steps];
        const Block *caller = call->caller;
        g_autofree char *line = caller && !block_is_missing(caller) ?
            line_of(caller, caller->end - caller->last.size) : NULL;

        g_string_append_printf(text, "    %*s%s%s%s\n",
                               2 * MIN(call->depth - shallowest, MAX_INDENT),
                               "", call->label, line ? ", from " : "",
                               line ?: "");
    }
}

static void add_place(GPtrArray *places, char *place)
{
    if (places->len && g_str_equal(places->pdata[places->len - 1], place)) {
        g_free(place);
    } else {
        g_ptr_array_add(places, place);
    }
}

static void add_places(GPtrArray *places, const Block *block)
{
    g_autofree char *line = block ? line_of(block, block->start) : NULL;
    Instruction insn;

    add_place(places, block ? describe_place(block, block->start)
                            : g_strdup("[gap]"));
    for (uint64_t at = line ? block->start : 0;
         line && at < block->end &&
         code_instruction_at(block->function->code, block->set, at, &insn);
         at += insn.size) {
        add_place(places, describe_place(block, at));
    }
}

static void write_lines(GString *text, const Tail *t, const History *h)
{
    g_autoptr(GPtrArray) places = g_ptr_array_new_with_free_func(g_free);

    for (unsigned age = MIN(h->block_count, block_room(t)); age--;) {
        add_places(places, recent_block(t, h, age));
    }
    g_string_append(text, "  Last lines:\n");
    for (unsigned i = places->len - MIN(places->len, t->steps); i < places->len;
         i++) {
        g_string_append_printf(text, "    %s\n", (char *)places->pdata[i]);
    }
}

static void write_exception(GString *text, const Tail *t, const History *h)
{
    const Block *last = recent_block(t, h, 0), *next = h->next;
    bool is_user = next && next->function->code->is_user;
    bool is_call = exception_follows_instruction(h->exception) && last;
    int number = is_call && is_user ? trace_system_call(last) : -1;
    g_autofree char *place =
        is_call ? describe_place(last, last->end - last->last.size) :
        next ? describe_place(next, next->start) : NULL;

    g_string_append(text, exception_names[h->exception] ?: "exception");
    if (number >= 0 && number < G_N_ELEMENTS(system_call_names) &&
        system_call_names[number]) {
        g_string_append_printf(text, " %s", system_call_names[number]);
    }
    if (is_user && signal_names[h->exception]) {
        g_string_append_printf(text, " (%s)", signal_names[h->exception]);
    }
    if (place) {
        g_string_append_printf(text, " in %s", place);
    }
    if (next && !is_call) {
        g_string_append_printf(text, ", address 0x%" PRIx64, h->address);
    }
}

static void write_tail(GString *text, const Trace *trace, Tail *t)
{
    g_autofree char *title = view_track_title(trace, t->stack.track);
    bool has_panicked = t->panic.calls;
    const History *h = choose_end(t, trace->has_threads);

    g_string_append_printf(text, "%s%s\n", text->len ? "\n" : "", title);
    write_calls(text, t, h);
    write_lines(text, t, h);
    g_string_append(text, "  Stack:\n");
    for (unsigned i = 0; i < h->stack->len; i++) {
        g_string_append_printf(text, "    %s\n", (char *)h->stack->pdata[i]);
    }
    g_string_append(text, "  End: ");
    if (h != &t->panic) {
        write_exception(text, t, h);
    }
    g_string_append(text, h != &t->panic ? (has_panicked ? "; then a kernel "
                                            "panic\n" : "\n") :
                    has_panicked ? "kernel panic\n" : "the trace stops\n");
}

int last_main(int argc, char **argv)
{
    g_autofree char *steps = NULL;
    const GOptionEntry entry = {
        "steps", 'n', 0, G_OPTION_ARG_FILENAME, &steps,
        "How many calls and lines to show (default: " DEFAULT_STEPS ")", "N",
    };
    ViewOptions options = { { .needs_lines = true, .only_ends = true }, "-" };
    Trace *trace = view_open(
        &options, argv, "Show how each thread or CPU got to its end.", &entry);
    g_autoptr(GPtrArray) tails = g_ptr_array_new();
    Last last = {
        CALLS_VIEW(begin),
        parse_number("-n", steps ?: DEFAULT_STEPS, MAX_STEPS), tails,
    };
    GString *text;

    last.view.block = take_block;
    last.view.exception = take_exception;
    last.view.gap = take_gap;
    trace_play(trace, &last.view);
    text = g_string_new(NULL);
    for (unsigned i = 0; i < tails->len; i++) {
        Tail *t = tails->pdata[i];

        if (t->stack.track->has_run) {
            write_tail(text, trace, t);
        }
    }
    if (!text->len) {
        die("%s has no instruction that could be decoded", trace->name);
    }
    view_save(&options, text);
    return 0;
}
