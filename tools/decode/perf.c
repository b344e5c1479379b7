/*
 * "tracebed perf": the host's perf, set up to read a guest's recording
 *
 * perf gets a temporary folder of links that looks like the guest's root.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/boards/board.h"
#include "tools/decode/boot-code.h"
#include "tools/decode/host-perf.h"
#include "tools/decode/recording-vdso.h"
#include "tools/subcommands.h"

/* Which of our options each perf command takes. */
static const char *const takes_symfs[] = {
    "annotate", "diff", "report", "script", "timechart", NULL
};
static const char *const takes_kallsyms[] = {
    "diff", "inject", "report", "script", NULL
};
static const char *const decodes_code[] = {
    "annotate", "inject", "report", "script", NULL
};
static const char *const needs_guest[] = { "record", "top", "trace", NULL };

static GPid perf_pid;

typedef struct Input {
    const char *path;           /* the file that perf will read */
    char **word;                /* the one that ends in it; NULL if none does */
} Input;

/* The word after which our options go: "perf mem report" is a perf report. */
static char **find_command(char **words)
{
    if (g_str_equal(words[0], "mem")) {
        for (char **word = words; *word; word++) {
            if (g_str_equal(*word, "report") || g_str_equal(*word, "record")) {
                return word;
            }
        }
    }
    return words;
}

static Input find_input(char **words)
{
    Input input = { "perf.data" };

    if (g_str_equal(words[0], "archive") && words[1]) {
        if (words[1][0] == '-' || words[2]) {
            die("'perf archive' takes a recording, and no option");
        }
        return (Input) { words[1], &words[1] };
    }
    for (char **word = words + 1; *word; word++) {
        /* -i may end a group of options that take no value. */
        const char *flag = **word == '-' ?
                           *word + 1 + strspn(*word + 1, "Dfnqv") : "";

        if (g_str_has_prefix(*word, "--input=")) {
            input = (Input) { strchr(*word, '=') + 1, word };
        } else if (flag[0] == 'i' && flag[1]) {
            input = (Input) { flag + 1, word };
        } else if ((flag[0] == 'i' || g_str_equal(*word, "--input")) &&
                   word[1]) {
            word++;
            input = (Input) { *word, word };
        }
    }
    return input;
}

static void add_word(GStrvBuilder *args, char **word, Input input,
                     const char *copy)
{
    if (copy && word == input.word) {
        add_arg(args, "%.*s%s", (int)(input.path - *word), *word, copy);
    } else {
        g_strv_builder_add(args, *word);
    }
}

/* Add the options of "perf @words", with @copy, if any, as their input. */
static void add_options(GStrvBuilder *args, char **words, Input input,
                        const char *copy)
{
    if (copy && !input.word) {
        g_strv_builder_add_many(args, "--input", copy, NULL);
    }
    for (char **word = words + 1; *word; word++) {
        add_word(args, word, input, copy);
    }
}

static void lay_out_guest(const char *symfs, const Platform *platform,
                          const char *boot)
{
    g_autofree char *root = boot_code_kept_link(boot, KEPT_ROOT);
    g_autofree char *perf = boot_code_kept_link(boot, KEPT_PERF);

    programs_lay_out(symfs, &(GuestFiles) { platform->guest, root, perf },
                     boot);
}

/* NULL if perf can read the recording itself. */
static char *copy_for_vdso(const char *symfs, Recording *recording,
                           const char *boot)
{
    g_autofree char *vdso = g_build_filename(boot, "vdso", NULL);
    g_autofree char *copy = g_build_filename(symfs, ".recording", NULL);

    return recording_copy_with_vdso(recording, vdso, copy) ?
           g_steal_pointer(&copy) : NULL;
}

