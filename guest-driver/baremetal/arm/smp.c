/*
 * Starting and stopping CPUs, through PSCI
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "arm/cpu.h"

#define PSCI_CPU_OFF        0x84000002
#define PSCI_CPU_ON         0x84000003
#define AFFINITY_OFF        1

ALIGNED(16) uint8_t cpu_stacks[MAX_CPUS][STACK_SIZE];

static struct {
    CpuFunction *function;
    uintptr_t argument;
    bool done;
} jobs[MAX_CPUS];

/* Every CPU comes here from cpu_entry. QEMU's loader has cleared .bss. */
void cpu_main(void)
{
    unsigned cpu = cpu_number();

    mmu_enable();
    if (cpu == 0) {
        exit(main());
    }
    jobs[cpu].function(jobs[cpu].argument);
    __atomic_store_n(&jobs[cpu].done, true, __ATOMIC_RELEASE);
    psci_call(PSCI_CPU_OFF, 0, 0);
    panic("CPU %u did not power off", cpu);
}

void cpu_start(unsigned cpu, CpuFunction *function, uintptr_t argument)
{
    jobs[cpu].function = function;
    jobs[cpu].argument = argument;
    jobs[cpu].done = false;
    dsb();
    if (psci_call(PSCI_CPU_ON, cpu, (uintptr_t)cpu_entry)) {
        panic("cannot start CPU %u", cpu);
    }
}

void cpu_join(unsigned cpu)
{
    /* For a while after CPU_ON, QEMU still reports the CPU as off. */
    while (!__atomic_load_n(&jobs[cpu].done, __ATOMIC_ACQUIRE) ||
           psci_call(PSCI_AFFINITY_INFO, cpu, 0) != AFFINITY_OFF) {
        nap();
    }
}
