/*
 * The guest's side of the working directory
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "init.h"
#include "lib/recording-format.h"
#include "lib/share-protocol.h"

#define GUEST_HOME "/root"

static char *directory;
/* The highest folder that stands for one of the host's, and is not it. */
static char *lookalike;

void share_expect(const char *path)
{
    directory = format("%s", path);
    for (const char *end = strchr(path + 1, '/'); end && !lookalike;
         end = strchr(end + 1, '/')) {
        char *folder = format("%.*s", (int)(end - path), path);

        if (access(folder, F_OK) || !strcmp(folder, GUEST_HOME)) {
            lookalike = folder;
        }
    }
}

static unsigned long long signal_set(const char *status, const char *key)
{
    const char *line = strstr(status, key);
    unsigned long long set;

    return line && sscanf(line + strlen(key), "%llx", &set) == 1 ? set : 0;
}

static bool has_signal_to_take(uint32_t thread)
{
    char *path = format("/proc/%u/status", thread);
    char *status = read_file(path);
    bool has = (signal_set(status, "\nSigPnd:") |
                signal_set(status, "\nShdPnd:")) &
               ~signal_set(status, "\nSigBlk:");

    free(status);
    free(path);
    return has;
}

static void *interrupt_lock_waiters(void *unused)
{
    int fd = open(directory, O_RDONLY | O_CLOEXEC);
    uint32_t thread = 0;

    while (!ioctl(fd, SHARE_IOCTL_WAITER, &thread)) {
        thread = has_signal_to_take(thread) ? thread : 0;
    }
    return NULL;
}

/* Before the mount, so that nothing is made on the host. */
static void link_alias(const char *alias)
{
    make_folder(dirname(format("%s", alias)));
    if (symlink(directory, alias)) {
        unsetenv("PWD");
    }
}

void share_mount(void)
{
    sigset_t all, before;
    pthread_t thread;

    if (getenv("PWD")) {
        link_alias(getenv("PWD"));
    }
    if (!mount_at(directory, WORK_MOUNT_TAG, "virtiofs", 0, NULL) ||
        chdir(directory)) {
        fail("cannot share %s with the guest: %m; the kernel needs "
             "CONFIG_VIRTIO_FS", directory);
    }
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_create(&thread, NULL, interrupt_lock_waiters, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static int report_if_recording(const char *path, const struct stat *info,
                               int type, struct FTW *position)
{
    char magic[sizeof(RECORDING_MAGIC)] = "";
    int fd = S_ISREG(info->st_mode) ? open(path, O_RDONLY) : -1;

    if (read(fd, magic, sizeof(magic) - 1) > 0 &&
        !strcmp(magic, RECORDING_MAGIC)) {
        channel_send(MSG_STRAY, path, strlen(path));
    }
    close(fd);
    return 0;
}

static bool is_named(const char *text, char **argv)
{
    while (*argv && !strstr(*argv, text)) {
        argv++;
    }
    return *argv;
}

/* One in the guest's own /tmp is meant to go, unless it got there by "..". */
void share_report_strays(char **argv)
{
    const char *parent = dirname(format("%s", directory));
    DIR *siblings;

    if (lookalike) {
        nftw(lookalike, report_if_recording, 16, FTW_MOUNT | FTW_PHYS);
        return;
    }
    siblings = opendir(parent);
    for (struct dirent *entry; siblings && (entry = readdir(siblings));) {
        if (*entry->d_name != '.' &&
            is_named(format("../%s", entry->d_name), argv)) {
            char *path = format("%s/%s", parent, entry->d_name);

            if (strcmp(path, directory)) {
                nftw(path, report_if_recording, 16, FTW_MOUNT | FTW_PHYS);
            }
        }
    }
    if (siblings) {
        closedir(siblings);
    }
}
