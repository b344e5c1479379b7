/*
 * Firmware with an A32 ERET, which skips a branch
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#define SYS_EXIT 0x18
#define APPLICATION_EXIT 0x20026

        .arch   armv7ve
        .arm
        .global _start
_start:
        mrs     r0, cpsr
        msr     spsr_cxsf, r0
        adr     lr, 1f
        b       before_eret
before_eret:
        eret
after_eret:
        b       .
1:      mov     r0, #SYS_EXIT
        ldr     r1, =APPLICATION_EXIT
        svc     0x123456
