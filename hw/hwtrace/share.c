/*
 * Hooks that make a 9P share quick, and keep Linux from losing writes
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/hwtrace/share.h"

#define DIRECT_NAME "tracebed-direct"
#define WRITE_CACHED_NAME "tracebed-write-cached"

/* From 9P2000.L */
#define GETATTR_SIZE 0x200
#define GETATTR_ALL  0x3fff

/* Linux does not cache a file that it opens with this version. */
#define VERSION_UNCACHED 0

/* In place, a call holds the BQL, so one that waits for the disk may not. */
bool share_runs_in_place(const V9fsPDU *pdu)
{
    return pdu->s->in_place && pdu->id != P9_TFSYNC && pdu->id != P9_TWSTAT;
}

void share_attach(V9fsState *s, const char *name)
{
    s->write_cached = !g_strcmp0(name, WRITE_CACHED_NAME);
    s->guards_sizes = s->write_cached || !g_strcmp0(name, DIRECT_NAME);
}

static bool share_is_writer(const V9fsFidState *fid)
{
    return fid->fid_type == P9_FID_FILE &&
           (fid->open_flags & O_ACCMODE) != O_RDONLY;
}

/* Once a file is open for writing, each fid that names it remembers that. */
static void share_find_writers(V9fsState *s, V9fsFidState *fid)
{
    V9fsFidState *other;
    GHashTableIter iter;

    g_hash_table_iter_init(&iter, s->fids);
    while (g_hash_table_iter_next(&iter, NULL, (gpointer *)&other)) {
        if (other->path.size == fid->path.size &&
            !memcmp(other->path.data, fid->path.data, fid->path.size)) {
            other->guest_sets_size |= share_is_writer(fid);
            fid->guest_sets_size |= share_is_writer(other);
        }
    }
}

/*
 * A reader must see the host's writes, and a panic must not lose the end of a
 * log. A read-only file is no log but a copy, such as perf makes of the kernel
 * and reads back, 4 KiB at a time.
 */
void share_amend_open(V9fsState *s, V9fsFidState *fid, mode_t mode,
                      V9fsQID *qid)
{
    if (!s->guards_sizes) {
        return;
    }
    if (share_is_writer(fid)) {
        share_find_writers(s, fid);
    }
    if ((mode & S_IWUSR) && !(s->write_cached && share_is_writer(fid))) {
        qid->version = VERSION_UNCACHED;
    }
}

/*
 * At a stat(), which asks for everything, Linux takes our size for the file's
 * with no lock against writers. It then drops what is cached beyond that, and
 * appends there. So tell it only of a change that the host must have made. It
 * asks for less, and gets the size, as it looks up a file that is not in use.
 */
void share_amend_getattr(V9fsState *s, V9fsFidState *fid, uint64_t request,
                         V9fsStatDotl *answer)
{
    if (!s->guards_sizes || !S_ISREG(answer->st_mode)) {
        return;
    }
    if (request != GETATTR_ALL) {
        share_find_writers(s, fid);
    } else if (fid->guest_sets_size || fid->told_size == answer->st_size) {
        answer->st_result_mask &= ~GETATTR_SIZE;
    }
    fid->told_size = answer->st_size;
}
