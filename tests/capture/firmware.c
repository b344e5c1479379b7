/*
 * A program with no trace driver, for the host to capture
 *
 * Its arguments are one of these, and then a number N:
 *
 *   quiet N    N rounds of branches and exceptions on CPU 0
 *   busy N     the same with timer interrupts, on CPU 0 and CPU 2 at once
 *   jumps N    N million indirect calls, which make the most trace
 *   exit N     print through both consoles, and exit with status N
 *   off        power off
 *   spin       never end
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "arm/cpu.h"
#include "tests/exact/workload/workload.h"

#define UART_DATA 0x09000000
#define PSCI_SYSTEM_OFF 0x84000008
#define SECOND_CPU 2
#define TICK 5000

static void quiet_system(uintptr_t rounds)
{
    for (uintptr_t seed = 1; seed <= rounds; seed++) {
        set_context_id(seed);
        branches(seed);
        compute(seed);
        call_at_el0(branches, seed + 1);
        call_at_el0(compute, seed + 1);
#if ARCH_BITS == 64
        /* The ELF file does not tell of code at this address. */
        ((CpuFunction *)((uintptr_t)branches + HIGH_OFFSET))(seed);
#endif
    }
}

static void on_timer(void)
{
    timer_set(TICK);
}

static void whole_system(uintptr_t rounds)
{
    irq_enable(IRQ_VIRTUAL_TIMER, on_timer);
    on_timer();
    irq_unmask();
    quiet_system(rounds);
    asm volatile("wfi");
    irq_mask();
    timer_set(0);
}

static __attribute__((noipa)) void nothing(void)
{
}

static __attribute__((noipa)) void call_often(void (*function)(void))
{
    for (int i = 0; i < 1000000; i++) {
        function();
    }
}

static unsigned number_in(const char *text)
{
    unsigned number = 0;

    for (; *text; text++) {
        if (*text >= '0' && *text <= '9') {
            number = 10 * number + *text - '0';
        }
    }
    return number;
}

int main(void)
{
    const char *line = command_line();
    unsigned n = number_in(line);

    switch (line[0]) {
    case 'q':
        quiet_system(n);
        break;
    case 'b':
        cpu_start(SECOND_CPU, whole_system, n);
        whole_system(n);
        cpu_join(SECOND_CPU);
        break;
    case 'j':
        while (n--) {
            call_often(nothing);
        }
        break;
    case 'e':
        print("[%s]", line);
        write32(UART_DATA, 'U');
        print("\n");
        return n;
    case 'o':
        quiet_system(2);
        psci_call(PSCI_SYSTEM_OFF, 0, 0);
        break;
    default:
        quiet_system(2);
        print("spinning\n");
        for (;;) {
            asm volatile("wfi");
        }
    }
    return 0;
}
