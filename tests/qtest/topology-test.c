/*
 * The virt machine's trace hardware as a whole, and the monitor's view of it
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include <libfdt.h>
#include "qobject/qdict.h"
#include "qobject/qlist.h"
#include "tests/qtest/libqtest.h"

#define ROM_TABLE 0x0b000000

#define JUNO_ETF 0x20010000
#define JUNO_FUNNEL 0x20040000
#define JUNO_STM 0x20100000
#define JUNO_STIMULUS 0x28000000

#define LAR 0xfb0
#define LAR_KEY 0xc5acce55
#define DEVTYPE 0xfcc
#define PIDR0 0xfe0
#define PIDR1 0xfe4
#define FUNNEL_CTRL 0x000
#define TMC_RWP 0x018
#define TMC_CTL 0x020
#define TMC_FFCR 0x304
#define TMC_FFCR_FORMAT 0x1
#define STM_SPER 0xe00
#define STM_TCSR 0xe80
#define STM_DATA 0x98

#define FOREACH_COMPONENT(info, list) \
    for (const QListEntry *entry_ = qlist_first(list); \
         entry_ && (info = qobject_to(QDict, qlist_entry_obj(entry_))); \
         entry_ = qlist_next(entry_))

static QTestState *start_board(const char *board, const char *options)
{
    g_autofree char *bin = g_path_get_dirname(getenv("QTEST_QEMU_BINARY"));

    return qtest_initf("-nodefaults -M 'virt,coresight-topology="
                       "%s/../share/tracebed/boards/%s.dtb' %s",
                       bin, board, options);
}

static QTestState *start_juno(void)
{
    return start_board("juno", "-cpu cortex-a57 -smp 6");
}

static QList *query(QTestState *qts)
{
    g_autoptr(QDict) reply = qtest_qmp(qts, "{'execute': 'query-coresight'}");
    QList *list = qdict_get_qlist(reply, "return");

    g_assert_nonnull(list);
    return qobject_ref(list);
}

static QDict *find(QList *list, const char *name)
{
    QDict *info;

    FOREACH_COMPONENT(info, list) {
        if (g_str_equal(qdict_get_str(info, "name"), name)) {
            return info;
        }
    }
    g_error("there is no component %s", name);
}

static bool is_kind(QDict *info, const char *kind)
{
    return g_str_equal(qdict_get_str(info, "kind"), kind);
}

static unsigned count_kind(QList *list, const char *kind)
{
    unsigned count = 0;
    QDict *info;

    FOREACH_COMPONENT(info, list) {
        count += is_kind(info, kind);
    }
    return count;
}

/* The end of the path from @info, by each component's first output. */
static QDict *follow(QList *list, QDict *info)
{
    QObject *link = qlist_peek(qdict_get_qlist(info, "outputs"));

    if (!link) {
        return info;
    }
    return follow(list, find(list, qdict_get_str(qobject_to(QDict, link),
                                                 "peer")));
}

static void *guest_fdt(QTestState *qts)
{
    g_autofree char *path = NULL;
    char *fdt;

    close(g_file_open_tmp("topology-XXXXXX.dtb", &path, NULL));
    qtest_qmp_assert_success(qts, "{'execute': 'dumpdtb', 'arguments':"
                             "{'filename': %s}}", path);
    g_assert_true(g_file_get_contents(path, &fdt, NULL, NULL));
    unlink(path);
    return fdt;
}

static uint32_t get_cell(const void *fdt, const char *path,
                         const char *property, int index)
{
    int size;
    const fdt32_t *cells = fdt_getprop(fdt, fdt_path_offset(fdt, path),
                                       property, &size);

    g_assert_cmpint(size, >=, (index + 1) * (int)sizeof(*cells));
    return fdt32_ld(&cells[index]);
}

/* The second of the ranges, each of seven cells, is the 32-bit window. */
static uint32_t pcie_window_size(const void *fdt)
{
    return get_cell(fdt, "/pcie@10000000", "ranges", 13);
}

static uint32_t part_number(QTestState *qts, uint64_t base)
{
    return qtest_readl(qts, base + PIDR0) |
           (qtest_readl(qts, base + PIDR1) & 0xf) << 8;
}

