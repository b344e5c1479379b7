/*
 * Two CPUs write to the STM while they are traced into the same sink
 *
 * The file stm.CPU has a line for each write: the channel, the size in bits,
 * the data, its mark and timestamp options, and the counter before and after.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "coresight/stm.h"
#include "recording.h"

#define STM_TRACE_ID    0x20
#define SYNC_BYTES      512
#define WRITES          400

typedef struct Write {
    unsigned channel, options, size;
    uint64_t data, before, after;
} Write;

static Stm stm;
static Write writes[2][WRITES];

static void write_and_work(uintptr_t unused)
{
    static const uint16_t channels[] = { 0, 1, 1, 0xff, 0x100, 0x1234, 0xffff };
    uint64_t random = cpu_number();

    for (int i = 0; i < WRITES; i++) {
        Write *w = &writes[cpu_number()][i];

        random = random * 6364136223846793005 + 1442695040888963407;
        w->channel = channels[bits(random, 63, 48) % ARRAY_SIZE(channels)];
        w->options = bits(random, 47, 40) & (STM_TIMESTAMPED | STM_MARKED);
        w->size = 1 << bits(random, 39, 38);
        w->data = bits(random, 8 * w->size - 1, 0);
        w->before = timer_count();
        stm_write(&stm, w->channel, w->options, w->data, w->size);
        w->after = timer_count();
        for (int n = 0; n < 4; n++) {
            branches(random >> n);
        }
    }
}

static void save_writes(unsigned cpu)
{
    static char text[WRITES * 80];
    char name[16];
    size_t size = 0;

    for (const Write *w = writes[cpu]; w < writes[cpu] + WRITES; w++) {
        size += format(text + size, sizeof(text) - size,
                       "%u %u %lx %u %u %lu %lu\n", w->channel, w->size * 8,
                       w->data, !!(w->options & STM_MARKED),
                       !!(w->options & STM_TIMESTAMPED), w->before, w->after);
    }
    format(name, sizeof(name), "stm.%u", cpu);
    write_file(name, text, size);
}

int main(void)
{
    CsDevice *source, *sink;

    cs_probe();
    source = cs_find(CS_STM, 0);
    sink = cs_find(CS_ETR, 0);

    /* The STM sends nothing before its first write. */
    cs_path_enable(source, sink);
    stm = stm_enable(source, STM_TRACE_ID, SYNC_BYTES);
    tap_equal(stm.channels, 65536, "the STM has all its channels");

    expect("--at-least=cpus=2\n--at-least=instructions=100000");
    record(&(Recording) {
        "ETM trace among the STM's is exact", BIT(0) | BIT(1), sink,
        .run = write_and_work,
    });
    stm_disable(&stm);
    cs_path_disable(source, sink);

    save_writes(0);
    save_writes(1);
    return finish_recordings();
}
