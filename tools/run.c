/*
 * "tracebed run" and "tracebed shell": checking what the user asked for
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <stdio.h>
#include <unistd.h>

#include "tools/capture/firmware.h"
#include "tools/linux/directory.h"
#include "tools/linux/saved-boot.h"
#include "tools/linux/session.h"
#include "tools/linux/software.h"
#include "tools/qemu/misuse.h"
#include "tools/qemu/strict.h"
#include "tools/subcommands.h"

#define SHARING_HELP \
    "The working directory is shared with the guest, at the same path.\n" \
    "The exit status is the command's, or 123 for a kernel panic, 124 for a\n" \
    "timeout, 125 for another failure of tracebed, 126 if the command\n" \
    "cannot be executed and 127 if it is not found."

/* Print what was found in a run that ended with @status; return the status. */
static int report_findings(int status)
{
    const GPtrArray *bug = strict_kernel_report();
    bool misused = misuse_print();

    /* A panic's report has shown the console already. */
    if (bug && status != STATUS_PANIC) {
        report("the kernel reported a bug:");
        for (unsigned i = 0; i < bug->len; i++) {
            fprintf(stderr, "  %s\n", (char *)bug->pdata[i]);
        }
    }
    if (strict_is_on() && (misused || bug) && !status) {
        report("the command succeeded, but --strict fails the run");
        return STATUS_STRICT;
    }
    return status;
}

static int run_linux(SessionOptions *session, const SoftwareOptions *options)
{
    g_autofree char *directory = directory_to_share();
    g_autoptr(Software) software =
        software_new(options, session->machine->board->platform,
                     session->uses_saved_boot);

    session->directory = directory;
    session->software = software;
    return session_run(session);
}

