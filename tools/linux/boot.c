/*
 * The part of QEMU's command line that boots Linux
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <string.h>

#include "tools/linux/boot.h"
#include "tools/linux/network.h"

/*
 * Without KASLR, Linux leaves KPTI off, which TRBE needs. With panic=0 a panic
 * prints its last line and stays put, on every platform. The self-tests of the
 * ciphers would only slow the boot.
 */
#define KERNEL_ARGS "quiet nokaslr panic=0 cryptomgr.notests"

/*
 * The vCPU that makes a request serves it, so no thread sleeps or is woken. An
 * interrupt line answers, as QEMU's GICv3 searches all its LPIs at each MSI.
 */
#define SHARE_AT_ONCE "ioeventfd=off,x-in-place=on,vectors=0"

static void add_pci_device(GStrvBuilder *args, const char *device,
                           const char *slot)
{
    g_strv_builder_add(args, "-device");
    add_arg(args, "%s%s%s", device, slot ? "," : "", slot ?: "");
}

static void add_share(GStrvBuilder *args, const char *tag, const char *path,
                      bool writable, const char *slot)
{
    g_autoptr(GString) escaped = g_string_new(path);
    g_autofree char *device =
        g_strdup_printf("virtio-9p-pci,fsdev=%s,mount_tag=%s," SHARE_AT_ONCE,
                        tag, tag);

    g_string_replace(escaped, ",", ",,", 0);
    g_strv_builder_add(args, "-fsdev");
    add_arg(args, "local,id=%s,security_model=none,multidevs=remap,"
            "readonly=%s,path=%s", tag, writable ? "off" : "on", escaped->str);
    add_pci_device(args, device, slot);
}

/*
 * What shortens the boot of Debian's Arm kernels; a user's own is left alone.
 * While the kernel patches itself its other CPUs spin, for seconds on a host
 * with fewer cores. So init starts them, unless the user has a say in the CPUs.
 */
#define QUICK_BOOT_ARGS " init_on_alloc=0 initcall_blacklist=jent_mod_init"
#define LATE_CPU_ARGS " maxcpus=1 " LATE_CPUS_VARIABLE "=1"

static const char *quick_boot_args(const Software *software)
{
    if (!g_str_equal(software->platform->machine, "virt") ||
        software->is_own_kernel) {
        return "";
    }
    return strstr(software->append, "cpus") || strstr(software->append, "smp") ?
           QUICK_BOOT_ARGS : QUICK_BOOT_ARGS LATE_CPU_ARGS;
}

char *boot_root(const Software *software)
{
    return g_strdup(software->root) ?:
           installed_path("share/tracebed/linux/%s/image/root",
                          software->platform->guest);
}

void boot_add_args(GStrvBuilder *args, const Software *software,
                   const char *directory)
{
    const Platform *platform = software->platform;
    const char *guest = platform->guest;
    g_autofree char *kernel =
        installed_path("share/tracebed/linux/%s/kernel", guest);
    g_autofree char *root = boot_root(software);
    g_autofree char *initrd =
        installed_path("share/tracebed/linux/%s/initrd", guest);

    if (software->uefi) {
        g_strv_builder_add_many(args, "-bios", software->uefi, NULL);
    }
    g_strv_builder_add_many(args, "-kernel", software->kernel ?: kernel,
                            "-initrd", software->initrd ?: initrd, "-append",
                            NULL);
    add_arg(args, KERNEL_ARGS "%s %s%s", quick_boot_args(software),
            platform->kernel_args, software->append);

    add_share(args, ROOT_MOUNT_TAG, root, false, platform->pci_slots[0]);
    add_share(args, WORK_MOUNT_TAG, directory, true,
              platform->pci_slots[1]);
    add_pci_device(args, "virtio-serial-pci,max_ports=2",
                   platform->pci_slots[2]);
    if (software->modules) {
        add_share(args, MODULES_MOUNT_TAG, software->modules, false,
                  platform->pci_slots[3]);
    }
    if (software->netdev) {
        g_strv_builder_add_many(args, "-netdev", software->netdev, NULL);
        add_pci_device(args, "virtio-net-pci,romfile=,netdev=" NETDEV_ID,
                       platform->pci_slots[4]);
    }
    g_strv_builder_add_many(args, "-serial", "chardev:" CHARDEV_CONSOLE,
                            "-device", "virtserialport,chardev=" CHARDEV_CHANNEL
                            ",name=" PORT_NAME, NULL);
}

void boot_add_log_args(GStrvBuilder *args, const Software *software,
                       bool keeps_start)
{
    if (software->console_log) {
        g_strv_builder_add(args, "-set");
        add_arg(args, "chardev." CHARDEV_CONSOLE ".logfile=%s",
                software->console_log);
        g_strv_builder_add(args, "-set");
        add_arg(args, "chardev." CHARDEV_CONSOLE ".logappend=%s",
                keeps_start ? "on" : "off");
    }
}
