/*
 * The Arm platforms: QEMU's virt machine with a board's CoreSight graph
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tools/boards/board.h"

#define GICV2_MAX_CPUS 8
/* As many redistributors as virt has room for below 4 GiB */
#define LOW_GICV3_MAX_CPUS 123

static void add_virt_args(GStrvBuilder *args, const Board *board, unsigned cpus)
{
    const Topology *topology = board->topology;
    g_autofree char *file = memory_file(board->blob);
    bool is_64_bit = topology->word_size == 64;

    g_strv_builder_add(args, "-M");
    add_arg(args, "virt,coresight-topology=%s,gic-version=%d%s%s", file,
            is_64_bit || cpus > GICV2_MAX_CPUS ? 3 : 2,
            is_64_bit ? "" : ",highmem=off",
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
    .max_cpus = TOPOLOGY_MAX_CPUS,
    .add_machine_args = add_virt_args,
};

const Platform platform_armhf = {
    .machine = "virt",
    .word_size = 32,
    .guest = "armhf",
    .uname_machine = "armv",
    .emulator = "qemu-system-aarch64",
    .kernel_args = "console=ttyAMA0",
    .max_cpus = LOW_GICV3_MAX_CPUS,
    .add_machine_args = add_virt_args,
};