/* Without the properties there is no sign of trace hardware. */
static void test_off(void)
{
    QTestState *qts = qtest_init("-nodefaults -M virt -cpu cortex-a57");
    g_autoptr(QList) list = query(qts);
    g_autofree void *fdt = guest_fdt(qts);
    g_autofree char *text = qtest_hmp(qts, "info coresight");
    g_autofree char *memory = qtest_hmp(qts, "info mtree");

    g_assert_true(qlist_empty(list));
    g_assert_cmpstr(text, ==, "This machine has no CoreSight components\r\n");
    g_assert_null(strstr(memory, "coresight"));
    g_assert_cmpint(fdt_path_offset(fdt, "/coresight"), ==, -FDT_ERR_NOTFOUND);
    g_assert_cmphex(pcie_window_size(fdt), ==, 0x2eff0000);

    /* And it is too late to ask for it. */
    qobject_unref(qtest_qmp_assert_failure_ref(qts,
        "{'execute': 'qom-set', 'arguments':"
        "{'path': '/machine', 'property': 'coresight', 'value': true}}"));
    qtest_quit(qts);
}

/* Juno's components answer at Juno's addresses, where PCIe makes way. */
static void test_juno_addresses(void)
{
    static const struct {
        uint64_t base;
        uint32_t devtype;
    } expected[] = {
        { 0x20010000, 0x32 }, { 0x20020000, 0x14 }, { 0x20030000, 0x11 },
        { 0x20040000, 0x12 }, { 0x20070000, 0x21 }, { 0x20100000, 0x63 },
        { 0x20120000, 0x22 }, { 0x22010000, 0x15 }, { 0x22040000, 0x13 },
        { 0x220c0000, 0x12 }, { 0x23320000, 0x14 }, { 0x23340000, 0x13 },
    };
    QTestState *qts = start_juno();
    g_autofree void *fdt = guest_fdt(qts);

    for (size_t i = 0; i < ARRAY_SIZE(expected); i++) {
        g_assert_cmphex(qtest_readl(qts, expected[i].base + DEVTYPE), ==,
                        expected[i].devtype);
    }
    g_assert_cmphex(pcie_window_size(fdt), ==, 0x10000000);
    g_assert_cmphex(get_cell(fdt, "/coresight/etm@23140000", "cpu", 0), ==,
                    get_cell(fdt, "/cpus/cpu@3", "phandle", 0));
    g_assert_nonnull(fdt_getprop(fdt,
                                 fdt_path_offset(fdt, "/coresight/etr"),
                                 "arm,scatter-gather", NULL));
    qtest_quit(qts);
}

/* The ROM table lists each component that has registers, and nothing else. */
static void test_rom_table(void)
{
    QTestState *qts = start_juno();
    g_autoptr(QList) list = query(qts);
    uint64_t entry = ROM_TABLE;
    QDict *info;

    FOREACH_COMPONENT(info, list) {
        if (!is_kind(info, "rom-table")) {
            g_assert_cmphex(qtest_readl(qts, entry), ==,
                            (qdict_get_int(info, "address") - ROM_TABLE) | 3);
            entry += 4;
        }
    }
    g_assert_cmpuint((entry - ROM_TABLE) / 4, ==, 27);
    g_assert_cmphex(qtest_readl(qts, entry), ==, 0);
    qtest_quit(qts);
}

/* What belongs to absent CPUs is left out, and the links stay. */
static void test_fewer_cpus(void)
{
    QTestState *qts = start_board("juno", "-cpu cortex-a57 -smp 3");
    g_autoptr(QList) list = query(qts);
    g_autofree void *fdt = guest_fdt(qts);

    g_assert_cmpuint(count_kind(list, "etm4"), ==, 3);
    g_assert_cmpuint(count_kind(list, "cpu-debug"), ==, 3);
    g_assert_cmpuint(count_kind(list, "cti"), ==, 3 + 1);
    g_assert_cmpuint(count_kind(list, "funnel"), ==, 3);
    g_assert_cmpint(fdt_path_offset(fdt, "/coresight/funnel@230c0000/"
                                    "in-ports/port@0"), >, 0);
    g_assert_cmpint(fdt_path_offset(fdt, "/coresight/funnel@230c0000/"
                                    "in-ports/port@1"), ==, -FDT_ERR_NOTFOUND);
    qtest_quit(qts);
}

/* A board's settings reach the devices. */
static void test_settings(void)
{
    QTestState *qts = start_board("n1", "-M virtualization=on "
                                  "-cpu neoverse-n1 -smp 4");
    g_autoptr(QList) list = query(qts);
    QDict *fill = qdict_get_qdict(find(list, "22010000.etf"), "fill");

    g_assert_cmphex(part_number(qts, 0x20010000), ==, 0x9e8);
    g_assert_cmphex(part_number(qts, 0x22010000), ==, 0x9ea);
    g_assert_cmpint(qdict_get_int(fill, "size"), ==, 0x10000);
    g_assert_false(qdict_haskey(find(list, "etm-3"), "address"));
    g_assert_true(is_kind(follow(list, find(list, "etm-3")), "catu"));
    qtest_quit(qts);
}

