/*
 * What the subcommands that start a guest share
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TOOLS_RUN_H
#define TOOLS_RUN_H

#include "tools/capture/firmware.h"
#include "tools/linux/session.h"

typedef struct Run {
    MachineOptions hardware;
    SoftwareOptions software;
    FirmwareOptions firmware;
    SessionOptions session;
    bool needs_linux;           /* so it has no options for firmware */
    int signal;                 /* that ended it, or 0 */
} Run;

/* Take run's options and @extra, which may be NULL, and then the command. */
void run_parse(Run *run, char **argv, const char *parameters,
               const char *summary, const GOptionEntry *extra);
/* Returns the exit status. */
int run_execute(Run *run);
/* Returns @status, unless a signal ended the run, and now ends us. */
int run_end(const Run *run, int status);

#endif
