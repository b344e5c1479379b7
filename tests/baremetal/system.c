/*
 * Work that takes a CPU through all its states
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "recording.h"

#define SHORTEST_TICK   2000
#define TICK_SPREAD     8192

uintptr_t first_round;

static void on_timer(void)
{
    timer_set(SHORTEST_TICK + timer_count() % TICK_SPREAD);
}

static void run_round(uintptr_t seed)
{
    set_context_id(seed * 0x01010101);
    branches(seed);
    compute(seed);
    system_round(seed);
    call_at_el0(branches, seed + 1);
    call_at_el0(compute, seed + 1);
}

void quiet_system(uintptr_t rounds)
{
    exception_hook = system_exception;
    for (uintptr_t round = first_round; round < first_round + rounds; round++) {
        run_round(round * MAX_CPUS + cpu_number() + round / 2);
    }
}

void whole_system(uintptr_t rounds)
{
    irq_enable(IRQ_VIRTUAL_TIMER, on_timer);
    on_timer();
    irq_unmask();
    quiet_system(rounds);
    /* However busy the host is, some interrupts arrive. */
    for (int i = 0; i < 10; i++) {
        asm volatile("wfi");
    }
    irq_mask();
    timer_set(0);
}
