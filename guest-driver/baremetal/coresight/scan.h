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

#include "arm/cpu.h"

#define SCAN_MAX_COMPONENTS 128
#define SCAN_MAX_LINKS 256

#define DEVTYPE_CPU_DEBUG 0x15

typedef struct ScanComponent {
    uintptr_t base;
    uint8_t devtype;
} ScanComponent;

typedef struct ScanLink {
    uintptr_t from, to;
    unsigned from_port, to_port;
} ScanLink;

typedef struct Scan {
    ScanComponent components[SCAN_MAX_COMPONENTS];
    ScanLink links[SCAN_MAX_LINKS];
    unsigned component_count, link_count;
} Scan;

void scan_components(Scan *scan);

/* After scan_components(). Nothing may be tracing. */
void scan_links(Scan *scan);

#endif