static void assert_wired(QTestState *qts, const char *from, int output,
                         const char *to, int input)
{
    g_autofree char *path = g_strconcat("/machine/coresight-devices/", from,
                                        NULL);
    g_autofree char *line = g_strdup_printf("trigger-out[%d]", output);
    g_autofree char *expected =
        g_strdup_printf("/machine/coresight-devices/%s/trigger-in[%d]", to,
                        input);
    g_autoptr(QDict) reply = qtest_qmp(qts, "{'execute': 'qom-get', "
        "'arguments': {'path': %s, 'property': %s}}", path, line);

    g_assert_cmpstr(qdict_get_try_str(reply, "return"), ==, expected);
}

/* Triggers are wired by their types, or as Armv8 lays down. */
static void test_triggers(void)
{
    QTestState *qts = start_juno();

    assert_wired(qts, "23040000.etm", 0, "23020000.cti", 4);
    assert_wired(qts, "23040000.etm", 3, "23020000.cti", 7);
    assert_wired(qts, "23020000.cti", 5, "23040000.etm", 1);
    /* The ETR's Full; the ETF's flush and trigger; the STM's sync. */
    assert_wired(qts, "20070000.etr", 0, "20020000.cti", 2);
    assert_wired(qts, "20020000.cti", 7, "20010000.etf", 1);
    assert_wired(qts, "20020000.cti", 6, "20010000.etf", 0);
    assert_wired(qts, "20100000.stm", 2, "20020000.cti", 7);
    qtest_quit(qts);
}

/* Each CPU reaches an ETR, and no ETR hears more sources than there are IDs. */
static void test_generated(const void *data)
{
    unsigned cpus = GPOINTER_TO_UINT(data), units = 0;
    QTestState *qts = qtest_initf("-nodefaults -M virt,coresight=on,"
                                  "gic-version=3 -cpu cortex-a57 -smp %u",
                                  cpus);
    g_autoptr(QList) list = query(qts);
    g_autoptr(GHashTable) sources = g_hash_table_new(NULL, NULL);
    g_autofree void *fdt = guest_fdt(qts);
    QDict *info;

    FOREACH_COMPONENT(info, list) {
        QDict *sink = follow(list, info);
        unsigned heard = GPOINTER_TO_UINT(g_hash_table_lookup(sources, sink));

        if (is_kind(info, "etm4")) {
            g_assert_cmpint(qdict_get_int(info, "cpu"), ==, units++);
            g_assert_true(is_kind(sink, "etr"));
            g_assert_cmpuint(heard + 1, <=, 111);
            g_hash_table_insert(sources, sink, GUINT_TO_POINTER(heard + 1));
        }
    }
    g_assert_cmpuint(units, ==, cpus);
    g_assert_cmpuint(g_hash_table_size(sources), ==, DIV_ROUND_UP(cpus, 64));
    g_assert_cmphex(pcie_window_size(fdt), ==, 0x2eff0000);
    qtest_quit(qts);
}

/* The generated trace unit suits the CPU, and only an ETE brings a TRBE. */
static void test_unit_for_cpu(void)
{
    static const struct {
        const char *cpu, *unit;
    } cases[] = {
        { "cortex-a7", "etm3" }, { "cortex-a15", "ptm" },
        { "cortex-a53", "etm4" }, { "neoverse-n1", "etm4-sysreg" },
        { "neoverse-n2", "ete" }, { "max", "ete" },
    };

    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        QTestState *qts = qtest_initf("-nodefaults -M virt,coresight=on "
                                      "-accel tcg -S -cpu %s -smp 2",
                                      cases[i].cpu);
        g_autoptr(QList) list = query(qts);
        g_autofree void *fdt = guest_fdt(qts);
        bool has_trbe = g_str_equal(cases[i].unit, "ete");

        g_assert_cmpuint(count_kind(list, cases[i].unit), ==, 2);
        g_assert_cmpuint(count_kind(list, "trbe"), ==, has_trbe ? 2 : 0);
        g_assert_cmpint(fdt_path_offset(fdt, "/trbe") > 0, ==, has_trbe);
        if (has_trbe) {
            /* PPI 15, level-triggered, on both CPUs of a GICv2. */
            g_assert_cmpuint(get_cell(fdt, "/trbe", "interrupts", 0), ==, 1);
            g_assert_cmpuint(get_cell(fdt, "/trbe", "interrupts", 1), ==, 15);
            g_assert_cmphex(get_cell(fdt, "/trbe", "interrupts", 2), ==, 0x304);
        }
        qtest_quit(qts);
    }
}

