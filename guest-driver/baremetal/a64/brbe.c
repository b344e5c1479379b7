/*
 * BRBE, which keeps a CPU's last branches, and the PMU that freezes it
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "a64/brbe.h"

static void give_to_el1(uintptr_t unused)
{
    uint64_t registers = HDFGXTR_NOT_BRBE_CONTROL | HDFGXTR_NOT_BRBE_DATA;

    write_sysreg(HDFGRTR_EL2, registers | HDFGRTR_NOT_BRBE_ID);
    write_sysreg(HDFGWTR_EL2, registers);
    write_sysreg(HFGITR_EL2, HFGITR_NOT_BRB_INJ | HFGITR_NOT_BRB_IALL);
}

unsigned brbe_open(void)
{
    if (!bits(read_sysreg(id_aa64dfr0_el1), 55, 52)) {
        return 0;
    }
    if (have_el2) {
        call_at_el2(give_to_el1, 0);
    }
    return bits(read_sysreg(BRBIDR0_EL1), 7, 0);
}

void brbe_read(uint64_t *words, unsigned depth)
{
    for (unsigned bank = 0; bank * BRBE_BANK_RECORDS < depth; bank++) {
        brbe_pause(bank);
        /* Each MRS to x1 has its record's number in CRm and op2. */
        asm volatile(".set n, 0; .rept 32; .irp field, 0, 1, 2;"
                     ".inst 0xd5318001 | (n & 15) << 8 | n >> 4 << 7 |"
                     "      \\field << 5;"
                     "str x1, [%0], #8;"
                     ".endr; .set n, n + 1; .endr"
                     : "+r"(words) : : "x1", "memory");
    }
}

void pmu_start(uint32_t type)
{
    write_sysreg(pmevtyper0_el0, type);
    asm volatile("msr pmevcntr0_el0, xzr");
    write_sysreg(pmovsclr_el0, 1);
    write_sysreg(pmintenset_el1, 1);
    write_sysreg(pmcntenset_el0, 1);
    write_sysreg(pmcr_el0, 1);
    isb();
}
