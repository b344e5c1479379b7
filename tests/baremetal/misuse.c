/*
 * Break rules, at known instructions
 *
 * The file "expected" gets a line for each: the rule and the address of the
 * instruction that breaks it.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "a64/trbe.h"
#include "coresight/etm4.h"
#include "coresight/stm.h"

#define TRACE_ID    0x10
#define SINK_CTL    0x020
#define SINK_DBALO  0x118
#define STMTCSR     0xe80

static ALIGNED(4 * KiB) uint8_t buffer[MiB];
static char expected[KiB];
static size_t expected_size;

static void expect(const char *rule, uintptr_t pc)
{
    expected_size += format(expected + expected_size,
                            sizeof(expected) - expected_size, "%s 0x%lx\n",
                            rule, pc);
}

/* The instruction is in the middle of a block, where the PC is not stored. */
#define BREAK_RULE(rule, instruction, ...) do {                         \
    uintptr_t pc;                                                       \
    asm volatile("adr %0, 0f; nop; 0: " instruction "; nop"             \
                 : "=&r"(pc)                                            \
                 : __VA_ARGS__                                          \
                 : "memory");                                           \
    expect(rule, pc);                                                   \
} while (0)

#define BREAK_BY_WRITE(rule, dev, offset, value) \
    BREAK_RULE(rule, "str %w1, [%2]", "r"(value), "r"((dev)->base + (offset)))

static void misuse_trace_unit(const CsDevice *etm)
{
    etm4_reset(etm, TRACE_ID);
    if (etm->base) {
        etm4_enable(etm);
        BREAK_BY_WRITE("unit-not-idle", etm, TRCSYNCPR, 8);
    } else {
        etm4_write(etm, TRCSYNCPR, 8);
        BREAK_RULE("missing-isb", "msr trcprgctlr, %1", "r"(1ul));
        BREAK_RULE("missing-isb", "mrs xzr, trcstatr", "i"(0));
        etm4_enable(etm);
        BREAK_RULE("unit-not-idle", "msr trcsyncpr, %1", "r"(8ul));
    }
}

#define TEXT(name) #name
#define BREAK_BY_MSR(rule, name, value) \
    BREAK_RULE(rule, "msr " TEXT(name) ", %1", "r"((uint64_t)(value)))

/* Its pointer must be a multiple of 64. */
static void misuse_trace_buffer(const CsDevice *etm)
{
    uintptr_t base = (uintptr_t)buffer, limit = base + sizeof(buffer);

    trbe_start(base, sizeof(buffer), TRBE_FILL);
    etm4_reset(etm, TRACE_ID);
    etm4_enable(etm);
    BREAK_BY_MSR("capture-enabled", TRBPTR_EL1, base);
    BREAK_BY_MSR("capture-enabled", TRBLIMITR_EL1, base | TRBE_ENABLE);
    etm4_disable(etm);

    write_sysreg(TRBLIMITR_EL1, limit);
    BREAK_BY_MSR("missing-isb", TRBSR_EL1, 0);
    isb();
    BREAK_RULE("missing-tsb", "mrs xzr, s3_0_c9_c11_1", "i"(0));
    asm volatile("hint #18");           /* TSB CSYNC, but no DSB */
    BREAK_RULE("missing-tsb", "mrs xzr, s3_0_c9_c11_1", "i"(0));
    trbe_drain();
    read_sysreg(TRBPTR_EL1);

    BREAK_BY_MSR("misaligned-buffer", TRBBASER_EL1, base + 64);
    BREAK_BY_MSR("misaligned-buffer", TRBPTR_EL1, base + 32);
    write_sysreg(TRBPTR_EL1, base + 64);
    BREAK_BY_MSR("missing-isb", TRBLIMITR_EL1, limit | TRBE_ENABLE);
    trbe_stop();
    write_sysreg(TRBBASER_EL1, base + PAGE_SIZE);
    isb();
    BREAK_BY_MSR("stale-buffer", TRBLIMITR_EL1, limit | TRBE_ENABLE);
    trbe_stop();

    write_sysreg(oslar_el1, 1);
    etm4_write(etm, TRCPRGCTLR, 1);
    isb();
    BREAK_RULE("os-locked", "mrs xzr, trcstatr", "i"(0));
}

static void misuse_the_rest(CsDevice *etm, CsDevice *source)
{
    CsDevice *etr = cs_find(CS_ETR, 0);
    Stm stm;

    BREAK_BY_WRITE("early-os-unlock", etm, TRCOSLAR, 0);
    BREAK_BY_WRITE("locked-write", etr, SINK_CTL, 1);
    cs_sink_start(etr, buffer, sizeof(buffer));
    BREAK_BY_WRITE("capture-enabled", etr, SINK_DBALO, 0);

    /* A sync and one word leave a frame open. */
    cs_path_enable(source, etr);
    stm = stm_enable(source, TRACE_ID, 0);
    stm_write(&stm, 0, 0, 0, 1);
    BREAK_BY_WRITE("unflushed-disable", etr, SINK_CTL, 0);
    cs_write(source, STMTCSR, 0);
    BREAK_BY_WRITE("reserved-trace-id", source, STMTCSR, 0x7d0001);
    cs_write(source, STMTCSR, 0);

    cs_path_enable(etm, etr);
    misuse_trace_unit(etm);
    BREAK_BY_WRITE("duplicate-trace-id", source, STMTCSR, TRACE_ID << 16 | 1);
}

int main(void)
{
    cs_probe();
    if (cs_find(CS_STM, 0)) {
        misuse_the_rest(cs_trace_unit(0), cs_find(CS_STM, 0));
    } else if (etm4_is_ete(cs_trace_unit(0))) {
        misuse_trace_buffer(cs_trace_unit(0));
    } else {
        misuse_trace_unit(cs_trace_unit(0));
    }
    write_file("expected", expected, expected_size);
    return 0;
}
