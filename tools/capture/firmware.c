/*
 * "tracebed run --firmware": a bare-metal program in place of Linux
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <signal.h>
#include <stdlib.h>

#include "tools/capture/capture.h"
#include "tools/capture/firmware.h"
#include "tools/capture/firmware-flash.h"
#include "tools/capture/firmware-process.h"

#define RAM_START 0x40000000

/* The probe's properties, which perf spells nearly the same. */
static const char *const trace_options[] = {
    "branch-broadcast", "contextid", "cycacc", "retstack", "timestamp", NULL
};

void firmware_add_options(OptionParser *parser, FirmwareOptions *options)
{
    const GOptionEntry entries[] = {
        { "firmware", 0, 0, G_OPTION_ARG_FILENAME, &options->program,
          "Run a bare-metal Arm program or a flash image in place of Linux",
          "FILE" },
        { "symbols", 0, 0, G_OPTION_ARG_FILENAME, &options->symbols,
          "The ELF file that the image was made from", "ELF" },
        { "until", 0, 0, G_OPTION_ARG_FILENAME, &options->until,
          "End the run when the firmware has printed this", "TEXT" },
        { "deterministic", 0, 0, G_OPTION_ARG_NONE,
          &options->deterministic,
          "Run the firmware the same way each time, whatever the host does" },
        { "capture", 0, 0, G_OPTION_ARG_FILENAME, &options->capture,
          "Trace the firmware from reset into an OpenCSD snapshot", "DIR" },
        { NULL }
    };
    const GOptionEntry capture_entries[] = {
        { "trace", 0, 0, G_OPTION_ARG_FILENAME, &options->trace,
          "Capture with trace options, such as timestamp,cycacc", "LIST" },
        { "pc-list", 0, 0, G_OPTION_ARG_NONE, &options->pc_list,
          "Add each CPU's executed addresses to the capture" },
        { "overwrite", 0, 0, G_OPTION_ARG_NONE, &options->overwrite,
          "Replace an earlier capture" },
        { NULL }
    };

    options_add_group(parser, "Firmware", entries, NULL);
    options_add_group(parser, "Capture", capture_entries, NULL);
}

void firmware_check_options(const OptionParser *parser,
                            const FirmwareOptions *options)
{
    if (!options->program) {
        options_refuse_group(parser, "Firmware", "needs --firmware");
    }
    if (options->until && !*options->until) {
        die("--until needs some text");
    }
    if (!options->capture) {
        options_refuse_group(parser, "Capture", "needs --capture");
    }
}

/* Add ",NAME=VALUE", in which a comma is only a comma. */
static void add_property(GString *option, const char *name, const char *value)
{
    g_autofree char *escaped = escape_commas(value);

    g_string_append_printf(option, ",%s=%s", name, escaped);
}

static void add_program(GStrvBuilder *args, const char *program, bool is_flash,
                        char **words)
{
    g_autoptr(GString) semihosting =
        g_string_new("enable=on,target=native,userspace=on,chardev=semihost");
    g_autofree char *name = g_path_get_basename(program);
    /* QEMU would look for a bare name among its own firmware. */
    g_autofree char *path = g_canonicalize_filename(program, NULL);

    add_property(semihosting, "arg", name);
    for (; *words; words++) {
        add_property(semihosting, "arg", *words);
    }
    g_strv_builder_add_many(args, is_flash ? "-bios" : "-kernel", path,
                            "-chardev", "file,id=semihost,path=/proc/self/fd/1",
                            "-semihosting-config", semihosting->str, NULL);
}

static GString *describe_probe(const char *trace)
{
    GString *probe = g_string_new("coresight-probe,chardev=trace");
    g_auto(GStrv) names = g_strsplit(trace ?: "", ",", 0);

    for (char **name = names; *name; name++) {
        if (!g_strv_contains(trace_options, g_strdelimit(*name, "_", '-'))) {
            die("--trace has no option '%s'; there are: %s", *name,
                g_strjoinv(", ", (char **)trace_options));
        }
        add_property(probe, *name, "on");
    }
    return probe;
}

