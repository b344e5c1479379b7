/*
 * TRBE: its modes, interrupt, trigger, translation and ownership
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "a64/trbe.h"
#include "coresight/etm4.h"
#include "recording.h"

#define PAGES           2
#define SIZE            (PAGES * PAGE_SIZE)
#define UNTOUCHED       0xee
/* Visits to the probe that make far less trace than a page, and far more. */
#define LITTLE          20
#define PLENTY          20000
#define TRIGGER_BYTES   1024
#define SCATTERED_PAGES 512

/* RAM that EL1 maps read-only, and addresses with nothing behind them */
#define READ_ONLY_RAM   (CODE_BASE + MiB)
#define BEYOND_RAM      0x70000000
#define BEYOND_STAGE_2  0x80000000

#define TRBSR_ABORT     BIT(18)
#define STOPPED_BY(class, code) \
    ((class) << 26 | (code) | TRBSR_STOPPED | TRBSR_IRQ)
#define FILLED          (STOPPED_BY(0, 1) | TRBSR_WRAPPED)
#define STAGE_1_FAULT   0x24ull
#define STAGE_2_FAULT   0x25ull
#define TRANSLATION(level) (0x04 + (level))
#define PERMISSION(level) (0x0c + (level))

static ALIGNED(PAGE_SIZE) uint8_t memory[SIZE + PAGE_SIZE];
static ALIGNED(PAGE_SIZE) uint8_t pages[SCATTERED_PAGES][PAGE_SIZE];
static const CsDevice *etm;
static unsigned interrupts;

#define BASE ((uintptr_t)memory)

static bool starts_with_sync(const void *trace)
{
    static const uint8_t sync[] = { [11] = 0x80, 0x01 };

    return !memcmp(trace, sync, sizeof(sync));
}

static size_t touched(const uint8_t *bytes, size_t size)
{
    while (size && bytes[size - 1] == UNTOUCHED) {
        size--;
    }
    return size;
}

static void trace_probe(uintptr_t rounds)
{
    etm4_enable(etm);
    probe(rounds);
    etm4_disable(etm);
}

/* Returns where the write pointer ends up. */
static size_t capture(uintptr_t base, unsigned mode, uintptr_t rounds)
{
    memset(memory, UNTOUCHED, sizeof(memory));
    trbe_start(base, SIZE, mode);
    trace_probe(rounds);
    return trbe_stop();
}

static uint64_t status(void)
{
    return read_sysreg(TRBSR_EL1);
}

static void test_fill(void)
{
    size_t size = capture(BASE, TRBE_FILL, LITTLE);

    tap_check(starts_with_sync(memory), "trace starts at the base, unframed");
    tap_check(size > LITTLE && size == touched(memory, sizeof(memory)),
              "TRBPTR_EL1 follows the last byte");
    tap_equal(status(), 0, "a buffer with room has no status");
    tap_check(!irq_is_pending(IRQ_TRBE), "and no interrupt");

    tap_equal(capture(BASE, TRBE_FILL, PLENTY), 0,
              "fill mode leaves the pointer at the base");
    tap_equal(status(), FILLED, "and stops");
    tap_equal(touched(memory, sizeof(memory)), SIZE, "exactly at the limit");
    tap_check(starts_with_sync(memory), "with the oldest trace intact");
    tap_check(irq_is_pending(IRQ_TRBE), "the interrupt is raised");
    write_sysreg(TRBSR_EL1, 0);
    isb();
    tap_check(!irq_is_pending(IRQ_TRBE), "until TRBSR_EL1.IRQ is cleared");

    memset(memory, UNTOUCHED, sizeof(memory));
    trace_probe(LITTLE);
    trbe_drain();
    tap_equal(touched(memory, SIZE), 0, "a disabled buffer takes nothing");
}

