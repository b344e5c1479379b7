/*
 * Faults on demand, in the links, the sinks and the STM
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qobject/qdict.h"
#include "qobject/qlist.h"
#include "coresight-util.h"

#define AUTHSTATUS      0xfb8

static void clear_faults(void)
{
    qtest_qmp_assert_success(global_qtest,
                             "{ 'execute': 'trace-fault-clear' }");
}

static int polls_to_flush(uint64_t sink)
{
    writel(sink + FFCR, FFCR_FORMAT | FFCR_FLUSH);
    return count_polls(sink + FFCR, FFCR_FLUSH, 0);
}

static void assert_etr_captures(void)
{
    g_autoptr(GByteArray) frames = NULL;

    g_byte_array_set_size(sent_trace(0), 0);
    writel(ETR + CTL, 0);
    start_etr(ETR, BUFFER, 4 * KiB);
    send_trace(0, 10);
    stop_sink(ETR);
    frames = drain_tmc(ETR);
    assert_all_trace(frames, 0);
}

static void assert_refused(const char *fault, const char *device, int polls,
                           int count, const char *message)
{
    g_autoptr(QDict) error = qtest_qmp_assert_failure_ref(global_qtest,
        "{ 'execute': 'trace-fault-arm', 'arguments': { 'fault': %s,"
        " 'device': %s, 'polls': %d, 'count': %d } }",
        fault, device, polls, count);

    g_assert_cmpstr(qdict_get_str(error, "desc"), ==, message);
}

static void test_bad_requests(void)
{
    assert_refused("fifo-overflow", "etr", 0, 0,
                   "this machine has no fault 'fifo-overflow'; it has: "
                   "bus-error, error-response, external-claim, lost-filters, "
                   "not-authorized, slow, stale-claim, stopped-counter, "
                   "stuck-flush, stuck-ready");
    assert_refused("bus-error", "etf", 0, 0,
                   "no device 'etf' has bus-error; these do: 20008000.etr, "
                   "20009000.etr; or all of a kind: etr");
    assert_refused("bus-error", "etr", 1, 0,
                   "bus-error takes no polls: only slow and the stuck bits do");
    assert_refused("stale-claim", "etr", 0, 1,
                   "stale-claim lasts until it is cleared, so it takes no "
                   "after, count or one-in");
}

static void test_after_and_count(void)
{
    g_autoptr(QDict) reply = NULL;
    const QListEntry *entry;
    int armed = 0;

    open_paths();
    arm("'fault': 'stuck-flush', 'device': '20005000.etb', 'after': 1,"
        " 'count': 2, 'polls': 7");
    g_assert_cmpint(polls_to_flush(ETB), ==, 0);
    g_assert_cmpint(polls_to_flush(ETB10), ==, 0);
    g_assert_cmpint(polls_to_flush(ETB), ==, 7);
    g_assert_cmpint(polls_to_flush(ETB), ==, 7);
    g_assert_cmpint(polls_to_flush(ETB), ==, 0);

    reply = qmp("{ 'execute': 'query-trace-faults' }");
    QLIST_FOREACH_ENTRY(qdict_get_qlist(reply, "return"), entry) {
        QDict *info = qobject_to(QDict, entry->value);

        if (qdict_get_bool(info, "armed")) {
            g_assert_cmpstr(qdict_get_str(info, "fault"), ==, "stuck-flush");
            g_assert_cmpstr(qdict_get_str(info, "device"), ==, "20005000.etb");
            g_assert_cmpint(qdict_get_int(info, "fired"), ==, 2);
            armed++;
        }
    }
    g_assert_cmpint(armed, ==, 1);
}

/* A bit for each of 64 flushes, which is set if it was slow. */
static uint64_t slow_flushes(int seed, bool with_neighbour)
{
    g_autofree char *option = g_strdup_printf("-device trace-fault,"
        "fault=stuck-flush,one-in=4,polls=1,seed=%d", seed);
    uint64_t slow = 0;

    restart_board(option);
    open_paths();
    for (int i = 0; i < 64; i++) {
        slow = slow << 1 | polls_to_flush(ETB);
        if (with_neighbour) {
            polls_to_flush(ETR);
        }
    }
    return slow;
}

static void test_seeds(void)
{
    uint64_t first = slow_flushes(1, false);

    g_assert_cmpint(ctpop64(first), >=, 8);
    g_assert_cmpint(ctpop64(first), <=, 24);
    g_assert_cmphex(slow_flushes(1, true), ==, first);
    g_assert_cmphex(slow_flushes(2, false), !=, first);
}

