/*
 * Running the host's perf to its end
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TOOLS_DECODE_PERF_PROCESS_H
#define TOOLS_DECODE_PERF_PROCESS_H

#include "tools/util/util.h"

/* From now on a signal is for perf, or keeps it from starting. */
void perf_process_catch_signals(void);

/*
 * Returns the exit status, and says why if it crashed. Debian stable's remarks
 * that it cannot unwind an arm64 stack, though there may be none to unwind.
 */
int perf_process_run(char **argv, bool hides_unwind_remark);

#endif