/* Options for perf's kernel symbols and code. */
static void add_kernel_args(GStrvBuilder *args, const Recording *recording,
                            const char *path, const char *boot)
{
    g_autofree char *own = g_build_filename(path, "kcore_dir", NULL);
    g_autofree char *kallsyms = g_build_filename(boot ?: "", "kallsyms", NULL);

    if (!recording->covers_kernel || g_file_test(own, G_FILE_TEST_IS_DIR)) {
        return;
    }
    if (boot && g_file_test(kallsyms, G_FILE_TEST_EXISTS)) {
        g_strv_builder_add_many(args, "--kallsyms", kallsyms, NULL);
    } else {
        report("warning: the kernel's part of %s will not decode: there is no "
               ".tracebed folder for its boot in or above its directory", path);
    }
}

static void pass_signal_on(int number)
{
    kill(perf_pid, number);
}

/* Returns the exit status, and says why if the program crashed. */
static int run_program(char **argv, const char *likely_cause)
{
    g_autoptr(GError) error = NULL;
    struct sigaction pass_on = {
        .sa_handler = pass_signal_on,
        .sa_flags = SA_RESTART,
    };
    int status = 0;

    signal(SIGCHLD, SIG_DFL);
    if (!g_spawn_async(NULL, argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD |
                       G_SPAWN_SEARCH_PATH |
                       G_SPAWN_CHILD_INHERITS_STDIN |
                       G_SPAWN_LEAVE_DESCRIPTORS_OPEN, NULL, NULL, &perf_pid,
                       &error)) {
        report("%s", error->message);
        return STATUS_FAILURE;
    }
    /* Outlive perf, to clean up. */
    sigaction(SIGINT, &pass_on, NULL);
    sigaction(SIGQUIT, &pass_on, NULL);
    sigaction(SIGHUP, &pass_on, NULL);
    sigaction(SIGTERM, &pass_on, NULL);
    waitpid(perf_pid, &status, 0);
    if (!WIFSIGNALED(status)) {
        return WEXITSTATUS(status);
    }
    switch (WTERMSIG(status)) {
    case SIGHUP:
    case SIGINT:
    case SIGQUIT:
    case SIGPIPE:
    case SIGTERM:
        return 128 + WTERMSIG(status);
    default:
        report("perf died: %s%s", g_strsignal(WTERMSIG(status)), likely_cause);
        return STATUS_FAILURE;
    }
}

/* perf's own script needs a cache of its own making, and a perf in PATH. */
static int make_archive(const char *symfs, const char *path)
{
    g_autofree char *cache = g_build_filename(symfs, ".debug", NULL);
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *archive = g_strconcat(absolute, ".tar.bz2", NULL);
    char *argv[] = { "tar", "-cjhf", archive, "-C", cache, ".build-id", NULL };
    int status;

    if (!g_file_test(cache, G_FILE_TEST_IS_DIR)) {
        report("%s names no code by build ID", path);
        return STATUS_FAILURE;
    }
    status = run_program(argv, "");
    if (!status) {
        report("made %s.tar.bz2; for a plain perf, unpack it in ~/.debug",
               path);
    }
    return status;
}

static void check_whole(const Recording *recording, const char *path)
{
    if (recording->is_empty) {
        die("%s is empty: perf record failed before it recorded anything",
            path);
    }
    if (recording->is_cut_short) {
        die("%s is cut short or damaged", path);
    }
    if (recording->is_unfinished) {
        report("warning: %s is unfinished: perf record failed or was killed",
               path);
    }
}

static bool has_option(char **words, const char *option)
{
    while (*words && !g_str_has_prefix(*words, option)) {
        words++;
    }
    return *words;
}

static const Platform *choose_platform(const char *board_name,
                                       const Recording *recording,
                                       const char *path)
{
    const Platform *recorded = NULL;
    g_autoptr(Board) board = NULL;

    if (recording && recording->machine) {
        recorded = platform_for_uname(recording->machine);
        if (!recorded) {
            die("%s was recorded on %s, not in a guest", path,
                recording->machine);
        }
        if (!board_name) {
            return recorded;
        }
    }
    board = board_load(board_name ?: DEFAULT_BOARD);
    if (recorded && recorded != board->platform) {
        die("%s was recorded on %s, but the board '%s' is %s",
            path, recorded->guest, board_name, board->platform->guest);
    }
    return board->platform;
}

