/*
 * The STM's stimulus ports, checked nibble by nibble
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "coresight-util.h"

#define STMHEER         0xd00
#define STMHETER        0xd20
#define STMHEMCR        0xd64
#define STMHEMASTR      0xdf4
#define STMHEFEAT1R     0xdf8
#define STMSPTER        0xe20
#define STMSPSCR        0xe60
#define STMSPTRIGCSR    0xe70
#define STMTSSTIMR      0xe84
#define STMTSFREQR      0xe8c
#define STMSYNCR        0xe90

#define TCSR_TIMESTAMPS BIT(1)
#define SYNCR_POWER(n)  (BIT(12) | (n) << 7)
#define SINGLE_SHOT     BIT(0)
#define HAS_FIRED       BIT(1)
#define REARM           BIT(2)
#define ATB_ON_MATCH    BIT(3)
#define ATB_ON_DIRECT   BIT(4)

#define EVENTS_ON           BIT(0)
#define EVENT_SINGLE_SHOT   BIT(4)
#define EVENT_HAS_FIRED     BIT(5)
#define EVENT_REARM         BIT(6)
#define EVENT_ATB_TRIGGER   BIT(7)

/* STM_CTI's registers, and how the board wires it */
#define CTI_CONTROL         0x000
#define CTI_APPPULSE        0x01c
#define CTI_INEN(n)         (0x020 + 4 * (n))
#define CTI_OUTEN(n)        (0x0a0 + 4 * (n))
#define IN_SYNC             2
#define IN_EVENT_TRIGGER    3
#define OUT_EVENT(n)        (6 + (n))

#define PORT_DATA_MARKED_TS 0x00
#define PORT_DATA_MARKED    0x08
#define PORT_DATA_TS        0x10
#define PORT_FLAG_TS        0x60
#define PORT_FLAG           0x68
#define PORT_TRIGGER        0x78
#define PORT_INVARIANT      0x80

/* A cortex-a57's counter runs at 62.5 MHz. */
#define TICK_NS 16

static uint64_t port(unsigned channel, unsigned kind)
{
    return STIMULUS0 + channel * 256 + kind;
}

static void expect(const char *nibbles)
{
    append_nibbles(sent_trace(0), nibbles);
}

static void start(uint32_t tcsr)
{
    open_paths();
    start_etr(ETR, BUFFER, 64 * KiB);
    writel(STM0 + STMSPER, UINT32_MAX);
    writel(STM0 + STMTCSR, STMTCSR_ON(STM0_ID) | tcsr);
    expect(STP_SYNC);
}

/* The trace is as expected, with @triggers ATB triggers that name the STM. */
static void finish(unsigned triggers)
{
    g_autoptr(GByteArray) frames = NULL, marks = NULL;

    stop_sink(ETR);
    frames = read_memory(BUFFER, readl(ETR + RWP) - BUFFER);
    assert_all_trace(frames, 0);
    marks = deformat(frames, TRIGGER_ID);
    g_assert_cmpuint(marks->len, ==, triggers);
    for (int i = 0; i < triggers; i++) {
        g_assert_cmphex(marks->data[i], ==, STM0_ID);
    }
}

static void test_packets(void)
{
    start(0);
    writeb(port(0, PORT_DATA), 0x12);
    expect("140 412");
    writew(port(7, PORT_DATA | PORT_INVARIANT), 0x3456);
    expect("307 53456");
    writel(port(0xffff, PORT_DATA_MARKED), 0x789abcde);
    expect("f3ffff fa789abcde");
    writeq(port(0xff00, PORT_DATA), 0x0123456789abcdef);
    expect("300 70123456789abcdef");
    writeb(port(0xff00, PORT_FLAG), 0x55);
    expect("fe");
    writeb(port(0xff00, PORT_TRIGGER), 0x55);
    expect("f0600");

    /* With timestamps off, a request for one is ignored. */
    writeb(port(0xff00, PORT_DATA_TS), 0x12);
    expect("412");

    writeb(port(0, 0x20), 1);
    assert_guest_error("reserved stimulus address 0x20");
    assert_reg(port(0, PORT_DATA), 0);
    finish(0);
}

