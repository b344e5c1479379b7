/*
 * AArch64: where each CPU starts, and how it changes exception level
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "arm/layout.h"

#define PSTATE_EL1H_MASKED 0x3c5

        .text
        .global cpu_entry
cpu_entry:
        mrs     x0, mpidr_el1
        and     x0, x0, #0xff
        ldr     x1, =cpu_stacks + STACK_SIZE
        ldr     x2, =STACK_SIZE
        madd    x0, x0, x2, x1
        adr     x1, exception_vectors
        msr     vbar_el1, x1
        mrs     x2, CurrentEL
        cmp     x2, #2 << 2
        b.eq    1f
        mov     sp, x0
        b       cpu_main

        /* EL2 keeps a stack and the vectors, and leaves the rest to EL1. */
1:      msr     vbar_el2, x1
        msr     sp_el1, x0
        sub     sp, x0, #2 * STACK_PART
        ldr     x0, =have_el2
        mov     w1, #1
        strb    w1, [x0]
        ldr     x0, =1 << 41 | 1 << 40 | 1 << 31    /* API, APK, RW */
        msr     hcr_el2, x0
        mov     x0, #PSTATE_EL1H_MASKED
        msr     spsr_el2, x0
        adr     x0, cpu_main
        msr     elr_el2, x0
        eret

/* QEMU answers at the level above the highest that the guest has. */
        .global psci_call
psci_call:
        ldr     x3, =have_el2
        ldrb    w3, [x3]
        cbnz    w3, 1f
        hvc     #0
        ret
1:      smc     #0
        ret

/* handle_exception() knows the two calls below by their return addresses. */
        .global call_at_el2, el2_called
call_at_el2:
        hvc     #0
el2_called:
        ret

        .global call_at_el0, el0_finished
call_at_el0:
        mrs     x2, daif
        stp     x2, x30, [sp, #-16]!
        msr     daifset, #2
        sub     x3, sp, #STACK_PART
        msr     sp_el0, x3
        msr     elr_el1, x0
        msr     spsr_el1, x2
        mov     x0, x1
        adr     x30, 1f
        eret
1:      svc     #0
el0_finished:
        ldp     x2, x30, [sp], #16
        msr     daif, x2
        ret
