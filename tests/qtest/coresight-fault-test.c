/*
 * Faults on demand and reports of misuse, in the links, the sinks and the STM
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qobject/qdict.h"
#include "qobject/qlist.h"
#include "coresight-util.h"

#define CLAIMCLR        0xfa4
#define AUTHSTATUS      0xfb8
#define CATU_CONTROL    0x000
#define CATU_STATUS     0x100
#define CATU_READY      BIT(8)
#define STS_READY       BIT(2)

#define arm(arguments) \
    qtest_qmp_assert_success(global_qtest, "{ 'execute': 'trace-fault-arm'," \
                             " 'arguments': { " arguments " } }")

static void clear_faults(void)
{
    qtest_qmp_assert_success(global_qtest,
                             "{ 'execute': 'trace-fault-clear' }");
}

/* How many reads find the bits of @mask different from @value. */
static int count_polls(uint64_t address, uint32_t mask, uint32_t value)
{
    int polls = 0;

    while (polls < 1000 && (readl(address) & mask) != value) {
        polls++;
    }
    return polls;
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
                   "bus-error, external-claim, lost-filters, not-authorized, "
                   "stale-claim, stuck-flush, stuck-ready");
    assert_refused("bus-error", "etf", 0, 0,
                   "no device 'etf' has bus-error; these do: 20008000.etr, "
                   "20009000.etr; or all of a kind: etr");
    assert_refused("bus-error", "etr", 1, 0,
                   "bus-error takes no polls: only the stuck bits do");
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
    assert_reg(ETB + STS, STS_STOPPED | STS_EMPTY);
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

/* The reports so far, each as "DEVICE RULE REGISTER xCOUNT;". */
static void assert_misuse(const char *expected)
{
    g_autoptr(QDict) reply = qmp("{ 'execute': 'query-coresight-misuse' }");
    g_autoptr(GString) text = g_string_new(NULL);
    const QListEntry *entry;

    QLIST_FOREACH_ENTRY(qdict_get_qlist(reply, "return"), entry) {
        QDict *m = qobject_to(QDict, entry->value);

        g_string_append_printf(text, "%s %s %s x%" PRId64 ";",
                               qdict_get_str(m, "device"),
                               qdict_get_str(m, "rule"),
                               qdict_get_str(m, "register"),
                               qdict_get_int(m, "count"));
    }
    g_assert_cmpstr(text->str, ==, expected);
}

static void test_misuse_of_sinks(void)
{
    writel(FUNNEL + FUNNEL_CTRL, 1);
    writel(FUNNEL + FUNNEL_CTRL, 1);
    open_paths();
    start_etr(ETR, BUFFER, 4 * KiB);
    writel(ETR + DBALO, BUFFER + 4 * KiB);

    /* With nothing held back, a bare disable is harmless. */
    start_sink(ETB, FFCR_FORMAT);
    writel(ETB + CTL, 0);
    send_trace(0, 1);
    writel(ETR + CTL, 0);

    assert_guest_error("20008000.etr: capture-enabled: DBALO at 0x118: ");
    assert_misuse("20002000.funnel locked-write CTRL at 0x000 x2;"
                  "20008000.etr capture-enabled DBALO at 0x118 x1;"
                  "20008000.etr unflushed-disable CTL at 0x020 x1;");
}

static void enable_stm1(uint8_t id)
{
    writel(STM1 + STMTCSR, 0);
    writel(STM1 + STMTCSR, STMTCSR_ON(id));
}

static void test_misuse_of_trace_ids(void)
{
    open_paths();

    /* An ID is free while its owner is off, or its trace goes no further. */
    writel(STM0 + STMTCSR, STMTCSR_ON(STM0_ID) & ~1);
    enable_stm1(STM0_ID);
    writel(FUNNEL + FUNNEL_CTRL, BIT(5));
    writel(STM0 + STMTCSR, STMTCSR_ON(STM0_ID));
    enable_stm1(STM0_ID);
    writel(FUNNEL + FUNNEL_CTRL, BIT(0) | BIT(5));
    enable_stm1(0x6f);
    assert_misuse("");

    enable_stm1(STM0_ID);
    enable_stm1(0);
    enable_stm1(0x70);
    assert_guest_error("duplicate-trace-id");
    assert_misuse("20001000.stm duplicate-trace-id TCSR at 0xe80 x1;"
                  "20001000.stm reserved-trace-id TCSR at 0xe80 x2;");
}

static void test_misuse_is_bounded(void)
{
    g_autoptr(QDict) reply = NULL;

    for (int offset = 0; offset < 0x800; offset += 4) {
        writel(FUNNEL + offset, 0);
    }
    open_paths();
    enable_stm1(0);
    assert_guest_error("the register at 0x7fc");
    reply = qmp("{ 'execute': 'query-coresight-misuse' }");
    g_assert_cmpint(qlist_size(qdict_get_qlist(reply, "return")), ==, 64 + 1);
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
    add_board_test("misuse/sinks", test_misuse_of_sinks);
    add_board_test("misuse/trace-ids", test_misuse_of_trace_ids);
    add_board_test("misuse/bounded", test_misuse_is_bounded);
    return g_test_run();
}
