/*
 * The IMC engines' registers and clocks, on POWER9 and POWER10
 *
 * No instruction runs here. tests/baremetal/imc covers all that needs one.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/units.h"
#include "tests/qtest/libqtest-single.h"

#define XSCOM_BASE      0x000603fc00000000ull
#define RUN             0xe800000000000000ull
#define STOP            0xe000000000000000ull
#define MS              1000000

#define PAGE            0x2000000
#define FIRST_COUNTER   0x18

#define NEST_COUNTERS   0x180000
#define NEST_STATUS     0x1bfc00
#define NEST_COMMAND    0x1bfc08
#define NEST_SPEED      0x1bfc10
#define NEST_UNITS      0x1bfc18
#define NEST_MODE       0x1bfc20

enum { EVENT_MASK, TRACE_IMC, HTM_MODE, PDBAR, SCOMS };

typedef struct Processor {
    const char *machine;
    int chip_shift;
    uint32_t scom[5][SCOMS];    /* a whole quad, and a core of the next */
    uint32_t homer_bar;
    unsigned clock;
    unsigned scale;
    unsigned nest_clock;
    uint64_t nest_units;
} Processor;

static const Processor processors[] = {
    {
        .machine = "powernv9",
        .chip_shift = 42,
        .scom = {
            { 0x20010aa8, 0x20010aa9, 0x10012200, 0x1001220b },
            { 0x21010aa8, 0x21010aa9, 0x10012300, 0x1001230b },
            { 0x22010aa8, 0x22010aa9, 0x10012600, 0x1001260b },
            { 0x23010aa8, 0x23010aa9, 0x10012700, 0x1001270b },
            { 0x24010aa8, 0x24010aa9, 0x11012200, 0x1101220b },
        },
        .homer_bar = 0x5012b00,
        .clock = 0x88,
        .scale = 512,
        .nest_clock = 0x80,
        .nest_units = 1ull << 63,
    }, {
        .machine = "powernv10",
        .chip_shift = 44,
        .scom = {
            { 0x20028400, 0x20028401, 0x20018680, 0x2001868b },
            { 0x20024400, 0x20024401, 0x20014680, 0x2001468b },
            { 0x20022400, 0x20022401, 0x20012680, 0x2001268b },
            { 0x20021400, 0x20021401, 0x20011680, 0x2001168b },
            { 0x21028400, 0x21028401, 0x21018680, 0x2101868b },
        },
        .homer_bar = 0x1010cda,
        .clock = 0x100,
        .scale = 1,
        .nest_clock = 0x40,
    },
};

static const Processor *cpu;

static void start(const void *processor, const char *options, const char *smp)
{
    cpu = processor;
    global_qtest = qtest_initf("-M %s,%s -smp %s", cpu->machine, options, smp);
}

static uint64_t scom_address(uint64_t chip, uint64_t scom)
{
    return XSCOM_BASE + (chip << cpu->chip_shift) + (scom << 3);
}

static void set(unsigned core, unsigned scom, uint64_t value)
{
    writeq(scom_address(0, cpu->scom[core][scom]), value);
}

static uint64_t ticks(uint64_t page)
{
    return readq(page + FIRST_COUNTER + cpu->clock) * cpu->scale;
}

static uint64_t homer(unsigned chip)
{
    return readq(scom_address(chip, cpu->homer_bar));
}

static void test_scoms(const void *processor)
{
    enum { WRITE, KEPT, CLEARED };

    start(processor, "imc=on", "10,sockets=2,cores=5");

    /* Every core of every chip has its own four, and reset clears them. */
    for (int pass = WRITE; pass <= CLEARED; pass++) {
        if (pass == CLEARED) {
            qtest_system_reset(global_qtest);
        }
        for (unsigned i = 0; i < 2 * 5 * SCOMS; i++) {
            uint64_t address = scom_address(i % 2,
                                            cpu->scom[i / 2 % 5][i / 10]);
            uint64_t value = 0x0101010101010101 * (i + 1);

            if (pass == WRITE) {
                g_assert_cmphex(readq(address), ==, 0);
                writeq(address, value);
            }
            g_assert_cmphex(readq(address), ==, pass == CLEARED ? 0 : value);
        }
    }
    qtest_end();
}

static void test_off(const void *processor)
{
    start(processor, "imc=off", "1");

    /* The SCOMs are not there, and HOMER is outside RAM and blank. */
    set(0, TRACE_IMC, 0x1234);
    g_assert_cmphex(readq(scom_address(0, cpu->scom[0][TRACE_IMC])), ==, 0);
    g_assert_cmphex(homer(0), >, 1 * TiB);
    g_assert_cmphex(readq(homer(0) + NEST_STATUS), ==, 0);
    qtest_end();
}

