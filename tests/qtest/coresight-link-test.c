/*
 * Funnels, replicators, the ETF as a link, and the integration registers
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qobject/qdict.h"
#include "qobject/qlist.h"
#include "coresight-util.h"

#define FUNNEL_PRIORITY 0x004
#define ITATBMCTR2      0xed4
#define ITATBMCTR0      0xedc
#define ITATBCTR2       0xef0
#define ITATBCTR0       0xef8
#define REPLICATOR_SENSE 0xef8
#define REPLICATOR_DRIVE 0xefc

static void start_both_branches(void)
{
    open_paths();
    start_sink(ETB, FFCR_FORMAT);
    start_etr(ETR, BUFFER, 4 * KiB);
}

static void send_from_both(void)
{
    for (int i = 0; i < 10; i++) {
        send_trace(0, 1);
        send_trace(1, 2);
    }
}

/* @sink holds all of the STMs in @mask, and nothing of the others. */
static void assert_sources(uint64_t sink, unsigned mask)
{
    g_autoptr(GByteArray) frames = NULL;

    stop_sink(sink);
    frames = drain_tmc(sink);
    for (int stm = 0; stm < 2; stm++) {
        g_autoptr(GByteArray) kept = deformat(frames, stm ? STM1_ID : STM0_ID);

        if (mask & BIT(stm)) {
            assert_all_trace(frames, stm);
        } else {
            g_assert_cmpuint(kept->len, ==, 0);
        }
    }
}

static void test_registers(void)
{
    assert_reg(FUNNEL + FUNNEL_CTRL, 0x300);
    assert_reg(REPLICATOR + IDFILTER(0), 0);
    assert_reg(REPLICATOR + IDFILTER(1), 0);

    open_paths();
    writeq(FUNNEL + FUNNEL_CTRL, UINT64_MAX);
    writel(REPLICATOR + IDFILTER(1), UINT32_MAX);
    assert_reg(FUNNEL + FUNNEL_CTRL, 0xfff);
    assert_reg(FUNNEL + FUNNEL_PRIORITY, 0xffffff);
    assert_reg(REPLICATOR + IDFILTER(0), 0);
    assert_reg(REPLICATOR + IDFILTER(1), 0xff);
}

/* STM 1 passes a static funnel, and the ETR is behind static replicators. */
static void test_merge_and_copy(void)
{
    start_both_branches();
    send_from_both();
    assert_sources(ETB, 3);
    assert_sources(ETR, 3);
}

static void test_disabled_port(void)
{
    start_both_branches();
    writel(FUNNEL + FUNNEL_CTRL, 0xff & ~BIT(0));
    send_from_both();
    assert_sources(ETB, BIT(1));

    writel(ETB + CTL, 0);
    start_sink(ETB, FFCR_FORMAT);
    g_byte_array_set_size(sent_trace(0), 0);
    writel(FUNNEL + FUNNEL_CTRL, 0xff & ~BIT(5));
    send_from_both();
    assert_sources(ETB, BIT(0));
}

static void test_id_filter(void)
{
    start_both_branches();
    writel(REPLICATOR + IDFILTER(0), BIT(STM0_ID / 16));
    writel(REPLICATOR + IDFILTER(1), 0xff & ~BIT(STM0_ID / 16));
    send_from_both();
    assert_sources(ETB, BIT(1));
    assert_sources(ETR, BIT(0));
}

/* Linux reads the sink before it disables the FIFO. */
static void test_fifo_holds_nothing(void)
{
    start_both_branches();
    send_trace(0, 1);
    assert_reg(ETF + STS, STS_EMPTY);
    assert_reg(ETF + CBUFLEVEL, 0);
    assert_reg(ETF + RRD, RRD_EMPTY);
    assert_sources(ETB, BIT(0));
    assert_reg(ETF + STS, STS_EMPTY);
}

static void test_stopped_fifo_blocks(void)
{
    start_both_branches();
    stop_sink(ETF);
    send_from_both();
    assert_sources(ETB, 0);
}

static void test_etf_as_buffer_blocks(void)
{
    start_both_branches();
    writel(ETF + CTL, 0);
    writel(ETF + MODE, MODE_CIRCULAR);
    start_sink(ETF, FFCR_FORMAT);
    send_from_both();
    assert_sources(ETF, 3);
    assert_sources(ETB, 0);
}

