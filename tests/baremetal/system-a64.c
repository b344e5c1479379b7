/*
 * One round of AArch64's exceptions, aliases and optional branches
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "recording.h"

#define PSCI_VERSION    0x84000000
#define GICC_RPR        0x08010014
#define PSTATE_BTYPE    (3 << 10)
#define SCTLR_PAUTH_IA_IB (BIT(31) | BIT(30))

bool system_exception(ExceptionFrame *frame)
{
    switch (exception_class(frame)) {
    case EC_SVC:
    case EC_HVC:
    case EC_SMC:
        break;
    case EC_BRANCH_TARGET:
    case EC_INSTRUCTION_ABORT_LOWER:
    case EC_INSTRUCTION_ABORT:
    case EC_PC_ALIGNMENT:
        frame->pc = frame->x[30];
        frame->pstate &= ~PSTATE_BTYPE;
        break;
    default:
        frame->pc += 4;
        break;
    }
    return true;
}

static void call_alias(CpuFunction *function, uintptr_t offset, uintptr_t seed)
{
    ((CpuFunction *)((uintptr_t)function + offset))(seed);
}

/* In the middle of a block, and straight after each sort of branch */
#define EXCEPTION(instruction)                                          \
    asm volatile("nop;" instruction "; b 1f; 1:" instruction ";"        \
                 "adr x30, 1f; ret; 1:" instruction ";" instruction     \
                 : : "r"((uintptr_t)UNMAPPED_BASE) : "x30", "memory")

static void take_exceptions(uintptr_t seed)
{
    EXCEPTION("svc #1");
    EXCEPTION("udf #0");
    EXCEPTION("brk #0");
    EXCEPTION("ldr xzr, [%0]");
    EXCEPTION("str xzr, [%0]");
    call_alias(NULL, UNMAPPED_BASE, seed);
    call_alias(branches, 2, seed);
}

static void hypervisor_work(uintptr_t seed)
{
    write_sysreg(vttbr_el2, (seed & 0xff) << 48);
    if (bits(read_sysreg(id_aa64mmfr1_el1), 11, 8)) {
        write_sysreg(CONTEXTIDR_EL2, seed * 0x10001);
    }
    isb();
    branches(seed);
    EXCEPTION("hvc #1");
    EXCEPTION("udf #0");
}

#define AUTHENTICATED_ERET(key)                                         \
    asm volatile(".arch armv8.3-a; mrs x1, daif; msr daifset, #2;"      \
                 "mov x0, #5; orr x1, x1, x0; msr spsr_el1, x1;"        \
                 "adr x0, 1f; paci" key " x0, sp; msr elr_el1, x0;"     \
                 "ereta" key "; nop; 1:" : : : "x0", "x1", "cc")

static void use_optional_features(uintptr_t seed)
{
    uint64_t isar1 = read_sysreg(id_aa64isar1_el1);
    uint64_t isar2 = read_sysreg(s3_0_c0_c6_2);

    if (bits(isar1, 11, 4) || bits(isar2, 15, 12)) {
        write_sysreg(sctlr_el1, read_sysreg(sctlr_el1) | SCTLR_PAUTH_IA_IB);
        isb();
        call_alias(branches_pauth, GUARDED_OFFSET, seed);
        call_at_el0(branches_pauth, seed);
        AUTHENTICATED_ERET("a");
        AUTHENTICATED_ERET("b");
        /* It fails, which faults if the CPU has FEAT_FPAC. */
        asm volatile(".arch armv8.3-a; mov x0, #4; autizb x0" : : : "x0");
    }
    /* Miss the landing pad, which faults if the CPU has BTI. */
    call_alias(branches, GUARDED_OFFSET + 4, seed);
    if (bits(isar2, 23, 20) && bits(isar2, 3, 0)) {
        branches_hbc_wfxt(seed);
    }
    if (bits(isar2, 55, 52) >= 2) {
        branches_cmpbr(seed);
    }
}

void system_round(uintptr_t seed)
{
    take_exceptions(seed);
    call_at_el0(take_exceptions, seed);
    call_alias(branches, HIGH_OFFSET, seed + 2);
    call_alias(branches, GUARDED_OFFSET, seed + 3);
    use_optional_features(seed);
    if (have_el2) {
        call_at_el2(hypervisor_work, seed);
    }
    /* QEMU serves these itself, the second by restarting the block. */
    psci_call(PSCI_VERSION, 0, 0);
    read32(GICC_RPR);
}
