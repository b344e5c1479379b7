/*
 * "tracebed flame": the instructions that each stack of calls ran
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <inttypes.h>
#include <string.h>

#include "tools/subcommands.h"
#include "tools/trace/calls.h"
#include "tools/views/flame.h"
#include "tools/views/view.h"

/* Past either, all further calls count for one child. */
#define MAX_DEPTH 1024
#define MAX_NODES (1 << 20)

typedef struct Flame {
    View view;
    CallNode root;
    unsigned nodes;
    const char *rest_label;
    GPtrArray *climbers;
} Flame;

/* A track's place in the tree */
typedef struct Climber {
    CallStack stack;
    Flame *flame;
    CallNode *node;
    uint64_t counted;
} Climber;

static void count(Climber *c)
{
    c->node->own += c->stack.instructions - c->counted;
    c->counted = c->stack.instructions;
}

static CallNode *find_child(Flame *flame, CallNode *parent, const char *label)
{
    CallNode **link = &parent->child, *node;

    while (*link && (*link)->label != label) {
        link = &(*link)->sibling;
    }
    node = *link;
    if (node) {
        *link = node->sibling;
    } else if (label != flame->rest_label &&
               (parent->depth == MAX_DEPTH || flame->nodes >= MAX_NODES)) {
        return parent->label == flame->rest_label ? parent :
               find_child(flame, parent, flame->rest_label);
    } else {
        node = g_new(CallNode, 1);
        *node = (CallNode) { label, .depth = parent->depth + 1 };
        flame->nodes++;
    }
    /* It is likely to be wanted again soon. */
    node->sibling = parent->child;
    parent->child = node;
    return node;
}

static void enter(CallStack *stack, Frame *frame)
{
    Climber *c = (Climber *)stack;

    count(c);
    frame->pointer = c->node;
    if (c->node->label != c->flame->rest_label) {
        c->node = find_child(c->flame, c->node, frame->label);
        c->node->is_kernel = frame->function && !frame->function->code->is_user;
    }
}

static void leave(CallStack *stack, Frame *frame)
{
    Climber *c = (Climber *)stack;

    count(c);
    c->node = frame->pointer;
}

static void begin(View *view, Track *track)
{
    static const CallOps ops = { enter, leave };
    Flame *flame = (Flame *)view;
    Climber *c = g_new0(Climber, 1);

    calls_init(&c->stack, track, &ops);
    c->flame = flame;
    c->node = &flame->root;
    g_ptr_array_add(flame->climbers, c);
}

static int compare_labels(const void *one, const void *other)
{
    return strcmp((*(CallNode **)one)->label, (*(CallNode **)other)->label);
}

static void sum_and_sort(CallNode *node)
{
    g_autoptr(GPtrArray) children = g_ptr_array_new();

    node->total = node->own;
    for (CallNode *child = node->child; child; child = child->sibling) {
        sum_and_sort(child);
        node->total += child->total;
        g_ptr_array_add(children, child);
    }
    g_ptr_array_sort(children, compare_labels);
    node->child = NULL;
    for (unsigned i = children->len; i--;) {
        CallNode *child = children->pdata[i];

        child->sibling = node->child;
        node->child = child;
    }
}

static void fold(const CallNode *parent, GString *path, GString *text)
{
    size_t length = path->len;

    for (const CallNode *node = parent->child; node; node = node->sibling) {
        g_string_append(path, node->label);
        /* The format has no way to quote one. */
        g_strdelimit(path->str + length, ";", ',');
        if (node->own || (!node->child && g_str_equal(node->label, "[gap]"))) {
            g_string_append_printf(text, "%s %" PRIu64 "\n", path->str,
                                   node->own);
        }
        g_string_append_c(path, ';');
        fold(node, path, text);
        g_string_truncate(path, length);
    }
}

int flame_main(int argc, char **argv)
{
    ViewOptions options = { .output = "flame.svg" };
    Trace *trace = view_open(
        &options, argv,
        "Draw a flame graph of the instructions that a trace ran. A FILE that\n"
        "ends in .folded gets the stacks as text.", NULL);
    g_autoptr(GPtrArray) climbers = g_ptr_array_new();
    g_autoptr(GString) path = g_string_new(NULL);
    Flame flame = {
        CALLS_VIEW(begin), { .label = "all" },
        .rest_label = g_intern_static_string("[further calls]"),
        .climbers = climbers,
    };
    GString *text;

    trace_play(trace, &flame.view);
    for (unsigned i = 0; i < climbers->len; i++) {
        calls_finish(climbers->pdata[i]);
    }
    sum_and_sort(&flame.root);
    if (!flame.root.total) {
        die("%s has no instruction that could be decoded", trace->name);
    }
    if (g_str_has_suffix(options.output, ".folded")) {
        text = g_string_new(NULL);
        fold(&flame.root, path, text);
    } else {
        text = flame_draw(&flame.root, printable_text(trace->name),
                          trace->caveat);
    }
    view_save(&options, text);
    return 0;
}
