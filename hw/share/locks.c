/*
 * The guest's locks on shared files, which are locks on the host
 *
 * A flock() is taken through the handle's own descriptor. Each owner of record
 * locks gets a descriptor for that file, whose OFD locks conflict with all
 * others just as a process's would. The host cannot tell us when a lock comes
 * free, so those that wait try again from a timer.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include <sys/file.h>
#include "qemu/timer.h"
#include "hw/share/share.h"
#include "lib/share-protocol.h"

#define RETRY_MS 2
#define RETRIES_PER_WATCH 10
/* The queue must keep room for the request that frees their lock. */
#define MAX_WAITERS (SHARE_QUEUE_SIZE / 2)

typedef struct LockOwner {
    uint64_t id;
    uint64_t handle;            /* through which it first asked */
    int fd;
} LockOwner;

static void lock_owner_close(void *opaque)
{
    close(((LockOwner *)opaque)->fd);
}

/* A file's owners, for the file of @handle; NULL if it has none. */
static GArray *lock_owners_of(Share *s, const ShareHandle *handle)
{
    return g_hash_table_lookup(s->lock_owners, &handle->file);
}

/* The descriptor that holds the locks of the request's owner, or -errno. */
static int lock_owner_fd(Share *s, const struct fuse_lk_in *in)
{
    ShareHandle *handle = g_hash_table_lookup(s->handles, &in->fh);
    LockOwner new = { in->owner, in->fh };
    g_autofree char *path = NULL;
    GArray *owners;

    if (!handle) {
        return -EBADF;
    }
    owners = lock_owners_of(s, handle);
    for (unsigned i = 0; owners && i < owners->len; i++) {
        if (g_array_index(owners, LockOwner, i).id == in->owner) {
            return g_array_index(owners, LockOwner, i).fd;
        }
    }

    /* Its next lock may come through a handle that is open the other way. */
    path = share_fd_path(handle->fd);
    new.fd = open(path, O_RDWR | O_CLOEXEC);
    if (new.fd < 0) {
        new.fd = open(path, (fcntl(handle->fd, F_GETFL) & O_ACCMODE) |
                            O_CLOEXEC);
    }
    if (new.fd < 0) {
        return -ENOLCK;
    }
    if (!owners) {
        owners = g_array_new(false, false, sizeof(LockOwner));
        g_array_set_clear_func(owners, lock_owner_close);
        g_hash_table_insert(s->lock_owners,
                            g_memdup2(&handle->file, sizeof(handle->file)),
                            owners);
    }
    g_array_append_val(owners, new);
    return new.fd;
}

/* Drop the locks of the owner @id, or with none, those that came by @handle. */
static void lock_owners_drop(Share *s, const ShareHandle *handle,
                             const uint64_t *id)
{
    GArray *owners = lock_owners_of(s, handle);

    for (unsigned i = owners ? owners->len : 0; i--;) {
        const LockOwner *owner = &g_array_index(owners, LockOwner, i);

        if (id ? owner->id == *id : owner->handle == handle->id) {
            g_array_remove_index_fast(owners, i);
        }
    }
    if (owners && !owners->len) {
        g_hash_table_remove(s->lock_owners, &handle->file);
    }
}

ssize_t share_flush(Share *s, ShareRequest *request)
{
    ShareHandle *handle = g_hash_table_lookup(s->handles,
                                              &request->in.flush.fh);

    if (!handle) {
        return -EBADF;
    }
    lock_owners_drop(s, handle, &request->in.flush.lock_owner);
    return 0;
}

void share_locks_release(Share *s, const ShareHandle *handle)
{
    lock_owners_drop(s, handle, NULL);
}

static struct flock host_lock(const struct fuse_file_lock *lock)
{
    return (struct flock) {
        .l_type = lock->type,
        .l_whence = SEEK_SET,
        .l_start = lock->start,
        .l_len = lock->end >= INT64_MAX ? 0 : lock->end - lock->start + 1,
    };
}

static int lock_records(Share *s, const struct fuse_lk_in *in, int command,
                        struct flock *lock)
{
    int fd = lock_owner_fd(s, in);

    return fd < 0 ? fd : fcntl(fd, command, lock) ? -errno : 0;
}

