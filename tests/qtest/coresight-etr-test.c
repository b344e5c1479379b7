/*
 * Trace in system memory: the ETR flat, scatter-gather and behind a CATU
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qobject/qdict.h"
#include "coresight-util.h"

#define CATU_AXICTRL    0x008
#define CATU_IRQEN      0x00c
#define CATU_SLADDR     0x020
#define CATU_INADDR     0x028

#define CATU_ADDRERR    BIT(0)
#define CATU_AXIERR     BIT(4)
#define CATU_NEXT       (511 * 8)
#define CATU_PATH       "/machine/coresight-devices/2000a000.catu"

#define PAGE            (4 * KiB)
#define RAM_END         (0x40000000 + 32 * MiB)
#define UNASSIGNED      0x0c800000
#define INPUT_BASE      MiB
#define GUARD           0x5a5a5a5a5a5a5a5a

/* A word is 9 bytes, and 128 bytes of frames hold 119. */
#define WORDS_PER_PAGE  423

/* Out of order, and far from one another. */
static const uint64_t pages[] = { BUFFER + 0x5000, BUFFER, BUFFER + 0x2000 };

static void assert_memory_error(uint64_t etr, const char *message)
{
    send_trace(0, 4);
    assert_guest_error(message);
    g_assert_cmphex(readl(etr + STS) & (STS_MEM_ERR | STS_STOPPED), ==,
                    STS_MEM_ERR | STS_STOPPED);
    writel(etr + CTL, 0);
}

/* The ring in pages[], from @offset round to @offset. */
static GByteArray *read_pages(size_t offset)
{
    g_autoptr(GByteArray) all = g_byte_array_new();
    GByteArray *ring = g_byte_array_new();

    for (int i = 0; i < ARRAY_SIZE(pages); i++) {
        append_memory(all, pages[i], PAGE);
    }
    g_byte_array_append(ring, all->data + offset, all->len - offset);
    return g_byte_array_append(ring, all->data, offset);
}

static void test_flat(void)
{
    g_autoptr(GByteArray) frames = NULL, through_rrd = NULL;

    open_paths();
    start_etr(ETR, BUFFER, PAGE);
    assert_reg(ETR + RWP, BUFFER);
    send_trace(0, 10);
    stop_sink(ETR);
    assert_reg(ETR + STS, STS_STOPPED);
    assert_reg(ETR + RRP, BUFFER);
    assert_reg(ETR + RWP, BUFFER + 128);

    frames = read_memory(BUFFER, 128);
    assert_all_trace(frames, 0);
    through_rrd = drain_tmc(ETR);
    g_assert_cmpmem(through_rrd->data, through_rrd->len, frames->data, 128);
}

static void test_flat_wrap(void)
{
    /* Frames straddle the end of a buffer of this size. */
    const uint32_t size = 1024 + 8;
    g_autoptr(GByteArray) frames = NULL;
    uint32_t head;

    open_paths();
    writeq(BUFFER - 8, GUARD);
    writeq(BUFFER + size, GUARD);
    start_etr(ETR, BUFFER, size);
    send_trace(0, 300);
    stop_sink(ETR);
    assert_reg(ETR + STS, STS_STOPPED | STS_FULL);
    head = readl(ETR + RWP);
    assert_reg(ETR + RRP, head);

    frames = read_memory(head, BUFFER + size - head);
    append_memory(frames, BUFFER, head - BUFFER);
    assert_newest_trace(g_byte_array_remove_range(frames, 0, 8), 0);
    g_assert_cmphex(readq(BUFFER - 8), ==, GUARD);
    g_assert_cmphex(readq(BUFFER + size), ==, GUARD);

    writel(ETR + CTL, 0);
    start_sink(ETR, FFCR_FORMAT);
    assert_reg(ETR + STS, STS_EMPTY);
    assert_reg(ETR + RRP, BUFFER);
    assert_reg(ETR + RWP, BUFFER);
}

static void test_above_4_gib(void)
{
    const uint64_t address = 4 * GiB - 64;
    g_autoptr(GByteArray) frames = NULL;

    restart_board("-m 4G -M memory-backend=ram "
                  "-object memory-backend-ram,id=ram,size=4G,reserve=off");
    open_paths();
    start_etr(ETR, address, PAGE);
    send_trace(0, 10);
    stop_sink(ETR);
    assert_reg(ETR + RRPHI, 0);
    assert_reg(ETR + RWPHI, 1);
    assert_reg(ETR + RWP, 64);
    frames = read_memory(address, 128);
    assert_all_trace(frames, 0);
}

