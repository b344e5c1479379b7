/*
 * Entry and interrupt vectors. Every thread starts at 0x10.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "ppc64/defs.h"

        .abiversion 2

.macro  address reg, symbol
        lis     \reg, (\symbol)@h
        ori     \reg, \reg, (\symbol)@l
.endm

/* A program may define the handler, in assembly. */
.macro  vector offset, handler
        .org    \offset
        .weak   \handler
        b       \handler
\handler:
        li      %r3, \offset
        b       unexpected
.endm

        .section .vectors, "ax"
        .org    0x10
        .globl  _start
_start:
        mfspr   %r3, SPR_PIR
        cmpldi  %r3, MAX_PIR
        ble     2f
1:      stop
        b       1b
2:      address %r1, (stacks + STACK_SIZE - 64)
        mulli   %r4, %r3, STACK_SIZE
        add     %r1, %r1, %r4
        address %r12, thread_start
call:   mtctr   %r12
        address %r2, .TOC.
        bctr

unexpected:
        mfsrr0  %r4
        address %r12, unexpected_interrupt
        b       call

        vector  0x200, machine_check
        vector  0x300, data_storage
        vector  0x400, instruction_storage
        vector  0x700, program_interrupt
        vector  0x800, fp_unavailable
        vector  0x900, decrementer
        vector  0xc00, system_call
        vector  0xe00, hv_data_storage
        vector  0xe20, hv_instruction_storage
        vector  0xe40, hv_emulation
        vector  0xf00, performance_monitor

        .bss
        .balign 16
stacks: .space  (MAX_PIR + 1) * STACK_SIZE
