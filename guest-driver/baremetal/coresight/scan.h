/*
 * Finding the trace hardware as a debugger does, with no device tree
 *
 * The CPU points to a ROM table, which lists the components. Their integration
 * registers then show which output leads to which input. A link that has no
 * registers cannot be seen: what it joins looks directly connected.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef BAREMETAL_SCAN_H
#define BAREMETAL_SCAN_H

#include "coresight/trigger.h"

#define SCAN_MAX_COMPONENTS 128
#define SCAN_MAX_LINKS 256

/* For a unit that a scan must program, and whose trace nobody reads */
#define ANY_TRACE_ID 0x10

#define DEVTYPE_FUNNEL      0x12
#define DEVTYPE_ETM         0x13
#define DEVTYPE_CTI         0x14
#define DEVTYPE_CPU_DEBUG   0x15

typedef struct ScanComponent {
    uintptr_t base;             /* 0 for a trace unit in system registers */
    uint8_t devtype;
    uint16_t part;
    bool has_devarch;
    int cpu;                    /* or -1 */
} ScanComponent;

typedef struct ScanLink {
    const ScanComponent *from, *to;
    unsigned from_port, to_port;
} ScanLink;

/* A CTI's signal, and the @nth of its @type on the @device that it leads to */
typedef struct ScanTrigger {
    const ScanComponent *cti, *device;
    unsigned signal, type, nth;
} ScanTrigger;

typedef struct Scan {
    ScanComponent components[SCAN_MAX_COMPONENTS];
    ScanLink links[SCAN_MAX_LINKS];
    ScanTrigger triggers[SCAN_MAX_LINKS];
    unsigned component_count, link_count, trigger_count;
} Scan;

#define SCAN_FOR_EACH(c, scan) \
    for (ScanComponent *c = (scan)->components; \
         c < (scan)->components + (scan)->component_count; c++)

/* Those in the ROM table. */
void scan_components(Scan *scan);

/*
 * These follow in this order, from CPU 0, while the other CPUs are off and
 * nothing is tracing. The first adds the trace units that have no address, and
 * finds the CPUs of those that have no affinity register.
 */
void scan_cpus(Scan *scan);
void scan_links(Scan *scan);
void scan_triggers(Scan *scan);

/* For the scan's own files */
ScanComponent *scan_add(Scan *scan);
void scan_set_integration_mode(Scan *scan, bool on);
void scan_on_cpu(unsigned cpu, CpuFunction *function, void *argument);
/* Whether an ETMv4 has the integration registers of a Cortex-A57's. */
bool scan_is_like_a57(const ScanComponent *etm);

#endif
