/*
 * AArch64: a trace unit's system registers, by their offset in a frame
 *
 * An instruction names its register, so there is one stub for each.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

/* The register at byte offset 4n has CRn n[9:7], op2 n[6:4] and CRm n[3:0]. */
.macro  stubs, opcode
        .set    n, 0
        .rept   1024
        .inst   \opcode | (n >> 7) << 12 | (n & 15) << 8 | (n >> 4 & 7) << 5
        ret
        .set    n, n + 1
        .endr
.endm

        .text
        .global trace_sysreg_read
trace_sysreg_read:
        adr     x2, 1f
        add     x2, x2, w0, uxtw #1
        br      x2
1:      stubs   0xd5310000              /* mrs x0, s2_1_... */

        .global trace_sysreg_write
trace_sysreg_write:
        adr     x2, 1f
        add     x2, x2, w0, uxtw #1
        br      x2
1:      stubs   0xd5110001              /* msr s2_1_..., x1 */
