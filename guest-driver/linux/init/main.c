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
#include <glob.h>
#include <linux/perf_event.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "init.h"

#define IMAGE_MOUNT "/tracebed/image"
#define OPTIONS_9P "trans=virtio,version=9p2000.L,msize=512000"
#define WRITE_DELAY_CS 25

static const char *const image_folders[] = { IMAGE_FOLDERS };

/* Make the folder and its parents. */
static void make_folder(const char *path)
{
    char *copy = format("%s/", path);

    for (char *end = strchr(copy + 1, '/'); end; end = strchr(end + 1, '/')) {
        *end = '\0';
        mkdir(copy, 0755);
        *end = '/';
    }
    free(copy);
}

static bool mount_at(const char *path, const char *source, const char *type,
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

static void start_cpus(void)
{
    glob_t switches = { 0 };

    glob("/sys/devices/system/cpu/cpu[1-9]*/online", 0, NULL, &switches);
    for (size_t i = 0; i < switches.gl_pathc; i++) {
        int fd = open(switches.gl_pathv[i], O_WRONLY);

        if (write(fd, "1", 1) != 1) {
            fail("cannot write %s: %m", switches.gl_pathv[i]);
        }
        close(fd);
    }
    globfree(&switches);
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
static int pin_perf_hooks(void)
{
    struct perf_event_attr attr = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof(attr),
        .config = PERF_COUNT_SW_DUMMY,
        .disabled = 1,
    };

    return syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

/* Direct I/O pins its source, as vmsplice() does. From Linux 6.14 it fails. */
static bool can_pin_perf_ring(int event)
{
    struct iovec ring = { .iov_len = getauxval(AT_PAGESZ) };
    bool can = true;
    int ends[2];

    ring.iov_base = mmap(NULL, ring.iov_len, PROT_READ, MAP_SHARED, event, 0);
    if (ring.iov_base != MAP_FAILED && !pipe(ends)) {
        can = vmsplice(ends[1], &ring, 1, 0) >= 0 || errno != EFAULT;
        close(ends[0]);
        close(ends[1]);
        munmap(ring.iov_base, ring.iov_len);
    }
    return can;
}

static void set_vm_setting(const char *name, int value)
{
    int fd = open(format("/proc/sys/vm/%s", name), O_WRONLY);

    dprintf(fd, "%d", value);
    close(fd);
}

/*
 * perf record maps its file, which takes cache=mmap. QEMU has writes bypass
 * that cache if perf's can. If not, an open file's writes should reach the host
 * before a panic loses them.
 */
static void mount_directory(const char *path, int perf_event)
{
    const char *options =
        format(OPTIONS_9P ",cache=mmap,noxattr,aname=tracebed-%s",
               can_pin_perf_ring(perf_event) ? "direct" : "write-cached");

    set_vm_setting("dirty_expire_centisecs", WRITE_DELAY_CS);
    set_vm_setting("dirty_writeback_centisecs", WRITE_DELAY_CS);
    if (!mount_at(path, WORK_MOUNT_TAG, "9p", 0, options) || chdir(path)) {
        fail("cannot share %s with the guest: %m", path);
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
            command->directory = format("%s", message.text);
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
    bool late_cpus = getenv(LATE_CPUS_VARIABLE);
    uint32_t status;
    int perf_event;

    clearenv();
    setenv("HOME", "/root", true);
    setenv("PATH", GUEST_TOOLS_FOLDER ":/usr/sbin:/usr/bin", true);
    if (access(OWN_PERF, F_OK) == 0) {
        setenv("PERF_EXEC_PATH", OWN_PERF_CORE, true);
    }

    mount_kernel_filesystems();
    /* Before any trace driver: CPU debug's fails on a CPU that is offline. */
    if (late_cpus) {
        start_cpus();
    }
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
    perf_event = pin_perf_hooks();

    receive_command(&command);
    mount_directory(command.directory, perf_event);
    status = command_run(&command);
    sync();
    channel_send_number(MSG_EXITED, status);
    finish();
}
