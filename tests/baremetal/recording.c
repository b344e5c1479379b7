/*
 * Recording trace on bare metal, for exact-check to judge
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "coresight/etm3.h"
#include "coresight/etm4.h"
#include "recording.h"

#define FIRST_TRACE_ID 0x10

static ALIGNED(4 * KiB) uint8_t buffer[32 * MiB];
static char options[2 * KiB];
static size_t options_size;
static bool options_locked;
static unsigned recording_count, ready_cpus;
static size_t cpu_buffer_size;

void expect(const char *pattern, ...)
{
    va_list args;

    while (__atomic_test_and_set(&options_locked, __ATOMIC_ACQUIRE)) {
        continue;
    }
    va_start(args, pattern);
    options_size += vformat(options + options_size,
                            sizeof(options) - options_size - 1, pattern, args);
    va_end(args);
    options[options_size++] = '\n';
    __atomic_clear(&options_locked, __ATOMIC_RELEASE);
}

void set_options(const CsDevice *unit, uintptr_t chosen)
{
    static const struct {
        uint32_t etm4, etm3;
    } option_bits[] = {
        { TRCCONFIGR_CYCLE_COUNTS, ETMCR_CYCLE_COUNTS },
        { TRCCONFIGR_TIMESTAMPS, ETMCR_TIMESTAMPS },
        { TRCCONFIGR_CONTEXT_ID, ETMCR_CONTEXT_ID },
        { TRCCONFIGR_RETURN_STACK, ETMCR_RETURN_STACK },
        { TRCCONFIGR_BROADCAST, ETMCR_BROADCAST },
    };

    if (unit->kind == CS_ETM3 && !etm3_is_ptm(unit)) {
        chosen &= ~OPTION_RETURN_STACK;
    }
    for (size_t i = 0; i < ARRAY_SIZE(option_bits); i++) {
        if (!(chosen & BIT(i))) {
            continue;
        } else if (unit->kind == CS_ETM3) {
            etm3_add_options(unit, option_bits[i].etm3);
        } else {
            etm4_write(unit, TRCCONFIGR,
                       etm4_read(unit, TRCCONFIGR) | option_bits[i].etm4);
        }
    }
}

/* The decoder is set up from what the registers read back. */
static void describe(const CsDevice *unit)
{
    if (unit->kind == CS_ETM3) {
        expect("--unit=%u,%x,%x,%x,%x", unit->cpu, cs_read(unit, ETMTRACEIDR),
               cs_read(unit, ETMCR), cs_read(unit, ETMCCER),
               cs_read(unit, ETMIDR));
        expect("--threshold=1");
        return;
    }
    expect("--unit=%u,%x,%x,%x,%x,%x,%x,%x", unit->cpu,
           etm4_read(unit, TRCTRACEIDR), etm4_read(unit, TRCCONFIGR),
           etm4_read(unit, TRCIDR(0)), etm4_read(unit, TRCIDR(1)),
           etm4_read(unit, TRCIDR(2)), etm4_read(unit, TRCIDR8),
           etm4_read(unit, TRCDEVARCH));
    expect("--threshold=%u", etm4_read(unit, TRCCCCTLR));
}

static void record_on_cpu(uintptr_t opaque)
{
    const Recording *recording = (const Recording *)opaque;
    unsigned cpu = cpu_number();
    const CsDevice *unit = cs_trace_unit(cpu);
    bool etm3 = unit->kind == CS_ETM3;

    (etm3 ? etm3_reset : etm4_reset)(unit, FIRST_TRACE_ID + cpu);
    if (recording->configure) {
        recording->configure(unit, recording->setting);
    }
    describe(unit);
    if (recording->cpu_buffer) {
        recording->cpu_buffer->start(buffer, sizeof(buffer));
    }
    __atomic_or_fetch(&ready_cpus, BIT(cpu), __ATOMIC_SEQ_CST);
    while (__atomic_load_n(&ready_cpus, __ATOMIC_SEQ_CST) != recording->cpus) {
        nap();
    }

    (etm3 ? etm3_enable : etm4_enable)(unit);
    MARK(MARK_TRACE_BEGIN);
    recording->run(recording->argument);
    MARK(MARK_TRACE_END);
    (etm3 ? etm3_disable : etm4_disable)(unit);

    /* The checker would find this in the trace of a unit that is still on. */
    compute(0);
    if (recording->cpu_buffer) {
        cpu_buffer_size = recording->cpu_buffer->stop();
    }
}

static void run_cpus(const Recording *recording)
{
    ready_cpus = 0;
    MARK(MARK_LIST_ON);
    for (unsigned cpu = MAX_CPUS; cpu-- > 0;) {
        if (!(recording->cpus & BIT(cpu))) {
            continue;
        } else if (cpu) {
            cpu_start(cpu, record_on_cpu, (uintptr_t)recording);
        } else {
            record_on_cpu((uintptr_t)recording);
        }
    }
    for (unsigned cpu = 1; cpu < MAX_CPUS; cpu++) {
        if (recording->cpus & BIT(cpu)) {
            cpu_join(cpu);
        }
    }
    MARK(MARK_LIST_OFF);
}

static void set_paths(const Recording *recording, CsDevice *sink,
                      void (*set)(CsDevice *, CsDevice *))
{
    for (unsigned cpu = 0; cpu < MAX_CPUS; cpu++) {
        if (recording->cpus & BIT(cpu)) {
            set(cs_trace_unit(cpu), sink);
        }
    }
}

static size_t run_with_sink(const Recording *recording)
{
    CsDevice *sink = recording->sink ?: cs_find(CS_ETR, 0) ?:
                     cs_find(CS_ETB10, 0);
    bool wrapped;
    size_t size;

    cs_sink_start(sink, buffer, sizeof(buffer));
    set_paths(recording, sink, cs_path_enable);
    run_cpus(recording);
    set_paths(recording, sink, cs_path_disable);
    size = cs_sink_stop(sink, &wrapped);
    if (wrapped) {
        panic("%s: the sink overflowed", recording->title);
    }
    return size;
}

void record(const Recording *recording)
{
    static char text[sizeof(options) + 256];
    unsigned number = ++recording_count;
    uint64_t start = timer_count() - recording->clock_offset;
    char name[32];
    size_t size;

    if (recording->cpu_buffer) {
        run_cpus(recording);
        size = cpu_buffer_size;
    } else {
        size = run_with_sink(recording);
    }
    format(name, sizeof(name), "%u.trace", number);
    write_file(name, buffer, size);

    expect("--%s=%s", recording->cpu_buffer ? "packets" : "frames", name);
    expect("--list=list.%u\n--edges=near", number);
    expect("--clock=%llu-%llu", (unsigned long long)start,
           (unsigned long long)(timer_count() - recording->clock_offset));
    options[options_size] = '\0';
    options_size = 0;
    format(name, sizeof(name), "%u.args", number);
    write_file(name, text,
               format(text, sizeof(text), "%s\n%s", recording->title, options));
}

int finish_recordings(void)
{
    tap_check(recording_count > 0, "%u recordings are made", recording_count);
    return tap_finish();
}