static int run_guest(char **argv, const char *parameters, const char *summary,
                     char **default_command)
{
    MachineOptions hardware = { 0 };
    SoftwareOptions software = { 0 };
    FirmwareOptions firmware = { 0 };
    g_autofree char *reboots = NULL;
    gboolean fresh_boot = false;
    g_autoptr(Machine) machine = NULL;
    /* As file names, values are taken as they are in any locale. */
    const GOptionEntry entries[] = {
        { "board", 0, 0, G_OPTION_ARG_FILENAME, &hardware.board,
          "A board's name or device tree (default: " DEFAULT_BOARD ")",
          "NAME|FILE" },
        { "cpus", 0, 0, G_OPTION_ARG_FILENAME, &hardware.cpus,
          "The CPUs, as for QEMU's -smp (default: the board's)",
          "N[,threads=N...]" },
        { "memory", 0, 0, G_OPTION_ARG_FILENAME, &hardware.memory,
          "The guest's memory (default: 2G)", "SIZE" },
        { "kernel", 0, 0, G_OPTION_ARG_FILENAME, &software.kernel,
          "A built tree, package or image to boot, or Debian's newest",
          "DIR|FILE|latest" },
        { "append", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &software.append,
          "Add to the kernel's command line; may be repeated", "TEXT" },
        { "perf", 0, 0, G_OPTION_ARG_FILENAME, &software.perf,
          "A perf for the guest to use in place of Debian stable's",
          "FILE|latest" },
        { "skiboot", 0, 0, G_OPTION_ARG_FILENAME, &hardware.skiboot,
          "On POWER, firmware to use in place of Debian's skiboot.lid",
          "FILE" },
        { "add", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &software.packages,
          "Add a Debian package to the guest; may be repeated", "PACKAGE" },
        { "acpi", 0, 0, G_OPTION_ARG_NONE, &software.acpi,
          "Boot through UEFI, and describe the board by ACPI" },
        { "net", 0, 0, G_OPTION_ARG_NONE, &software.net,
          "Give the guest a network, on which this machine is \"host\"" },
        { "forward", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &software.forwards,
          "As --net, and lead a TCP port of 127.0.0.1 into the guest; "
          "may be repeated", "PORT[:GUEST-PORT]" },
        { "console-log", 0, 0, G_OPTION_ARG_FILENAME, &software.console_log,
          "Write all of the guest's console to a file", "FILE" },
        { "gdb", 0, 0, G_OPTION_ARG_NONE, &hardware.gdb,
          "Wait for gdb before the first instruction" },
        { "imc-catalog", 0, 0, G_OPTION_ARG_FILENAME, &hardware.imc_catalog,
          "On POWER, the IMC catalog to use, as .dts or .dtb", "FILE" },
        { "fault", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &hardware.faults,
          "Make the trace hardware misbehave; may be repeated",
          "NAME[,device=NAME...]" },
        { "slow", 0, 0, G_OPTION_ARG_NONE, &hardware.slow,
          "Make each start, flush and stop of trace take several polls" },
        { "strict", 0, G_OPTION_FLAG_OPTIONAL_ARG | G_OPTION_FLAG_FILENAME,
          G_OPTION_ARG_CALLBACK, strict_parse_option,
          "Fail, with status 122, on misuse or a kernel warning; "
          "a list, if given, names functions and rules to let pass",
          "[KNOWN,...]" },
        { "reboots", 0, 0, G_OPTION_ARG_FILENAME, &reboots,
          "Let the guest restart this often; the command runs at each boot",
          "N" },
        { "fresh-boot", 0, 0, G_OPTION_ARG_NONE, &fresh_boot,
          "Boot Linux from reset, and neither use nor make a saved boot" },
        { "firmware", 0, 0, G_OPTION_ARG_FILENAME, &firmware.program,
          "Run a bare-metal Arm program in place of Linux", "ELF" },
        { "capture", 0, 0, G_OPTION_ARG_FILENAME, &firmware.capture,
          "Trace the firmware from reset into an OpenCSD snapshot", "DIR" },
        { "trace", 0, 0, G_OPTION_ARG_FILENAME, &firmware.trace,
          "Capture with trace options, such as timestamp,cycacc", "LIST" },
        { "pc-list", 0, 0, G_OPTION_ARG_NONE, &firmware.pc_list,
          "Add each CPU's executed addresses to the capture" },
        { "overwrite", 0, 0, G_OPTION_ARG_NONE, &firmware.overwrite,
          "Replace an earlier capture" },
        { "deterministic", 0, 0, G_OPTION_ARG_NONE, &firmware.deterministic,
          "Run the firmware the same way each time, whatever the host does" },
        { "timeout", 0, 0, G_OPTION_ARG_FILENAME, &hardware.timeout,
          "Give up after this long, boot included", "SECONDS" },
        { "qemu-arg", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &hardware.qemu_args,
          "Add one word to QEMU's command line; may be repeated", "WORD" },
        { NULL }
    };
    SessionOptions options = {
        .command = parse_options(argv, parameters, summary, entries),
        .on_terminal = default_command && isatty(STDIN_FILENO),
    };

    firmware_check_options(&firmware, entries);
    if (!*options.command && !firmware.program) {
        options.command = default_command;
    }
    if (!options.command) {
        die("no command to run; see 'tracebed run --help'");
    }
    if (reboots && !g_str_equal(reboots, "0")) {
        options.reboots = parse_number("--reboots", reboots, G_MAXINT);
    }
    /* This works only before GLib starts a thread, as it may to run dtc. */
    directory_appear_as_roots();
    machine = machine_new(&hardware);
    options.machine = machine;
    /* What outlasts a restart is to come from this run's own first boot. */
    options.uses_saved_boot = !firmware.program && !fresh_boot &&
                              !options.reboots &&
                              saved_boot_suits(machine, &software);
    return report_findings(firmware.program ?
                           firmware_run(&firmware, machine, options.command) :
                           run_linux(&options, &software));
}

int run_main(int argc, char **argv)
{
    return run_guest(argv, "-- COMMAND...",
                     "Boot Linux on a board and run COMMAND in it.\n"
                     SHARING_HELP, NULL);
}

int shell_main(int argc, char **argv)
{
    char *bash[] = { "bash", NULL };

    return run_guest(argv, "[-- COMMAND...]",
                     "Boot Linux on a board and run bash, or COMMAND, on a "
                     "terminal.\n" SHARING_HELP, bash);
}
