/*
 * The shared files that the guest knows of, and their attributes
 *
 * A node holds its file open, so no path is ever walked twice, and no rename or
 * link can lead out of the folder. The host's limit on open files bounds them.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include <sys/statfs.h>
#include "qemu/timer.h"
#include "qemu/xxhash.h"
#include "hw/share/share.h"

/* The guest sees one device, so the host's go into the inode number. */
#define DEVICE_SHIFT 56

/* For so long, a second change may leave the time of the first. */
#define CTIME_TICK_NS (50 * SCALE_MS)

guint share_file_hash(const void *file)
{
    const ShareFileId *id = file;

    return qemu_xxhash4(id->device, id->inode);
}

gboolean share_file_equal(const void *a, const void *b)
{
    return !memcmp(a, b, sizeof(ShareFileId));
}

char *share_fd_path(int fd)
{
    return g_strdup_printf("/proc/self/fd/%d", fd);
}

static void share_node_free(void *opaque)
{
    ShareNode *node = opaque;

    close(node->fd);
    g_free(node);
}

void share_nodes_init(Share *s)
{
    s->nodes = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL,
                                     share_node_free);
    s->nodes_by_file = g_hash_table_new(share_file_hash, share_file_equal);
    s->devices = g_array_new(false, false, sizeof(uint64_t));
}

uint64_t share_inode_number(Share *s, uint64_t device, uint64_t inode)
{
    uint64_t index = 0;

    while (index < s->devices->len &&
           g_array_index(s->devices, uint64_t, index) != device) {
        index++;
    }
    if (index == s->devices->len) {
        g_array_append_val(s->devices, device);
    }
    return inode ^ index << DEVICE_SHIFT;
}

static struct fuse_attr share_attributes(Share *s, ShareNode *node,
                                         const struct stat *info)
{
    node->told_mtime = info->st_mtim;
    return (struct fuse_attr) {
        .ino = share_inode_number(s, info->st_dev, info->st_ino),
        .size = info->st_size,
        .blocks = info->st_blocks,
        .atime = info->st_atim.tv_sec,
        .atimensec = info->st_atim.tv_nsec,
        .mtime = info->st_mtim.tv_sec,
        .mtimensec = info->st_mtim.tv_nsec,
        .ctime = info->st_ctim.tv_sec,
        .ctimensec = info->st_ctim.tv_nsec,
        .mode = info->st_mode,
        .nlink = info->st_nlink,
        .uid = info->st_uid,
        .gid = info->st_gid,
        .rdev = info->st_rdev,
        /* Programs size their buffers by it, and each request is dear. */
        .blksize = 64 * KiB,
    };
}

ShareNode *share_node_add(Share *s, int fd, struct fuse_entry_out *entry)
{
    struct stat info;
    ShareFileId file;
    ShareNode *node;

    if (fd < 0) {
        return NULL;
    }
    if (fstat(fd, &info)) {
        close(fd);
        return NULL;
    }
    share_check_kept(s, fd, &info);
    file = (ShareFileId) { info.st_dev, info.st_ino };
    node = g_hash_table_lookup(s->nodes_by_file, &file);
    if (node && node->generation == share_generation(s, &info)) {
        close(fd);
    } else {
        node = g_new(ShareNode, 1);
        *node = (ShareNode) {
            .file = file,
            .id = ++s->last_id,
            .fd = fd,
            .type = info.st_mode & S_IFMT,
            .generation = share_generation(s, &info),
        };
        g_hash_table_insert(s->nodes, &node->id, node);
        g_hash_table_replace(s->nodes_by_file, &node->file, node);
    }
    node->lookups++;
    *entry = (struct fuse_entry_out) {
        .nodeid = node->id,
        .generation = node->generation,
        .attr = share_attributes(s, node, &info),
    };
    return node;
}

ssize_t share_node_add_root(Share *s)
{
    struct fuse_entry_out entry;

    s->last_id = FUSE_ROOT_ID - 1;
    return share_node_add(s, qemu_dup(s->root_fd), &entry) ? 0 : -errno;
}

void share_node_forget(Share *s, ShareNode *node, uint64_t lookups)
{
    node->lookups -= MIN(lookups, node->lookups);
    if (node->lookups || node->id == FUSE_ROOT_ID) {
        return;
    }
    if (g_hash_table_lookup(s->nodes_by_file, &node->file) == node) {
        g_hash_table_remove(s->nodes_by_file, &node->file);
    }
    g_hash_table_remove(s->nodes, &node->id);
}

