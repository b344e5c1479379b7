/*
 * "tracebed profile": from a recording to a profile for an optimizer
 *
 * Each optimizer's own converter makes the profile. It gets counts as text,
 * because it could not read the recording.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <inttypes.h>
#include <stdio.h>

#include "tools/profile/counts.h"
#include "tools/profile/gcov.h"
#include "tools/subcommands.h"
#include "tools/util/host.h"
#include "tools/util/options.h"
#include "tools/util/output.h"

/* Debian adds one of these to the names of LLVM's programs. */
#define OLDEST_LLVM 15
#define NEWEST_LLVM 40

typedef struct Optimizer {
    const char *name;
    const char *suffix;
    const char *converter;
    const char *package;
    const char *needs;          /* of the program's build */
    void (*write_counts)(GString *text, const Counts *counts);
    /* Options that end in the counts' file, the profile and the program */
    const char *counts_option, *output_option, *program_option;
    const char *options[4];
} Optimizer;

static void write_for_bolt(GString *text, const Counts *counts)
{
    GHashTableIter iter;
    const Count *c;

    g_hash_table_iter_init(&iter, counts->branches);
    while (g_hash_table_iter_next(&iter, (void **)&c, NULL)) {
        g_string_append_printf(text, "B %" PRIx64 " %" PRIx64 " %" PRIu64
                               " 0\n", c->from, c->to, c->times);
    }
    g_hash_table_iter_init(&iter, counts->stretches);
    while (g_hash_table_iter_next(&iter, (void **)&c, NULL)) {
        g_string_append_printf(text, "F %" PRIx64 " %" PRIx64 " %" PRIu64 "\n",
                               c->from, c->to, c->times);
    }
}

/* The number of those that lie within the program, and a line for each. */
static void write_section(GString *text, GHashTable *set, const char *between,
                          uint64_t base)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    unsigned number = 0;
    GHashTableIter iter;
    const Count *c;

    g_hash_table_iter_init(&iter, set);
    while (g_hash_table_iter_next(&iter, (void **)&c, NULL)) {
        if (c->from != COUNT_OUTSIDE && c->to != COUNT_OUTSIDE) {
            g_string_append_printf(lines, "%" PRIx64 "%s%" PRIx64 ":%" PRIu64
                                   "\n", c->from - base, between, c->to - base,
                                   c->times);
            number++;
        }
    }
    g_string_append_printf(text, "%u\n%s", number, lines->str);
}

static void write_for_llvm(GString *text, const Counts *counts)
{
    write_section(text, counts->stretches, "-", 0);
    write_section(text, counts->branches, "->", 0);
}

static void write_for_gcc(GString *text, const Counts *counts)
{
    write_section(text, counts->stretches, "-", counts->base);
    /* No single address is sampled. */
    g_string_append(text, "0\n");
    write_section(text, counts->branches, "->", counts->base);
}

static const Optimizer optimizers[] = {
    { "bolt", ".fdata", "perf2bolt", "bolt-19", "its symbols", write_for_bolt,
      "-p=", "-o=", "", { "--aggregate-only", "--pa" } },
    { "llvm", ".prof", "llvm-profgen", "llvm-19", "-g", write_for_llvm,
      "--unsymbolized-profile=", "--output=", "--binary=",
      { "--use-offset=0", "--format=text" } },
    { "gcc", ".afdo", "create_gcov", "autofdo", "-gdwarf-4", write_for_gcc,
      "--profile=", "--gcov=", "--binary=",
      { "--profiler=text", "--gcov_version=2", "--logtostderr" } },
};

static const Optimizer *find_optimizer(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(optimizers); i++) {
        if (!g_strcmp0(name, optimizers[i].name)) {
            return &optimizers[i];
        }
    }
    die("'profile' needs --for bolt, llvm or gcc");
}

