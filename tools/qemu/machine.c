/*
 * The options that shape the machine, whatever it is to run
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "tools/qemu/machine.h"
#include "tools/util/options.h"

#define GDB_SOCKET "tracebed-gdb.socket"
/* QEMU judges a topology as a whole; this only keeps the product in range. */
#define MAX_SMP_VALUE 1024
/* As each platform has it */
#define DEFAULT_MEMORY_MIB 2048
#define MIN_MEMORY_MIB 256
/* skiboot and the kernel that it loads lie above 512 MiB. */
#define MIN_POWER_MEMORY_MIB 1024

static void set_cpus(const char *text, Machine *machine)
{
    static const char *const keys[] = {
        "cpus", "maxcpus", "sockets", "clusters", "cores", "threads", NULL
    };
    g_auto(GStrv) items = g_strsplit(text, ",", 0);
    guint64 cpus = 0, product = 1;

    if (!strpbrk(text, ",=")) {
        machine->cpus = parse_number("--cpus", text,
                                     machine->board->platform->max_cpus);
        return;
    }
    for (char **item = items; *item; item++) {
        bool is_bare = item == items && !strchr(*item, '=');
        char *value = is_bare ? *item : parse_setting("--cpus", *item, keys);
        const char *key = is_bare ? "cpus" : *item;
        unsigned number = parse_number("--cpus", value ?: *item, MAX_SMP_VALUE);

        if (g_str_equal(key, "cpus")) {
            cpus = number;
        } else if (g_str_equal(key, "maxcpus")) {
            cpus = cpus ?: number;
        } else {
            product = MIN(product * number, G_MAXINT);
        }
    }
    /* QEMU merges this with the platform's own -smp. */
    machine->cpus = cpus ?: product;
    g_strv_builder_add_many(machine->args, "-smp", text, NULL);
}

static guint64 set_memory(const char *text, const Platform *platform,
                          GStrvBuilder *args)
{
    unsigned min = platform == &platform_power ? MIN_POWER_MEMORY_MIB
                                               : MIN_MEMORY_MIB;
    guint64 mib;
    char *unit;

    if (!g_regex_match_simple("^[0-9]{1,7}[MG]?\\z", text,
                              G_REGEX_CASELESS | G_REGEX_RAW, 0)) {
        die("--memory takes a size such as 512M or 4G, not '%s'", text);
    }
    mib = g_ascii_strtoull(text, &unit, 10);
    mib <<= g_ascii_toupper(*unit) == 'G' ? 10 : 0;
    if (mib < min) {
        die("--memory %s is too little: this guest needs %uM", text, min);
    }
    g_strv_builder_add(args, "-m");
    add_arg(args, "%" G_GUINT64_FORMAT "M", mib);
    return mib;
}

/* QEMU knows the names and the devices. Only our keys may reach it, though. */
static void add_fault(const char *text, GStrvBuilder *args)
{
    static const char *const keys[] = {
        "device", "after", "count", "one-in", "seed", "polls", NULL
    };
    g_auto(GStrv) items = g_strsplit(text, ",", 0);

    for (unsigned i = 1; i < g_strv_length(items); i++) {
        const char *value = parse_setting("--fault", items[i], keys);

        if (!value || !*value) {
            die("--fault: %s needs a value", items[i]);
        }
    }
    g_strv_builder_add(args, "-device");
    add_arg(args, "trace-fault,fault=%s", text);
}

static struct stat gdb_socket;

/* QEMU may have done this, and another run made a new one since. */
static void remove_gdb_socket(void)
{
    struct stat now;

    if (!lstat(GDB_SOCKET, &now) && now.st_ino == gdb_socket.st_ino) {
        unlink(GDB_SOCKET);
    }
}

/* A port would let any user of the host into QEMU's monitor. */
static void wait_for_gdb(GStrvBuilder *args)
{
    struct sockaddr_un address = { AF_UNIX, GDB_SOCKET };
    int fd = socket(AF_UNIX, SOCK_STREAM, 0);

    if (bind(fd, (struct sockaddr *)&address, sizeof(address))) {
        if (errno == EADDRINUSE) {
            die(GDB_SOCKET " exists; remove it, unless another run is using "
                "it");
        }
        die("cannot make " GDB_SOCKET ": %m");
    }
    lstat(GDB_SOCKET, &gdb_socket);
    atexit(remove_gdb_socket);
    listen(fd, 1);
    g_strv_builder_add_many(args, "-S", "-gdb", "chardev:gdb", "-chardev",
                            NULL);
    add_arg(args, "socket,id=gdb,server=on,wait=off,fd=%d", fd);
    report("waiting for: gdb-multiarch -ex 'target remote " GDB_SOCKET "'");
}

