/*
 * Finding the trace hardware with no device tree
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "coresight/etm4.h"
#include "coresight/scan.h"

#define FUNNEL_CONTROL  0x000
#define ITCTRL          0xf00
#define DEVAFF0         0xfa8
#define LAR             0xfb0
#define DEVARCH         0xfbc
#define DEVID           0xfc8
#define DEVTYPE         0xfcc
#define PIDR0           0xfe0
#define PIDR1           0xfe4
#define CIDR1           0xff4

#define UNLOCK_KEY      0xc5acce55
#define ADDRESS_VALID   3
#define ENTRY_PRESENT   BIT(0)
#define ROM_ENTRIES     960
#define FRAME_MASK      (~(uintptr_t)0xfff)
#define CLASS_ROM_TABLE 0x1
#define CLASS_CORESIGHT 0x9

typedef struct Signal {
    uint16_t offset;
    uint8_t bit;
} Signal;

/* One side of a port: the signal that it drives and the one that it senses. */
typedef struct Handshake {
    Signal drive, sense;
} Handshake;

typedef struct Ports {
    uint16_t kind;
    Handshake in, out[2];
} Ports;

#define USUAL_IN    { { 0xef0, 0 }, { 0xef8, 0 } }
#define USUAL_OUT   { { 0xef8, 0 }, { 0xef0, 0 } }

static const Ports etm4_ports = { .out = { { { 0xefc, 0 }, { 0xef4, 0 } } } };
static const Ports ports_by_part[] = {
    { 0x9eb, { { 0xef4, 0 }, { 0xefc, 0 } },                /* SoC-600's */
      { { { 0xefc, 0 }, { 0xef4, 0 } } } },
    { 0x9ec, { { 0xef8, 4 }, { 0xefc, 3 } },
      { { { 0xef8, 0 }, { 0xefc, 0 } }, { { 0xef8, 2 }, { 0xefc, 1 } } } },
};
static const Ports ports_by_type[] = {
    { DEVTYPE_ETM, .out = { USUAL_OUT } },
    { 0x63, .out = { USUAL_OUT } },                         /* STM */
    { DEVTYPE_FUNNEL, USUAL_IN, { USUAL_OUT } },
    { 0x22, { { 0xefc, 4 }, { 0xef8, 3 } },                 /* replicator */
      { { { 0xefc, 0 }, { 0xef8, 0 } }, { { 0xefc, 2 }, { 0xef8, 1 } } } },
    { 0x32, USUAL_IN, { { { 0xedc, 0 }, { 0xed4, 0 } } } },       /* ETF */
    { 0x21, .in = USUAL_IN },                               /* buffer */
    { 0x11, .in = USUAL_IN },                               /* TPIU */
};

ScanComponent *scan_add(Scan *scan)
{
    if (scan->component_count == SCAN_MAX_COMPONENTS) {
        panic("too many CoreSight components");
    }
    return &scan->components[scan->component_count++];
}

static void visit(Scan *scan, uintptr_t base)
{
    unsigned class = bits(read32(base + CIDR1), 7, 4);

    if (class == CLASS_CORESIGHT) {
        uint32_t affinity = read32(base + DEVAFF0);

        *scan_add(scan) = (ScanComponent) {
            .base = base,
            .devtype = read32(base + DEVTYPE),
            .part = bits(read32(base + PIDR1), 3, 0) << 8 |
                    read32(base + PIDR0),
            .has_devarch = read32(base + DEVARCH),
            .cpu = affinity ? (int)bits(affinity, 7, 0) : -1,
        };
    }
    for (int i = 0; class == CLASS_ROM_TABLE && i < ROM_ENTRIES; i++) {
        int32_t entry = read32(base + 4 * i);

        if (!entry) {
            break;
        }
        if (entry & ENTRY_PRESENT) {
            visit(scan, (base + entry) & FRAME_MASK);
        }
    }
}

void scan_components(Scan *scan)
{
    uintptr_t root;

#if ARCH_BITS == 64
    root = read_sysreg(mdrar_el1);
#else
    asm("mrc p14, 0, %0, c1, c0, 0" : "=r"(root));          /* DBGDRAR */
#endif
    if (bits(root, 1, 0) != ADDRESS_VALID) {
        panic("the CPU knows of no ROM table");
    }
    scan->component_count = 0;
    visit(scan, root & FRAME_MASK);
}

