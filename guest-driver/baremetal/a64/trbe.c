/*
 * TRBE, the trace buffer that each CPU with ETE has in its own virtual memory
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "a64/trbe.h"

#define MAR_NORMAL_MEMORY 0xff

static void give_to_el1(uintptr_t unused)
{
    write_sysreg(mdcr_el2, read_sysreg(mdcr_el2) | MDCR_E2TB_EL1_OWNS);
}

void trbe_start(uintptr_t base, size_t size, unsigned mode)
{
    if (have_el2 && read_sysreg(currentel) >> 2 == 1) {
        call_at_el2(give_to_el1, 0);
    }
    write_sysreg(TRBBASER_EL1, base);
    write_sysreg(TRBPTR_EL1, base);
    write_sysreg(TRBMAR_EL1, MAR_NORMAL_MEMORY);
    write_sysreg(TRBSR_EL1, 0);
    isb();
    write_sysreg(TRBLIMITR_EL1, (base + size) | mode | TRBE_ENABLE);
    isb();
}

void trbe_drain(void)
{
    asm volatile("hint #18" : : : "memory");    /* TSB CSYNC */
    dsb();
    isb();
}

size_t trbe_stop(void)
{
    trbe_drain();
    write_sysreg(TRBLIMITR_EL1, read_sysreg(TRBLIMITR_EL1) & ~TRBE_ENABLE);
    isb();
    return read_sysreg(TRBPTR_EL1) - read_sysreg(TRBBASER_EL1);
}