static int decode(char **words, const char *board_name, const char *perf)
{
    Input input = find_input(words);
    const char *path = input.path;
    g_autoptr(Recording) recording = recording_open(path);
    const Platform *platform = choose_platform(board_name, recording, path);
    g_autofree char *boot = recording ? boot_code_find(recording, path) : NULL;
    g_autoptr(GStrvBuilder) args = g_strv_builder_new();
    char **command = find_command(words);
    bool decodes = recording && g_strv_contains(decodes_code, *command);
    bool archives = g_str_equal(words[0], "archive");
    g_autofree char *symfs = NULL;
    g_autofree char *copy = NULL;
    g_auto(GStrv) argv = NULL;
    int status;

    if (archives && !recording) {
        die("%s is not a recording", path);
    }
    if (decodes || archives) {
        check_whole(recording, path);
    }
    host_perf_choose(args, perf, recording);
    symfs = temporary_folder();
    lay_out_guest(symfs, platform, boot);
    if (decodes || archives) {
        recording_read_maps(recording);
    }
    if (decodes && boot) {
        copy = copy_for_vdso(symfs, recording, boot);
    }
    if (recording) {
        programs_match(symfs, recording, boot,
                       (decodes || archives) && !has_option(words, "--symfs"));
    }

    g_strv_builder_add(args, "--buildid-dir");
    add_arg(args, "%s/.debug", symfs);
    for (char **word = words; word <= command; word++) {
        add_word(args, word, input, copy);
    }
    if (g_strv_contains(takes_symfs, *command)) {
        g_strv_builder_add_many(args, "--symfs", symfs, NULL);
    }
    if (recording && g_strv_contains(takes_kallsyms, *command)) {
        add_kernel_args(args, recording, path, boot);
    }
    add_options(args, command, input, copy);

    /*
     * Decoding ETMv3 reads uninitialised heap, and with some stale values drops
     * instructions. This has malloc() return zeroes.
     */
    if (platform == &platform_armhf) {
        g_setenv("GLIBC_TUNABLES",
                 "glibc.malloc.perturb=255:glibc.malloc.tcache_count=0", false);
    }
    argv = g_strv_builder_end(args);
    status = archives ? make_archive(symfs, path) :
             run_program(argv, decodes && recording->is_compressed ?
                         "; it cannot decode trace that was recorded with -z" :
                         "");
    remove_tree(symfs);
    return status;
}

int perf_main(int argc, char **argv)
{
    g_autofree char *board_name = NULL;
    g_autofree char *perf = NULL;
    gboolean version = false;
    const GOptionEntry entries[] = {
        { "board", 0, 0, G_OPTION_ARG_FILENAME, &board_name,
          "The board, for a recording that comes through a pipe", "NAME" },
        { "perf", 0, 0, G_OPTION_ARG_FILENAME, &perf,
          "The host's perf to use (default: Debian's, new enough for the file)",
          "FILE|latest" },
        { "version", 0, 0, G_OPTION_ARG_NONE, &version, "Show perf's version" },
        { NULL }
    };
    char **words = parse_options(
        argv, "report|script|inject|annotate|... [PERF-OPTION...]",
        "Run perf on the host, with the guest's programs, kernel and symbols.",
        entries);

    if (version) {
        char *ask[] = { "version", NULL };

        return decode(ask, board_name, perf);
    }
    if (!*words) {
        die("no perf command to run; see 'tracebed perf --help'");
    }
    if (g_strv_contains(needs_guest, *find_command(words))) {
        die("'perf %s' belongs in the guest: tracebed run -- perf %s ...",
            words[0], words[0]);
    }
    return decode(words, board_name, perf);
}
