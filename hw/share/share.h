/*
 * A folder of the host's, served over virtio-fs from within QEMU
 *
 * The host's file system is the only authority. The guest may trust no name or
 * attribute from one system call to the next, its writes go straight through,
 * and its locks are the host's. So it behaves as one more process on the host,
 * but that what it stores through a mapping arrives by pages, when it syncs or
 * unmaps them.
 *
 * The protocol is FUSE's, from Linux's include/uapi/linux/fuse.h.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_SHARE_SHARE_H
#define HW_SHARE_SHARE_H

#include "qemu/units.h"
#include "hw/virtio/virtio.h"
#include "standard-headers/linux/fuse.h"

#define SHARE_QUEUE_SIZE 1024
#define SHARE_MAX_TRANSFER (1 * MiB)

/* From an operation that will call share_reply() later. */
#define SHARE_PENDING SSIZE_MAX

typedef struct ShareFileId {
    uint64_t device, inode;
} ShareFileId;

/* A file that the guest has looked up */
typedef struct ShareNode {
    ShareFileId file;
    uint64_t id;
    uint64_t lookups;
    int fd;                     /* O_PATH */
    mode_t type;
    uint32_t generation;
    struct timespec told_mtime;
    struct timespec cached_ctime;       /* of what the guest may have cached */
} ShareNode;

/* A file that it has open */
typedef struct ShareHandle {
    ShareFileId file;
    uint64_t id;
    int fd;
} ShareHandle;

typedef struct ShareRequest {
    VirtQueueElement element;
    VirtIODevice *device;
    VirtQueue *queue;
    ShareNode *node;            /* only until the operation returns */
    struct fuse_in_header header;
    /* Zeroes follow what the guest sent, so its names always end. */
    union {
        char text[2 * PATH_MAX];
        struct fuse_create_in create;
        struct fuse_fallocate_in fallocate;
        struct fuse_flush_in flush;
        struct fuse_forget_in forget;
        struct fuse_fsync_in fsync;
        struct fuse_getattr_in getattr;
        struct fuse_init_in init;
        struct {
            struct fuse_ioctl_in call;
            uint32_t thread;
        } ioctl;
        struct fuse_link_in link;
        struct fuse_lk_in lock;
        struct fuse_lseek_in lseek;
        struct fuse_mkdir_in mkdir;
        struct fuse_mknod_in mknod;
        struct fuse_open_in open;
        struct fuse_read_in read;
        struct fuse_release_in release;
        struct fuse_rename2_in rename;
        struct fuse_setattr_in setattr;
        struct fuse_write_in write;
    } in;
} ShareRequest;

typedef struct Share {
    int root_fd;
    uint64_t last_id;           /* of nodes and handles alike */
    GHashTable *nodes;          /* by ID; empty unless it is mounted */
    GHashTable *nodes_by_file;
    GHashTable *handles;        /* by ID */
    GArray *devices;            /* the host's, in the order of meeting */

    GHashTable *lock_owners;
    GQueue lock_waiters;
    ShareRequest *lock_watcher;
    QEMUTimer *lock_timer;
    unsigned lock_retries;

    int journal_fd;             /* -1 if there is none */
    uint64_t journal_size;
    GHashTable *kept_code;      /* by file */
    bool lost_a_write;
} Share;

/* Returns how many bytes of answer it has put in the request, or -errno. */
typedef ssize_t ShareOperation(Share *s, ShareRequest *request);

/* device.c */
ssize_t share_answer(ShareRequest *request, const void *data, size_t size);
void share_reply(ShareRequest *request, ssize_t result);
void share_drop(ShareRequest *request);

/* node.c */
guint share_file_hash(const void *file);
gboolean share_file_equal(const void *a, const void *b);
void share_nodes_init(Share *s);
ssize_t share_node_add_root(Share *s);
/* Takes @fd, and counts one lookup of its node. NULL sets errno. */
ShareNode *share_node_add(Share *s, int fd, struct fuse_entry_out *entry);
void share_node_forget(Share *s, ShareNode *node, uint64_t lookups);
uint64_t share_inode_number(Share *s, uint64_t device, uint64_t inode);
/* A path that leads to @fd's file, and follows no link. */
char *share_fd_path(int fd);
ShareOperation share_getattr, share_setattr, share_readlink, share_statfs;

/* names.c */
ShareOperation share_lookup, share_create, share_mknod, share_mkdir,
               share_symlink, share_link, share_remove, share_rename;

/* files.c */
void share_files_init(Share *s);
/* Takes @fd. */
struct fuse_open_out share_handle_add(Share *s, ShareNode *node, int fd,
                                      uint32_t flags);
/* -1 if there is no such handle, so that its use fails with EBADF. */
int share_handle_fd(Share *s, uint64_t id);
int share_reopen(ShareNode *node, uint32_t flags);
ShareOperation share_open, share_release, share_read, share_write,
               share_readdir, share_fsync, share_fallocate, share_lseek;

/* locks.c */
void share_locks_init(Share *s);
void share_locks_reset(Share *s);
void share_locks_release(Share *s, const ShareHandle *handle);
ShareOperation share_getlk, share_setlk, share_flush, share_ioctl;

/* journal.c */
void share_journal_init(Share *s);
/* Before the next, with any descriptor of the file */
void share_check_kept(Share *s, int fd, const struct stat *info);
/* It changes when a file's content does, once that has been kept as code. */
uint32_t share_generation(Share *s, const struct stat *info);
void share_note_open(Share *s, const ShareNode *node, int fd);
void share_note_recording(Share *s, int fd);
void share_note_failed_write(Share *s, int fd, int error);

#endif
