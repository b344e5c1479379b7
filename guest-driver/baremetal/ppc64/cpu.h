/*
 * The PowerNV runtime: big-endian, in hypervisor real mode
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef BAREMETAL_PPC64_CPU_H
#define BAREMETAL_PPC64_CPU_H

#include "lib/runtime.h"
#include "ppc64/defs.h"

/* IBM numbers bits from the most significant. */
#define PPC_BIT(n)  BIT(63 - (n))

#define MSR_SF      PPC_BIT(0)
#define MSR_HV      PPC_BIT(3)
#define MSR_PR      PPC_BIT(49)

#define mfspr(spr) ({                                                   \
    uint64_t value_;                                                    \
    asm volatile("mfspr %0, %1" : "=r"(value_) : "i"(spr) : "memory");  \
    value_;                                                             \
})

#define mtspr(spr, value) \
    asm volatile("mtspr %0, %1" : : "i"(spr), "r"((uint64_t)(value)) : "memory")

static inline bool is_power10(void)
{
    return mfspr(SPR_PVR) >> 16 == 0x80;
}

/* The run latch says that the thread is not idle. */
static inline void set_run_latch(bool on)
{
    mtspr(SPR_CTRL, on);
}

#define LPC_IO_BASE 0x00060300d0010000ull
#define UART_PORT   0x3f8
#define UART_BASE   (LPC_IO_BASE + UART_PORT)

uint64_t xscom_read(unsigned chip, uint32_t address);
void xscom_write(unsigned chip, uint32_t address, uint64_t value);

/* Stop the thread for about a millisecond. */
void nap(void);

/* main() runs on PIR 0. These run a function on another, and wait for it. */
void thread_call(unsigned pir, void (*function)(void *), void *argument);
void thread_wait(unsigned pir);

/* Map the first GiB to itself for every privilege; user mode needs that. */
void mmu_init(void);

/* Called from start.S */
NORETURN void thread_start(unsigned pir);
NORETURN void unexpected_interrupt(unsigned vector, uint64_t srr0);

#endif
