/*
 * A program's place in the RAM of QEMU's virt machine, above the device tree.
 * Code and data take separate 2 MiB blocks, because EL1 cannot run what EL0
 * can write.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

ENTRY(cpu_entry)

SECTIONS
{
    .text 0x40200000 : { *(.text .text.*) }
    .rodata : { *(.rodata .rodata.*) }
    .ARM.exidx : { *(.ARM.exidx*) }
    . = 0x40400000;
    .data : { *(.data .data.* .got .got.*) }
    .bss : { *(.bss .bss.* COMMON) }
}