static void write_stimulus(QTestState *qts)
{
    for (int i = 0; i < 100; i++) {
        qtest_writel(qts, JUNO_STIMULUS + STM_DATA, i);
    }
}

static void unlock_and_write(QTestState *qts, uint64_t base, uint64_t offset,
                             uint32_t value)
{
    qtest_writel(qts, base + LAR, LAR_KEY);
    qtest_writel(qts, base + offset, value);
}

/* The monitor follows trace that is dropped, and then trace that is kept. */
static void test_live(void)
{
    QTestState *qts = start_juno();
    g_autoptr(QList) before = NULL;
    g_autoptr(QList) after = NULL;
    g_autofree char *text = NULL;
    g_autofree char *expected = NULL;
    QDict *stm, *funnel, *etf;
    int64_t lost, kept, held;

    unlock_and_write(qts, JUNO_STM, STM_SPER, UINT32_MAX);
    unlock_and_write(qts, JUNO_STM, STM_TCSR, 0x21 << 16 | 1);
    write_stimulus(qts);

    before = query(qts);
    stm = find(before, "20100000.stm");
    funnel = find(before, "20040000.funnel");
    lost = qdict_get_int(stm, "bytes-passed");
    g_assert_true(qdict_get_bool(stm, "enabled"));
    g_assert_cmphex(qdict_get_int(stm, "trace-id"), ==, 0x21);
    g_assert_cmpint(lost, >, 400);
    g_assert_false(qdict_get_bool(funnel, "enabled"));
    g_assert_cmpint(qdict_get_int(funnel, "bytes-passed"), ==, 0);
    g_assert_cmpint(qdict_get_int(funnel, "bytes-dropped"), ==, lost);

    unlock_and_write(qts, JUNO_ETF, TMC_FFCR, TMC_FFCR_FORMAT);
    unlock_and_write(qts, JUNO_ETF, TMC_CTL, 1);
    unlock_and_write(qts, JUNO_FUNNEL, FUNNEL_CTRL, 1 << 2);
    write_stimulus(qts);

    after = query(qts);
    etf = find(after, "20010000.etf");
    kept = qdict_get_int(find(after, "20100000.stm"), "bytes-passed") - lost;
    held = qtest_readl(qts, JUNO_ETF + TMC_RWP);
    g_assert_cmpint(held, >, 400);
    g_assert_true(qdict_get_bool(etf, "enabled"));
    g_assert_cmpint(qdict_get_int(etf, "bytes-passed"), ==, kept);
    g_assert_cmpint(qdict_get_int(qdict_get_qdict(etf, "fill"), "used"), ==,
                    held);

    text = qtest_hmp(qts, "info coresight");
    expected = g_strdup_printf(
        "20010000.etf: etf, enabled, %" PRId64 " bytes passed, 0 dropped, "
        "holds %" PRId64 " of 65536 bytes\r\n"
        "  output 0 -> 20120000.replicator input 0\r\n", kept, held);
    g_assert_nonnull(strstr(text, expected));
    g_assert_nonnull(strstr(text, "20100000.stm: stm, enabled, trace ID 0x21"));
    g_assert_nonnull(strstr(text, "23340000.etm: etm4 of CPU 5, disabled"));
    qtest_quit(qts);
}

int main(int argc, char **argv)
{
    static const unsigned cpu_counts[] = { 1, 8, 9, 64, 65, 130 };

    g_test_init(&argc, &argv, NULL);
    qtest_add_func("/topology/off", test_off);
    qtest_add_func("/topology/juno-addresses", test_juno_addresses);
    qtest_add_func("/topology/rom-table", test_rom_table);
    qtest_add_func("/topology/fewer-cpus", test_fewer_cpus);
    qtest_add_func("/topology/settings", test_settings);
    qtest_add_func("/topology/triggers", test_triggers);
    qtest_add_func("/topology/unit-for-cpu", test_unit_for_cpu);
    qtest_add_func("/topology/live", test_live);
    for (size_t i = 0; i < ARRAY_SIZE(cpu_counts); i++) {
        g_autofree char *name = g_strdup_printf("/topology/generated/%u",
                                                cpu_counts[i]);

        qtest_add_data_func(name, GUINT_TO_POINTER(cpu_counts[i]),
                            test_generated);
    }
    return g_test_run();
}