static void assert_counts(uint64_t base, int passed, int dropped)
{
    g_autoptr(QDict) reply = qmp("{ 'execute': 'query-coresight' }");
    const QListEntry *entry;

    QLIST_FOREACH_ENTRY(qdict_get_qlist(reply, "return"), entry) {
        QDict *info = qobject_to(QDict, entry->value);

        if (qdict_get_try_int(info, "address", 0) == base) {
            g_assert_cmpint(qdict_get_int(info, "bytes-passed"), ==, passed);
            g_assert_cmpint(qdict_get_int(info, "bytes-dropped"), ==, dropped);
            return;
        }
    }
    g_assert_not_reached();
}

/* An STM's first word takes 23 bytes with the sync, and the rest 9. */
static void test_byte_counts(void)
{
    start_both_branches();
    send_trace(0, 1);
    stop_sink(ETB);
    send_trace(0, 1);
    writeq(REPLICATOR + IDFILTER(0), UINT64_MAX);
    send_trace(0, 2);
    writel(FUNNEL + FUNNEL_CTRL, 0);
    send_trace(0, 3);
    assert_guest_error("live-link");

    assert_counts(STM0, 23 + 6 * 9, 0);
    assert_counts(FUNNEL, 23 + 3 * 9, 3 * 9);
    assert_counts(ETF, 23 + 3 * 9, 0);
    assert_counts(REPLICATOR, 23 + 9, 2 * 9);
    assert_counts(ETB, 23, 9);
    assert_counts(ETR, 23 + 9, 0);
    assert_counts(ETB10, 0, 23 + 9);
}

static void enter_integration_mode(void)
{
    open_paths();
    FOREACH_FRAME(base) {
        writel(base + ITCTRL, 1);
    }
}

static void test_integration_valid(void)
{
    enter_integration_mode();

    /* A funnel shows the port that is enabled; a static one is a wire. */
    writel(STM1 + ITATBCTR0, 1);
    for (int port = 0; port < 8; port++) {
        writel(FUNNEL + FUNNEL_CTRL, BIT(port));
        assert_reg(FUNNEL + ITATBCTR0, port == 5);
    }
    assert_reg(ETF + ITATBCTR0, 0);
    writel(FUNNEL + ITATBCTR0, 1);
    assert_reg(ETF + ITATBCTR0, 1);

    assert_reg(REPLICATOR + REPLICATOR_SENSE, 0);
    writel(ETF + ITATBMCTR0, 1);
    assert_reg(REPLICATOR + REPLICATOR_SENSE, BIT(3));

    for (int out = 0; out < 2; out++) {
        writel(REPLICATOR + REPLICATOR_DRIVE, BIT(2 * out));
        assert_reg(ETB + ITATBCTR0, !out);
        for (uint64_t sink = ETB10; sink <= ETR600; sink += 0x1000) {
            assert_reg(sink + ITATBCTR0, out);
        }
    }

    /* Leaving the mode lets the signals go and hides the registers. */
    writel(REPLICATOR + ITCTRL, 0);
    assert_reg(ETR + ITATBCTR0, 0);
    assert_reg(REPLICATOR + REPLICATOR_SENSE, 0);
    assert_guest_error("bad read at offset 0xef8");
}

static void test_integration_ready(void)
{
    enter_integration_mode();

    writel(ETR600 + ITATBCTR2, 1);
    assert_reg(REPLICATOR + REPLICATOR_SENSE, BIT(1));
    writel(ETR600 + ITATBCTR2, 0);
    writel(ETB + ITATBCTR2, 1);
    assert_reg(REPLICATOR + REPLICATOR_SENSE, BIT(0));

    assert_reg(ETF + ITATBMCTR2, 0);
    writel(REPLICATOR + REPLICATOR_DRIVE, BIT(4));
    assert_reg(ETF + ITATBMCTR2, 1);

    assert_reg(FUNNEL + ITATBCTR2, 0);
    writel(ETF + ITATBCTR2, 1);
    assert_reg(FUNNEL + ITATBCTR2, 1);

    writel(FUNNEL + FUNNEL_CTRL, BIT(5));
    writel(FUNNEL + ITATBCTR2, 1);
    assert_reg(STM0 + ITATBCTR2, 0);
    assert_reg(STM1 + ITATBCTR2, 1);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_board_test("link/registers", test_registers);
    add_board_test("link/merge-and-copy", test_merge_and_copy);
    add_board_test("link/disabled-port", test_disabled_port);
    add_board_test("link/id-filter", test_id_filter);
    add_board_test("link/fifo-holds-nothing", test_fifo_holds_nothing);
    add_board_test("link/stopped-fifo-blocks", test_stopped_fifo_blocks);
    add_board_test("link/etf-as-buffer-blocks", test_etf_as_buffer_blocks);
    add_board_test("link/byte-counts", test_byte_counts);
    add_board_test("link/integration-valid", test_integration_valid);
    add_board_test("link/integration-ready", test_integration_ready);
    return g_test_run();
}
