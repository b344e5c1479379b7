/*
 * The sinks that do not reach system memory: the TMC as ETB, the ETB10 and the
 * TPIU
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/bswap.h"
#include "coresight-util.h"

#define LBUFLEVEL           0x02c
#define BUFWM               0x034

#define ETB10_STS_ACQ_COMP  BIT(2)
#define ETB10_STS_FT_EMPTY  BIT(3)

#define TPIU_PORT_SIZES     0x000
#define TPIU_PORT_SIZE      0x004
#define TPIU_TEST_PATTERNS  0x200
#define TPIU_TEST_PATTERN   0x204
#define TPIU_FSCR           0x308

#define RAM_WORDS (SINK_RAM_SIZE / 4)

/*
 * The STM's opening and ten words are 104 bytes. With their ID they fill 7
 * frames, and a flush adds one of padding.
 */
#define TEN_WORDS_SIZE (8 * 16)

/* The opening and 104 words are 950 bytes: 63 frames, and most of the last. */
#define WORDS_TO_LAST_FRAME 104

static void test_tmc_flush_and_stop(void)
{
    g_autoptr(GByteArray) frames = NULL;

    assert_reg(ETB + RSZ, RAM_WORDS);
    assert_reg(ETB + STS, STS_STOPPED);
    open_paths();
    start_sink(ETB, FFCR_FORMAT);
    assert_reg(ETB + STS, STS_EMPTY);
    assert_reg(ETB + FFSR, 0);

    /* Only whole frames are stored, and they cannot be read yet. */
    send_trace(0, 11);
    assert_reg(ETB + RWP, 7 * 16);
    assert_reg(ETB + RRD, RRD_EMPTY);
    assert_guest_error("sink-not-ready: RRD at 0x010");

    /* A flush pads the open frame, adds an empty one, and goes on. */
    writel(ETB + FFCR, FFCR_FORMAT | FFCR_FLUSH);
    assert_reg(ETB + FFCR, FFCR_FORMAT);
    assert_reg(ETB + RWP, 9 * 16);
    assert_reg(ETB + STS, 0);

    send_trace(0, 1);
    stop_sink(ETB);
    assert_reg(ETB + STS, STS_STOPPED);
    assert_reg(ETB + CTL, 1);
    assert_reg(ETB + RRP, 0);
    assert_reg(ETB + CBUFLEVEL, 11 * 4);

    /* perf flushes again. Neither that nor more trace changes anything. */
    stop_sink(ETB);
    writeq(STIMULUS0 + PORT_DATA, 0);
    writeq(STIMULUS0 + PORT_DATA, 0);
    assert_reg(ETB + RWP, 11 * 16);

    frames = drain_tmc(ETB);
    assert_all_trace(frames, 0);
    assert_reg(ETB + RRP, 11 * 16);
    assert_reg(ETB + STS, STS_STOPPED | STS_EMPTY);
}

static void test_tmc_wrap(void)
{
    g_autoptr(GByteArray) frames = NULL;

    open_paths();
    start_sink(ETB, FFCR_FORMAT);
    send_trace(0, WORDS_TO_LAST_FRAME);
    assert_reg(ETB + RWP, SINK_RAM_SIZE - 16);
    assert_reg(ETB + STS, 0);

    /* RWP never rests at the end. */
    send_trace(0, 1);
    assert_reg(ETB + RWP, 0);
    assert_reg(ETB + STS, STS_FULL);

    /* RRP follows it, to the oldest trace. */
    send_trace(0, 150);
    stop_sink(ETB);
    g_assert_cmpuint(readl(ETB + RWP), >, 0);
    assert_reg(ETB + RRP, readl(ETB + RWP));
    frames = drain_tmc(ETB);
    g_assert_cmpuint(frames->len, ==, SINK_RAM_SIZE);
    assert_newest_trace(frames, 0);
    assert_reg(ETB + STS, STS_STOPPED | STS_FULL | STS_EMPTY);

    /* Full outlasts the disable, but not the next enable. */
    writel(ETB + CTL, 0);
    assert_reg(ETB + STS, STS_STOPPED | STS_FULL);
    start_sink(ETB, FFCR_FORMAT);
    assert_reg(ETB + STS, STS_EMPTY);
}