static void test_stuck_flush(void)
{
    open_paths();
    arm("'fault': 'stuck-flush'");
    for (uint64_t sink = ETB; sink <= ETR600; sink += 0x1000) {
        g_assert_cmpint(polls_to_flush(sink), ==, 1000);
    }
    clear_faults();
    assert_reg(ETR + FFCR, FFCR_FORMAT);
    assert_etr_captures();
}

static void test_stuck_ready(void)
{
    open_paths();
    arm("'fault': 'stuck-ready', 'polls': 5");
    assert_reg(ETB + STS, STS_STOPPED);
    for (int enable = 1; enable >= 0; enable--) {
        writel(ETB + CTL, enable);
        writel(ETB10 + CTL, enable);
        writel(CATU + CATU_CONTROL, enable);
    }
    writel(TPIU + FFCR, FFCR_STOP_ON_FLUSH | FFCR_FLUSH);

    g_assert_cmpint(count_polls(ETB + STS, STS_READY, STS_READY), ==, 5);
    g_assert_cmpint(count_polls(ETB10 + FFSR, ~0, FFSR_STOPPED), ==, 5);
    g_assert_cmpint(count_polls(TPIU + FFSR, ~0, FFSR_STOPPED), ==, 5);
    g_assert_cmpint(count_polls(CATU + CATU_STATUS, ~0, CATU_READY), ==, 5);
}

static void test_claims(void)
{
    restart_board("-device trace-fault,fault=stale-claim,device=funnel "
                  "-device trace-fault,fault=external-claim,device=etr");
    open_paths();
    assert_reg(ETB + CLAIMCLR, 0);

    /* Software can clear a stale tag, but not the debugger's. */
    assert_reg(FUNNEL + CLAIMCLR, 2);
    writel(FUNNEL + CLAIMCLR, 3);
    assert_reg(FUNNEL + CLAIMCLR, 0);
    writel(ETR + CLAIMCLR, 3);
    assert_guest_error("debugger-claim");
    assert_reg(ETR + CLAIMCLR, 1);
    assert_reg(ETR600 + CLAIMCLR, 1);

    reset_board();
    assert_reg(FUNNEL + CLAIMCLR, 2);
    clear_faults();
    assert_reg(FUNNEL + CLAIMCLR, 0);
    assert_reg(ETR + CLAIMCLR, 0);
}

static void test_bus_error(void)
{
    open_paths();
    arm("'fault': 'bus-error', 'device': 'etr', 'after': 3, 'count': 1");
    start_etr(ETR, BUFFER, 4 * KiB);
    send_trace(0, 10);
    assert_guest_error("memory error at 0x41000030");
    assert_reg(ETR + STS, STS_STOPPED | STS_MEM_ERR);
    assert_etr_captures();
}

static void test_not_authorized(void)
{
    open_paths();
    arm("'fault': 'not-authorized', 'device': 'etr'");
    assert_reg(ETR + AUTHSTATUS, 0xa);
    start_etr(ETR, BUFFER, 4 * KiB);
    send_trace(0, 2);
    assert_guest_error("memory error");
    assert_reg(ETR + STS, STS_STOPPED | STS_EMPTY | STS_MEM_ERR);

    arm("'fault': 'not-authorized', 'device': 'stm'");
    assert_reg(STM0 + AUTHSTATUS, 0xa);
    start_sink(ETB, FFCR_FORMAT);
    send_trace(0, 10);
    stop_sink(ETB);
    assert_reg(ETB + RWP, 0);

    clear_faults();
    assert_reg(ETR + AUTHSTATUS, 0xf);
    assert_etr_captures();
}

static void test_lost_filters(void)
{
    open_paths();
    arm("'fault': 'lost-filters', 'count': 1");
    for (int round = 0; round < 2; round++) {
        writel(REPLICATOR + IDFILTER(0), 0xff);
        assert_reg(REPLICATOR + IDFILTER(0), 0xff);
        writel(REPLICATOR + IDFILTER(1), 0xff);
        assert_reg(REPLICATOR + IDFILTER(0), round ? 0xff : 0);
        assert_reg(REPLICATOR + IDFILTER(1), round ? 0xff : 0);
    }

    /* One that is idle already loses them at once. */
    arm("'fault': 'lost-filters'");
    assert_reg(REPLICATOR + IDFILTER(0), 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_board_test("fault/bad-requests", test_bad_requests);
    add_board_test("fault/after-and-count", test_after_and_count);
    add_board_test("fault/seeds", test_seeds);
    add_board_test("fault/stuck-flush", test_stuck_flush);
    add_board_test("fault/stuck-ready", test_stuck_ready);
    add_board_test("fault/claims", test_claims);
    add_board_test("fault/bus-error", test_bus_error);
    add_board_test("fault/not-authorized", test_not_authorized);
    add_board_test("fault/lost-filters", test_lost_filters);
    return g_test_run();
}
