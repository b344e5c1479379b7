/*
 * What a TRBE does with a fault or a property that the command line names
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "a64/trbe.h"
#include "coresight/etm4.h"
#include "recording.h"

#define UNTOUCHED 0xee
#define IGNORE_PACKET 0x70
#define LITTLE 20
#define PLENTY 20000

static ALIGNED(PAGE_SIZE) uint8_t memory[2 * PAGE_SIZE];
static const CsDevice *etm;

static bool starts_with_sync(void)
{
    static const uint8_t sync[] = { [11] = 0x80, 0x01 };

    return !memcmp(memory, sync, sizeof(sync));
}

static size_t touched(void)
{
    size_t size = sizeof(memory);

    while (size && memory[size - 1] == UNTOUCHED) {
        size--;
    }
    return size;
}

static void start_buffer(void)
{
    memset(memory, UNTOUCHED, sizeof(memory));
    trbe_start((uintptr_t)memory, PAGE_SIZE, TRBE_FILL);
}

static size_t capture(uintptr_t rounds)
{
    start_buffer();
    etm4_enable(etm);
    probe(rounds);
    etm4_disable(etm);
    return trbe_stop();
}

static void test_errata(void)
{
    tap_equal(capture(PLENTY), 192, "the pointer goes on from the base");
    tap_check(!starts_with_sync(), "over the oldest trace");
    tap_equal(touched(), PAGE_SIZE + 64, "and trace lands beyond the limit");
    capture(LITTLE);
    tap_check(starts_with_sync() && touched() < PAGE_SIZE,
              "a buffer that does not fill is whole");
}

static void test_alignment(void)
{
    size_t size = capture(LITTLE);

    tap_equal(bits(read_sysreg(TRBIDR_EL1), 3, 0), 8, "TRBIDR_EL1.Align");
    tap_equal(size, 256, "a drained buffer's pointer is aligned");
    tap_equal(memory[size - 1], IGNORE_PACKET, "by Ignore packets");
}

static void test_restart(void)
{
    etm4_enable(etm);
    start_buffer();
    probe(LITTLE);
    tap_check(trbe_stop() && !starts_with_sync(), "a restart brings no sync");
}

static void test_slow(void)
{
    size_t drained;

    start_buffer();
    etm4_enable(etm);
    probe(LITTLE);
    tap_equal(read_sysreg(TRBPTR_EL1), (uintptr_t)memory,
              "trace is not written without a TSB CSYNC");
    trbe_drain();
    tap_check(starts_with_sync(), "it is with one");

    drained = touched();
    probe(LITTLE);
    write_sysreg(TRBLIMITR_EL1, 0);
    trbe_drain();
    tap_equal(touched(), drained, "what comes between that and a disable is "
              "lost");
}

int main(void)
{
    const char *job = command_line();

    cs_probe();
    etm = cs_trace_unit(0);
    etm4_reset(etm, 0x10);
    (*job == 'e' ? test_errata : *job == 'a' ? test_alignment :
     *job == 'r' ? test_restart : test_slow)();
    return tap_finish();
}
