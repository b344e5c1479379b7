/*
 * The guest's init: set the system up, run one command, and report its status
 *
 * The initramfs stays the root. It is small and writable, and the image's
 * programs are mounted into it from the host, so nothing is unpacked at boot.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <net/if.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "init.h"

#define IMAGE_MOUNT "/tracebed/image"
#define OPTIONS_9P "trans=virtio,version=9p2000.L,msize=512000"

static const char *const image_folders[] = { IMAGE_FOLDERS };

void make_folder(const char *path)
{
    char *copy = format("%s/", path);

    for (char *end = strchr(copy + 1, '/'); end; end = strchr(end + 1, '/')) {
        *end = '\0';
        mkdir(copy, 0755);
        *end = '/';
    }
    free(copy);
}

bool mount_at(const char *path, const char *source, const char *type,
              unsigned long flags, const char *options)
{
    make_folder(path);
    return mount(source, path, type, flags, options) == 0;
}

static void mount_kernel_filesystems(void)
{
    static const struct {
        const char *path, *type;
        const char *needs;      /* NULL if we can do without */
    } filesystems[] = {
        { "/proc", "proc", "CONFIG_PROC_FS" },
        { "/sys", "sysfs", "CONFIG_SYSFS" },
        { "/dev", "devtmpfs", "CONFIG_DEVTMPFS" },
        { "/dev/pts", "devpts" },
        { "/dev/shm", "tmpfs" },
        { "/tmp", "tmpfs" },
        { "/sys/kernel/debug", "debugfs" },
        { "/sys/kernel/tracing", "tracefs" },
    };
    static const char *const links[][2] = {
        { "/dev/fd", "/proc/self/fd" }, { "/dev/stdin", "fd/0" },
        { "/dev/stdout", "fd/1" }, { "/dev/stderr", "fd/2" },
    };

    for (size_t i = 0; i < ARRAY_SIZE(filesystems); i++) {
        const char *type = filesystems[i].type;

        if (!mount_at(filesystems[i].path, type, type, 0, NULL) &&
            filesystems[i].needs) {
            fail("cannot mount %s: %m; the kernel needs %s", type,
                 filesystems[i].needs);
        }
    }
    for (size_t i = 0; i < ARRAY_SIZE(links); i++) {
        if (symlink(links[i][1], links[i][0])) {
            fail("cannot make %s: %m", links[i][0]);
        }
    }
}

/*
 * Load the modules that PARENT/RELEASE/load-order lists. A bare kernel image
 * has no such folder, or has its drivers built in and refuses ours.
 */
static void load_modules(const char *parent)
{
    struct utsname system;
    char name[256];
    FILE *list;

    uname(&system);
    list = fopen(format("%s/%s/" MODULE_LIST, parent, system.release), "re");
    if (!list) {
        return;
    }
    while (fscanf(list, "%255s", name) == 1) {
        int fd = open(format("%s/%s/%s", parent, system.release, name),
                      O_RDONLY);

        if (syscall(SYS_finit_module, fd, "", 0) && errno != EEXIST) {
            fprintf(stderr, "init: cannot load %s: %m\n", name);
        }
        close(fd);
    }
    fclose(list);
}

/* /usr itself stays writable, for a working directory such as /usr/src/x. */
static void mount_image(void)
{
    if (!mount_at(IMAGE_MOUNT, ROOT_MOUNT_TAG, "9p", MS_RDONLY,
                  OPTIONS_9P ",cache=loose")) {
        fail("cannot mount the guest's programs: %m; the kernel needs "
             "CONFIG_9P_FS and CONFIG_NET_9P_VIRTIO built in");
    }
    for (size_t i = 0; i < ARRAY_SIZE(image_folders); i++) {
        const char *name = image_folders[i];

        mount_at(format("/usr/%s", name), format(IMAGE_MOUNT "/usr/%s", name),
                 NULL, MS_BIND, NULL);
    }
}

static void mount_own_modules(void)
{
    if (access(OWN_INDEX_FOLDER, F_OK) == 0 &&
        (!mount_at(OWN_MODULES_FOLDER, MODULES_MOUNT_TAG, "9p", MS_RDONLY,
                   OPTIONS_9P ",cache=mmap,directio,noxattr") ||
         !mount_at(IMAGE_MODULES_FOLDER, OWN_INDEX_FOLDER, NULL, MS_BIND,
                   NULL))) {
        fail("cannot mount the kernel's modules: %m");
    }
}

/* QEMU cannot save a machine that has a folder of the host's mounted. */
static void unmount_shares(void)
{
    umount(IMAGE_MODULES_FOLDER);
    umount(OWN_MODULES_FOLDER);
    for (size_t i = 0; i < ARRAY_SIZE(image_folders); i++) {
        umount(format("/usr/%s", image_folders[i]));
    }
    umount(IMAGE_MOUNT);
}

