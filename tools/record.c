/*
 * "tracebed record": a whole trace of a program, by stock perf in a guest
 *
 * A TRBE drops trace whenever it fills, and Linux empties a shared ETR only
 * once all CPUs have left it. So each CPU gets an ETR to itself, and the
 * guest's cs-record sees that none overflows.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <gio/gio.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/decode/input.h"
#include "tools/kernel/initrd.h"
#include "tools/linux/directory.h"
#include "tools/run.h"
#include "tools/subcommands.h"
#include "tools/util/options.h"

#define DEFAULT_OUTPUT "perf.data"
/* A shell adds this to the number of the signal. */
#define SIGNALLED 128

#define DEFAULT_CPUS "2"
#define MAX_CPUS 64
#define FIRST_ETR 0x20010000
#define ETR_SPACING 0x10000

static char *make_board(unsigned cpus)
{
    GString *text = g_string_new(
        "/dts-v1/; / { model = \"Neoverse N2, with an ETR for each CPU\";"
        "qemu,virtualization; #address-cells = <1>; #size-cells = <1>;"
        "cpus { #address-cells = <1>; #size-cells = <0>; }; };");
    g_autoptr(GBytes) source = NULL;

    for (unsigned cpu = 0; cpu < cpus; cpu++) {
        g_string_append_printf(
            text,
            "/ { cpus { cpu%1$u: cpu@%1$x {"
            "    compatible = \"arm,neoverse-n2\"; reg = <%1$u>; }; };"
            "ete-%1$u { compatible = \"arm,embedded-trace-extension\";"
            "    cpu = <&cpu%1$u>; out-ports { port { out%1$u: endpoint {"
            "    remote-endpoint = <&in%1$u>; }; }; }; };"
            "etr@%2$x { compatible = \"arm,coresight-tmc\", \"arm,primecell\";"
            "    reg = <%2$#x 0x1000>; arm,scatter-gather;"
            "    in-ports { port { in%1$u: endpoint {"
            "    remote-endpoint = <&out%1$u>; }; }; }; }; };",
            cpu, FIRST_ETR + cpu * ETR_SPACING);
    }
    source = g_string_free_to_bytes(text);
    return memory_file(source);
}

/* Add the words that go before cs-record. Returns the sink's term. */
static const char *choose_hardware(Run *run, GStrvBuilder *command)
{
    MachineOptions *hardware = &run->hardware;
    g_autoptr(Board) board = NULL;

    if (!hardware->board) {
        hardware->cpus = hardware->cpus ?: DEFAULT_CPUS;
        hardware->board =
            make_board(parse_number("--cpus", hardware->cpus, MAX_CPUS));
        return "";
    }
    board = board_load(hardware->board);
    if (board->platform != &platform_arm64 ||
        !topology_first(board->topology, KIND_ETR)) {
        die("a whole trace needs a 64-bit Arm board with an ETR, which '%s' is "
            "not; use 'tracebed run -- perf record'", hardware->board);
    }
    hardware->cpus = hardware->cpus ?: "1";
    g_strv_builder_add_many(command, "taskset", "-c", "0", NULL);
    return "@tmc_etr0";
}

/* The guest has its own of each. */
static bool is_system_path(const char *path)
{
    static const char *const image_folders[] = { IMAGE_FOLDERS };

    for (size_t i = 0; i < G_N_ELEMENTS(image_folders); i++) {
        g_autofree char *folder = g_strconcat("/usr/", image_folders[i], NULL);

        if (path_is_within(path, folder)) {
            return true;
        }
    }
    return false;
}

/*
 * If @word leads out of @directory, add that file to @files. Returns the word
 * for the guest.
 */
static char *bring_program(const char *word, const char *directory,
                           GByteArray *files)
{
    g_autofree char *real = strchr(word, '/') ? realpath(word, NULL) : NULL;
    g_autofree char *plain = g_canonicalize_filename(word, directory);

    if (!real || is_system_path(real) ||
        (path_is_within(real, directory) && path_is_within(plain, directory)) ||
        !g_file_test(real, G_FILE_TEST_IS_REGULAR)) {
        return g_strdup(word);
    }
    if (!path_is_within(real, directory)) {
        initrd_add_copy(files, real, real);
    }
    return g_steal_pointer(&real);
}

/* A name in @directory for the guest to write, if it cannot reach @output. */
static char *choose_stand_in(const char *output, const char *directory)
{
    g_autofree char *parent = g_path_get_dirname(output);
    g_autofree char *real = realpath(parent, NULL);

    if (!real || access(real, W_OK)) {
        die("cannot write '%s': %m", output);
    }
    if (g_str_equal(output, "-") ||
        (g_file_test(output, G_FILE_TEST_EXISTS) &&
         !g_file_test(output, G_FILE_TEST_IS_REGULAR))) {
        die("--output takes the name of a file, not '%s'", output);
    }
    return g_str_equal(real, directory) ? NULL :
           g_strdup_printf("perf-%08x.data", g_random_int());
}