static void test_core_clock(const void *processor)
{
    start(processor, "imc=on", "4,cores=2,threads=2");

    /* PDBAR ignores its low bits. Nothing counts until HTM_MODE says so. */
    set(0, PDBAR, PAGE | 0x1fff);
    set(1, PDBAR, 2 * PAGE);
    clock_step(80 * MS);
    g_assert_cmpuint(ticks(PAGE), ==, 0);

    /* A sleeping core posts 32 MHz, once however many threads it has. */
    set(0, HTM_MODE, RUN);
    clock_step(80 * MS);
    g_assert_cmpuint(ticks(PAGE), ==, 80 * 32000);
    g_assert_cmpuint(ticks(2 * PAGE), ==, 0);

    /* A stop posts at once, and is final. */
    clock_step(2 * MS);
    set(0, HTM_MODE, STOP);
    g_assert_cmpuint(ticks(PAGE), ==, 82 * 32000);
    clock_step(80 * MS);
    g_assert_cmpuint(ticks(PAGE), ==, 82 * 32000);

    /* A new PDBAR splits the count where it is written. */
    set(0, HTM_MODE, RUN);
    clock_step(2 * MS);
    set(0, PDBAR, 3 * PAGE);
    clock_step(4 * MS);
    set(0, HTM_MODE, STOP);
    g_assert_cmpuint(ticks(PAGE), ==, 84 * 32000);
    g_assert_cmpuint(ticks(3 * PAGE), ==, 4 * 32000);

    /* Reset stops the engine. */
    set(0, HTM_MODE, RUN);
    qtest_system_reset(global_qtest);
    clock_step(80 * MS);
    g_assert_cmpuint(ticks(3 * PAGE), ==, 4 * 32000);
    qtest_end();
}

static void test_bad_pdbar(const void *processor)
{
    uint64_t before;

    start(processor, "imc=on", "1");
    before = ticks(0);

    /* None, a hole, a device, and RAM with a device in it: nothing changes. */
    set(0, HTM_MODE, RUN);
    clock_step(20 * MS);
    set(0, PDBAR, 1 * TiB);
    clock_step(20 * MS);
    set(0, PDBAR, scom_address(0, cpu->scom[0][HTM_MODE]));
    clock_step(20 * MS);
    set(0, PDBAR, homer(0) + NEST_COUNTERS);
    clock_step(20 * MS);
    set(0, PDBAR, PAGE);
    clock_step(20 * MS);

    g_assert_cmpuint(ticks(0), ==, before);
    g_assert_cmpuint(ticks(homer(0) + NEST_COUNTERS), ==, 0);
    g_assert_cmpuint(ticks(PAGE), ==, 20 * 32000);
    qtest_end();
}

static void test_big_core(const void *processor)
{
    start(processor, "imc=on,big-core=on", "2,threads=2");

    /* As skiboot does it: one page for both halves, and either half's SCOM. */
    set(0, PDBAR, PAGE);
    set(1, PDBAR, PAGE);
    set(1, HTM_MODE, RUN);
    clock_step(20 * MS);
    set(0, HTM_MODE, STOP);
    clock_step(20 * MS);
    g_assert_cmpuint(ticks(PAGE), ==, 20 * 32000);

    /* The half that stays keeps the page's clock going. */
    set(0, HTM_MODE, RUN);
    set(0, PDBAR, 0);
    clock_step(20 * MS);
    set(0, HTM_MODE, STOP);
    g_assert_cmpuint(ticks(PAGE), ==, 40 * 32000);
    qtest_end();
}

static uint64_t nest_cycles(uint64_t base)
{
    return readq(base + NEST_COUNTERS + cpu->nest_clock) * 256;
}

