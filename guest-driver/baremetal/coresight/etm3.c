/*
 * ETMv3.5 and PTM
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "coresight/etm3.h"

#define ETMSR_PROGRAMMING   BIT(1)
#define ETMPDCR_POWER_UP    BIT(3)
#define ETMACTR_EXECUTE     1
#define ARCHITECTURE_PTM    3
#define SYNC_PERIOD         1024

bool etm3_is_ptm(const CsDevice *etm)
{
    return bits(cs_read(etm, ETMIDR), 11, 8) == ARCHITECTURE_PTM;
}

void etm3_reset(const CsDevice *etm, uint8_t trace_id)
{
    cs_claim(etm);
    cs_write(etm, ETMPDCR, ETMPDCR_POWER_UP);
    cs_write(etm, ETMOSLAR, 0);
    cs_write(etm, ETMCR, ETMCR_PROGRAMMING | ETMCR_ENABLE);
    cs_wait(etm, ETMSR, ETMSR_PROGRAMMING, ETMSR_PROGRAMMING);

    cs_write(etm, ETMSR, 0);
    cs_write(etm, ETMTRIGGER, ETM3_NEVER);
    cs_write(etm, ETMTSEVR, ETM3_NEVER);
    cs_write(etm, ETMTSSCR, 0);
    /* Trace always, and exclude no range. */
    cs_write(etm, ETMTEEVR, ETM3_ALWAYS);
    cs_write(etm, ETMTECR1, ETMTECR1_EXCLUDE);
    cs_write(etm, ETMSYNCFR, SYNC_PERIOD);
    cs_write(etm, ETMTRACEIDR, trace_id);
}

void etm3_add_options(const CsDevice *etm, uint32_t etmcr_bits)
{
    cs_write(etm, ETMCR, cs_read(etm, ETMCR) | etmcr_bits);
}

void etm3_set_address(const CsDevice *etm, unsigned n, uintptr_t address)
{
    cs_write(etm, ETMACVR(n), address);
    cs_write(etm, ETMACTR(n), ETMACTR_EXECUTE);
}

void etm3_set_range(const CsDevice *etm, unsigned n, uintptr_t first,
                    uintptr_t end)
{
    etm3_set_address(etm, 2 * n, first);
    etm3_set_address(etm, 2 * n + 1, end);
}

void etm3_enable(const CsDevice *etm)
{
    cs_write(etm, ETMCR, cs_read(etm, ETMCR) & ~ETMCR_PROGRAMMING);
    isb();
    cs_wait(etm, ETMSR, ETMSR_PROGRAMMING, 0);
}

void etm3_disable(const CsDevice *etm)
{
    isb();
    etm3_add_options(etm, ETMCR_PROGRAMMING);
    isb();
    cs_wait(etm, ETMSR, ETMSR_PROGRAMMING, ETMSR_PROGRAMMING);
}