static void test_tmc_goes_on(void)
{
    const uint32_t start = SINK_RAM_SIZE - 32;
    g_autoptr(GByteArray) frames = NULL;
    uint32_t end;

    /* Full comes at the top of the RAM, though nothing is overwritten. */
    open_paths();
    writel(ETB + RWP, start);
    start_sink(ETB, FFCR_FORMAT);
    send_trace(0, 10);
    stop_sink(ETB);
    assert_reg(ETB + STS, STS_STOPPED | STS_FULL);
    assert_reg(ETB + RRP, start);
    frames = drain_tmc(ETB);
    assert_all_trace(frames, 0);
    end = frames->len - 32;

    writel(ETB + CTL, 0);
    start_sink(ETB, FFCR_FORMAT);
    assert_reg(ETB + RWP, end);
    assert_reg(ETB + RRP, end);

    /* A FIFO starts at the bottom. */
    writel(ETB + CTL, 0);
    writel(ETB + MODE, MODE_SOFTWARE_FIFO);
    start_sink(ETB, FFCR_FORMAT);
    assert_reg(ETB + RWP, 0);
}

static void test_tmc_reads_that_tell_nothing(void)
{
    open_paths();
    start_sink(ETB, FFCR_FORMAT);
    send_trace(0, 10);
    stop_sink(ETB);

    writel(ETB + LAR, 0);
    assert_reg(ETB + RRD, RRD_EMPTY);
    assert_reg(ETB + RRP, 0);
    assert_reg(ETB + LBUFLEVEL, 0);

    writel(ETB + LAR, UNLOCK_KEY);
    assert_reg(ETB + CBUFLEVEL, readl(ETB + RWP) / 4);
    writel(ETB + CTL, 0);
    assert_reg(ETB + CBUFLEVEL, 0);
}

static void test_tmc_trigger_count(void)
{
    open_paths();
    writel(ETB + TRG, 16);
    start_sink(ETB, FFCR_FORMAT);
    qtest_set_irq_in(global_qtest, "/machine/coresight-devices/20005000.etb",
                     "trigger-in", 0, 1);
    send_trace(0, 1);
    assert_reg(ETB + TRG, 12);
    assert_reg(ETB + STS, 0);
    send_trace(0, 10);
    assert_reg(ETB + TRG, 0);
    assert_reg(ETB + STS, STS_TRIGGERED);

    /* A stop clears the count, whether or not it has run. */
    stop_sink(ETB);
    writel(ETB + CTL, 0);
    writel(ETB + TRG, 16);
    start_sink(ETB, FFCR_FORMAT);
    stop_sink(ETB);
    assert_reg(ETB + TRG, 0);
}

/* perf does this when its own buffer has less room. */
static void test_tmc_skip_ahead(void)
{
    g_autoptr(GByteArray) frames = NULL;

    open_paths();
    start_sink(ETB, FFCR_FORMAT);
    send_trace(0, 130);
    stop_sink(ETB);
    writel(ETB + RRP, (readl(ETB + RWP) - 512) % SINK_RAM_SIZE);
    frames = drain_tmc(ETB);
    g_assert_cmpuint(frames->len, ==, 512);
    assert_newest_trace(frames, 0);
}

static void test_tmc_settings_are_fixed(void)
{
    static const uint16_t fixed[] = { RRP, RWP, TRG, MODE, BUFWM };

    open_paths();
    writel(ETB + MODE, MODE_HARDWARE_FIFO);
    assert_guest_error("bad write of 0x2 at offset 0x028");
    writel(ETB + RSZ, 1);
    assert_guest_error("bad write of 0x1 at offset 0x004");

    start_sink(ETB, FFCR_FORMAT);
    for (int i = 0; i < ARRAY_SIZE(fixed); i++) {
        writel(ETB + fixed[i], 0x11);
        assert_guest_error("while capture is enabled");
        assert_reg(ETB + fixed[i], 0);
    }
}

static void test_tmc_ram_access(void)
{
    open_paths();
    writel(ETB + RWP, UINT32_MAX);
    assert_reg(ETB + RWP, SINK_RAM_SIZE - 4);
    writel(ETB + RWD, 0x11223344);
    writel(ETB + RWD, 0x55667788);
    assert_reg(ETB + RWP, 4);

    writel(ETB + RRP, UINT32_MAX);
    assert_reg(ETB + RRD, 0x11223344);
    assert_reg(ETB + RRD, 0x55667788);

    /* While it is disabled, it has no end. */
    assert_reg(ETB + RRD, 0);
    assert_reg(ETB + RRP, 8);
}

static GByteArray *read_words(uint64_t sink, uint32_t count)
{
    GByteArray *bytes = g_byte_array_new();

    g_byte_array_set_size(bytes, count * 4);
    for (int i = 0; i < count; i++) {
        stl_le_p(bytes->data + 4 * i, readl(sink + RRD));
    }
    return bytes;
}

