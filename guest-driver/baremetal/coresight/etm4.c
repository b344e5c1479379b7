/*
 * ETMv4 and ETE
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "coresight/etm4.h"

#define ARCHITECTURE_ETE    5
#define SYNC_EVERY_4_KIB    12
#define MAX_POLLS           1000

#if ARCH_BITS == 64

static void allow_el2_trace(uintptr_t unused)
{
    write_sysreg(TRFCR_EL2, TRFCR_E0TRE | TRFCR_EXTRE | TRFCR_EL2_CX);
}

/* A CPU with FEAT_TRF prohibits trace until it is told otherwise. */
static void allow_trace(void)
{
    write_sysreg(oslar_el1, 0);
    if (bits(read_sysreg(id_aa64dfr0_el1), 43, 40)) {
        write_sysreg(TRFCR_EL1, TRFCR_E0TRE | TRFCR_EXTRE | TRFCR_TS_VIRTUAL);
        if (have_el2) {
            call_at_el2(allow_el2_trace, 0);
        }
    }
    isb();
}

#else

static void allow_trace(void)
{
}

uint64_t trace_sysreg_read(unsigned offset)
{
    panic("the trace system registers need AArch64");
}

void trace_sysreg_write(unsigned offset, uint64_t value)
{
    panic("the trace system registers need AArch64");
}

#endif

static bool is_64_bit(unsigned offset)
{
    return offset >= TRCACVR(0) && offset < TRCCIDCCTLR0;
}

uint32_t etm4_read(const CsDevice *etm, unsigned offset)
{
    return etm->base ? cs_read(etm, offset) : trace_sysreg_read(offset);
}

void etm4_write(const CsDevice *etm, unsigned offset, uint64_t value)
{
    if (!etm->base) {
        trace_sysreg_write(offset, value);
        return;
    }
    if (is_64_bit(offset)) {
        cs_write(etm, offset + 4, value >> 32);
    }
    cs_write(etm, offset, value);
}

bool etm4_is_ete(const CsDevice *etm)
{
    return bits(etm4_read(etm, TRCDEVARCH), 15, 12) == ARCHITECTURE_ETE;
}

static void clear_resources(const CsDevice *etm)
{
    uint32_t idr4 = etm4_read(etm, TRCIDR(4));
    uint32_t idr5 = etm4_read(etm, TRCIDR(5));

    for (int n = 0; n < 2 * bits(idr4, 3, 0); n++) {
        etm4_set_address(etm, n, 0);
    }
    for (int n = 2; n < 2 * (bits(idr4, 19, 16) + 1); n++) {
        etm4_write(etm, TRCRSCTLR(n), 0);
    }
    for (int n = 0; n < bits(idr4, 23, 20); n++) {
        etm4_write(etm, TRCSSCCR(n), 0);
        etm4_write(etm, TRCSSCSR(n), 0);
    }
    for (int n = 0; n < bits(idr5, 30, 28); n++) {
        etm4_write(etm, TRCCNTCTLR(n), 0);
    }
    if (bits(idr5, 27, 25)) {
        for (int n = 0; n < bits(idr5, 27, 25) - 1; n++) {
            etm4_write(etm, TRCSEQEVR(n), 0);
        }
        etm4_write(etm, TRCSEQRSTEVR, 0);
        etm4_write(etm, TRCSEQSTR, 0);
    }
}

void etm4_reset(const CsDevice *etm, uint8_t trace_id)
{
    static const uint16_t cleared[] = {
        TRCCONFIGR, TRCEVENTCTL0R, TRCEVENTCTL1R, TRCTSCTLR, TRCBBCTLR,
        TRCVIIECTLR, TRCVISSCTLR, TRCCIDCCTLR0, TRCVMIDCCTLR0,
    };

    if (etm->base) {
        cs_claim(etm);
    }
    /* Otherwise the unit obeys the CPU's OS lock. */
    if (etm4_read(etm, TRCOSLSR) & BIT(3)) {
        etm4_write(etm, TRCOSLAR, 0);
    }
    allow_trace();

    for (size_t i = 0; i < ARRAY_SIZE(cleared); i++) {
        etm4_write(etm, cleared[i], 0);
    }
    clear_resources(etm);
    etm4_write(etm, TRCSYNCPR, SYNC_EVERY_4_KIB);
    etm4_write(etm, TRCCCCTLR, bits(etm4_read(etm, TRCIDR(3)), 11, 0));
    etm4_write(etm, TRCTRACEIDR, trace_id);
    etm4_write(etm, TRCVICTLR, ETM4_ALWAYS | TRCVICTLR_STARTED);
}

void etm4_set_address(const CsDevice *etm, unsigned n, uintptr_t address)
{
    etm4_write(etm, TRCACVR(n), address);
    etm4_write(etm, TRCACATR(n), 0);
}

void etm4_set_range(const CsDevice *etm, unsigned n, uintptr_t first,
                    uintptr_t last)
{
    etm4_set_address(etm, 2 * n, first);
    etm4_set_address(etm, 2 * n + 1, last);
}

static void set_enabled(const CsDevice *etm, bool enabled)
{
    dsb();
    isb();
    etm4_write(etm, TRCPRGCTLR, enabled);
    isb();
    for (int polls = 0;
         (etm4_read(etm, TRCSTATR) & TRCSTATR_IDLE) == enabled; polls++) {
        if (polls == MAX_POLLS) {
            panic("%s: TRCSTATR.IDLE is stuck", fdt_name(etm->node));
        }
    }
}

void etm4_enable(const CsDevice *etm)
{
    set_enabled(etm, true);
}

void etm4_disable(const CsDevice *etm)
{
    set_enabled(etm, false);
}
