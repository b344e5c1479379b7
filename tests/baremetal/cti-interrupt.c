/*
 * On juno, a CPU's CTI interrupts that CPU until it is acknowledged
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "coresight/coresight.h"

#define CONTROL         0x000
#define INTACK          0x010
#define APPSET          0x014
#define APPCLEAR        0x018
#define APPPULSE        0x01c
#define OUTEN(n)        (0x0a0 + 4 * (n))

#define IRQ_OUTPUT      2
#define IRQ_CTI         24

/* In order of address, the system's CTI comes before the CPUs'. */
enum { SYSTEM_CTI, CPU0_CTI, CPU1_CTI };

static const CsDevice *ctis[CPU1_CTI + 1];
static unsigned interrupts;

static void on_interrupt(void)
{
    cs_write(ctis[CPU0_CTI], INTACK, BIT(IRQ_OUTPUT));
    interrupts++;
}

static void note_pending(uintptr_t pending)
{
    *(bool *)pending = irq_is_pending(IRQ_CTI);
}

int main(void)
{
    bool pending;

    cs_probe();
    for (unsigned i = 0; i <= CPU1_CTI; i++) {
        ctis[i] = cs_find(CS_CTI, i);
        cs_claim(ctis[i]);
        cs_write(ctis[i], CONTROL, 1);
    }
    cs_write(ctis[CPU0_CTI], OUTEN(IRQ_OUTPUT), BIT(0));
    cs_write(ctis[CPU1_CTI], OUTEN(IRQ_OUTPUT), BIT(1));

    cs_write(ctis[SYSTEM_CTI], APPPULSE, BIT(1));
    cpu_start(1, note_pending, (uintptr_t)&pending);
    cpu_join(1);
    tap_check(pending && !irq_is_pending(IRQ_CTI),
              "a pulse interrupts the CPU whose CTI listens, and no other");

    irq_enable(IRQ_CTI, on_interrupt);
    cs_write(ctis[SYSTEM_CTI], APPPULSE, BIT(0));
    irq_unmask();
    isb();
    irq_mask();
    tap_check(interrupts == 1 && !irq_is_pending(IRQ_CTI),
              "it is taken once, and INTACK ends it");

    cs_write(ctis[SYSTEM_CTI], APPSET, BIT(0));
    on_interrupt();
    tap_check(irq_is_pending(IRQ_CTI), "a held channel outlasts INTACK");
    cs_write(ctis[SYSTEM_CTI], APPCLEAR, BIT(0));
    tap_check(!irq_is_pending(IRQ_CTI), "until it is cleared");
    return tap_finish();
}
