/*
 * Finding each CPU's trace unit, where no affinity register tells
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "coresight/etm3.h"
#include "coresight/scan.h"

#define ETMSR_IDLE          BIT(1)
#define ETMSR_STARTED       BIT(2)

void scan_on_cpu(unsigned cpu, CpuFunction *function, void *argument)
{
    if (cpu == cpu_number()) {
        function((uintptr_t)argument);
    } else {
        cpu_start(cpu, function, (uintptr_t)argument);
        cpu_join(cpu);
    }
}

static __attribute__((noipa)) void landmark(uintptr_t unused)
{
}

/* Have the unit wait for the landmark, and see whether @cpu brings it there. */
static bool traces_cpu(const ScanComponent *c, unsigned cpu)
{
    CsDevice etm = { .base = c->base };
    bool started;

    etm3_reset(&etm, ANY_TRACE_ID);
    etm3_set_address(&etm, 0, (uintptr_t)landmark & ~1);
    cs_write(&etm, ETMTSSCR, BIT(0));
    cs_write(&etm, ETMTECR1, ETMTECR1_EXCLUDE | ETMTECR1_START_STOP);
    etm3_enable(&etm);
    scan_on_cpu(cpu, landmark, NULL);
    /* Its CPU may be slow to answer, if it is not this one. */
    etm3_add_options(&etm, ETMCR_PROGRAMMING);
    while (!(cs_read(&etm, ETMSR) & ETMSR_IDLE)) {
        nap();
    }
    started = cs_read(&etm, ETMSR) & ETMSR_STARTED;
    cs_release(&etm);
    return started;
}

static void add_own_unit(uintptr_t scan)
{
#if ARCH_BITS == 64
    if (bits(read_sysreg(id_aa64dfr0_el1), 7, 4)) {
        *scan_add((Scan *)scan) = (ScanComponent) {
            .devtype = DEVTYPE_ETM, .has_devarch = true, .cpu = cpu_number(),
        };
    }
#endif
}

void scan_cpus(Scan *scan)
{
    for (unsigned cpu = 0; (int32_t)psci_call(PSCI_AFFINITY_INFO, cpu, 0) >= 0;
         cpu++) {
        scan_on_cpu(cpu, add_own_unit, scan);
        SCAN_FOR_EACH(c, scan) {
            if (c->devtype == DEVTYPE_ETM && c->cpu < 0 && traces_cpu(c, cpu)) {
                c->cpu = cpu;
            }
        }
    }
}