static void test_wrap(void)
{
    capture(BASE, TRBE_WRAP, PLENTY);
    tap_equal(status() & ~0xffff, TRBSR_WRAPPED | TRBSR_IRQ,
              "wrap mode interrupts and goes on");
    tap_check(!starts_with_sync(memory), "over the oldest trace");
    tap_equal(touched(memory, sizeof(memory)), SIZE, "and within the limit");

    capture(BASE, TRBE_CIRCULAR, PLENTY);
    tap_equal(status(), TRBSR_WRAPPED, "circular mode wraps silently");
    tap_check(!irq_is_pending(IRQ_TRBE), "with no interrupt");
    tap_equal(touched(memory, sizeof(memory)), SIZE, "and within the limit");
}

/* As Linux does, restart the buffer without touching the trace unit. */
static void on_buffer_full(void)
{
    trbe_stop();
    if (status() == FILLED && starts_with_sync(memory)) {
        interrupts++;
    } else {
        panic("a buffer ended with 0x%lx, or did not start in sync", status());
    }
    trbe_start(BASE, SIZE, TRBE_FILL);
}

static void test_restart(void)
{
    irq_enable(IRQ_TRBE, on_buffer_full);
    trbe_start(BASE, SIZE, TRBE_FILL);
    irq_unmask();
    trace_probe(PLENTY);
    irq_mask();
    trbe_stop();
    irq_disable(IRQ_TRBE);
    tap_check(interrupts >= 5, "each restarted buffer begins in sync");
}

/* The trigger is event 0, here at the first instruction in probe(). */
static size_t capture_with_trigger(unsigned mode)
{
    etm4_set_address(etm, 0, (uintptr_t)probe_a);
    etm4_write(etm, TRCRSCTLR(2), ETM4_ADDRESS(0));
    etm4_write(etm, TRCEVENTCTL0R, 2);
    etm4_write(etm, TRCEVENTCTL1R, TRCEVENTCTL1R_ATB);
    write_sysreg(TRBTRG_EL1, TRIGGER_BYTES);
    return capture(BASE, TRBE_CIRCULAR | mode, PLENTY);
}

static void test_trigger(void)
{
    size_t size = capture_with_trigger(TRBE_TRIGGER_STOP);

    tap_equal(status(), STOPPED_BY(0, 2) | TRBSR_TRIGGERED,
              "a trigger stops the buffer");
    tap_check(size >= TRIGGER_BYTES && size < TRIGGER_BYTES + 100,
              "after TRBTRG_EL1 more bytes (at %zu)", size);
    tap_equal(read_sysreg(TRBTRG_EL1), 0, "which has counted down");

    capture_with_trigger(TRBE_TRIGGER_IRQ);
    tap_equal(status() & ~0xffff, TRBSR_TRIGGERED | TRBSR_WRAPPED | TRBSR_IRQ,
              "a trigger may only interrupt");
    capture_with_trigger(TRBE_TRIGGER_IGNORE);
    tap_equal(status() & ~TRBSR_TRIGGERED, TRBSR_WRAPPED, "or be ignored");
    etm4_write(etm, TRCEVENTCTL0R, 0);
}

static void test_fault(const char *what, uintptr_t physical, PageAccess access,
                       uint64_t expected)
{
    mmu_map_page(0, BASE, PAGE_WRITABLE);
    mmu_map_page(1, physical, access);
    tap_equal(capture(WINDOW_BASE, TRBE_FILL, PLENTY), PAGE_SIZE,
              "the pointer stops at %s", what);
    tap_equal(status(), expected, "with its syndrome");
    tap_equal(touched(memory, sizeof(memory)), PAGE_SIZE,
              "and only the page before is written");
}

/* One level-1 table, which maps the devices and RAM and nothing above. */
static void toggle_stage_2(uintptr_t unused)
{
    static ALIGNED(PAGE_SIZE) uint64_t table[512] = { 0x4c1, RAM_BASE | 0x7fd };

    write_sysreg(vtcr_el2, BIT(31) | 2 << 16 | 1 << 6 | 25);
    write_sysreg(vttbr_el2, table);
    write_sysreg(hcr_el2, read_sysreg(hcr_el2) ^ HCR_VM);
    asm volatile("isb; tlbi alle1; dsb sy; isb");
}