static void move_recording(const char *from, const char *to)
{
    g_autoptr(GFile) source = g_file_new_for_path(from);
    g_autoptr(GFile) target = g_file_new_for_path(to);
    g_autofree char *old = g_strconcat(to, ".old", NULL);
    g_autoptr(GError) error = NULL;

    if (!g_file_test(from, G_FILE_TEST_EXISTS)) {
        return;
    }
    /* As perf does */
    rename(to, old);
    if (!g_file_move(source, target, G_FILE_COPY_NONE, NULL, NULL, NULL,
                     &error)) {
        die("the recording stays in %s: %s", from, error->message);
    }
}

static bool is_whole(const char *path)
{
    g_autoptr(Input) input = input_open(path);

    if (!input->recording || input->recording->is_unfinished) {
        report("perf could not finish %s", path);
        return false;
    }
    recording_read_maps(input->recording);
    input->survey = coresight_survey(input->recording);
    if (input->survey.overflows) {
        report("%s is not whole: a buffer overflowed %u times; more --memory "
               "makes them larger, up to 256M for each CPU", path,
               input->survey.overflows);
    }
    return !input_report_loss(input) && !input->survey.overflows;
}

static void point_to_last(const char *output, int status)
{
    g_autofree char *quoted = g_shell_quote(output);
    bool is_default = g_str_equal(output, DEFAULT_OUTPUT);

    if (status != STATUS_PANIC) {
        report("the program died of a signal: %s",
               g_strsignal(status - SIGNALLED));
    }
    report("to see how it came to that: tracebed last%s%s",
           is_default ? "" : " -i ", is_default ? "" : quoted);
}

int record_main(int argc, char **argv)
{
    g_autofree char *output = NULL;
    gboolean with_kernel = false;
    const GOptionEntry entries[] = {
        { "output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
          "The recording (default: perf.data)", "FILE" },
        { "with-kernel", 0, 0, G_OPTION_ARG_NONE, &with_kernel,
          "Trace what the kernel does for the program too" },
        { NULL }
    };
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_autoptr(GByteArray) files = g_byte_array_new();
    g_autofree char *directory = NULL, *stand_in = NULL, *program = NULL;
    g_autofree char *name = NULL;
    g_auto(GStrv) words = NULL;
    const char *sink;
    Rescue rescue = { 0 };
    Run run = {
        .needs_linux = true,
        .hardware.board_help = "A 64-bit Arm board with an ETR (default: "
                               "Neoverse N2s, with an ETR each)",
    };
    bool is_new;
    int status;

    run_parse(&run, argv, "[--] COMMAND...",
              "Run COMMAND in a guest, and record every instruction of its\n"
              "threads and children. The exit status is as for 'tracebed run'.",
              entries);
    if (!*run.session.command) {
        die("no command to record; see 'tracebed record --help'");
    }
    output = output ?: g_strdup(DEFAULT_OUTPUT);
    directory = directory_to_share();
    stand_in = choose_stand_in(output, directory);
    name = g_path_get_basename(output);
    program = bring_program(*run.session.command, directory, files);

    rescue.recording = stand_in ?: name;
    rescue.earlier = file_stamp(rescue.recording);
    rescue.has_etr_per_cpu = !run.hardware.board;
    run.session.rescue = with_kernel ? &rescue : NULL;

    sink = choose_hardware(&run, command);
    g_strv_builder_add_many(command, "cs-record", "--quiet", "--event", NULL);
    add_arg(command, "cs_etm/%s/%s", sink, with_kernel ? "" : "u");
    add_arg(command, "--output=./%s", stand_in ?: name);
    g_strv_builder_add_many(command, "--", program, NULL);
    g_strv_builder_addv(command, (const char **)run.session.command + 1);
    words = g_strv_builder_end(command);
    run.session.command = words;
    run.session.files = files;

    status = run_execute(&run);
    is_new = file_stamp(rescue.recording) != rescue.earlier;
    if (stand_in) {
        move_recording(stand_in, output);
    }
    if (run.signal) {
        return run_end(&run, status);
    }
    if (rescue.is_done || (status > SIGNALLED && status < SIGNALLED + NSIG &&
                           status != SIGNALLED + SIGINT)) {
        point_to_last(output, status);
    }
    return rescue.is_done || (is_new && is_whole(output)) ? status :
           status ?: STATUS_FAILURE;
}
