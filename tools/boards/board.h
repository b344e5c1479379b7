/*
 * Boards, and the platforms that run them
 *
 * A board is a device tree. Its platform is all that differs between
 * architectures in running it: the guest, the emulator and the machine.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TOOLS_BOARDS_BOARD_H
#define TOOLS_BOARDS_BOARD_H

#include "lib/topology/topology.h"
#include "tools/util/util.h"

#define DEFAULT_BOARD "juno"
#define VIRTIO_DEVICES 5

typedef struct Board Board;

typedef struct Platform {
    /* It runs boards whose machine starts with this, and of this word size. */
    const char *machine;
    unsigned word_size;

    const char *guest;          /* as in guest-driver/linux/arch/ */
    const char *uname_machine;  /* the start of what the guest calls itself */
    const char *emulator;
    const char *kernel_args;    /* console= at least */
    unsigned max_cpus;
    /* Properties that place each virtio PCI device, or NULL for anywhere. */
    const char *pci_slots[VIRTIO_DEVICES];

    /* Add -M, -cpu, -smp, -m and the like. May die(). */
    void (*add_machine_args)(GStrvBuilder *args, const Board *board,
                             unsigned cpus);
} Platform;

struct Board {
    Topology *topology;
    GBytes *blob;               /* the flattened device tree */
    GBytes *imc_catalog;        /* NULL for the machine's own */
    const Platform *platform;
};

extern const Platform platform_arm64, platform_armhf, platform_power;

/* The file for a board's name, or a file's own path. Dies if there is none. */
char *board_path(const char *name_or_file);
/* Likewise dies if the board cannot be used. */
Board *board_load(const char *name_or_file);
/* Use the .dts or .dtb at @path as the IMC catalog, or die. */
void board_set_imc_catalog(Board *board, const char *path);
/* Boot the skiboot.lid at @path, or die. */
void add_skiboot_args(GStrvBuilder *args, const Board *board, const char *path);
void board_free(Board *board);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Board, board_free)

/* NULL if no guest calls itself that. */
const Platform *platform_for_uname(const char *uname_machine);

#endif