static void test_timestamps(void)
{
    start(TCSR_TIMESTAMPS);
    writel(STM0 + STMTSFREQR, 62500000);
    expect("f08 03b9aca0");

    /* The first packet after a sync has the whole count. */
    clock_step(0x12345 * TICK_NS);
    writeb(port(0, PORT_DATA), 0xaa);
    expect("140 f4aa e0000000000012345");
    clock_step(0x20 * TICK_NS);
    writeb(port(0, PORT_DATA), 0xbb);
    expect("4bb");
    writeb(port(0, PORT_DATA_MARKED_TS), 0xcc);
    expect("8cc 265");
    clock_step(TICK_NS);
    writeb(port(0, PORT_FLAG_TS), 0);
    expect("e 16");

    writel(STM0 + STMTSSTIMR, 1);
    clock_step(TICK_NS);
    writeb(port(0, PORT_DATA), 0xdd);
    expect("f4dd 17");
    finish(0);
}

static void test_stopped_counter(void)
{
    start(TCSR_TIMESTAMPS);
    writel(STM0 + STMTSFREQR, 62500000);
    expect("f08 03b9aca0");
    arm("'fault': 'stopped-counter'");
    clock_step(0x12345 * TICK_NS);
    writeb(port(0, PORT_DATA), 0xaa);
    expect("140 f4aa e0000000000000000");
    finish(0);
}

static void test_enables(void)
{
    start(0);

    /* A bit of SPER stands for a channel in every group of 32... */
    writel(STM0 + STMSPER, BIT(1));
    writeb(port(0, PORT_DATA), 0);
    writeb(port(1, PORT_DATA), 1);
    writeb(port(33, PORT_DATA), 2);
    expect("140 301 401");
    expect("321 402");

    /* ...until one group is selected. */
    writel(STM0 + STMSPSCR, 2 << 20 | 3);
    writeb(port(33, PORT_DATA), 3);
    writeb(port(65, PORT_DATA), 4);
    expect("341 404");

    /* A disabled STM sends nothing, and starts again with a sync. */
    writel(STM0 + STMTCSR, 0);
    writeb(port(65, PORT_DATA), 5);
    writel(STM0 + STMTCSR, STMTCSR_ON(STM0_ID));
    writeb(port(65, PORT_DATA), 6);
    expect(STP_SYNC " 140 341 406");
    finish(0);
}

/* After a sync (13 bytes) and a first packet (3), the rest take 2 each. */
static void check_sync_period(uint32_t syncr, int period)
{
    start(0);
    writel(STM0 + STMSYNCR, syncr);
    for (int round = 0; round < 2; round++) {
        writeb(port(0, PORT_DATA), 0x77);
        expect(round ? STP_SYNC " 140 477" : "140 477");
        for (int size = 16; size < period; size += 2) {
            writeb(port(0, PORT_DATA), 0x88);
            expect("488");
        }
    }
    finish(0);
}

static void test_sync_count(void)
{
    check_sync_period(40, 40);
}

static void test_sync_power(void)
{
    check_sync_period(SYNCR_POWER(12), 4096);
}

static void test_direct_trigger(void)
{
    start(0);
    writel(STM0 + STMSPTRIGCSR, ATB_ON_DIRECT);
    writeb(port(0, PORT_FLAG), 0);
    expect("140 fe");
    assert_reg(ETR + STS, 0);
    writeb(port(0, PORT_TRIGGER), 0);
    expect("f0600");
    assert_reg(ETR + STS, STS_TRIGGERED);
    finish(1);
}

static void write_twice(unsigned channel, const char *first)
{
    writeb(port(channel, PORT_DATA), 0);
    writeb(port(channel, PORT_DATA), 0);
    expect(first);
    expect("400");
}