static void test_nest(const void *processor)
{
    uint64_t base, other;

    start(processor, "imc=on", "2,sockets=2");
    base = homer(0);
    other = homer(1);

    /* HOMER is in RAM, where Linux can map it, and the microcode runs. */
    g_assert_cmphex(base, ==, 1 * GiB - 4 * MiB);
    g_assert_cmphex(other, ==, 1 * GiB - 8 * MiB);
    g_assert_cmpuint(readq(base + NEST_STATUS), ==, 1);
    g_assert_cmphex(readq(base + NEST_UNITS), ==, cpu->nest_units);

    /* The clock is 1 GHz, collected every 128 us. */
    clock_step(127999);
    g_assert_cmpuint(nest_cycles(base), ==, 0);
    clock_step(1);
    g_assert_cmpuint(nest_cycles(base), ==, 128000);

    /* A pause holds this chip's count, and a resume goes on from it. */
    writeq(base + NEST_COMMAND, 2);
    g_assert_cmpuint(readq(base + NEST_STATUS), ==, 2);
    clock_step(128000);
    g_assert_cmpuint(nest_cycles(base), ==, 128000);
    g_assert_cmpuint(nest_cycles(other), ==, 256000);
    writeq(base + NEST_COMMAND, 1);
    clock_step(128000);
    g_assert_cmpuint(readq(base + NEST_STATUS), ==, 1);
    g_assert_cmpuint(nest_cycles(base), ==, 256000);

    /* Command 3 clears. Speed 3 collects every 4 ms. */
    writeq(base + NEST_COMMAND, 3);
    writeq(base + NEST_SPEED, 3);
    clock_step(7 * MS);
    g_assert_cmpuint(nest_cycles(base), ==, 4 * MS);

    /* Nonsense and writes to the microcode's words change nothing. */
    writeq(base + NEST_COMMAND, 99);
    writeq(base + NEST_SPEED, 8);
    writeq(base + NEST_STATUS, 2);
    writeq(base + NEST_UNITS, -1);
    writeq(base + NEST_COUNTERS + cpu->nest_clock, 0);
    clock_step(1 * MS);
    g_assert_cmpuint(nest_cycles(base), ==, 8 * MS);
    g_assert_cmphex(readq(base + NEST_UNITS), ==, cpu->nest_units);

    /* It is memory, so any size of access works. */
    writeq(base + NEST_MODE, 0x0102030405060708);
    writew(base + NEST_MODE + 2, 0xaabb);
    g_assert_cmphex(readl(base + NEST_MODE), ==, 0x0102aabb);
    g_assert_cmphex(readb(base + NEST_MODE + 6), ==, 7);

    writeq(base + NEST_COMMAND, 2);
    qtest_system_reset(global_qtest);
    g_assert_cmpuint(readq(base + NEST_STATUS), ==, 1);
    g_assert_cmpuint(nest_cycles(base), ==, 0);
    qtest_end();
}

static void set_fault(const char *command)
{
    qtest_qmp_assert_success(global_qtest, "{'execute': %s, 'arguments': "
                             "{'fault': 'dead-microcode', 'device': 'nest0'}}",
                             command);
}

static void test_dead_microcode(const void *processor)
{
    uint64_t base, other;

    start(processor, "imc=on -device trace-fault,fault=dead-microcode,"
          "device=nest0", "2,sockets=2");
    base = homer(0);
    other = homer(1);

    /* Dead from the start, it leaves this chip's control block blank. */
    writeq(base + NEST_COMMAND, 1);
    clock_step(128000);
    g_assert_cmpuint(readq(base + NEST_STATUS), ==, 0);
    g_assert_cmphex(readq(base + NEST_UNITS), ==, 0);
    g_assert_cmpuint(nest_cycles(base), ==, 0);
    g_assert_cmpuint(nest_cycles(other), ==, 128000);

    set_fault("trace-fault-clear");
    clock_step(128000);
    g_assert_cmpuint(readq(base + NEST_STATUS), ==, 1);
    g_assert_cmpuint(nest_cycles(base), ==, 128000);

    /* Dying later, it freezes the count, and a command waits for its return. */
    set_fault("trace-fault-arm");
    clock_step(128000);
    writeq(base + NEST_COMMAND, 2);
    g_assert_cmpuint(readq(base + NEST_STATUS), ==, 1);
    g_assert_cmpuint(nest_cycles(base), ==, 128000);
    set_fault("trace-fault-clear");
    g_assert_cmpuint(readq(base + NEST_STATUS), ==, 2);
    qtest_end();
}

static void add(const Processor *processor, const char *name,
                GTestDataFunc test)
{
    g_autofree char *path = g_strdup_printf("imc/%s/%s", processor->machine,
                                            name);

    qtest_add_data_func(path, processor, test);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);

    for (int i = 0; i < ARRAY_SIZE(processors); i++) {
        add(&processors[i], "scoms", test_scoms);
        add(&processors[i], "off", test_off);
        add(&processors[i], "core-clock", test_core_clock);
        add(&processors[i], "bad-pdbar", test_bad_pdbar);
        add(&processors[i], "big-core", test_big_core);
        add(&processors[i], "nest", test_nest);
        add(&processors[i], "dead-microcode", test_dead_microcode);
    }
    return g_test_run();
}
