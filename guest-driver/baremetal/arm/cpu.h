/*
 * The Arm CPU and the virt machine around it, in AArch64 and AArch32
 *
 * main() runs on CPU 0 at EL1, with the MMU on and interrupts masked. With
 * secure=on, which needs one CPU, it runs at EL3: in AArch64, with no MMU.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef BAREMETAL_ARM_CPU_H
#define BAREMETAL_ARM_CPU_H

#include "arm/layout.h"
#include "arch.h"               /* from a64/ or a32/ */

static inline void isb(void)
{
    asm volatile("isb" : : : "memory");
}

static inline void dsb(void)
{
    asm volatile("dsb sy" : : : "memory");
}

static inline uint32_t read32(uintptr_t address)
{
    /* volatile, as this is a device's register */
    return *(volatile uint32_t *)address;
}

static inline void write32(uintptr_t address, uint32_t value)
{
    /* volatile, as this is a device's register */
    *(volatile uint32_t *)address = value;
}

/* Semihosting: the -append text, and a file in QEMU's working directory. */
const char *command_line(void);
void write_file(const char *name, const void *data, size_t size);

/* CPUs */
typedef void CpuFunction(uintptr_t argument);

NORETURN void cpu_main(void);
void cpu_entry(void);
#define PSCI_AFFINITY_INFO 0x84000004
uintptr_t psci_call(uint32_t function, uintptr_t a, uintptr_t b);
/* Power @cpu on to run @function. It powers off when that returns. */
void cpu_start(unsigned cpu, CpuFunction *function, uintptr_t argument);
void cpu_join(unsigned cpu);
void call_at_el0(CpuFunction *function, uintptr_t argument);
void el0_finished(void);         /* a label in it */

/*
 * The program's exception handler. It may change the frame; it returns false
 * for an exception that it did not expect, which ends the program.
 */
extern bool (*exception_hook)(ExceptionFrame *frame);
void handle_exception(ExceptionFrame *frame);

/* Interrupts, through a GICv2 */
#define IRQ_VIRTUAL_TIMER 27

void irq_enable(unsigned irq, void (*handler)(void));
void irq_disable(unsigned irq);
bool irq_is_pending(unsigned irq);
void irq_dispatch(void);
/* Sleep for a moment, using the timer. Interrupts must be masked. */
void nap(void);

#endif
