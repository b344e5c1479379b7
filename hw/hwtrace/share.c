/*
 * Hooks that make a 9P share quick, and safe for a guest that caches its writes
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/hwtrace/share.h"

#define WRITE_CACHED_NAME "tracebed-write-cached"

/* From 9P2000.L */
#define GETATTR_SIZE 0x200
#define GETATTR_ALL  0x3fff

/* In place, a call holds the BQL, so one that waits for the disk may not. */
bool share_runs_in_place(const V9fsPDU *pdu)
{
    return pdu->s->in_place && pdu->id != P9_TFSYNC && pdu->id != P9_TWSTAT;
}

void share_attach(V9fsState *s, const char *name)
{
    s->write_cached = !g_strcmp0(name, WRITE_CACHED_NAME);
}

/* Linux does not cache version 0, so a reader sees what the host writes. */
void share_amend_open(V9fsState *s, int flags, V9fsQID *qid)
{
    if (s->write_cached && (flags & O_ACCMODE) == O_RDONLY) {
        qid->version = 0;
    }
}

/*
 * At a stat(), which asks for everything, Linux takes our size for the file's
 * with no lock against writers, and then drops what is cached beyond it. It can
 * do without: it asks for less, and gets the size, at each lookup of a file
 * that is not in use.
 */
void share_amend_getattr(V9fsState *s, uint64_t request, V9fsStatDotl *answer)
{
    if (s->write_cached && request == GETATTR_ALL && S_ISREG(answer->st_mode)) {
        answer->st_result_mask &= ~GETATTR_SIZE;
    }
}