/* @flag, a setting to turn on, may be NULL. */
static void add_plugin(GStrvBuilder *args, const char *name, const char *output,
                       const char *flag)
{
    g_autofree char *plugin = installed_path("share/tracebed/%s-plugin.so",
                                             name);
    g_autofree char *path = capture_path("%s", output);
    g_autoptr(GString) option = g_string_new(NULL);

    add_property(option, "file", plugin);
    add_property(option, "out", path);
    if (flag) {
        add_property(option, flag, "on");
    }
    g_strv_builder_add_many(args, "-plugin", option->str + 1, NULL);
}

/* Returns the pipe that brings the trace. */
static int add_capture(Emulator *qemu, const FirmwareOptions *options)
{
    g_autoptr(GString) probe = describe_probe(options->trace);
    g_autofree char *registers = NULL;

    /* A limit on file size should be an error, as a full disk is. */
    signal(SIGXFSZ, SIG_IGN);
    capture_begin(options->capture, options->overwrite);
    registers = capture_path(CAPTURE_REGISTERS);
    add_property(probe, "registers", registers);
    /* The plugin must see code at each address where it runs. */
    add_property(probe, "x-split-aliases", "on");
    g_strv_builder_add_many(qemu->args, "-device", probe->str, NULL);
    add_plugin(qemu->args, "code", CAPTURE_CODE, NULL);
    if (options->pc_list) {
        add_plugin(qemu->args, "list", CAPTURE_LIST_PREFIX, "whole");
    }
    return emulator_add_pipe(qemu, "trace");
}

/*
 * An instruction takes 1 ns, idle time is skipped, and the CPUs take turns. The
 * seed is for RNDR, pointer authentication and the device tree's random bytes.
 */
static void add_determinism(GStrvBuilder *args)
{
    g_strv_builder_add_many(args, "-icount", "shift=0,sleep=off", "-seed", "1",
                            "-rtc", "base=2000-01-01T00:00:00,clock=vm", NULL);
}

static void name_misuse(MisuseLog *misuse, const char *program)
{
    guint64 pc;

    while (misuse_next_pc(misuse, &pc)) {
        g_autofree char *name = firmware_name_code(program, pc);

        if (name) {
            misuse_name_pc(misuse, pc, name);
        }
    }
}

int firmware_run(const FirmwareOptions *options, const Machine *machine,
                 char **arguments)
{
    const Topology *topology = machine->board->topology;
    g_autoptr(GArray) segments = NULL;
    const char *symbols;
    FirmwareEnd end;
    Emulator qemu;
    bool is_flash;
    int trace;

    if (!topology->nodes->len) {
        die("--firmware needs an Arm board; see 'tracebed boards'");
    }
    is_flash = firmware_is_flash(options->program, topology->word_size);
    symbols = options->symbols ?: is_flash ? NULL : options->program;
    segments = is_flash ? g_array_new(false, false, sizeof(CodeSegment)) :
               firmware_read_elf(options->program, topology->word_size,
                                 RAM_START + (machine->memory_mib << 20));
    if (options->symbols) {
        firmware_check_elf(options->symbols, topology->word_size);
    }
    emulator_init(&qemu, machine);
    add_program(qemu.args, options->program, is_flash, arguments);
    if (options->deterministic) {
        add_determinism(qemu.args);
    }
    trace = options->capture ? add_capture(&qemu, options) : -1;
    end = firmware_process_run(&qemu, trace, options->until);

    if (options->capture) {
        capture_finish(segments, topology->word_size, symbols,
                       options->pc_list);
    }
    if (symbols) {
        name_misuse(machine->misuse, symbols);
    }
    if (end.signal == SIGALRM) {
        report("timed out after %u s while the firmware ran", machine->timeout);
        return STATUS_TIMEOUT;
    }
    if (options->until && !end.has_printed && !end.signal && !end.status) {
        die("the firmware ended, and never printed '%s'", options->until);
    }
    return end.signal ? 128 + end.signal : end.status;
}
