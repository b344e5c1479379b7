/*
 * The trace system registers, their traps and FEAT_TRF, on ETMv4 or ETE
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "a64/trbe.h"
#include "attempt.h"
#include "coresight/etm4.h"

#define CPACR_TTA       BIT(28)
#define CPTR_EL2_TTA    BIT(20)
#define MDCR_TTRF       BIT(19)
#define TRFCR_EL12      s3_5_c1_c2_1
#define TRBIDR_PROHIBITED BIT(4)

#define TRCEXTINSELR(n) (0x120 + 4 * (n))

static const CsDevice *etm;

static void read_unit(uintptr_t offset)
{
    result = trace_sysreg_read(offset);
}

static void clear_unit(uintptr_t offset)
{
    trace_sysreg_write(offset, 0);
}

READER(read_trfcr_el1, TRFCR_EL1)
READER(read_trfcr_el12, TRFCR_EL12)
READER(read_trfcr_el2, TRFCR_EL2)
READER(read_trbptr, TRBPTR_EL1)
READER(read_trbidr, TRBIDR_EL1)
TOGGLER(toggle_trfcr_el1, TRFCR_EL1)
TOGGLER(toggle_cpacr, cpacr_el1)
TOGGLER(toggle_cptr, cptr_el2)
TOGGLER(toggle_mdcr, mdcr_el2)
TOGGLER(toggle_hcr, hcr_el2)

static void test_identity(bool ete)
{
    uint64_t dfr0 = read_sysreg(id_aa64dfr0_el1);

    tap_equal(bits(dfr0, 7, 4), 1, "ID_AA64DFR0_EL1 has TraceVer");
    tap_equal(bits(dfr0, 43, 40), 1, "ID_AA64DFR0_EL1 has TraceFilt");
    tap_equal(bits(dfr0, 47, 44), ete, "TraceBuffer comes with ETE");
    tap_equal(etm4_read(etm, TRCDEVARCH) & 0xfff0ffff,
              ete ? 0x47705a13 : 0x47704a13, "TRCDEVARCH");
    tap_equal(read_sysreg(TRFCR_EL1), 0, "trace is prohibited at reset");
    tap_equal(etm4_read(etm, TRCOSLSR), ete ? 0x12 : 0x0a,
              "the OS lock, the CPU's for ETE, is set at reset");
}

static void test_storage(void)
{
    static const struct {
        unsigned offset;
        uint64_t value;
    } registers[] = {
        { TRCEVENTCTL0R, 0x05040302 }, { TRCEVENTCTL1R, 0xa },
        { TRCTSCTLR, 0x83 }, { TRCSYNCPR, 9 }, { TRCCCCTLR, 0xabc },
        { TRCBBCTLR, 0x105 }, { TRCTRACEIDR, 0x5a }, { TRCVICTLR, 0x500207 },
        { TRCVIIECTLR, 0x60009 }, { TRCVISSCTLR, 0x810042 },
        { TRCSEQEVR(2), 0x0203 }, { TRCSEQRSTEVR, 4 }, { TRCSEQSTR, 2 },
        { TRCCNTRLDVR(1), 0xfedc }, { TRCCNTCTLR(1), 0x30405 },
        { TRCCNTVR(1), 0x1234 }, { TRCRSCTLR(15), 0x150003 },
        { TRCSSCCR(0), 0x1010001 }, { TRCACVR(0), 0xffff876543210000 },
        { TRCACVR(7), 0x0000123456789abc }, { TRCACATR(7), 0x3004 },
        { TRCCIDCVR(0), 0xdeadbeef }, { TRCVMIDCVR(0), 0x89abcdef },
        { TRCCIDCCTLR0, 5 }, { TRCVMIDCCTLR0, 9 },
    };

    /* All the writes come first, so that two names for one register show. */
    for (size_t i = 0; i < ARRAY_SIZE(registers); i++) {
        trace_sysreg_write(registers[i].offset, registers[i].value);
    }
    for (size_t i = 0; i < ARRAY_SIZE(registers); i++) {
        tap_equal(trace_sysreg_read(registers[i].offset), registers[i].value,
                  "register 0x%03x holds its value", registers[i].offset);
    }
    cpu_start(1, read_unit, TRCCIDCVR(0));
    cpu_join(1);
    tap_equal(result, 0, "another CPU has registers of its own");

    etm4_write(etm, TRCCLAIMSET, 3);
    etm4_write(etm, TRCCLAIMCLR, 1);
    tap_equal(etm4_read(etm, TRCCLAIMCLR), 2, "claim tags set and clear");
}