static char *find_converter(const Optimizer *optimizer)
{
    char *path = g_find_program_in_path(optimizer->converter);

    for (int version = NEWEST_LLVM; !path && version >= OLDEST_LLVM;
         version--) {
        g_autofree char *name =
            g_strdup_printf("%s-%d", optimizer->converter, version);

        path = g_find_program_in_path(name);
    }
    if (!path) {
        die("%s is not in PATH; Debian's package %s has it",
            optimizer->converter, optimizer->package);
    }
    return path;
}

/* The converter's log shows only if it fails. */
static bool run_converter(char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *out = NULL, *err = NULL;
    int status;

    if (!g_spawn_sync(NULL, argv, NULL, G_SPAWN_LEAVE_DESCRIPTORS_OPEN, NULL,
                      NULL, &out, &err, &status, &error)) {
        report("%s", error->message);
        return false;
    }
    if (status) {
        fprintf(stderr, "%s%s", out, err);
    }
    return !status;
}

static GBytes *convert(const Optimizer *optimizer, const char *converter,
                       const char *program, GBytes *counts)
{
    g_autoptr(GStrvBuilder) args = g_strv_builder_new();
    g_autofree char *input = memory_file(counts);
    g_autofree char *absolute = g_canonicalize_filename(program, NULL);
    /* create_gcov leaves a second file beside the profile. */
    g_autofree char *folder = temporary_folder();
    g_autofree char *output = g_build_filename(folder, "profile", NULL);
    g_auto(GStrv) argv = NULL;
    GBytes *profile = NULL;

    g_strv_builder_add(args, converter);
    g_strv_builder_addv(args, (const char **)optimizer->options);
    add_arg(args, "%s%s", optimizer->counts_option, input);
    add_arg(args, "%s%s", optimizer->output_option, output);
    add_arg(args, "%s%s", optimizer->program_option, absolute);
    argv = g_strv_builder_end(args);
    if (run_converter(argv) && g_file_test(output, G_FILE_TEST_EXISTS)) {
        profile = gcov_mend(read_bytes(output));
    }
    remove_tree(folder);
    if (!profile || !g_bytes_get_size(profile)) {
        die("%s made no profile of '%s', which it needs built with %s",
            optimizer->converter, program, optimizer->needs);
    }
    return profile;
}

int profile_main(int argc, char **argv)
{
    g_autofree char *name = NULL, *input = NULL, *output = NULL;
    gboolean only_counts = false;
    const GOptionEntry entries[] = {
        { "for", 0, 0, G_OPTION_ARG_FILENAME, &name,
          "The optimizer that is to read the profile", "bolt|llvm|gcc" },
        { "input", 'i', 0, G_OPTION_ARG_FILENAME, &input,
          "The recording (default: perf.data)", "FILE" },
        { "output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
          "The profile (default: PROGRAM's name with .fdata, .prof or .afdo)",
          "FILE" },
        { "counts", 0, 0, G_OPTION_ARG_NONE, &only_counts,
          "Write only the converter's input, by default with .counts" },
        { NULL }
    };
    char **words = parse_options(
        argv, "PROGRAM",
        "Make a profile of a program, a library or vmlinux from its trace,\n"
        "or from its samples' branch stacks.",
        entries);
    const Optimizer *optimizer = find_optimizer(name);
    const char *program = words[0], *recording = input ?: "perf.data";
    g_autofree char *converter = NULL;
    g_autoptr(GBytes) counts = NULL;
    g_autoptr(GBytes) profile = NULL;
    GString *text;

    if (!program || words[1]) {
        die("'profile' takes one program; see 'tracebed profile --help'");
    }
    if (!output) {
        g_autofree char *stem = g_path_get_basename(program);

        output = g_strconcat(stem, only_counts ? ".counts" : optimizer->suffix,
                             NULL);
    }
    refuse_to_replace(output, program);
    refuse_to_replace(output, recording);
    check_can_save(output);
    converter = only_counts ? NULL : find_converter(optimizer);

    text = g_string_new(NULL);
    optimizer->write_counts(text, counts_from_recording(recording, program));
    counts = g_string_free_to_bytes(text);
    profile = only_counts ? g_bytes_ref(counts) :
                            convert(optimizer, converter, program, counts);
    save_output(output, profile);
    return 0;
}
