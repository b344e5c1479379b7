/*
 * SPE, which samples a CPU's instructions into its own virtual memory
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "a64/spe.h"

unsigned spe_version(void)
{
    return bits(read_sysreg(id_aa64dfr0_el1), 35, 32);
}

static void set_owner(uintptr_t owner)
{
    write_sysreg(mdcr_el2,
                 (read_sysreg(mdcr_el2) & ~MDCR_E2PB_EL1_OWNS) | owner);
}

void spe_open(uintptr_t base, size_t size)
{
    if (read_sysreg(currentel) >> 2 == 2) {
        set_owner(0);
    } else if (have_el2) {
        call_at_el2(set_owner, MDCR_E2PB_EL1_OWNS);
    }
    write_sysreg(PMBPTR_EL1, base);
    write_sysreg(PMBSR_EL1, 0);
    write_sysreg(PMBLIMITR_EL1, (base + size) | PMBLIMITR_ENABLE);
    isb();
}

void spe_drain(void)
{
    asm volatile("hint #17" : : : "memory");    /* PSB CSYNC */
    dsb();
    isb();
}

uintptr_t spe_close(void)
{
    spe_drain();
    write_sysreg(PMBLIMITR_EL1, 0);
    isb();
    return read_sysreg(PMBPTR_EL1);
}
