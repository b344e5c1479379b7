/*
 * Each CPU's private interrupts, on the virt machine's GICv2
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "arm/cpu.h"

#define GICD_CTLR       0x08000000
#define GICD_ISENABLER0 0x08000100
#define GICD_ICENABLER0 0x08000180
#define GICD_ISPENDR0   0x08000200
#define GICC_CTLR       0x08010000
#define GICC_PMR        0x08010004
#define GICC_IAR        0x0801000c
#define GICC_EOIR       0x08010010

#define NAP_TICKS 10000

static void (*handlers[32])(void);

static void let_through(unsigned irq)
{
    write32(GICD_CTLR, 1);
    write32(GICC_PMR, 0xff);
    write32(GICC_CTLR, 1);
    write32(GICD_ISENABLER0, BIT(irq));
}

void irq_enable(unsigned irq, void (*handler)(void))
{
    handlers[irq] = handler;
    let_through(irq);
}

void nap(void)
{
    let_through(IRQ_VIRTUAL_TIMER);
    timer_set(NAP_TICKS);
    asm volatile("wfi");
    timer_set(0);
}

void irq_disable(unsigned irq)
{
    write32(GICD_ICENABLER0, BIT(irq));
}

bool irq_is_pending(unsigned irq)
{
    return read32(GICD_ISPENDR0) & BIT(irq);
}

void irq_dispatch(void)
{
    uint32_t irq = read32(GICC_IAR);

    /* Anything else is spurious. */
    if (irq < ARRAY_SIZE(handlers)) {
        handlers[irq]();
        write32(GICC_EOIR, irq);
    }
}
