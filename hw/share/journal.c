/*
 * What the tracebed command must know of the shared folder when a run ends
 *
 * By then a program may have been rebuilt or removed, so each is copied as the
 * guest opens it. See lib/share-protocol.h.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include <sys/sendfile.h>
#include "qemu/iov.h"
#include "qemu/xxhash.h"
#include "elf.h"
#include "hw/share/share.h"
#include "lib/share-protocol.h"

/* Past the first, code is named and not copied. Past the second, neither. */
#define MAX_CONTENT (512 * MiB)
#define MAX_JOURNAL (MAX_CONTENT + 16 * MiB)

typedef struct KeptCode {
    ShareFileId file;
    struct timespec ctime;
    off_t size;
    uint32_t version;
    uint64_t copy;              /* its place in the journal; 0 if it differs */
} KeptCode;

void share_journal_init(Share *s)
{
    s->kept_code = g_hash_table_new_full(share_file_hash, share_file_equal,
                                         NULL, g_free);
}

static KeptCode *share_find_kept(Share *s, const struct stat *info)
{
    return g_hash_table_lookup(s->kept_code,
                               &(ShareFileId) { info->st_dev, info->st_ino });
}

static bool share_has_changed(const KeptCode *kept, const struct stat *info)
{
    return kept->size != info->st_size ||
           memcmp(&kept->ctime, &info->st_ctim, sizeof(kept->ctime));
}

static uint32_t share_version(Share *s, const struct stat *info)
{
    const KeptCode *kept = S_ISREG(info->st_mode) ? share_find_kept(s, info)
                                                  : NULL;

    return kept ? kept->version + share_has_changed(kept, info) : 0;
}

static bool share_matches_copy(Share *s, const KeptCode *kept, int path_fd)
{
    g_autofree char *path = share_fd_path(path_fd);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    char ours[16 * KiB], theirs[sizeof(ours)];
    ssize_t size;
    off_t at = 0;

    while ((size = read(fd, theirs, sizeof(theirs))) > 0 &&
           pread(s->journal_fd, ours, size, kept->copy + at) == size &&
           !memcmp(ours, theirs, size)) {
        at += size;
    }
    close(fd);
    return at == kept->size;
}

/* A new mode, name or time does not make a running program another file. */
void share_check_kept(Share *s, int fd, const struct stat *info)
{
    KeptCode *kept = S_ISREG(info->st_mode) ? share_find_kept(s, info) : NULL;

    if (!kept || !kept->copy || !share_has_changed(kept, info)) {
        return;
    }
    if (kept->size == info->st_size && share_matches_copy(s, kept, fd)) {
        kept->ctime = info->st_ctim;
    } else {
        kept->copy = 0;
    }
}

uint32_t share_generation(Share *s, const struct stat *info)
{
    return qemu_xxhash5(info->st_dev, info->st_ino, share_version(s, info));
}

/* With @content_size bytes of @fd. Returns where those went, or 0. */
static uint64_t share_append(Share *s, JournalKind kind, uint32_t number,
                             int fd, uint64_t content_size)
{
    g_autofree char *link = share_fd_path(fd);
    g_autofree char *path = g_file_read_link(link, NULL) ?: g_strdup("?");
    JournalEntry entry = { kind, number, strlen(path) };
    uint64_t content = s->journal_size + sizeof(entry) + entry.path_size;
    struct iovec parts[] = {
        { &entry, sizeof(entry) }, { path, entry.path_size },
    };

    if (content_size && lseek(s->journal_fd, content, SEEK_SET) >= 0) {
        ssize_t size = sendfile(s->journal_fd, fd, &(off_t) { 0 },
                                content_size);

        entry.content_size = size == content_size ? size : 0;
    }
    if (pwritev(s->journal_fd, parts, ARRAY_SIZE(parts), s->journal_size) ==
        iov_size(parts, ARRAY_SIZE(parts))) {
        s->journal_size = content + entry.content_size;
    }
    /* What a short write has left must not pass for an entry. */
    return !ftruncate(s->journal_fd, s->journal_size) &&
           s->journal_size > content ? content : 0;
}

static bool share_journal_has_room(Share *s)
{
    return s->journal_fd >= 0 && s->journal_size < MAX_JOURNAL;
}

static bool share_is_code(int fd)
{
    Elf32_Ehdr header;

    return pread(fd, &header, sizeof(header), 0) == sizeof(header) &&
           !memcmp(header.e_ident, ELFMAG, SELFMAG) &&
           (header.e_type == ET_EXEC || header.e_type == ET_DYN);
}

void share_note_open(Share *s, const ShareNode *node, int fd)
{
    struct stat info;
    KeptCode *kept;

    if (!share_journal_has_room(s) || node->type != S_IFREG ||
        fstat(fd, &info)) {
        return;
    }
    share_check_kept(s, fd, &info);
    kept = share_find_kept(s, &info);
    if ((kept && !share_has_changed(kept, &info)) || !share_is_code(fd)) {
        return;
    }
    kept = g_new(KeptCode, 1);
    *kept = (KeptCode) {
        node->file, info.st_ctim, info.st_size, share_version(s, &info),
    };
    g_hash_table_replace(s->kept_code, &kept->file, kept);
    kept->copy = share_append(
        s, JOURNAL_CODE, node->generation, fd,
        s->journal_size + info.st_size > MAX_CONTENT ? 0 : info.st_size);
}

void share_note_recording(Share *s, int fd)
{
    if (share_journal_has_room(s)) {
        share_append(s, JOURNAL_RECORDING, 0, fd, 0);
    }
}

/* The other errors are a request's own fault, and would be on any disk. */
void share_note_failed_write(Share *s, int fd, int error)
{
    if (s->journal_fd >= 0 && !s->lost_a_write &&
        (error == ENOSPC || error == EDQUOT || error == EFBIG ||
         error == EIO)) {
        s->lost_a_write = true;
        share_append(s, JOURNAL_LOST_WRITE, error, fd, 0);
    }
}