ssize_t share_getlk(Share *s, ShareRequest *request)
{
    struct flock lock = host_lock(&request->in.lock.lk);
    int result = lock_records(s, &request->in.lock, F_OFD_GETLK, &lock);
    struct fuse_lk_out answer;

    if (result) {
        return result;
    }
    answer.lk = (struct fuse_file_lock) {
        .start = lock.l_start,
        .end = lock.l_len ? lock.l_start + lock.l_len - 1 : INT64_MAX,
        .type = lock.l_type,
    };
    return share_answer(request, &answer, sizeof(answer));
}

static int share_try_lock(Share *s, const struct fuse_lk_in *in)
{
    struct flock lock = host_lock(&in->lk);

    if (in->lk_flags & FUSE_LK_FLOCK) {
        int operation = in->lk.type == F_RDLCK ? LOCK_SH :
                        in->lk.type == F_WRLCK ? LOCK_EX : LOCK_UN;

        return flock(share_handle_fd(s, in->fh), operation | LOCK_NB) ? -errno
                                                                      : 0;
    }
    return lock_records(s, in, F_OFD_SETLK, &lock);
}

static void share_retry_soon(Share *s)
{
    if (s->lock_waiters.length) {
        timer_mod_anticipate(s->lock_timer,
                             qemu_clock_get_ms(QEMU_CLOCK_VIRTUAL) + RETRY_MS);
    }
}

ssize_t share_setlk(Share *s, ShareRequest *request)
{
    int result = share_try_lock(s, &request->in.lock);

    if (result != -EAGAIN || request->header.opcode != FUSE_SETLKW) {
        return result;
    }
    if (s->lock_waiters.length >= MAX_WAITERS) {
        return -ENOLCK;
    }
    g_queue_push_tail(&s->lock_waiters, request);
    share_retry_soon(s);
    return SHARE_PENDING;
}

ssize_t share_ioctl(Share *s, ShareRequest *request)
{
    if (request->in.ioctl.call.cmd != SHARE_IOCTL_WAITER || s->lock_watcher) {
        return -ENOTTY;
    }
    for (GList *link = s->lock_waiters.head; link; link = link->next) {
        ShareRequest *waiter = link->data;

        if (waiter->header.pid == request->in.ioctl.thread) {
            g_queue_delete_link(&s->lock_waiters, link);
            share_reply(waiter, -EINTR);
            break;
        }
    }
    s->lock_watcher = request;
    return SHARE_PENDING;
}

/* Name the waiters by turns. */
static void share_tell_watcher(Share *s)
{
    ShareRequest *watcher = g_steal_pointer(&s->lock_watcher);
    ShareRequest *waiter = g_queue_pop_head(&s->lock_waiters);
    struct {
        struct fuse_ioctl_out call;
        uint32_t thread;
    } answer = { .thread = waiter->header.pid };

    g_queue_push_tail(&s->lock_waiters, waiter);
    share_reply(watcher, share_answer(watcher, &answer, sizeof(answer)));
}

static void share_retry(void *opaque)
{
    Share *s = opaque;

    for (unsigned count = s->lock_waiters.length; count; count--) {
        ShareRequest *waiter = g_queue_pop_head(&s->lock_waiters);
        int result = share_try_lock(s, &waiter->in.lock);

        if (result == -EAGAIN) {
            g_queue_push_tail(&s->lock_waiters, waiter);
        } else {
            share_reply(waiter, result);
        }
    }
    if (s->lock_waiters.length && s->lock_watcher &&
        ++s->lock_retries % RETRIES_PER_WATCH == 0) {
        share_tell_watcher(s);
    }
    share_retry_soon(s);
}

void share_locks_init(Share *s)
{
    s->lock_owners = g_hash_table_new_full(share_file_hash, share_file_equal,
                                           g_free,
                                           (GDestroyNotify)g_array_unref);
    s->lock_timer = timer_new_ms(QEMU_CLOCK_VIRTUAL, share_retry, s);
}

void share_locks_reset(Share *s)
{
    g_queue_clear_full(&s->lock_waiters, (GDestroyNotify)share_drop);
    g_clear_pointer(&s->lock_watcher, share_drop);
    g_hash_table_remove_all(s->lock_owners);
}
