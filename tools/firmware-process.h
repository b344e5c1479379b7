/*
 * Watching over the QEMU that runs a bare-metal program
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TOOLS_FIRMWARE_PROCESS_H
#define TOOLS_FIRMWARE_PROCESS_H

#include "tools/tracebed.h"

/* Our descriptors that QEMU gets, by their numbers there. */
#define FIRMWARE_OUTPUT_FD 1
#define FIRMWARE_MONITOR_FD 100
#define FIRMWARE_TRACE_FD 101

typedef struct FirmwareEnd {
    int status;
    int signal;                 /* that stopped the run, or 0 */
} FirmwareEnd;

/*
 * Run QEMU, which must start paused, until it exits, a signal arrives or
 * @timeout seconds pass. Its output goes to ours and its trace to the capture.
 * Dies if QEMU fails.
 */
FirmwareEnd firmware_supervise(char **argv, bool stay_paused, unsigned timeout);

#endif