static void test_registers(void)
{
    open_paths();
    for (uint64_t etr = ETR; etr <= ETR600; etr += 0x1000) {
        writel(etr + RSZ, UINT32_MAX);
        writel(etr + AXICTL, UINT32_MAX);
        writeq(etr + DBALO, UINT64_MAX);
        assert_reg(etr + RSZ, 0x7fffffff);
        assert_reg(etr + AXICTL, etr == ETR ? 0xfbf : 0xf0f3f);
        assert_reg(etr + DBALO, 0xfffffffc);
        assert_reg(etr + DBAHI, etr == ETR ? 0xff : 0xffff);

        /* The buffer cannot change under a capture. */
        writel(etr + AXICTL, 0);
        start_etr(etr, BUFFER, PAGE);
        writel(etr + RSZ, 0);
        writel(etr + AXICTL, AXICTL_SCATTER);
        writel(etr + DBALO, 0);
        assert_guest_error("while capture is enabled");
        assert_reg(etr + RSZ, PAGE / 4);
        assert_reg(etr + AXICTL, 0);
        assert_reg(etr + DBALO, BUFFER);
    }

    restart_board("-global coresight-etr.pid=0x1bb9e8");
    assert_reg(ETR + DEVID, 0x1610240);
}

static void test_bad_addresses(void)
{
    static const uint64_t addresses[] = {
        UNASSIGNED, ETR, FUNNEL, STIMULUS0 + PORT_DATA, RAM_END - 16,
        0xfffffffff0,
    };
    g_autoptr(GByteArray) frames = NULL;

    open_paths();
    for (int i = 0; i < ARRAY_SIZE(addresses); i++) {
        start_etr(ETR, addresses[i], 0xfffffffc);
        assert_memory_error(ETR, "memory error");
    }
    assert_reg(FUNNEL + FUNNEL_CTRL, BIT(0) | BIT(5));

    start_etr(ETR, BUFFER, 0);
    assert_memory_error(ETR, "memory error at 0x41000000");

    /* The next capture is sound. */
    g_byte_array_set_size(sent_trace(0), 0);
    start_etr(ETR, BUFFER, PAGE);
    send_trace(0, 10);
    stop_sink(ETR);
    assert_reg(ETR + STS, STS_STOPPED);
    frames = drain_tmc(ETR);
    assert_all_trace(frames, 0);
}

static void start_scatter_gather(void)
{
    writel(ETR + AXICTL, AXICTL_SCATTER);
    start_etr(ETR, TABLE, ARRAY_SIZE(pages) * PAGE);
}

static void test_scatter_gather(void)
{
    g_autoptr(GByteArray) frames = NULL, through_rrd = NULL;

    writel(TABLE, sg_entry(pages[0], SG_NORMAL));
    writel(TABLE + 4, sg_entry(TABLE + PAGE, SG_LINK));
    writel(TABLE + PAGE, sg_entry(pages[1], SG_NORMAL));
    writel(TABLE + PAGE + 4, sg_entry(pages[2], SG_LAST));
    open_paths();
    start_scatter_gather();

    /* The pointers are addresses in the pages, and skip from end to start. */
    assert_reg(ETR + RWP, pages[0]);
    send_trace(0, WORDS_PER_PAGE - 1);
    assert_reg(ETR + RWP, pages[1]);
    send_trace(0, WORDS_PER_PAGE);
    assert_reg(ETR + RWP, pages[2]);
    assert_reg(ETR + RRP, pages[0]);
    assert_reg(ETR + STS, 0);

    send_trace(0, 2 * WORDS_PER_PAGE + 50);
    stop_sink(ETR);
    assert_reg(ETR + STS, STS_STOPPED | STS_FULL);
    assert_reg(ETR + RRP, readl(ETR + RWP));
    g_assert_cmphex(ROUND_DOWN(readl(ETR + RWP), PAGE), ==, pages[1]);

    frames = read_pages(PAGE + readl(ETR + RWP) % PAGE);
    assert_newest_trace(frames, 0);
    through_rrd = drain_tmc(ETR);
    g_assert_cmpmem(through_rrd->data, through_rrd->len, frames->data,
                    frames->len);
}

