/*
 * What is particular to AArch32
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef BAREMETAL_A32_ARCH_H
#define BAREMETAL_A32_ARCH_H

#include "lib/runtime.h"

#define ARCH_BITS 32

#define read_cp15(operands) ({                                      \
    uint32_t value_;                                                \
    asm volatile("mrc p15, 0, %0, " operands : "=r"(value_));       \
    value_;                                                         \
})

#define write_cp15(operands, value)                                 \
    asm volatile("mcr p15, 0, %0, " operands                        \
                 : : "r"((uint32_t)(value)) : "memory")

#define PSR_THUMB BIT(5)

enum {
    VECTOR_UNDEFINED = 0x04,
    VECTOR_SVC = 0x08,
    VECTOR_PREFETCH_ABORT = 0x0c,
    VECTOR_DATA_ABORT = 0x10,
    VECTOR_IRQ = 0x18,
};

/* start.S knows this layout. */
typedef struct ExceptionFrame {
    uint32_t vector;            /* the offset from VBAR */
    uint32_t r[5];
    uint32_t ip;
    uint32_t lr;                /* of Supervisor mode */
    uint32_t pc;                /* past the instruction if it is undefined */
    uint32_t psr;
} ExceptionFrame;

void mmu_enable(void);
/* libgcc calls this on a division by zero. */
int raise(int signal);

static inline unsigned cpu_number(void)
{
    return bits(read_cp15("c0, c0, 5"), 7, 0);
}

static inline void irq_unmask(void)
{
    asm volatile("cpsie i" : : : "memory");
}

static inline void irq_mask(void)
{
    asm volatile("cpsid i" : : : "memory");
}

static inline uint64_t timer_count(void)
{
    uint64_t count;

    asm volatile("mrrc p15, 1, %Q0, %R0, c14" : "=r"(count));
    return count;
}

/* Raise IRQ_VIRTUAL_TIMER after @ticks, or never if that is 0. */
static inline void timer_set(uint32_t ticks)
{
    write_cp15("c14, c3, 0", ticks);
    write_cp15("c14, c3, 1", ticks != 0);
}

static inline void set_context_id(uint32_t id)
{
    asm volatile("mcr p15, 0, %0, c13, c0, 1; isb" : : "r"(id));
}

static inline intptr_t semihost_call(uintptr_t operation, uintptr_t *block)
{
    register uintptr_t r0 asm("r0") = operation;
    register uintptr_t *r1 asm("r1") = block;

    asm volatile("svc #0xab" : "+r"(r0) : "r"(r1) : "memory");
    return r0;
}

#endif