void machine_add_options(OptionParser *parser, MachineOptions *options)
{
    const GOptionEntry entries[] = {
        { "board", 0, 0, G_OPTION_ARG_FILENAME, &options->board,
          options->board_help ?:
          "A board's name or device tree (default: " DEFAULT_BOARD ")",
          "NAME|FILE" },
        { "cpus", 0, 0, G_OPTION_ARG_FILENAME, &options->cpus,
          "The CPUs, as for QEMU's -smp (default: the board's)",
          "N[,threads=N...]" },
        { "memory", 0, 0, G_OPTION_ARG_FILENAME, &options->memory,
          "The guest's memory (default: 2G)", "SIZE" },
        { "skiboot", 0, 0, G_OPTION_ARG_FILENAME, &options->skiboot,
          "On POWER, firmware to use in place of Debian's skiboot.lid",
          "FILE" },
        { "imc-catalog", 0, 0, G_OPTION_ARG_FILENAME,
          &options->imc_catalog,
          "On POWER, the IMC catalog to use, as .dts or .dtb", "FILE" },
        { "fault", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->faults,
          "Make the trace hardware misbehave; may be repeated",
          "NAME[,device=NAME...]" },
        { "slow", 0, 0, G_OPTION_ARG_NONE, &options->slow,
          "Make each start, flush and stop of trace take several polls" },
        { "strict", 0, G_OPTION_FLAG_OPTIONAL_ARG | G_OPTION_FLAG_FILENAME,
          G_OPTION_ARG_CALLBACK, strict_parse_option,
          "Fail, with status 122, on misuse or a kernel warning; "
          "a list, if given, names functions and rules to let pass",
          "[KNOWN,...]" },
        { "gdb", 0, 0, G_OPTION_ARG_NONE, &options->gdb,
          "Wait for gdb before the first instruction" },
        { "timeout", 0, 0, G_OPTION_ARG_FILENAME, &options->timeout,
          "Give up after this long, boot included", "SECONDS" },
        { "qemu-arg", 0, 0, G_OPTION_ARG_FILENAME_ARRAY,
          &options->qemu_args,
          "Add one word to QEMU's command line; may be repeated", "WORD" },
        { NULL }
    };

    options_add_group(parser, "Machine", entries, &options->strict);
}

Machine *machine_new(const MachineOptions *options)
{
    Machine *machine = g_new0(Machine, 1);
    Board *board;

    if (options->timeout) {
        machine->timeout =
            parse_number("--timeout", options->timeout, G_MAXINT);
    }
    board = board_load(options->board ?: DEFAULT_BOARD);
    machine->board = board;
    machine->cpus = board->topology->cpu_count;
    machine->args = g_strv_builder_new();
    machine->user_args = options->qemu_args;

    if (options->imc_catalog) {
        board_set_imc_catalog(board, options->imc_catalog);
    }
    if (options->cpus) {
        set_cpus(options->cpus, machine);
    } else if (machine->cpus > board->platform->max_cpus) {
        die("the board has %u CPUs, but its machine takes at most %u; choose "
            "fewer with --cpus", machine->cpus, board->platform->max_cpus);
    }
    machine->memory_mib = !options->memory ? DEFAULT_MEMORY_MIB :
        set_memory(options->memory, board->platform, machine->args);
    if (options->skiboot) {
        add_skiboot_args(machine->args, board, options->skiboot);
    }
    for (char **fault = options->faults; fault && *fault; fault++) {
        add_fault(*fault, machine->args);
    }
    machine->has_faults = options->faults;
    /* Nothing waits for IMC. */
    if (options->slow && board->platform != &platform_power) {
        g_strv_builder_add_many(machine->args, "-device",
                                "trace-fault,fault=slow", NULL);
    }
    machine->strict = options->strict;
    machine->misuse = misuse_listen(machine->args, options->strict);
    if (options->gdb) {
        wait_for_gdb(machine->args);
        machine->waits_for_gdb = true;
    }
    return machine;
}

void machine_free(Machine *machine)
{
    board_free(machine->board);
    g_strv_builder_unref(machine->args);
    g_free(machine);
}
