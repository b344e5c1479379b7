/*
 * The part of QEMU's command line that boots Linux
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tools/linux/boot.h"
#include "tools/linux/network.h"

/*
 * Without KASLR, Linux leaves KPTI off, which TRBE needs. With panic=0 a panic
 * prints its last line and stays put, on every platform. The self-tests of the
 * ciphers would only slow the boot. After an oops it may spin for ever.
 */
#define KERNEL_ARGS "quiet panic=0 oops=panic cryptomgr.notests"
#define NO_KASLR " nokaslr"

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

static void add_read_only(GStrvBuilder *args, const char *tag, const char *path,
                          const char *slot)
{
    g_autofree char *escaped = escape_commas(path);
    g_autofree char *device =
        g_strdup_printf("virtio-9p-pci,fsdev=%s,mount_tag=%s," SHARE_AT_ONCE,
                        tag, tag);

    g_strv_builder_add(args, "-fsdev");
    add_arg(args, "local,id=%s,security_model=none,multidevs=remap,"
            "readonly=on,path=%s", tag, escaped);
    add_pci_device(args, device, slot);
}

/* What follows "path" has no part in a saved boot's name. */
static void add_directory(GStrvBuilder *args, const char *directory,
                          const char *journal, const char *slot)
{
    g_autofree char *escaped = escape_commas(directory);
    g_autofree char *device =
        g_strdup_printf("x-virtio-share-pci,tag=" WORK_MOUNT_TAG
                        ",path=%s,journal=%s", escaped, journal);

    add_pci_device(args, device, slot);
}

/* What shortens the boot of Debian's Arm kernels; a user's is left alone. */
static const char *quick_boot_args(const Software *software)
{
    return g_str_equal(software->platform->machine, "virt") &&
           !software->is_own_kernel ?
           " init_on_alloc=0 initcall_blacklist=jent_mod_init" : "";
}

/* Linux has no such argument: it stands for leaving out "nokaslr". */
static bool asks_for_kaslr(const Software *software)
{
    g_auto(GStrv) words = g_strsplit(software->append, " ", 0);

    return g_strv_contains((const char **)words, "kaslr");
}

char *boot_root(const Software *software)
{
    return g_strdup(software->root) ?:
           installed_path("share/tracebed/linux/%s/image/root",
                          software->platform->guest);
}

void boot_add_args(GStrvBuilder *args, const Software *software,
                   const char *directory, const char *journal)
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
    add_arg(args, KERNEL_ARGS "%s%s %s%s",
            asks_for_kaslr(software) ? "" : NO_KASLR, quick_boot_args(software),
            platform->kernel_args, software->append);

    add_read_only(args, ROOT_MOUNT_TAG, root, platform->pci_slots[0]);
    add_directory(args, directory, journal, platform->pci_slots[1]);
    add_pci_device(args, "virtio-serial-pci,max_ports=2",
                   platform->pci_slots[2]);
    if (software->modules) {
        add_read_only(args, MODULES_MOUNT_TAG, software->modules,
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