static void test_enabling(void)
{
    etm4_reset(etm, 0x10);
    etm4_enable(etm);
    etm4_write(etm, TRCTRACEIDR, 0x11);
    tap_equal(etm4_read(etm, TRCTRACEIDR), 0x10,
              "an enabled unit keeps its configuration");
    if (etm4_is_ete(etm)) {
        write_sysreg(oslar_el1, 1);
    } else {
        etm4_write(etm, TRCOSLAR, 1);
    }
    isb();
    tap_equal(etm4_read(etm, TRCSTATR), 3, "the OS lock makes it idle");
    etm4_disable(etm);
}

static void test_undefined(void)
{
    unsigned odd = 0;

    tap_equal(attempt(0, read_unit, TRCIDR(0)), UNDEFINED(1),
              "EL0 has no trace registers");
    tap_equal(attempt(0, read_trfcr_el1, 0), UNDEFINED(1), "EL0 has no TRFCR");
    tap_equal(attempt(1, read_trfcr_el2, 0), UNDEFINED(1),
              "EL1 has no TRFCR_EL2");
    tap_equal(attempt(1, clear_unit, TRCIDR(0)), UNDEFINED(1),
              "an ID register cannot be written");
    tap_equal(attempt(1, read_unit, TRCACVR(2 * bits(
                  etm4_read(etm, TRCIDR(4)), 3, 0))), UNDEFINED(1),
              "there are no more comparators than TRCIDR4 says");
    for (unsigned n = 0; n < 4 && etm4_is_ete(etm); n++) {
        tap_equal(attempt(1, read_unit, TRCEXTINSELR(n)),
                  n < bits(etm4_read(etm, TRCIDR(5)), 11, 9) ? ALLOWED
                                                             : UNDEFINED(1),
                  "TRCEXTINSELR%u is there if TRCIDR5 says so", n);
    }

    for (unsigned offset = 0; offset < 4 * KiB; offset += 4) {
        odd += (attempt(1, read_unit, offset) ?: UNDEFINED(1)) != UNDEFINED(1);
        odd += (attempt(1, clear_unit, offset) ?: UNDEFINED(1)) != UNDEFINED(1);
    }
    tap_equal(odd, 0, "every encoding either works or is undefined");
}

static void test_unit_traps(void)
{
    toggle_cpacr(CPACR_TTA);
    tap_equal(attempt(1, read_unit, TRCIDR(0)), TRAPPED(1),
              "CPACR_EL1.TTA traps a read");
    /* op0 2, op2 7, op1 1, CRn 0, x0, CRm 8, a read */
    tap_equal(bits(syndrome, 24, 0), 0x2e4011, "with the right syndrome");
    tap_equal(attempt(1, clear_unit, TRCCONFIGR), TRAPPED(1), "and a write");
    tap_equal(attempt(1, read_trfcr_el1, 0), ALLOWED, "but not TRFCR_EL1");
    tap_equal(attempt(2, read_unit, TRCIDR(0)), ALLOWED, "and not at EL2");

    call_at_el2(toggle_cptr, CPTR_EL2_TTA);
    tap_equal(attempt(1, read_unit, TRCIDR(0)), TRAPPED(1),
              "it comes before CPTR_EL2.TTA");
    toggle_cpacr(CPACR_TTA);
    tap_equal(attempt(1, read_unit, TRCIDR(0)), TRAPPED(2),
              "CPTR_EL2.TTA traps EL1");
    tap_equal(attempt(2, read_unit, TRCIDR(0)), TRAPPED(2), "and EL2");

    call_at_el2(toggle_hcr, HCR_E2H);
    call_at_el2(toggle_cptr, CPTR_EL2_TTA);
    call_at_el2(toggle_cptr, CPACR_TTA);
    tap_equal(attempt(1, read_unit, TRCIDR(0)), TRAPPED(2),
              "with VHE, TTA is bit 28 of CPTR_EL2");
    call_at_el2(toggle_cptr, CPACR_TTA);
    call_at_el2(toggle_hcr, HCR_E2H);
    tap_equal(attempt(1, read_unit, TRCIDR(0)), ALLOWED, "the traps clear");
}