static void test_translation(void)
{
    test_fault("an absent page", 0, PAGE_ABSENT,
               STOPPED_BY(STAGE_1_FAULT, TRANSLATION(3)));
    test_fault("a read-only page", BASE + PAGE_SIZE, PAGE_READ_ONLY,
               STOPPED_BY(STAGE_1_FAULT, PERMISSION(3)));
    call_at_el2(toggle_stage_2, 0);
    test_fault("a hole in stage 2", BEYOND_STAGE_2, PAGE_WRITABLE,
               STOPPED_BY(STAGE_2_FAULT, TRANSLATION(1)));
    call_at_el2(toggle_stage_2, 0);

    capture(BEYOND_RAM, TRBE_FILL, LITTLE);
    tap_equal(status() & (TRBSR_ABORT | TRBSR_STOPPED | TRBSR_IRQ),
              TRBSR_ABORT | TRBSR_STOPPED | TRBSR_IRQ,
              "a buffer outside RAM is an external abort");

    capture(READ_ONLY_RAM, TRBE_FILL, LITTLE);
    tap_equal(status(), STOPPED_BY(STAGE_1_FAULT, PERMISSION(2)),
              "EL1's buffer obeys EL1's tables");
    capture(READ_ONLY_RAM, TRBE_FILL | TRBE_PHYSICAL, LITTLE);
    tap_check(!status() && starts_with_sync((void *)READ_ONLY_RAM),
              "unless its addresses are physical");
}

static void start_at_el2(uintptr_t base)
{
    write_sysreg(mdcr_el2, read_sysreg(mdcr_el2) & ~MDCR_E2TB_MASK);
    trbe_start(base, 256 * PAGE_SIZE, TRBE_FILL);
}

static void stop_at_el2(uintptr_t size)
{
    *(size_t *)size = trbe_stop();
}

static uint8_t *destination;

/* EL2 has its MMU off, so it can write where EL1 cannot. */
static void start_host_buffer(void *buffer, size_t size)
{
    destination = buffer;
    call_at_el2(start_at_el2, READ_ONLY_RAM);
}

static size_t stop_host_buffer(void)
{
    size_t size;

    call_at_el2(stop_at_el2, (uintptr_t)&size);
    memcpy(destination, (void *)READ_ONLY_RAM, size);
    return size;
}

static void start_flat_buffer(void *buffer, size_t size)
{
    trbe_start((uintptr_t)buffer, size, TRBE_FILL);
}

static void start_scattered_buffer(void *buffer, size_t size)
{
    destination = buffer;
    for (unsigned page = 0; page < SCATTERED_PAGES; page++) {
        mmu_map_page(page, (uintptr_t)pages[page * 37 % SCATTERED_PAGES],
                     PAGE_WRITABLE);
    }
    trbe_start(WINDOW_BASE, sizeof(pages), TRBE_FILL);
}

static size_t stop_scattered_buffer(void)
{
    size_t size = trbe_stop();

    memcpy(destination, (void *)WINDOW_BASE, size);
    return size;
}

static void record_into(const char *title, CpuBuffer buffer, unsigned levels,
                        unsigned rounds)
{
    expect("--levels=%u\n--at-least=instructions=%u", levels, rounds * 25000);
    record(&(Recording) {
        title, BIT(0), .cpu_buffer = &buffer,
        .configure = set_options, .setting = OPTION_CONTEXT | OPTION_TIMESTAMPS,
        .run = whole_system, .argument = rounds,
    });
}

int main(void)
{
    cs_probe();
    etm = cs_trace_unit(0);
    etm4_reset(etm, 0x10);

    test_fill();
    test_wrap();
    test_restart();
    test_trigger();
    test_translation();

    record_into("EL1's buffer is exact, and holds nothing of EL2",
                (CpuBuffer) { start_flat_buffer, trbe_stop }, 3, 400);
    record_into("so is one in scattered pages that EL0 cannot write",
                (CpuBuffer) { start_scattered_buffer, stop_scattered_buffer },
                3, 10);
    record_into("EL2's buffer uses EL2's addresses, and holds every level",
                (CpuBuffer) { start_host_buffer, stop_host_buffer }, 7, 10);
    return finish_recordings();
}