static void test_bad_scatter_gather(void)
{
    open_paths();

    /* An entry of no type, and a link to itself */
    start_scatter_gather();
    assert_memory_error(ETR, "bad scatter-gather entry at 0x41800000");
    writel(TABLE, sg_entry(TABLE, SG_LINK));
    start_scatter_gather();
    assert_memory_error(ETR, "bad scatter-gather entry");

    /* A table, and then a page, in the ETR's own registers */
    writel(TABLE, sg_entry(ETR, SG_LINK));
    start_scatter_gather();
    assert_memory_error(ETR, "bad scatter-gather entry at 0x20008000");
    writel(TABLE, sg_entry(ETR, SG_LAST));
    start_scatter_gather();
    assert_memory_error(ETR, "memory error at 0x20008000");

    /* Trace that overwrites its own table */
    writel(TABLE, sg_entry(TABLE, SG_LAST));
    start_scatter_gather();
    send_trace(0, WORDS_PER_PAGE);
    assert_memory_error(ETR, "memory error");

    /* A table with no last entry never fills. Scattered pages have no level */
    writel(TABLE, sg_entry(BUFFER, SG_NORMAL));
    writel(TABLE + 4, sg_entry(TABLE, SG_LINK));
    start_scatter_gather();
    send_trace(0, 4 * WORDS_PER_PAGE);
    stop_sink(ETR);
    assert_reg(ETR + STS, STS_STOPPED);
    assert_reg(ETR + CBUFLEVEL, 0);
}

static void test_soc600_resumes(void)
{
    g_autoptr(GByteArray) frames = NULL;

    open_paths();
    start_etr(ETR600, BUFFER, PAGE);
    send_trace(0, 10);
    stop_sink(ETR600);
    writel(ETR600 + CTL, 0);

    start_sink(ETR600, FFCR_FORMAT);
    assert_reg(ETR600 + RWP, BUFFER + 128);
    send_trace(0, 10);
    stop_sink(ETR600);
    frames = read_memory(BUFFER, readl(ETR600 + RWP) - BUFFER);
    assert_all_trace(frames, 0);

    /* Full is software's to restore and to clear. */
    writel(ETR600 + CTL, 0);
    writel(ETR600 + STS, STS_FULL);
    start_sink(ETR600, FFCR_FORMAT);
    assert_reg(ETR600 + STS, STS_FULL);
    writel(ETR600 + CTL, 0);
    writel(ETR600 + STS, 0);
    assert_reg(ETR600 + STS, STS_STOPPED);

    /* A pointer that is left outside the buffer writes nothing. */
    writeq(BUFFER + PAGE, GUARD);
    writel(ETR600 + RWP, BUFFER + PAGE);
    start_sink(ETR600, FFCR_FORMAT);
    assert_memory_error(ETR600, "memory error at 0x41001000");
    g_assert_cmphex(readq(BUFFER + PAGE), ==, GUARD);
}

static void start_catu(uint64_t list)
{
    writel(CATU + CATU_CONTROL, 0);
    writeq(CATU + CATU_SLADDR, list);
    writeq(CATU + CATU_INADDR, INPUT_BASE);
    writel(CATU + CATU_MODE, 1);
    writel(CATU + CATU_CONTROL, 1);
}

static void test_catu_registers(void)
{
    g_autoptr(GByteArray) frames = NULL;

    open_paths();
    assert_reg(CATU + CATU_STATUS, CATU_READY);
    writel(CATU + CATU_AXICTRL, UINT32_MAX);
    writeq(CATU + CATU_SLADDR, UINT64_MAX);
    writeq(CATU + CATU_INADDR, UINT64_MAX);
    assert_reg(CATU + CATU_AXICTRL, 0xf3);
    g_assert_cmphex(readq(CATU + CATU_SLADDR), ==, 0xfffffffff000);
    g_assert_cmphex(readq(CATU + CATU_INADDR), ==, 0xfffffff00000);

    writel(CATU + CATU_CONTROL, 1);
    assert_reg(CATU + CATU_STATUS, 0);
    writel(CATU + CATU_MODE, 1);
    assert_guest_error("capture-enabled: MODE at 0x004");

    /* So it is still in pass-through mode. */
    start_etr(ETR600, BUFFER, PAGE);
    send_trace(0, 10);
    stop_sink(ETR600);
    frames = read_memory(BUFFER, 128);
    assert_all_trace(frames, 0);
}

/* The buffer starts at the last page of one table, and goes on in the next. */
static void test_catu_translates(void)
{
    const uint64_t address = INPUT_BASE + MiB - PAGE;
    g_autoptr(GByteArray) frames = NULL;

    writeq(TABLE + 255 * 8, pages[0] | 1);
    writeq(TABLE + CATU_NEXT, (TABLE + 4 * PAGE) | 1);
    writeq(TABLE + 4 * PAGE, pages[1] | 1);
    writeq(TABLE + 4 * PAGE + 8, pages[2] | 1);
    open_paths();
    start_catu(TABLE);
    start_etr(ETR600, address, 3 * PAGE);

    send_trace(0, WORDS_PER_PAGE - 1);
    assert_reg(ETR600 + RWP, address + PAGE);
    send_trace(0, WORDS_PER_PAGE);
    migrate_board();
    send_trace(0, 2 * WORDS_PER_PAGE + 50);
    stop_sink(ETR600);
    assert_reg(ETR600 + STS, STS_STOPPED | STS_FULL);
    assert_reg(CATU + CATU_STATUS, 0);
    frames = read_pages(readl(ETR600 + RWP) - address);
    assert_newest_trace(frames, 0);
}

