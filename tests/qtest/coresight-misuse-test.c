/*
 * Reports of misuse, in the links, the sinks and the STM
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qobject/qdict.h"
#include "qobject/qlist.h"
#include "coresight-util.h"

#define CLAIM_EXTERNAL  BIT(0)
#define CLAIM_SELF      BIT(1)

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

#define MOVED_UNDER_STM0 "20002000.funnel live-link CTRL at 0x000 x1;"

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
    assert_misuse(MOVED_UNDER_STM0);

    enable_stm1(STM0_ID);
    enable_stm1(0);
    enable_stm1(0x70);
    assert_guest_error("duplicate-trace-id");
    assert_misuse(MOVED_UNDER_STM0
                  "20001000.stm duplicate-trace-id TCSR at 0xe80 x1;"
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

static void test_misuse_of_claims(void)
{
    open_paths();

    /* Software need not use the tags, but must keep to them once it does. */
    start_sink(ETB, FFCR_FORMAT);
    writel(ETB + CLAIMSET, CLAIM_SELF);
    stop_sink(ETB);
    writel(ETB + CTL, 0);
    writel(ETB + CLAIMCLR, CLAIM_SELF);
    assert_misuse("");

    start_sink(ETB, FFCR_FORMAT);
    writel(ETB + CLAIMSET, CLAIM_SELF);
    writel(ETB + CLAIMCLR, CLAIM_SELF);
    arm("'fault': 'external-claim', 'device': 'etb10'");
    start_sink(ETB10, FFCR_FORMAT);
    writel(ETB10 + CLAIMCLR, CLAIM_EXTERNAL);
    assert_guest_error("unclaimed");
    assert_misuse("20005000.etb unclaimed CTL at 0x020 x1;"
                  "20005000.etb unclaimed CLAIMCLR at 0xfa4 x1;"
                  "20006000.etb10 debugger-claim CTL at 0x020 x1;"
                  "20006000.etb10 debugger-claim CLAIMCLR at 0xfa4 x1;");
}

static void test_misuse_of_links(void)
{
    open_paths();
    send_trace(0, 1);

    /* It has no source behind the one, and another sink beside the other. */
    writel(FUNNEL + FUNNEL_CTRL, BIT(0));
    writel(REPLICATOR + IDFILTER(0), 0xff);
    assert_misuse("");

    writel(REPLICATOR + IDFILTER(1), 0xff);
    writel(REPLICATOR + IDFILTER(1), 0);
    writel(FUNNEL + FUNNEL_CTRL, 0);
    assert_guest_error("live-link");
    assert_misuse("20004000.replicator live-link IDFILTER1 at 0x004 x2;"
                  "20002000.funnel live-link CTRL at 0x000 x1;");
}

static void test_misuse_of_buffers(void)
{
    open_paths();
    start_etr(ETR600, BUFFER, 4 * KiB);
    stop_sink(ETR600);
    writel(ETR600 + CTL, 0);
    writel(ETR600 + DBALO, TABLE);
    start_sink(ETR600, FFCR_FORMAT);

    writel(CATU + CATU_MODE, 1);
    writel(CATU + CATU_CONTROL, 1);

    writel(ETR + AXICTL, AXICTL_SCATTER);
    start_etr(ETR, TABLE, 4 * KiB);
    assert_guest_error("stale-buffer");
    assert_misuse("20009000.etr stale-buffer CTL at 0x020 x1;"
                  "2000a000.catu stale-buffer CONTROL at 0x000 x1;"
                  "20008000.etr stale-buffer a table's entry x1;");
}

static void test_misuse_of_clocks(void)
{
    const char *funnel = "/machine/coresight-devices/20002000.funnel";

    open_paths();
    start_sink(ETB, FFCR_FORMAT);
    qtest_set_irq_in(global_qtest, funnel, "clock", 0, 0);
    migrate_board();

    assert_reg(FUNNEL + DEVID, 0);
    writel(FUNNEL + FUNNEL_CTRL, 0);
    send_trace(0, 10);
    assert_reg(ETB + RWP, 0);
    assert_guest_error("unpowered");
    assert_misuse("20002000.funnel unpowered the register at 0xfc8 x1;"
                  "20002000.funnel unpowered CTRL at 0x000 x1;");

    qtest_set_irq_in(global_qtest, funnel, "clock", 0, 1);
    assert_reg(FUNNEL + FUNNEL_CTRL, BIT(0) | BIT(5));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_board_test("misuse/sinks", test_misuse_of_sinks);
    add_board_test("misuse/trace-ids", test_misuse_of_trace_ids);
    add_board_test("misuse/bounded", test_misuse_is_bounded);
    add_board_test("misuse/claims", test_misuse_of_claims);
    add_board_test("misuse/links", test_misuse_of_links);
    add_board_test("misuse/buffers", test_misuse_of_buffers);
    add_board_test("misuse/clocks", test_misuse_of_clocks);
    return g_test_run();
}