/* Unformatted trace can hold RRD's "empty" value, so go by the level. */
static void test_tmc_bypass(void)
{
    g_autoptr(GByteArray) raw = NULL;
    GByteArray *sent = sent_trace(0);

    open_paths();
    start_sink(ETB, 0);
    send_trace(0, 10);
    stop_sink(ETB);
    raw = read_words(ETB, readl(ETB + CBUFLEVEL));
    append_nibbles(sent, "10 00 00 00 00 00 00 00");
    g_assert_cmpmem(raw->data, raw->len, sent->data, sent->len);
}

static void test_software_fifo(void)
{
    g_autoptr(GByteArray) frames = g_byte_array_new();

    open_paths();
    writel(ETB + MODE, MODE_SOFTWARE_FIFO);
    start_sink(ETB, FFCR_FORMAT);

    /* A reader who keeps up gets several RAMs' worth. */
    for (int round = 0; round < 6; round++) {
        g_autoptr(GByteArray) part = NULL;

        send_trace(0, 60);
        if (round == 5) {
            stop_sink(ETB);
        }
        part = drain_tmc(ETB);
        g_byte_array_append(frames, part->data, part->len);
    }
    assert_all_trace(frames, 0);
}

static void test_software_fifo_overflow(void)
{
    g_autoptr(GByteArray) frames = NULL, kept = NULL;

    open_paths();
    writel(ETB + MODE, MODE_SOFTWARE_FIFO);
    writel(ETB + BUFWM, RAM_WORDS - 7 * 4);
    start_sink(ETB, FFCR_FORMAT);

    /* Full means that no more than the watermark is free. */
    send_trace(0, 9);
    assert_reg(ETB + STS, 0);
    send_trace(0, 1);
    assert_reg(ETB + STS, STS_FULL);

    /* A FIFO keeps the oldest trace. */
    send_trace(0, 200);
    assert_reg(ETB + CBUFLEVEL, RAM_WORDS);
    frames = drain_tmc(ETB);
    kept = deformat(frames, STM0_ID);
    g_assert_cmpmem(kept->data, kept->len, sent_trace(0)->data, 8 * 119);

    assert_reg(ETB + STS, STS_EMPTY);
    assert_reg(ETB + LBUFLEVEL, RAM_WORDS);
    assert_reg(ETB + LBUFLEVEL, 0);
}

/* Linux sets no pointer of a SoC-600 ETB or ETF, so these must rewind too. */
static void test_soc600_ram(void)
{
    restart_board("-global coresight-etb.pid=0xbb9e9 "
                  "-global coresight-etf.pid=0xbb9ea");
    assert_reg(ETB + 0xfe0, 0xe9);
    assert_reg(ETF + 0xfe0, 0xea);
    test_tmc_wrap();
}

static void test_etb10_capture(void)
{
    g_autoptr(GByteArray) frames = NULL;

    assert_reg(ETB10 + RSZ, RAM_WORDS);
    assert_reg(ETB10 + FFSR, FFSR_STOPPED);
    open_paths();

    /* Linux's fill goes right round, and must not look like a wrap. */
    for (int i = 0; i < RAM_WORDS; i++) {
        writel(ETB10 + RWD, 0x1000 + i);
    }
    assert_reg(ETB10 + RWP, 0);
    assert_reg(ETB10 + STS, ETB10_STS_FT_EMPTY);

    start_sink(ETB10, FFCR_FORMAT);
    send_trace(0, 10);
    assert_reg(ETB10 + STS, 0);
    assert_reg(ETB10 + RRD, RRD_EMPTY);
    assert_guest_error("sink-not-ready: RRD at 0x010");
    writel(ETB10 + RWP, 0);
    assert_guest_error("capture-enabled: RWP at 0x018");

    stop_sink(ETB10);
    assert_reg(ETB10 + STS, ETB10_STS_FT_EMPTY | ETB10_STS_ACQ_COMP);
    assert_reg(ETB10 + RWP, TEN_WORDS_SIZE / 4);
    frames = read_words(ETB10, TEN_WORDS_SIZE / 4);
    assert_all_trace(frames, 0);

    /* RRD runs on past the trace. */
    assert_reg(ETB10 + RRD, 0x1000 + TEN_WORDS_SIZE / 4);
    assert_reg(ETB10 + RRP, TEN_WORDS_SIZE / 4 + 1);
}