static void mount_shares(void)
{
    mount_image();
    mount_own_modules();
}

/* This needs the boot modules. */
static void complete_system(void)
{
    mount_shares();
    load_modules(IMAGE_MODULES_FOLDER);
    /* The CoreSight core needs this, and so brings it if it is a module. */
    mount("configfs", "/sys/kernel/config", "configfs", 0, NULL);
}

static bool modules_come_late(void)
{
    return access(LATE_MODULES_MARK, F_OK) == 0;
}

/* The host may save the machine in here, and return from it in many runs. */
static void suspend(void)
{
    unmount_shares();
    channel_send(MSG_SUSPENDED, NULL, 0);
    await_resumption();
    if (modules_come_late()) {
        load_modules(BOOT_MODULES_FOLDER);
        complete_system();
    } else {
        mount_shares();
    }
    channel_send(MSG_RESUMED, NULL, 0);
}

/*
 * The kernel patches its scheduler while any per-task perf event exists. With
 * one always open, the code that is decoded later is the code that was traced.
 */
static void pin_perf_hooks(void)
{
    struct perf_event_attr attr = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof(attr),
        .config = PERF_COUNT_SW_DUMMY,
        .disabled = 1,
    };

    syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

/* rr, for one, talks to gdb through it. A kernel may have no network at all. */
static void start_loopback(void)
{
    struct ifreq request = { .ifr_name = "lo", .ifr_flags = IFF_UP };
    int fd = socket(AF_INET, SOCK_DGRAM, 0);

    if (fd >= 0) {
        ioctl(fd, SIOCSIFFLAGS, &request);
        close(fd);
    }
}

static void start_network(void)
{
    char *argv[] = { "/etc/network", NULL };
    int status;
    pid_t pid;

    if (posix_spawn(&pid, argv[0], NULL, NULL, argv, environ) ||
        waitpid(pid, &status, 0) < 0 || status) {
        fail("cannot start the network; the kernel needs CONFIG_VIRTIO_NET");
    }
}

static void receive_command(Command *command)
{
    size_t argc = 0;

    start_loopback();
    for (;;) {
        Message message = channel_receive();

        switch (message.type) {
        case MSG_SUSPEND:
            suspend();
            break;
        case MSG_HOSTNAME:
            if (sethostname(message.text, message.size)) {
                fail("cannot set the host name: %m");
            }
            break;
        case MSG_DIRECTORY:
            share_expect(message.text);
            break;
        case MSG_ARCHIVE:
            receive_archive(message);
            break;
        case MSG_ARGUMENT:
            command->argv = reallocarray(command->argv, argc + 2,
                                         sizeof(char *));
            if (!command->argv) {
                fail("out of memory");
            }
            command->argv[argc++] = format("%s", message.text);
            command->argv[argc] = NULL;
            break;
        case MSG_ENVIRONMENT:
            putenv(format("%s", message.text));
            break;
        case MSG_USER:
            command->user = message.number;
            break;
        case MSG_NETWORK:
            start_network();
            break;
        case MSG_TERMINAL:
            command->on_terminal = true;
            command->terminal_size = message.number;
            break;
        default:
            if (!answer_request(&message)) {
                return;
            }
        }
    }
}

static void finish(void)
{
    for (;;) {
        Message message = channel_receive();

        if (!answer_request(&message) && message.type == MSG_FINISH) {
            channel_send(MSG_FINISHED, NULL, 0);
        }
    }
}

int main(void)
{
    Command command = { 0 };
    uint32_t status;

    clearenv();
    setenv("HOME", "/root", true);
    setenv("PATH", GUEST_TOOLS_FOLDER ":/usr/sbin:/usr/bin", true);
    if (access(OWN_PERF, F_OK) == 0) {
        setenv("PERF_EXEC_PATH", OWN_PERF_CORE, true);
    }

    mount_kernel_filesystems();
    if (!modules_come_late()) {
        load_modules(BOOT_MODULES_FOLDER);
    }
    if (!channel_open()) {
        fail("no port to the host; the kernel needs CONFIG_VIRTIO_PCI and "
             "CONFIG_VIRTIO_CONSOLE built in");
    }
    channel_send_ready();
    if (!modules_come_late()) {
        complete_system();
    }
    pin_perf_hooks();

    receive_command(&command);
    share_mount();
    status = command_run(&command);
    sync();
    share_report_strays(command.argv);
    channel_send_number(MSG_EXITED, status);
    finish();
}
