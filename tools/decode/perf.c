/*
 * "tracebed perf": the host's perf, set up to read a guest's recording
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <sys/stat.h>
#include <unistd.h>

#include "tools/decode/host-perf.h"
#include "tools/decode/input.h"
#include "tools/decode/perf-command.h"
#include "tools/decode/perf-process.h"
#include "tools/subcommands.h"
#include "tools/util/options.h"

/* How --perf reaches the tracebed that one of perf's scripts runs as perf */
#define CHOICE_VARIABLE "TRACEBED_HOST_PERF"

/* perf's own script needs a cache of its own making. */
static int make_archive(const Symfs *symfs, const char *path)
{
    g_autofree char *cache = g_build_filename(symfs->path, SYMFS_CACHE, NULL);
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *archive = g_strconcat(absolute, ".tar.bz2", NULL);
    char *argv[] = { "tar", "-cjhf", archive, "-C", cache, ".build-id", NULL };
    int status;

    if (!g_file_test(cache, G_FILE_TEST_IS_DIR)) {
        report("%s names no code by build ID", path);
        return STATUS_FAILURE;
    }
    /* The programs in it may be private. */
    umask(077);
    status = perf_process_run(argv, false);
    if (!status) {
        report("made %s.tar.bz2; for a plain perf, unpack it in ~/.debug",
               path);
    }
    return status;
}

static void become_perf_in_path(const Symfs *symfs, const char *choice)
{
    g_autofree char *self = installed_path("bin/tracebed");
    g_autofree char *folder = g_build_filename(symfs->path, ".bin", NULL);
    g_autofree char *link = g_build_filename(folder, "perf", NULL);
    g_autofree char *path = g_strconcat(folder, ":", g_getenv("PATH"), NULL);

    if (mkdir(folder, 0700) || symlink(self, link)) {
        die("cannot make %s: %m", link);
    }
    g_setenv("PATH", path, true);
    if (choice) {
        g_setenv(CHOICE_VARIABLE, choice, true);
    }
}

static GPtrArray *open_inputs(const PerfCommand *command)
{
    GPtrArray *inputs = g_ptr_array_new_with_free_func((void *)input_free);
    bool archives = g_str_equal(*command->words, "archive");

    for (unsigned i = 0; i < command->inputs->len; i++) {
        Input *input =
            input_open(g_array_index(command->inputs, InputWord, i).name);

        if (archives && !input->recording) {
            die("%s is not a recording", input->name);
        }
        if (input->recording && (archives || command->traits & PERF_DECODES)) {
            input_check_whole(input);
        }
        g_ptr_array_add(inputs, input);
    }
    return inputs;
}

static const char *kernel_id(const Input *input)
{
    return input->recording && input->recording->covers_kernel ?
           g_hash_table_lookup(input->recording->build_ids, RECORDING_KERNEL) :
           NULL;
}

/* perf takes one kernel's symbols for all its inputs. */
static void check_alike(const Input *one, const Input *other,
                        const char *board_name)
{
    if (one->recording && other->recording &&
        input_platform(one, board_name) != input_platform(other, board_name)) {
        die("%s and %s are of different architectures", one->name, other->name);
    }
    if (kernel_id(one) && kernel_id(other) &&
        !g_str_equal(kernel_id(one), kernel_id(other))) {
        die("%s and %s are of different kernels, and perf can name the code of "
            "only one; record them with /u", one->name, other->name);
    }
}

/* perf report looks for the guest's only in its browser. */
static char *find_objdump(const char *guest)
{
    return g_find_program_in_path(
        g_str_equal(guest, "arm64") ? "aarch64-linux-gnu-objdump" :
        g_str_equal(guest, "armhf") ? "arm-linux-gnueabihf-objdump" :
                                      "powerpc64le-linux-gnu-objdump");
}