static void test_etb10_wrap(void)
{
    g_autoptr(GByteArray) frames = NULL;
    uint32_t head;

    open_paths();
    start_sink(ETB10, FFCR_FORMAT);
    send_trace(0, WORDS_TO_LAST_FRAME);
    assert_reg(ETB10 + STS, 0);
    send_trace(0, 1);
    assert_reg(ETB10 + STS, STS_FULL);
    assert_reg(ETB10 + RWP, 0);

    /* A disable alone empties the formatter too. RRP does not move. */
    send_trace(0, 50);
    writel(ETB10 + CTL, 0);
    assert_reg(ETB10 + RRP, 0);
    head = readl(ETB10 + RWP);
    writel(ETB10 + RRP, head);
    frames = read_words(ETB10, RAM_WORDS);
    assert_newest_trace(frames, 0);

    /* An enable clears Full and leaves the pointers to software. */
    start_sink(ETB10, FFCR_FORMAT);
    assert_reg(ETB10 + STS, 0);
    assert_reg(ETB10 + RWP, head);

    writel(ETB10 + CTL, 0);
    writeq(ETB10 + RWP, UINT64_MAX);
    assert_reg(ETB10 + RWP, RAM_WORDS - 1);
    assert_reg(ETB10 + TRG, RAM_WORDS - 1);
}

static void test_tpiu(void)
{
    open_paths();
    assert_reg(TPIU + TPIU_PORT_SIZES, UINT32_MAX);
    assert_reg(TPIU + TPIU_PORT_SIZE, 1);
    assert_reg(TPIU + TPIU_FSCR, 0x40);
    writel(TPIU + TPIU_PORT_SIZE, BIT(15));
    writel(TPIU + TPIU_PORT_SIZE, 3);
    assert_guest_error("bad write of 0x3 at offset 0x004");
    assert_reg(TPIU + TPIU_PORT_SIZE, BIT(15));

    assert_reg(TPIU + TPIU_TEST_PATTERNS, 0);
    writel(TPIU + TPIU_TEST_PATTERN, 1);
    assert_guest_error("bad write of 0x1 at offset 0x204");

    /* It runs from reset until Linux's probe stops it. */
    assert_reg(TPIU + FFSR, 0);
    stop_sink(TPIU);
    writel(TPIU + FFCR, FFCR_FORMAT);
    assert_reg(TPIU + FFSR, 0);
}

/* What a TPIU sends for 40 words, with FFCR set to @format after @early. */
static GByteArray *read_port(uint32_t format, unsigned early)
{
    g_autofree char *path = NULL, *option = NULL;
    char *bytes;
    size_t size;

    close(g_file_open_tmp("coresight-tpiu-XXXXXX", &path, NULL));
    option = g_strdup_printf("-chardev file,id=port,path='%s' "
                             "-global coresight-tpiu.chardev=port", path);
    restart_board(option);
    g_byte_array_set_size(sent_trace(0), 0);
    open_paths();
    writel(TPIU + TPIU_FSCR, 4);
    if (early) {
        send_trace(1, early);
    }
    writel(TPIU + FFCR, format);
    send_trace(0, 40);
    stop_sink(TPIU);

    g_assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    unlink(path);
    return g_byte_array_new_take((uint8_t *)bytes, size);
}

static void test_tpiu_port(void)
{
    g_autoptr(GByteArray) normal = read_port(FFCR_FORMAT, 0);
    g_autoptr(GByteArray) switched = NULL, continuous = NULL;

    assert_all_trace(normal, 0);

    /* Bypassed trace, of less than whole frames, comes first. */
    switched = read_port(FFCR_FORMAT, 1);
    g_byte_array_remove_range(switched, 0, switched->len - normal->len);
    assert_all_trace(switched, 0);

    /* Continuous mode has a sync word before every four frames. */
    continuous = read_port(FFCR_MARK_TRIGGERS, 0);
    for (int at = 0; at < continuous->len; at += 4 * 16) {
        g_assert_cmphex(ldl_le_p(continuous->data + at), ==, 0x7fffffff);
        g_byte_array_remove_range(continuous, at, 4);
    }
    assert_all_trace(continuous, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_board_test("tmc/flush-and-stop", test_tmc_flush_and_stop);
    add_board_test("tmc/wrap", test_tmc_wrap);
    add_board_test("tmc/goes-on", test_tmc_goes_on);
    add_board_test("tmc/reads-that-tell-nothing",
                   test_tmc_reads_that_tell_nothing);
    add_board_test("tmc/trigger-count", test_tmc_trigger_count);
    add_board_test("tmc/skip-ahead", test_tmc_skip_ahead);
    add_board_test("tmc/settings-are-fixed", test_tmc_settings_are_fixed);
    add_board_test("tmc/ram-access", test_tmc_ram_access);
    add_board_test("tmc/bypass", test_tmc_bypass);
    add_board_test("tmc/software-fifo", test_software_fifo);
    add_board_test("tmc/software-fifo-overflow", test_software_fifo_overflow);
    add_board_test("tmc/soc600", test_soc600_ram);
    add_board_test("etb10/capture", test_etb10_capture);
    add_board_test("etb10/wrap", test_etb10_wrap);
    add_board_test("tpiu/registers", test_tpiu);
    add_board_test("tpiu/port", test_tpiu_port);
    return g_test_run();
}
