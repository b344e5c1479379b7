/*
 * A PowerNV firmware image, loaded at address 0
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

ENTRY(_start)

SECTIONS
{
    . = 0;
    .text : { KEEP(*(.vectors)) *(.text .text.* .sfpr .glink) }
    .rodata : { *(.rodata .rodata.*) }
    .data : { *(.data .data.*) }
    .got : ALIGN(256) { *(.got .toc) }

    /* QEMU's RAM starts as zeros. Its device tree is at 16 MiB. */
    . = 32M;
    .bss : { *(.bss .bss.* .sbss COMMON) }
}
