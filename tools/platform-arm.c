/*
 * The Arm platforms: QEMU's virt machine with a board's CoreSight graph
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <string.h>

#include "tools/board.h"

#define VIRT_MAX_CPUS 64
#define GICV2_MAX_CPUS 8

static bool has_magic(const guint8 *head, size_t offset, const char *magic)
{
    return !memcmp(head + offset, magic, strlen(magic));
}

/* QEMU unpacks gzip and EFI zboot images itself. */
static bool is_arm64_kernel(const guint8 head[KERNEL_HEAD_SIZE])
{
    return has_magic(head, 0x38, "ARM\x64") || has_magic(head, 0, "\x1f\x8b") ||
           has_magic(head, 4, "zimg");
}

static bool is_zimage(const guint8 head[KERNEL_HEAD_SIZE])
{
    return has_magic(head, 0x24, "\x18\x28\x6f\x01");
}

static void add_virt_args(GStrvBuilder *args, const Board *board, unsigned cpus)
{
    const Topology *topology = board->topology;
    g_autofree char *file = memory_file(board->blob);
    bool is_64_bit = topology->word_size == 64;

    g_strv_builder_add(args, "-M");
    add_arg(args, "virt,coresight-topology=%s,%s%s", file,
            is_64_bit ? "gic-version=3" : "gic-version=2,highmem=off",
            topology->wants_el2 ? ",virtualization=on" : "");
    g_strv_builder_add_many(args, "-cpu", topology->cpu_type ?:
                            is_64_bit ? "cortex-a57" : "cortex-a15",
                            "-m", "2G", "-smp", NULL);
    add_arg(args, "%u", cpus);
}

const Platform platform_arm64 = {
    .machine = "virt",
    .word_size = 64,
    .guest = "arm64",
    .uname_machine = "aarch64",
    .emulator = "qemu-system-aarch64",
    .kernel_args = "console=ttyAMA0",
    .max_cpus = VIRT_MAX_CPUS,
    .kernel_format = "an arm64 kernel (arch/arm64/boot/Image)",
    .is_kernel = is_arm64_kernel,
    .add_machine_args = add_virt_args,
};

const Platform platform_armhf = {
    .machine = "virt",
    .word_size = 32,
    .guest = "armhf",
    .uname_machine = "armv",
    .emulator = "qemu-system-aarch64",
    .kernel_args = "console=ttyAMA0",
    .max_cpus = GICV2_MAX_CPUS,
    .kernel_format = "a 32-bit Arm kernel (arch/arm/boot/zImage)",
    .is_kernel = is_zimage,
    .add_machine_args = add_virt_args,
};
