/*
 * The options that shape the machine, whatever it is to run
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TOOLS_QEMU_MACHINE_H
#define TOOLS_QEMU_MACHINE_H

#include "tools/boards/board.h"
#include "tools/qemu/misuse.h"
#include "tools/util/options.h"

/* As the user gave them; NULL if not. */
typedef struct MachineOptions {
    const char *board_help;     /* if the default board is another */
    char *board;
    char *cpus;
    char *memory;
    char *imc_catalog;
    char *skiboot;
    char *timeout;
    GStrv faults;
    GStrv qemu_args;
    gboolean gdb;
    gboolean slow;
    Strict *strict;
} MachineOptions;

typedef struct Machine {
    Board *board;
    unsigned cpus;
    guint64 memory_mib;
    bool has_faults;
    bool waits_for_gdb;
    unsigned timeout;           /* in seconds; 0 for none */
    Strict *strict;             /* NULL without --strict */
    MisuseLog *misuse;
    /* These follow the rest of QEMU's command line, so they can overrule it. */
    GStrvBuilder *args;
    GStrv user_args;            /* may be NULL */
} Machine;

void machine_add_options(OptionParser *parser, MachineOptions *options);

/* Dies if an option is bad. */
Machine *machine_new(const MachineOptions *options);
void machine_free(Machine *machine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Machine, machine_free)

#endif
