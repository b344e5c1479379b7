/*
 * AArch32: where each CPU starts, its vectors, and the way to User mode
 *
 * Every exception is handled in Supervisor mode, on that mode's stack.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "arm/layout.h"

#define MODE_USER       0x10
#define MODE_SUPERVISOR 0x13
#define MODE_SYSTEM     0x1f
#define MODE_MASK       0x1f

        .syntax unified
        .arm
        .text
        .global cpu_entry
        .type   cpu_entry, %function
cpu_entry:
        mrc     p15, 0, r0, c0, c0, 5   /* MPIDR */
        and     r0, r0, #0xff
        ldr     r1, =cpu_stacks + STACK_SIZE
        mov     r2, #STACK_SIZE
        mla     r0, r0, r2, r1
        mov     sp, r0
        adr     r0, vectors
        mcr     p15, 0, r0, c12, c0, 0  /* VBAR */
        b       cpu_main

        .global psci_call
        .type   psci_call, %function
psci_call:
        hvc     #0
        bx      lr

/* handle_exception() knows the SVC below by its return address. */
        .global call_at_el0, el0_finished
        .type   call_at_el0, %function
call_at_el0:
        mrs     r2, cpsr
        push    {r2, lr}
        sub     r3, sp, #STACK_PART
        cpsid   i, #MODE_SYSTEM
        mov     sp, r3
        cps     #MODE_SUPERVISOR
        bic     r2, r2, #MODE_MASK
        orr     r2, r2, #MODE_USER
        msr     spsr_cxsf, r2
        adr     lr, 1f
        movs    pc, lr
1:      mov     r2, r0
        mov     r0, r1
        blx     r2
        svc     #0
el0_finished:
        pop     {r2, lr}
        msr     cpsr_c, r2
        bx      lr

.macro  entry, vector, lr_offset
        sub     lr, lr, #\lr_offset
        srsdb   sp!, #MODE_SUPERVISOR
        cps     #MODE_SUPERVISOR
        push    {r0-r4, ip, lr}
        mov     r0, #\vector
        b       handle
.endm

        .balign 32
vectors:
        b       .
        b       1f
        b       2f
        b       3f
        b       4f
        b       .
        b       5f
        b       .
1:      entry   0x04, 0
2:      entry   0x08, 0
3:      entry   0x0c, 4
4:      entry   0x10, 8
5:      entry   0x18, 4

handle:
        push    {r0}
        mov     r0, sp
        mov     r4, sp
        bic     sp, sp, #7
        bl      handle_exception
        add     sp, r4, #4
        pop     {r0-r4, ip, lr}
        rfeia   sp!