/* Fill @paths, and return the options that lead perf to the code. */
static GStrv prepare_inputs(const PerfCommand *command, GPtrArray *inputs,
                            Symfs *symfs, bool is_own_perf, GStrvBuilder *paths)
{
    g_autoptr(GStrvBuilder) options = g_strv_builder_new();
    g_autofree char *objdump = find_objdump(symfs->guest);
    g_autofree char *kallsyms = NULL;
    const Preparation preparation = {
        .decodes = command->traits & PERF_DECODES,
        /* Whoever works on perf, or dumps a file, is to see it as it is. */
        .avoids_perf_bugs = !is_own_perf && !perf_command_dumps(command),
        .takes_kallsyms = command->traits & PERF_TAKES_KALLSYMS,
    };

    symfs->is_quiet = perf_command_option(command, "--symfs") ||
                      !(preparation.decodes ||
                        g_str_equal(*command->words, "archive"));
    for (unsigned i = 0; i < inputs->len; i++) {
        Input *input = inputs->pdata[i];

        if (input->recording) {
            input_prepare(input, symfs, &preparation);
            kallsyms = kallsyms ?: input_kallsyms(input);
        }
        g_strv_builder_add(paths, input->path);
    }
    if (command->traits & PERF_TAKES_SYMFS) {
        g_strv_builder_add_many(options, "--symfs", symfs->path, NULL);
    }
    if (objdump && g_str_equal(*command->words, "report")) {
        g_strv_builder_add_many(options, "--objdump", objdump, NULL);
    }
    if (kallsyms && preparation.takes_kallsyms) {
        g_strv_builder_add_many(options, "--kallsyms", kallsyms, NULL);
    }
    return g_strv_builder_end(options);
}

static int run_perf(char **words, const char *board_name, const char *choice)
{
    PerfCommand command = perf_command_parse(words);
    g_autoptr(GArray) input_words = command.inputs;
    g_autoptr(GStrvBuilder) args = g_strv_builder_new();
    g_autoptr(GStrvBuilder) path_list = g_strv_builder_new();
    g_auto(GStrv) options = NULL, paths = NULL, argv = NULL;
    g_autoptr(GPtrArray) inputs = NULL;
    g_autoptr(Symfs) symfs = NULL;
    const Input *last = &(Input) { 0 };
    const Platform *platform;
    bool needs_latest = false, is_own_perf;
    int status;

    if (command.traits & PERF_MEASURES) {
        die("'perf %s' belongs in the guest: tracebed run -- perf %s ...",
            words[0], words[0]);
    }
    inputs = open_inputs(&command);
    for (unsigned i = 0; i < inputs->len; i++) {
        Input *input = inputs->pdata[i];

        if (input->recording) {
            recording_read_maps(input->recording);
            needs_latest |= host_perf_is_too_old(
                input->recording, perf_command_wants_stacks(&command));
        }
        check_alike(last, input, board_name);
        last = input;
    }
    platform = input_platform(last, board_name);
    is_own_perf = host_perf_choose(args, choice, needs_latest);
    perf_process_catch_signals();
    symfs = symfs_new(platform->guest, last->boot);
    options = prepare_inputs(&command, inputs, symfs, is_own_perf, path_list);
    if (g_str_equal(*words, "archive")) {
        return make_archive(symfs, last->name);
    }

    paths = g_strv_builder_end(path_list);
    g_strv_builder_add(args, "--buildid-dir");
    add_arg(args, "%s/" SYMFS_CACHE, symfs->path);
    perf_command_write(&command, args, options, paths);
    argv = g_strv_builder_end(args);
    become_perf_in_path(symfs, choice);
    /*
     * Decoding ETMv3 reads uninitialised heap, and with some stale values drops
     * instructions. This has malloc() return zeroes.
     */
    if (platform == &platform_armhf) {
        g_setenv("GLIBC_TUNABLES",
                 "glibc.malloc.perturb=255:glibc.malloc.tcache_count=0", false);
    }
    status = perf_process_run(argv, command.traits & PERF_DECODES &&
                                    platform == &platform_arm64 &&
                                    !needs_latest && !choice);
    for (unsigned i = 0; i < inputs->len; i++) {
        if (!perf_command_dumps(&command) &&
            input_report_loss(inputs->pdata[i])) {
            status = status ?: STATUS_FAILURE;
        }
    }
    return status;
}

int perf_main(int argc, char **argv)
{
    g_autofree char *board_name = NULL;
    g_autofree char *perf = NULL;
    char *ask_version[] = { "version", NULL };
    gboolean version = false;
    const GOptionEntry entries[] = {
        { "board", 0, 0, G_OPTION_ARG_FILENAME, &board_name,
          "The board, for a recording that does not name its architecture",
          "NAME" },
        { "perf", 0, 0, G_OPTION_ARG_FILENAME, &perf,
          "The host's perf to use (default: Debian's, new enough for the job)",
          "FILE|latest" },
        { "version", 0, 0, G_OPTION_ARG_NONE, &version, "Show perf's version" },
        { NULL }
    };
    char **words = parse_options(
        argv, "report|script|inject|annotate|... [PERF-OPTION...]",
        "Run perf on the host, with the guest's programs, kernel and symbols.",
        entries);

    if (!version && !*words) {
        die("no perf command to run; see 'tracebed perf --help'");
    }
    return run_perf(version ? ask_version : words, board_name,
                    perf ?: g_getenv(CHOICE_VARIABLE));
}
