/*
 * The bare-metal runtime itself: formats, exception levels, CPUs, interrupts
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "arm/cpu.h"

static unsigned ran_on;
static uintptr_t received;
static bool interrupted;

static void note(uintptr_t argument)
{
    received = argument;
}

static void note_cpu(uintptr_t argument)
{
    ran_on = cpu_number();
    call_at_el0(note, argument);
}

static void on_timer(void)
{
    timer_set(0);
    interrupted = true;
}

int main(void)
{
    char text[40];

    format(text, sizeof(text), "%d %u %04x %llx %s%%", -12, 34, 0xab,
           0x123456789ull, "z");
    tap_check(!strcmp(text, "-12 34 00ab 123456789 z%"), "format: %s", text);
    tap_check(!strcmp(command_line(), "two words"), "the command line arrives");

    for (int round = 1; round <= 2; round++) {
        cpu_start(1, note_cpu, round);
        cpu_join(1);
        tap_check(ran_on == 1 && received == round, "CPU 1 runs a job at EL0");
    }

    irq_enable(IRQ_VIRTUAL_TIMER, on_timer);
    timer_set(1000);
    while (!interrupted) {
        asm volatile("wfi");
        irq_unmask();
        isb();
        irq_mask();
    }
    tap_check(!irq_is_pending(IRQ_VIRTUAL_TIMER), "the timer's IRQ is served");
    return tap_finish();
}
