/*
 * One round of AArch32's exceptions and exception returns
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "coresight/etm3.h"
#include "recording.h"

#define PSCI_VERSION    0x84000000
#define GICC_RPR        0x08010014
#define A32_UDF         0xe7f000f0
#define T32_UDF         0xde00
#define PSR_IT          0x0600fc00

static bool follows_udf(const ExceptionFrame *frame)
{
    return frame->psr & PSR_THUMB ? ((uint16_t *)frame->pc)[-1] == T32_UDF :
           ((uint32_t *)frame->pc)[-1] == A32_UDF;
}

bool system_exception(ExceptionFrame *frame)
{
    /* Every faulting instruction below is the last of any IT block. */
    if (frame->vector == VECTOR_DATA_ABORT) {
        frame->pc += 4;
        frame->psr &= ~PSR_IT;
    } else if (frame->vector == VECTOR_PREFETCH_ABORT) {
        /* The code below leaves the way back in r1. */
        frame->pc = frame->r[1] & ~1;
        frame->psr &= ~(PSR_IT | PSR_THUMB);
        frame->psr |= frame->r[1] & 1 ? PSR_THUMB : 0;
    } else if (frame->vector == VECTOR_UNDEFINED) {
        return follows_udf(frame);
    }
    return true;
}

/* In the middle of a block, and straight after each sort of branch */
#define EXCEPTION(instruction)                                          \
    "nop; " instruction "; b 1f; 1: " instruction ";"                   \
    "adr r2, 1f; mov pc, r2; .balign 4; 1: " instruction ";"            \
    instruction ";"

/* @thumb is what an address in the current state has in bit 0. */
#define EXCEPTIONS(wide, thumb)                                         \
    EXCEPTION("svc #1")                                                 \
    EXCEPTION("udf #0")                                                 \
    EXCEPTION("ldr" wide " r2, [%0]")                                   \
    EXCEPTION("str" wide " r2, [%0]")                                   \
    "tst %1, #1; it eq; svceq #1; it ne; ldrne" wide " r2, [%0];"       \
    "ite eq; svceq #1; svcne #1;"                                       \
    "it eq; ldreq" wide " pc, [%0];"                                    \
    "adr r1, 1f; orr r1, #" thumb "; bx %0; .balign 4; 1:"              \
    "adr r1, 1f; orr r1, #" thumb "; bkpt #0; .balign 4; 1:"

/* Return to the next instruction, in every way that there is. */
#define RETURN(instruction)                                             \
    "adr lr, 1f; push {r1}; push {lr}; mov r2, sp; msr spsr_cxsf, r1;"  \
    instruction "; nop; .balign 4; 1: add sp, #8;"

#define RETURNS(thumb, more)                                            \
    "mrs r3, cpsr; cpsid i; mrs r1, cpsr; orr r1, #" thumb " << 5;"     \
    RETURN("subs pc, lr, #0")                                           \
    RETURN("add lr, #4; subs pc, lr, #4")                               \
    RETURN("rfeia r2")                                                  \
    RETURN("add r2, #8; rfedb r2!")                                     \
    RETURN("tst %0, #1; it eq; subseq pc, lr, #0")                      \
    more "msr cpsr_c, r3"

#define CLOBBERS "r1", "r2", "r3", "lr", "cc", "memory"

static void exceptions_in_t32(uintptr_t seed)
{
    asm volatile(EXCEPTIONS(".w", "1")
                 : : "r"(UNMAPPED_BASE), "r"(seed) : CLOBBERS);
}

__attribute__((target("arm")))
static void exceptions_in_a32(uintptr_t seed)
{
    asm volatile(EXCEPTIONS("", "0")
                 : : "r"(UNMAPPED_BASE), "r"(seed) : CLOBBERS);
}

static void returns_in_t32(uintptr_t seed)
{
    asm volatile(RETURNS("1", "") : : "r"(seed) : CLOBBERS);
}

__attribute__((target("arm"), noinline))
static void returns_in_a32(uintptr_t seed)
{
    asm volatile(RETURNS("0", RETURN("movs pc, lr")
                         RETURN("adds pc, lr, #0")
                         RETURN("ldm r2, {pc}^")
                         RETURN("add r2, #4; rfeda r2")
                         RETURN("sub r2, #4; rfeib r2"))
                 : : "r"(seed) : CLOBBERS);
}

void system_round(uintptr_t seed)
{
    exceptions_in_a32(seed);
    exceptions_in_t32(seed);
    call_at_el0(exceptions_in_a32, seed);
    call_at_el0(exceptions_in_t32, seed);
    returns_in_a32(seed);
    returns_in_t32(seed);
    if (!etm3_is_ptm(cs_trace_unit(cpu_number()))) {
        failed_blx();
    }
    write_cp15("c7, c5, 4", 0);         /* the older form of ISB */
    /* QEMU serves these itself, the second by restarting the block. */
    psci_call(PSCI_VERSION, 0, 0);
    read32(GICC_RPR);
}
