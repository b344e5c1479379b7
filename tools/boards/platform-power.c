/*
 * The POWER platform: QEMU's powernv machines, with IMC
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <stdio.h>
#include <string.h>

#include "lib/imc/catalog-check.h"
#include "tools/boards/board.h"
#include "tools/boards/topology-file.h"

/* Each CPU is a core, of one chip. */
#define MAX_CORES 24

/* skiboot has its vectors, and opens with a trap. QEMU loads up to 16 MiB. */
#define MIN_FIRMWARE 0x2000
#define MAX_FIRMWARE (16 << 20)
#define TRAP_BE "\x7f\xe0\x00\x08"
#define TRAP_LE "\x08\x00\xe0\x7f"

static void need_power(const Board *board, const char *option)
{
    if (board->platform != &platform_power) {
        die("%s needs a POWER board, such as --board power10", option);
    }
}

/* QEMU would jump into any file, and the guest would hang without a word. */
void add_skiboot_args(GStrvBuilder *args, const Board *board, const char *path)
{
    g_autofree char *image = g_malloc(MAX_FIRMWARE + 1);
    g_autoptr(GBytes) bytes = NULL;
    g_autofree char *copy = NULL;
    size_t size;
    FILE *file;

    need_power(board, "--skiboot");
    file = fopen(path, "rb");
    size = file ? fread(image, 1, MAX_FIRMWARE + 1, file) : 0;
    if (!file || ferror(file)) {
        die("cannot read the firmware '%s': %m", path);
    }
    fclose(file);

    if (size < MIN_FIRMWARE || size > MAX_FIRMWARE ||
        (memcmp(image, TRAP_BE, 4) && memcmp(image, TRAP_LE, 4))) {
        die("'%s' is not a skiboot image: give skiboot.lid, not its ELF, "
            "compressed or signed form", path);
    }
    bytes = g_bytes_new_static(image, size);
    copy = memory_file(bytes);
    g_strv_builder_add_many(args, "-bios", copy, NULL);
}

void board_set_imc_catalog(Board *board, const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *fault = NULL;

    need_power(board, "--imc-catalog");
    board->imc_catalog = device_tree_load(path, &error);
    fault = error ? g_strdup(error->message) :
            imc_catalog_fault(g_bytes_get_data(board->imc_catalog, NULL),
                              g_bytes_get_size(board->imc_catalog));
    if (fault) {
        die("IMC catalog '%s': %s", path, fault);
    }
}

static void add_powernv_args(GStrvBuilder *args, const Board *board,
                             unsigned cpus)
{
    const Topology *topology = board->topology;
    g_autofree char *catalog =
        board->imc_catalog ? memory_file(board->imc_catalog) : NULL;

    g_strv_builder_add(args, "-M");
    add_arg(args, "%s,imc=on%s%s", topology->machine,
            catalog ? ",imc-catalog=" : "", catalog ?: "");
    if (topology->cpu_type) {
        g_strv_builder_add_many(args, "-cpu", topology->cpu_type, NULL);
    }
    g_strv_builder_add_many(args, "-m", "2G", "-smp", NULL);
    add_arg(args, "%u", cpus);

    /* skiboot reads the catalog through the BMC. One PCIe slot is enough. */
    g_strv_builder_add_many(args,
                            "-device", "ipmi-bmc-sim,id=bmc",
                            "-device", "isa-ipmi-bt,bmc=bmc,irq=10",
                            "-device", "pnv-phb,chip-id=0,index=0",
                            "-device", "pnv-phb-root-port,id=pcie", NULL);
}

const Platform platform_power = {
    .machine = "powernv",
    .word_size = 64,
    .guest = "ppc64el",
    .uname_machine = "ppc64",
    .emulator = "qemu-system-ppc64",
    /* The hard-lockup detector would take a busy host for a stuck CPU. */
    .kernel_args = "console=hvc0 nmi_watchdog=0",
    .max_cpus = MAX_CORES,
    .pci_slots = {
        "bus=pcie,addr=0.0,multifunction=on",
        "bus=pcie,addr=0.1",
        "bus=pcie,addr=0.2",
        "bus=pcie,addr=0.3",
        "bus=pcie,addr=0.4",
    },
    .add_machine_args = add_powernv_args,
};