/* Whether the file may have changed since this was last asked. */
static bool share_cache_is_stale(ShareNode *node, const struct stat *info)
{
    struct timespec now = info->st_ctim;
    bool is_stale = memcmp(&node->cached_ctime, &now, sizeof(now));
    int64_t age = get_clock_realtime() -
                  (now.tv_sec * NANOSECONDS_PER_SECOND + now.tv_nsec);

    node->cached_ctime = age > CTIME_TICK_NS ? now : (struct timespec) {};
    return is_stale;
}

/*
 * Before each read, Linux asks through the handle, and drops what it has cached
 * if the mtime is another. That answer is for no stat(), so there the mtime
 * only says whether to. The true one is too coarse, and anyone can set it.
 */
static ssize_t share_answer_attributes(Share *s, ShareRequest *request,
                                       bool is_for_read)
{
    ShareNode *node = request->node;
    struct fuse_attr_out answer = {};
    struct stat info;

    if (fstat(node->fd, &info)) {
        return -errno;
    }
    if (is_for_read) {
        info.st_mtim = node->told_mtime;
        info.st_mtim.tv_nsec ^= share_cache_is_stale(node, &info);
    }
    answer.attr = share_attributes(s, node, &info);
    return share_answer(request, &answer, sizeof(answer));
}

ssize_t share_getattr(Share *s, ShareRequest *request)
{
    return share_answer_attributes(
        s, request, request->in.getattr.getattr_flags & FUSE_GETATTR_FH);
}

static struct timespec share_new_time(uint32_t valid, uint32_t set_flag,
                                      uint32_t now_flag, uint64_t seconds,
                                      uint32_t nanoseconds)
{
    return (struct timespec) {
        .tv_sec = seconds,
        .tv_nsec = valid & now_flag ? UTIME_NOW :
                   valid & set_flag ? nanoseconds : UTIME_OMIT,
    };
}

ssize_t share_setattr(Share *s, ShareRequest *request)
{
    const struct fuse_setattr_in *in = &request->in.setattr;
    int fd = request->node->fd;
    g_autofree char *path = share_fd_path(fd);
    const struct timespec times[] = {
        share_new_time(in->valid, FATTR_ATIME, FATTR_ATIME_NOW, in->atime,
                       in->atimensec),
        share_new_time(in->valid, FATTR_MTIME, FATTR_MTIME_NOW, in->mtime,
                       in->mtimensec),
    };

    /* The guest's root may give files away, where our user may not. */
    if (in->valid & (FATTR_UID | FATTR_GID) &&
        fchownat(fd, "", in->valid & FATTR_UID ? in->uid : -1,
                 in->valid & FATTR_GID ? in->gid : -1, AT_EMPTY_PATH) &&
        errno != EPERM && errno != EINVAL) {
        return -errno;
    }
    if (in->valid & FATTR_MODE && chmod(path, in->mode & ALLPERMS)) {
        return -errno;
    }
    if (in->valid & FATTR_SIZE &&
        (in->valid & FATTR_FH ? ftruncate(share_handle_fd(s, in->fh), in->size)
                              : truncate(path, in->size))) {
        return -errno;
    }
    if (in->valid & (FATTR_ATIME | FATTR_MTIME) &&
        utimensat(AT_FDCWD, path, times, 0)) {
        return -errno;
    }
    return share_answer_attributes(s, request, false);
}

ssize_t share_readlink(Share *s, ShareRequest *request)
{
    char target[PATH_MAX];
    ssize_t size = readlinkat(request->node->fd, "", target, sizeof(target));

    return size < 0 ? -errno : share_answer(request, target, size);
}

ssize_t share_statfs(Share *s, ShareRequest *request)
{
    struct fuse_statfs_out answer;
    struct statfs info;

    if (fstatfs(request->node->fd, &info)) {
        return -errno;
    }
    answer.st = (struct fuse_kstatfs) {
        .blocks = info.f_blocks,
        .bfree = info.f_bfree,
        .bavail = info.f_bavail,
        .files = info.f_files,
        .ffree = info.f_ffree,
        .bsize = info.f_bsize,
        .namelen = info.f_namelen,
        .frsize = info.f_frsize,
    };
    return share_answer(request, &answer, sizeof(answer));
}
