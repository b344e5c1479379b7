/*
 * "tracebed run" and "tracebed shell": checking what the user asked for
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <stdio.h>
#include <unistd.h>

#include "tools/linux/directory.h"
#include "tools/linux/saved-boot.h"
#include "tools/run.h"
#include "tools/subcommands.h"
#include "tools/util/options.h"

#define SHARING_HELP \
    "The working directory is shared with the guest, at the same path.\n" \
    "The exit status is the command's, or 123 for a kernel panic, 124 for a\n" \
    "timeout, 125 for another failure of tracebed, 126 if the command\n" \
    "cannot be executed and 127 if it is not found."

/* Print what was found in a run that ended with @status; return the status. */
static int report_findings(const Machine *machine, int status)
{
    const GPtrArray *bug = strict_kernel_report(machine->strict);
    bool misused = misuse_print(machine->misuse);

    /* A panic's report has shown the console already. */
    if (bug && status != STATUS_PANIC) {
        report("the kernel reported a bug:");
        for (unsigned i = 0; i < bug->len; i++) {
            fprintf(stderr, "  %s\n", (char *)bug->pdata[i]);
        }
    }
    if (machine->strict && (misused || bug) && !status) {
        report("the command succeeded, but --strict fails the run");
        return STATUS_STRICT;
    }
    return status;
}

static int run_linux(Run *run)
{
    SessionOptions *session = &run->session;
    g_autofree char *directory = directory_to_share();
    g_autoptr(Software) software = software_new(
        &run->software, session->machine, session->uses_saved_boot);

    session->directory = directory;
    session->software = software;
    return session_run(session, &run->signal);
}

void run_parse(Run *run, char **argv, const char *parameters,
               const char *summary, const GOptionEntry *extra)
{
    g_autoptr(OptionParser) parser = options_new(parameters, summary, extra);
    const char *reboots;

    machine_add_options(parser, &run->hardware);
    software_add_options(parser, &run->software);
    if (!run->needs_linux) {
        firmware_add_options(parser, &run->firmware);
    }
    run->session.command = options_parse(parser, argv);

    firmware_check_options(parser, &run->firmware);
    if (run->firmware.program) {
        options_refuse_group(parser, SOFTWARE_GROUP,
                             "is for Linux, and cannot go with --firmware");
    }
    reboots = run->software.reboots;
    if (reboots && !g_str_equal(reboots, "0")) {
        run->session.reboots = parse_number("--reboots", reboots, G_MAXINT);
    }
    /* This works only before GLib starts a thread, as it may to run dtc. */
    directory_appear_as_roots();
}

int run_execute(Run *run)
{
    g_autoptr(Machine) machine = machine_new(&run->hardware);
    SessionOptions *session = &run->session;

    session->machine = machine;
    if (run->firmware.program) {
        return report_findings(machine, firmware_run(&run->firmware, machine,
                                                     session->command));
    }
    /* What outlasts a restart is to come from this run's own first boot. */
    session->uses_saved_boot = !run->software.fresh_boot && !session->reboots &&
                               saved_boot_suits(machine, &run->software);
    return report_findings(machine, run_linux(run));
}

int run_end(const Run *run, int status)
{
    if (run->signal) {
        end_by_signal(run->signal);
    }
    return status;
}

int run_main(int argc, char **argv)
{
    Run run = { 0 };

    run_parse(&run, argv, "-- COMMAND...",
              "Boot Linux on a board and run COMMAND in it.\n" SHARING_HELP,
              NULL);
    if (!*run.session.command && !run.firmware.program) {
        die("no command to run; see 'tracebed run --help'");
    }
    return run_end(&run, run_execute(&run));
}

int shell_main(int argc, char **argv)
{
    char *bash[] = { "bash", NULL };
    Run run = { .session.on_terminal = isatty(STDIN_FILENO) };

    run_parse(&run, argv, "[-- COMMAND...]",
              "Boot Linux on a board and run bash, or COMMAND, on a terminal.\n"
              SHARING_HELP, NULL);
    if (!*run.session.command && !run.firmware.program) {
        run.session.command = bash;
    }
    return run_end(&run, run_execute(&run));
}
