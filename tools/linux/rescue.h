/*
 * Finishing a recording that a kernel panic has cut off
 *
 * perf has written all but the last of the trace, which is still in the ETRs.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TOOLS_LINUX_RESCUE_H
#define TOOLS_LINUX_RESCUE_H

#include "tools/qemu/machine.h"
#include "tools/qemu/monitor.h"

typedef struct Rescue {
    const char *recording;
    guint64 earlier;            /* its file_stamp() before the run */
    bool has_etr_per_cpu;       /* or else all ran on CPU 0 */
    GPtrArray *buffers;         /* the paths that the ETRs are saved to */
    bool is_done;
} Rescue;

/* Before QEMU starts, as it is to inherit files. */
void rescue_prepare(Rescue *rescue, const Machine *machine);
void rescue_ask(Rescue *rescue, const Machine *machine, Monitor *monitor);
/* After QEMU has ended. @boot is the guest's host name. */
void rescue_finish(Rescue *rescue, const Machine *machine, const char *boot);

#endif
