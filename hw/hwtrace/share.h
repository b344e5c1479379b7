/*
 * Hooks that make a 9P share quick, and keep Linux from losing writes
 *
 * From Linux 6.14, perf's ring cannot be the source of a direct write, so such
 * a guest must write through its page cache. A guest says how it writes by the
 * name that it attaches to. With any other name, and without the device's
 * x-in-place property, each hook leaves QEMU as it is.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_HWTRACE_SHARE_H
#define HW_HWTRACE_SHARE_H

#include "hw/9pfs/9p.h"

/*
 * Whether to serve @pdu on the thread that has it. Each trip to a worker thread
 * and back takes longer than most calls to the host's file system.
 */
bool share_runs_in_place(const V9fsPDU *pdu);

void share_attach(V9fsState *s, const char *name);

/* Amend the answer to an open or a create of @fid, or to a getattr. */
void share_amend_open(V9fsState *s, V9fsFidState *fid, mode_t mode,
                      V9fsQID *qid);
void share_amend_getattr(V9fsState *s, V9fsFidState *fid, uint64_t request,
                         V9fsStatDotl *answer);

#endif
