/*
 * Slow hardware: a flush or a stop takes polls, and has its effect only then
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "coresight-util.h"

#define POLLS           16
#define STMTCSR_BUSY    BIT(23)
#define FLUSH_AND_STOP  (FFCR_FORMAT | FFCR_STOP_ON_FLUSH | FFCR_FLUSH)
#define LONGEST_DELAY_NS 10000000

/* The one word leaves a frame open, so that memory holds only the sync. */
static void start_slow_capture(void)
{
    open_paths();
    arm("'fault': 'slow'");
    start_etr(ETR, BUFFER, 4 * KiB);
    send_trace(0, 1);
}

static bool open_frame_is_stored(void)
{
    return readl(BUFFER + 16);
}

static void assert_whole_capture(void)
{
    g_autoptr(GByteArray) frames = drain_tmc(ETR);

    assert_all_trace(frames, 0);
}

static void test_flush(void)
{
    start_slow_capture();
    writel(ETR + FFCR, FFCR_FORMAT | FFCR_FLUSH);
    for (int i = 0; i < POLLS; i++) {
        assert_reg(ETR + FFCR, FFCR_FORMAT | FFCR_FLUSH);
        g_assert_false(open_frame_is_stored());
    }
    assert_reg(ETR + FFCR, FFCR_FORMAT);
    g_assert_true(open_frame_is_stored());
}

static void test_stop(void)
{
    start_slow_capture();
    writel(ETR + FFCR, FLUSH_AND_STOP);
    g_assert_cmpint(count_polls(ETR + FFCR, FFCR_FLUSH, 0), ==, POLLS);
    g_assert_false(open_frame_is_stored());
    g_assert_cmpint(count_polls(ETR + STS, STS_READY, STS_READY), ==, POLLS);
    assert_whole_capture();
}

static void test_hasty_driver(void)
{
    start_slow_capture();
    writel(ETR + FFCR, FLUSH_AND_STOP);
    assert_reg(ETR + RWP, BUFFER + 16);
    count_polls(ETR + FFCR, FFCR_FLUSH, 0);
    assert_reg(ETR + RRD, RRD_EMPTY);
    writel(ETR + CTL, 0);
    writel(ETR + DBALO, TABLE);
    assert_reg(ETR + DBALO, BUFFER);
    writel(ETR + CTL, 1);
    assert_guest_error("sink-not-ready");
    assert_misuse("20008000.etr sink-not-ready RWP at 0x018 x1;"
                  "20008000.etr sink-not-ready RRD at 0x010 x1;"
                  "20008000.etr sink-not-ready DBALO at 0x118 x1;"
                  "20008000.etr sink-not-ready CTL at 0x020 x1;");
}

static void test_driver_that_sleeps(void)
{
    start_slow_capture();
    writel(ETR + FFCR, FLUSH_AND_STOP);
    clock_step(2 * LONGEST_DELAY_NS);
    assert_whole_capture();
}

static void test_migration(void)
{
    start_slow_capture();
    writel(ETR + FFCR, FLUSH_AND_STOP);
    migrate_board();
    assert_whole_capture();
}

static void test_others(void)
{
    open_paths();
    arm("'fault': 'slow', 'polls': 5");

    start_sink(ETB10, FFCR_FORMAT);
    writel(ETB10 + CTL, 0);
    g_assert_cmpint(count_polls(ETB10 + FFSR, FFSR_STOPPED, FFSR_STOPPED),
                    ==, 5);

    writel(TPIU + FFCR, FLUSH_AND_STOP);
    g_assert_cmpint(count_polls(TPIU + FFCR, FFCR_FLUSH, 0), ==, 5);
    g_assert_cmpint(count_polls(TPIU + FFSR, FFSR_STOPPED, FFSR_STOPPED),
                    ==, 5);

    writel(CATU + CATU_CONTROL, 1);
    writel(CATU + CATU_CONTROL, 0);
    g_assert_cmpint(count_polls(CATU + CATU_STATUS, CATU_READY, CATU_READY),
                    ==, 5);

    send_trace(0, 1);
    writel(STM0 + STMTCSR, 0);
    g_assert_cmpint(count_polls(STM0 + STMTCSR, STMTCSR_BUSY, 0), ==, 5);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_board_test("slow/flush", test_flush);
    add_board_test("slow/stop", test_stop);
    add_board_test("slow/hasty-driver", test_hasty_driver);
    add_board_test("slow/driver-that-sleeps", test_driver_that_sleeps);
    add_board_test("slow/migration", test_migration);
    add_board_test("slow/others", test_others);
    return g_test_run();
}