static void test_trfcr(void)
{
    uint64_t guest = read_sysreg(TRFCR_EL1), host;

    call_at_el2(toggle_mdcr, MDCR_TTRF);
    tap_equal(attempt(1, read_trfcr_el1, 0), TRAPPED(2),
              "MDCR_EL2.TTRF traps TRFCR_EL1");
    tap_equal(attempt(1, read_unit, TRCIDR(0)), ALLOWED, "but not the unit");
    tap_equal(attempt(2, read_trfcr_el1, 0), ALLOWED, "and not at EL2");
    call_at_el2(toggle_mdcr, MDCR_TTRF);

    tap_equal(attempt(2, read_trfcr_el12, 0), UNDEFINED(2),
              "TRFCR_EL12 needs VHE");
    call_at_el2(read_trfcr_el2, 0);
    host = result;
    call_at_el2(toggle_hcr, HCR_E2H);
    call_at_el2(toggle_trfcr_el1, TRFCR_EXTRE);
    call_at_el2(read_trfcr_el2, 0);
    tap_equal(result, host ^ TRFCR_EXTRE,
              "with VHE, EL2's TRFCR_EL1 is TRFCR_EL2");
    call_at_el2(read_trfcr_el12, 0);
    tap_equal(result, guest, "and TRFCR_EL12 is the guest's");
    call_at_el2(toggle_hcr, HCR_E2H);
}

static void test_buffer_traps(void)
{
    tap_equal(attempt(1, read_trbptr, 0), TRAPPED(2),
              "while EL2 owns the buffer, EL1's accesses trap");
    tap_equal(attempt(2, read_trbptr, 0), ALLOWED, "and EL2's do not");
    tap_check(attempt(1, read_trbidr, 0) == ALLOWED &&
              (result & TRBIDR_PROHIBITED), "TRBIDR_EL1.P tells EL1 so");
    tap_check(attempt(2, read_trbidr, 0) == ALLOWED &&
              !(result & TRBIDR_PROHIBITED), "and is clear at EL2");

    call_at_el2(toggle_mdcr, MDCR_E2TB_EL1_TRAPPED);
    tap_equal(attempt(1, read_trbptr, 0), TRAPPED(2), "E2TB=2 still traps");
    call_at_el2(toggle_mdcr, MDCR_E2TB_EL1_TRAPPED ^ MDCR_E2TB_EL1_OWNS);
    tap_equal(attempt(1, read_trbptr, 0), ALLOWED, "E2TB=3 does not");
    tap_check(attempt(1, read_trbidr, 0) == ALLOWED &&
              !(result & TRBIDR_PROHIBITED), "and clears TRBIDR_EL1.P");
    tap_equal(attempt(0, read_trbptr, 0), UNDEFINED(1), "EL0 has no buffer");
}

int main(void)
{
    bool ete = !strcmp(command_line(), "ete");

    cs_probe();
    etm = cs_trace_unit(0);
    exception_hook = note_exception;

    test_identity(ete);
    etm4_reset(etm, 0x10);
    test_storage();
    test_enabling();
    test_undefined();
    test_unit_traps();
    test_trfcr();
    if (ete) {
        test_buffer_traps();
    } else {
        tap_equal(attempt(2, read_trbptr, 0), UNDEFINED(2), "there is no TRBE");
    }
    return tap_finish();
}
