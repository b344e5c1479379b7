/*
 * Finding the CoreSight components, and the registers that they all have
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "coresight/coresight.h"

#define CLAIMSET    0xfa0
#define CLAIMCLR    0xfa4
#define LAR         0xfb0
#define DEVID       0xfc8

#define UNLOCK_KEY          0xc5acce55
#define CLAIM_SELF_HOSTED   BIT(1)
#define MAX_DEVICES         128
#define MAX_POLLS           1000

static const struct {
    const char *compatible;
    CsKind kind;
} bindings[] = {
    { "arm,coresight-etm3x", CS_ETM3 },
    { "arm,coresight-etm4x", CS_ETM4 },
    { "arm,coresight-etm4x-sysreg", CS_ETM4 },
    { "arm,embedded-trace-extension", CS_ETM4 },
    { "arm,coresight-stm", CS_STM },
    { "arm,coresight-dynamic-funnel", CS_FUNNEL },
    { "arm,coresight-static-funnel", CS_FUNNEL },
    { "arm,coresight-dynamic-replicator", CS_REPLICATOR },
    { "arm,coresight-static-replicator", CS_REPLICATOR },
    { "arm,coresight-etb10", CS_ETB10 },
    { "arm,coresight-tmc", CS_ETB },
    { "arm,coresight-catu", CS_CATU },
    { "arm,coresight-tpiu", CS_TPIU },
    { "arm,coresight-cti", CS_CTI },
};

static CsDevice devices[MAX_DEVICES];
static unsigned device_count;
static FdtNode root;

static int cpu_with_phandle(uint32_t phandle)
{
    FDT_FOR_EACH_CHILD(cpu, fdt_child(root, "cpus")) {
        if (phandle && fdt_cell(cpu, "phandle", 0) == phandle) {
            return fdt_cell(cpu, "reg", 0) | fdt_cell(cpu, "reg", 1);
        }
    }
    return -1;
}

static void add_device(FdtNode node, CsKind kind)
{
    static const CsKind tmc_kinds[] = { CS_ETB, CS_ETR, CS_ETF, CS_ETR };
    CsDevice dev = {
        .kind = kind,
        .node = node,
        .base = fdt_cell(node, "reg", 1),
        .cpu = cpu_with_phandle(fdt_cell(node, "cpu", 0)),
    };
    unsigned at = device_count++;

    if (at == MAX_DEVICES) {
        panic("too many CoreSight components");
    }
    /* The binding is the same for every kind of TMC. */
    if (kind == CS_ETB) {
        dev.kind = tmc_kinds[bits(cs_read(&dev, DEVID), 7, 6)];
    }
    for (; at > 0 && devices[at - 1].base > dev.base; at--) {
        devices[at] = devices[at - 1];
    }
    devices[at] = dev;
}

static void add_devices(FdtNode parent)
{
    FDT_FOR_EACH_CHILD(node, parent) {
        for (size_t i = 0; i < ARRAY_SIZE(bindings); i++) {
            if (fdt_is_compatible(node, bindings[i].compatible)) {
                add_device(node, bindings[i].kind);
                break;
            }
        }
        if (fdt_is_compatible(node, "simple-bus")) {
            add_devices(node);
        }
    }
}

static uint32_t endpoint_cell(FdtNode port, const char *property)
{
    return fdt_cell(fdt_child(port, "endpoint"), property, 0);
}

static void connect(CsOutput *output, uint32_t endpoint)
{
    for (CsDevice *dev = devices; dev < devices + device_count; dev++) {
        FdtNode ports = fdt_child(dev->node, "in-ports");

        if (!ports) {
            continue;
        }
        FDT_FOR_EACH_CHILD(port, ports) {
            if (endpoint_cell(port, "phandle") == endpoint) {
                output->to = dev;
                output->to_port = fdt_cell(port, "reg", 0);
                return;
            }
        }
    }
}

void cs_probe(void)
{
    root = fdt_open((void *)RAM_BASE);
    device_count = 0;
    add_devices(root);

    for (CsDevice *dev = devices; dev < devices + device_count; dev++) {
        FdtNode ports = fdt_child(dev->node, "out-ports");
        CsOutput *output = dev->outputs;

        if (!ports) {
            continue;
        }
        FDT_FOR_EACH_CHILD(port, ports) {
            if (output == dev->outputs + CS_MAX_OUTPUTS) {
                panic("%s has too many outputs", fdt_name(dev->node));
            }
            output->port = fdt_cell(port, "reg", 0);
            connect(output++, endpoint_cell(port, "remote-endpoint"));
        }
    }
}

CsDevice *cs_find(CsKind kind, unsigned index)
{
    for (CsDevice *dev = devices; dev < devices + device_count; dev++) {
        if (dev->kind == kind && index-- == 0) {
            return dev;
        }
    }
    return NULL;
}

CsDevice *cs_trace_unit(unsigned cpu)
{
    for (CsDevice *dev = devices; dev < devices + device_count; dev++) {
        if ((dev->kind == CS_ETM3 || dev->kind == CS_ETM4) && dev->cpu == cpu) {
            return dev;
        }
    }
    panic("CPU %u has no trace unit", cpu);
}

void cs_claim(const CsDevice *dev)
{
    cs_write(dev, LAR, UNLOCK_KEY);
    cs_write(dev, CLAIMSET, CLAIM_SELF_HOSTED);
    if (bits(cs_read(dev, CLAIMCLR), 1, 0) != CLAIM_SELF_HOSTED) {
        panic("cannot claim %s", fdt_name(dev->node));
    }
}

void cs_release(const CsDevice *dev)
{
    cs_write(dev, CLAIMCLR, CLAIM_SELF_HOSTED);
    cs_write(dev, LAR, 0);
}

void cs_wait(const CsDevice *dev, unsigned offset, uint32_t mask,
             uint32_t value)
{
    for (int polls = 0; (cs_read(dev, offset) & mask) != value; polls++) {
        if (polls == MAX_POLLS) {
            panic("%s: register 0x%x is stuck at 0x%x", fdt_name(dev->node),
                  offset, cs_read(dev, offset));
        }
    }
}
