/*
 * AArch64: the page tables of EL1 and EL0, with a 39-bit address space
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "arm/cpu.h"

#define ENTRIES         512
#define LEVEL1_SHIFT    30
#define LEVEL2_SHIFT    21

#define BLOCK           (BIT(10) | 1)   /* with the access flag */
#define PAGE            (BIT(10) | 3)
#define TABLE           3
#define NORMAL          (BIT(2) | BIT(9) | BIT(8))
#define EL0_ACCESS      BIT(6)
#define READ_ONLY       BIT(7)
#define GUARDED         BIT(50)

#define MAIR_DEVICE_NORMAL 0xff00
/* 39 bits and 4 KiB pages in both halves; 40-bit physical addresses */
#define TCR_VALUE       (25 | 25 << 16 | 2ull << 30 | 2ull << 32)
#define SCTLR_MMU_CACHES (BIT(0) | BIT(2) | BIT(12))

static ALIGNED(PAGE_SIZE) uint64_t top[ENTRIES], ram[ENTRIES];
static ALIGNED(PAGE_SIZE) uint64_t window[ENTRIES], window_pages[ENTRIES];

static void build_tables(void)
{
    for (uint64_t i = 0; i < ENTRIES; i++) {
        uint64_t address = RAM_BASE + (i << LEVEL2_SHIFT);

        ram[i] = address | BLOCK | NORMAL | EL0_ACCESS |
                 (address == CODE_BASE ? READ_ONLY : 0);
    }
    window[0] = (uintptr_t)window_pages | TABLE;

    top[0] = BLOCK;
    top[RAM_BASE >> LEVEL1_SHIFT] = (uintptr_t)ram | TABLE;
    top[WINDOW_BASE >> LEVEL1_SHIFT] = (uintptr_t)window | TABLE;
    top[((uint64_t)RAM_BASE + GUARDED_OFFSET) >> LEVEL1_SHIFT] =
        RAM_BASE | BLOCK | NORMAL | EL0_ACCESS | READ_ONLY | GUARDED;
}

void mmu_enable(void)
{
    if (cpu_number() == 0) {
        build_tables();
    }
    write_sysreg(mair_el1, MAIR_DEVICE_NORMAL);
    write_sysreg(tcr_el1, TCR_VALUE);
    write_sysreg(ttbr0_el1, top);
    write_sysreg(ttbr1_el1, top);
    dsb();
    isb();
    write_sysreg(sctlr_el1, read_sysreg(sctlr_el1) | SCTLR_MMU_CACHES);
    isb();
}

void mmu_map_page(unsigned page, uintptr_t physical, PageAccess access)
{
    window_pages[page] = access == PAGE_ABSENT ? 0 :
        physical | PAGE | NORMAL | (access == PAGE_READ_ONLY ? READ_ONLY : 0);
    dsb();
    asm volatile("tlbi vmalle1is");
    dsb();
    isb();
}
