/*
 * AArch64: the exception vectors of every level
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

/* ExceptionFrame */
#define FRAME_X30       (30 * 8)
#define FRAME_PC        (31 * 8)
#define FRAME_SYNDROME  (33 * 8)
#define FRAME_LEVEL     (35 * 8)
#define FRAME_SIZE      (36 * 8)

.macro  each_pair, op
        \op     x2, x3, [sp, #2 * 8]
        \op     x4, x5, [sp, #4 * 8]
        \op     x6, x7, [sp, #6 * 8]
        \op     x8, x9, [sp, #8 * 8]
        \op     x10, x11, [sp, #10 * 8]
        \op     x12, x13, [sp, #12 * 8]
        \op     x14, x15, [sp, #14 * 8]
        \op     x16, x17, [sp, #16 * 8]
        \op     x18, x19, [sp, #18 * 8]
.endm

/* C code preserves x20 to x29, so the frame does not hold them. */
.macro  handle_at, level
        mrs     x1, elr_el\level
        mrs     x2, spsr_el\level
        stp     x1, x2, [sp, #FRAME_PC]
        mrs     x1, esr_el\level
        stp     x1, x0, [sp, #FRAME_SYNDROME]
        mov     x1, #\level
        str     x1, [sp, #FRAME_LEVEL]
        mov     x0, sp
        bl      handle_exception
        ldp     x1, x2, [sp, #FRAME_PC]
        msr     elr_el\level, x1
        msr     spsr_el\level, x2
.endm

        .text
        .balign 0x800
        .global exception_vectors
exception_vectors:
        .set    offset, 0
        .rept   16
        .balign 0x80
        sub     sp, sp, #FRAME_SIZE
        stp     x0, x1, [sp]
        mov     x0, #offset
        b       save_and_handle
        .set    offset, offset + 0x80
        .endr

save_and_handle:
        each_pair stp
        str     x30, [sp, #FRAME_X30]
        mrs     x1, CurrentEL
        tbnz    x1, #3, 1f
        handle_at 1
        b       2f
1:      tbnz    x1, #2, 3f
        handle_at 2
        b       2f
3:      handle_at 3
2:      each_pair ldp
        ldr     x30, [sp, #FRAME_X30]
        ldp     x0, x1, [sp]
        add     sp, sp, #FRAME_SIZE
        eret