bool scan_is_like_a57(const ScanComponent *etm)
{
    return etm->part == 0x95e || etm->part == 0x95a;
}

static const Ports *ports_of(const ScanComponent *c)
{
    static const Ports none;

    if (!c->base) {
        return &none;
    }
    /* Earlier trace units have no DEVARCH. */
    if (c->devtype == DEVTYPE_ETM && c->has_devarch && !scan_is_like_a57(c)) {
        return &etm4_ports;
    }
    for (size_t i = 0; i < ARRAY_SIZE(ports_by_part); i++) {
        if (ports_by_part[i].kind == c->part) {
            return &ports_by_part[i];
        }
    }
    for (size_t i = 0; i < ARRAY_SIZE(ports_by_type); i++) {
        if (ports_by_type[i].kind == c->devtype) {
            return &ports_by_type[i];
        }
    }
    return &none;
}

static void drive(const ScanComponent *c, const Handshake *side, bool level)
{
    write32(c->base + side->drive.offset, level << side->drive.bit);
}

static bool sense(const ScanComponent *c, const Handshake *side)
{
    return read32(c->base + side->sense.offset) & BIT(side->sense.bit);
}

/* With ATVALID up, a link shows it at the input, and carries ATREADY back. */
static bool handshake(const ScanComponent *from, const Handshake *out,
                      const ScanComponent *to, const Handshake *in)
{
    bool linked;

    if (!from->base) {
        return sense(to, in);
    }
    if (!sense(to, in) || sense(from, out)) {
        return false;
    }
    drive(to, in, true);
    linked = sense(from, out);
    drive(to, in, false);
    return linked;
}

static void probe_inputs(Scan *scan, const ScanComponent *from, unsigned out,
                         const ScanComponent *to)
{
    bool is_funnel = to->devtype == DEVTYPE_FUNNEL;
    unsigned inputs = is_funnel ? bits(read32(to->base + DEVID), 3, 0)
                                : ports_of(to)->in.drive.offset != 0;

    for (unsigned in = 0; in < inputs; in++) {
        /* A funnel shows the signals of the one port that is enabled. */
        if (is_funnel) {
            write32(to->base + FUNNEL_CONTROL, BIT(in));
        }
        if (handshake(from, &ports_of(from)->out[out], to, &ports_of(to)->in)) {
            if (scan->link_count == SCAN_MAX_LINKS) {
                panic("too many CoreSight links");
            }
            scan->links[scan->link_count++] = (ScanLink) { from, to, out, in };
        }
    }
    if (is_funnel) {
        write32(to->base + FUNNEL_CONTROL, 0);
    }
}

void scan_set_integration_mode(Scan *scan, bool on)
{
    SCAN_FOR_EACH(c, scan) {
        if (c->base) {
            write32(c->base + LAR, UNLOCK_KEY);
            write32(c->base + ITCTRL, on);
        }
    }
}

static void probe_output(Scan *scan, const ScanComponent *from, unsigned port)
{
    SCAN_FOR_EACH(to, scan) {
        if (to != from) {
            probe_inputs(scan, from, port, to);
        }
    }
}

/* It has no integration registers, but its real trace raises ATVALID too. */
static void probe_own_unit(uintptr_t opaque)
{
    static const CsDevice own_unit;
    Scan *scan = (Scan *)opaque;

    SCAN_FOR_EACH(c, scan) {
        if (!c->base && c->cpu == (int)cpu_number()) {
            etm4_reset(&own_unit, ANY_TRACE_ID);
            etm4_enable(&own_unit);
            probe_output(scan, c, 0);
            etm4_disable(&own_unit);
        }
    }
}

void scan_links(Scan *scan)
{
    scan->link_count = 0;
    scan_set_integration_mode(scan, true);
    SCAN_FOR_EACH(from, scan) {
        const Handshake *out = ports_of(from)->out;

        if (!from->base) {
            scan_on_cpu(from->cpu, probe_own_unit, scan);
        }
        for (unsigned port = 0; port < 2 && out[port].drive.offset; port++) {
            drive(from, &out[port], true);
            probe_output(scan, from, port);
            drive(from, &out[port], false);
        }
    }
    scan_set_integration_mode(scan, false);
}
