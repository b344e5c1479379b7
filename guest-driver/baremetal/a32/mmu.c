/*
 * AArch32: a flat map in 1 MiB sections
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "arm/cpu.h"

#define SECTION_SHIFT   20
#define SECTION         (2 | 3 << 10)   /* open to every mode */
#define NORMAL          (BIT(2) | BIT(3) | BIT(16))
#define DOMAIN0_CLIENT  1
#define SCTLR_MMU_CACHES (BIT(0) | BIT(2) | BIT(12))

static ALIGNED(16 * KiB) uint32_t sections[4096];

void mmu_enable(void)
{
    if (cpu_number() == 0) {
        for (uint32_t at = 0; at < UNMAPPED_BASE; at += MiB) {
            sections[at >> SECTION_SHIFT] =
                at | SECTION | (at >= RAM_BASE ? NORMAL : 0);
        }
    }
    write_cp15("c2, c0, 0", sections);          /* TTBR0 */
    write_cp15("c3, c0, 0", DOMAIN0_CLIENT);    /* DACR */
    dsb();
    isb();
    write_cp15("c1, c0, 0", read_cp15("c1, c0, 0") | SCTLR_MMU_CACHES);
    isb();
}