/* The monitor meets an entry that has gone, and the guest learns nothing. */
static void test_catu_save(void)
{
    QDict *error;

    writeq(TABLE, BUFFER | 1);
    open_paths();
    start_catu(TABLE);
    start_etr(ETR600, INPUT_BASE, PAGE);
    send_trace(0, 10);
    stop_sink(ETR600);
    writeq(TABLE, 0);
    error = qtest_qmp_assert_failure_ref(global_qtest,
        "{ 'execute': 'coresight-save', 'arguments':"
        " { 'name': '20009000.etr', 'filename': '/dev/null' } }");
    g_assert_nonnull(strstr(qdict_get_str(error, "desc"), "cannot read"));
    qobject_unref(error);
    assert_guest_error("cannot translate");
    assert_reg(CATU + CATU_STATUS, 0);
    assert_misuse("");
}

/* A wrap goes back to the buffer's first table, and not to the list's. */
static void test_catu_wraps(void)
{
    const uint64_t first = TABLE + PAGE, second = TABLE + 2 * PAGE;

    writeq(TABLE + CATU_NEXT, first | 1);
    writeq(first + 255 * 8, pages[0] | 1);
    writeq(first + CATU_NEXT, second | 1);
    writeq(second, pages[1] | 1);
    open_paths();
    start_catu(TABLE);
    start_etr(ETR600, INPUT_BASE + 2 * MiB - PAGE, 2 * PAGE);
    send_trace(0, 3 * WORDS_PER_PAGE);
    writeq(TABLE + CATU_NEXT, 0);
    send_trace(0, 3 * WORDS_PER_PAGE);
    assert_reg(ETR600 + STS, STS_FULL);
    assert_reg(CATU + CATU_STATUS, 0);
}

static void assert_catu_error(uint64_t list, uint64_t address, uint32_t status)
{
    start_catu(list);
    g_assert_false(get_irq(0));
    start_etr(ETR600, address, PAGE);
    assert_memory_error(ETR600, status ? "cannot translate" : "memory error");
    assert_reg(CATU + CATU_STATUS, status);
    g_assert_cmpint(get_irq(0), ==, status == CATU_ADDRERR);
}

static void test_catu_errors(void)
{
    qtest_irq_intercept_out_named(global_qtest, CATU_PATH, "sysbus-irq");
    open_paths();
    writel(CATU + CATU_IRQEN, 1);
    writeq(TABLE, BUFFER);
    writeq(TABLE + 8, CATU | 1);

    /* An entry or a link that is not valid, and an address below INADDR */
    assert_catu_error(TABLE, INPUT_BASE, CATU_ADDRERR);
    assert_catu_error(TABLE, INPUT_BASE + MiB, CATU_ADDRERR);
    assert_catu_error(TABLE, 0, CATU_ADDRERR);

    /* A table, and then a page, in the CATU's own registers */
    assert_catu_error(CATU, INPUT_BASE, CATU_AXIERR);
    assert_catu_error(TABLE, INPUT_BASE + PAGE, 0);

    /* A list that loops is not followed to the end of the address space. */
    writeq(TABLE, BUFFER | 1);
    writeq(TABLE + CATU_NEXT, TABLE | 1);
    assert_catu_error(TABLE, 0xffff00000000, CATU_ADDRERR);

    writel(CATU + CATU_IRQEN, 0);
    g_assert_false(get_irq(0));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_board_test("etr/registers", test_registers);
    add_board_test("etr/flat", test_flat);
    add_board_test("etr/flat-wrap", test_flat_wrap);
    add_board_test("etr/above-4-gib", test_above_4_gib);
    add_board_test("etr/bad-addresses", test_bad_addresses);
    add_board_test("etr/scatter-gather", test_scatter_gather);
    add_board_test("etr/bad-scatter-gather", test_bad_scatter_gather);
    add_board_test("etr/soc600-resumes", test_soc600_resumes);
    add_board_test("catu/registers", test_catu_registers);
    add_board_test("catu/translates", test_catu_translates);
    add_board_test("catu/save", test_catu_save);
    add_board_test("catu/wraps", test_catu_wraps);
    add_board_test("catu/errors", test_catu_errors);
    return g_test_run();
}
