/*
 * What is particular to AArch64
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef BAREMETAL_A64_ARCH_H
#define BAREMETAL_A64_ARCH_H

#include "lib/runtime.h"

#define ARCH_BITS 64

#define STRINGIFY(name) #name

#define read_sysreg(name) ({                                        \
    uint64_t value_;                                                \
    asm volatile("mrs %0, " STRINGIFY(name) : "=r"(value_) : : "memory"); \
    value_;                                                         \
})

#define write_sysreg(name, value)                                   \
    asm volatile("msr " STRINGIFY(name) ", %0"                      \
                 : : "r"((uint64_t)(value)) : "memory")

/* Exception classes, in ESR_ELx[31:26] */
enum {
    EC_UNKNOWN = 0x00,
    EC_BRANCH_TARGET = 0x0d,
    EC_SVC = 0x15,
    EC_HVC = 0x16,
    EC_SMC = 0x17,
    EC_SYSTEM_REGISTER = 0x18,
    EC_INSTRUCTION_ABORT_LOWER = 0x20,
    EC_INSTRUCTION_ABORT = 0x21,
    EC_PC_ALIGNMENT = 0x22,
};

#define HCR_VM          BIT(0)
#define HCR_TGE         BIT(27)
#define HCR_E2H         BIT(34)
#define CONTEXTIDR_EL2  s3_4_c13_c0_1

/* vectors.S knows this layout. */
typedef struct ExceptionFrame {
    uint64_t x[31];
    uint64_t pc;
    uint64_t pstate;
    uint64_t syndrome;
    uint64_t vector;            /* the offset from VBAR_ELx */
    uint64_t level;             /* that took the exception */
} ExceptionFrame;

static inline unsigned exception_class(const ExceptionFrame *frame)
{
    return bits(frame->syndrome, 31, 26);
}

/* With virtualization=on. EL2 runs with its MMU off. */
extern bool have_el2;
void call_at_el2(void (*function)(uintptr_t), uintptr_t argument);
void el2_called(void);           /* a label in it */

/*
 * Beside the flat map, the code appears again in pages that BTI guards, and
 * everything appears again in the upper half of the address space.
 */
#define GUARDED_OFFSET  0xc0000000
#define HIGH_OFFSET     0xffffff8000000000

/* The 512 pages from WINDOW_BASE map what mmu_map_page() says. */
#define WINDOW_BASE     0x80000000
#define PAGE_SIZE       4096

typedef enum PageAccess {
    PAGE_ABSENT,
    PAGE_READ_ONLY,
    PAGE_WRITABLE,
} PageAccess;

void mmu_enable(void);
void mmu_map_page(unsigned page, uintptr_t physical, PageAccess access);

static inline unsigned cpu_number(void)
{
    return bits(read_sysreg(mpidr_el1), 7, 0);
}

static inline void irq_unmask(void)
{
    asm volatile("msr daifclr, #2" : : : "memory");
}

static inline void irq_mask(void)
{
    asm volatile("msr daifset, #2" : : : "memory");
}

static inline uint64_t timer_count(void)
{
    return read_sysreg(cntvct_el0);
}

/* Raise IRQ_VIRTUAL_TIMER after @ticks, or never if that is 0. */
static inline void timer_set(uint32_t ticks)
{
    write_sysreg(cntv_tval_el0, ticks);
    write_sysreg(cntv_ctl_el0, ticks != 0);
}

static inline void set_context_id(uint32_t id)
{
    asm volatile("msr contextidr_el1, %x0; isb" : : "r"((uint64_t)id));
}

static inline intptr_t semihost_call(uintptr_t operation, uintptr_t *block)
{
    register uintptr_t x0 asm("x0") = operation;
    register uintptr_t *x1 asm("x1") = block;

    asm volatile("hlt #0xf000" : "+r"(x0) : "r"(x1) : "memory");
    return x0;
}

#endif