static void test_match_trigger(void)
{
    start(0);
    writel(STM0 + STMSPTER, BIT(3));
    writel(STM0 + STMSPTRIGCSR, ATB_ON_MATCH);
    write_twice(0, "140 400");
    assert_reg(ETR + STS, 0);
    write_twice(3, "303 400");

    /* Single-shot mode fires once each time that it is armed. */
    for (int i = 0; i < 2; i++) {
        writel(STM0 + STMSPTRIGCSR, ATB_ON_MATCH | SINGLE_SHOT | REARM);
        assert_reg(STM0 + STMSPTRIGCSR, ATB_ON_MATCH | SINGLE_SHOT);
        write_twice(3, "400");
        assert_reg(STM0 + STMSPTRIGCSR, ATB_ON_MATCH | SINGLE_SHOT | HAS_FIRED);
    }

    /* A group can be selected for triggers alone. */
    writel(STM0 + STMSPTRIGCSR, ATB_ON_MATCH);
    writel(STM0 + STMSPSCR, 1 << 20 | 1);
    write_twice(3, "400");
    write_twice(35, "323 400");
    finish(2 + 1 + 1 + 2);
}

/* Channel n raises hardware event n. */
static void start_events(uint32_t enabled, uint32_t hemcr)
{
    start(0);
    writel(STM_CTI + CTI_CONTROL, 1);
    writel(STM_CTI + CTI_OUTEN(OUT_EVENT(0)), BIT(0));
    writel(STM_CTI + CTI_OUTEN(OUT_EVENT(1)), BIT(1));
    writel(STM0 + STMHEER, enabled);
    writel(STM0 + STMHEMCR, hemcr);
}

static void raise_event(unsigned event)
{
    writel(STM_CTI + CTI_APPPULSE, BIT(event));
}

static void test_events(void)
{
    start_events(BIT(1), 0);
    assert_reg(STM0 + STMHEMASTR, 128);
    g_assert_cmpuint(extract32(readl(STM0 + STMHEFEAT1R), 15, 9), ==, 32);
    raise_event(1);
    writel(STM0 + STMHEMCR, EVENTS_ON);
    raise_event(0);
    raise_event(1);
    expect("180 f801");
    migrate_board();
    writeb(port(0, PORT_DATA), 0x12);
    expect("140 412");
    raise_event(1);
    expect("180 f801");
    finish(0);
}

static void test_event_trigger(void)
{
    uint32_t single = EVENTS_ON | EVENT_ATB_TRIGGER | EVENT_SINGLE_SHOT;

    start_events(BIT(0) | BIT(1), single);
    writel(STM0 + STMHETER, BIT(1));
    raise_event(0);
    expect("180 f800");
    assert_reg(STM0 + STMHEMCR, single);
    for (int i = 0; i < 4; i++) {
        raise_event(1);
        expect("f801");
        assert_reg(STM0 + STMHEMCR, single | EVENT_HAS_FIRED);
        writel(STM0 + STMHEMCR, single | (i == 1 ? EVENT_REARM : 0));
    }
    finish(2);
}

/* The sync raises an event, which waits for the message and raises itself. */
static void test_event_feedback(void)
{
    start_events(BIT(0), EVENTS_ON);
    writel(STM0 + STMHETER, BIT(0));
    writel(STM_CTI + CTI_INEN(IN_SYNC), BIT(0));
    writel(STM_CTI + CTI_INEN(IN_EVENT_TRIGGER), BIT(0));
    writeb(port(0, PORT_DATA), 0x12);
    expect("140 412");
    expect("180 f800");
    finish(0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_board_test("stm/packets", test_packets);
    add_board_test("stm/timestamps", test_timestamps);
    add_board_test("stm/stopped-counter", test_stopped_counter);
    add_board_test("stm/enables", test_enables);
    add_board_test("stm/sync-count", test_sync_count);
    add_board_test("stm/sync-power", test_sync_power);
    add_board_test("stm/direct-trigger", test_direct_trigger);
    add_board_test("stm/match-trigger", test_match_trigger);
    add_board_test("stm/events", test_events);
    add_board_test("stm/event-trigger", test_event_trigger);
    add_board_test("stm/event-feedback", test_event_feedback);
    return g_test_run();
}
