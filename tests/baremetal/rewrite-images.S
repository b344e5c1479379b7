/*
 * The code that rewrite.c copies, in each instruction set
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "rewrite.h"

#ifdef __aarch64__
#define R0 x0
#define RETURN ret

/* A call that returns into the slot, with the first caller's link restored */
.macro  call, leaf
        mov     x9, x30
        bl      \leaf
.endm

.macro  leaf
        mov     x10, x30
        mov     x30, x9
        ret     x10
.endm
#else
#define R0 r0
#define RETURN bx lr
        .syntax unified

.macro  call, leaf
        orr     ip, lr, #0      /* four bytes in T32 too */
        bl      \leaf
.endm

.macro  leaf
        push    {lr}
        mov     lr, ip
        pop     {pc}
.endm
#endif

.macro  image, name
        .balign SLOT_SIZE
        .global \name
\name:
        .org    \name + ENTRY_FAR
        b       2f
        .org    \name + ENTRY_FAR_CONDITIONAL
        cmp     R0, R0
        beq     2f
1:      leaf
        .org    \name + ENTRY_RETURN
        call    1b
2:      .org    \name + ENTRY_NEAR
        b       2b

        /* No two versions have their first branch in the same place. */
        .set    version, 0
        .rept   VERSIONS
        .org    \name + IMAGE_SIZE + version * SLOT_SIZE
        .rept   version
        adds    R0, R0, #1
        .endr
        b       3f
        .rept   version % 3
        adds    R0, R0, #100
        .endr
3:      adds    R0, R0, #1
        RETURN
        .set    version, version + 1
        .endr
        .balign SLOT_SIZE
.endm

        .text
#ifdef __aarch64__
        image   image_a64
#else
        .arm
        image   image_a32
        .thumb
        image   image_t32
#endif
