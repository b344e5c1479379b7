/*
 * A scan from MDRAR finds just what the device tree describes
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "coresight/scan.h"

#define MAX_SIGNALS 32

static Scan scan;
static FdtNode root;
static unsigned described, missed;

static FdtNode follow_phandle(const char *parent, FdtNode node,
                              const char *property)
{
    uint32_t phandle = fdt_cell(node, property, 0);

    FDT_FOR_EACH_CHILD(child, fdt_child(root, parent)) {
        if (phandle && fdt_cell(child, "phandle", 0) == phandle) {
            return child;
        }
    }
    return NULL;
}

static int cpu_of(FdtNode node)
{
    FdtNode cpu = follow_phandle("cpus", node, "cpu");

    return cpu ? (int)fdt_cell(cpu, "reg", 0) : -1;
}

/* The component that the scan found at a node's address, and for its CPU. */
static const ScanComponent *found_as(FdtNode node)
{
    SCAN_FOR_EACH(c, &scan) {
        if (c->base == fdt_cell(node, "reg", 1) && c->cpu == cpu_of(node)) {
            return c;
        }
    }
    return NULL;
}

static void expect_among(const void *wanted, const void *all, size_t size,
                         unsigned count, FdtNode node)
{
    described++;
    for (unsigned i = 0; i < count; i++) {
        if (!memcmp(all + i * size, wanted, size)) {
            return;
        }
    }
    print("# missed one of %s\n", fdt_name(node));
    missed++;
}

/* Look through static links. A CATU is on the ETR's memory bus, not on ATB. */
static void follow(FdtNode from, unsigned port, const CsOutput *output)
{
    const CsDevice *to = output->to;

    if (!to || to->kind == CS_CATU) {
        return;
    }
    if (to->base) {
        ScanLink link = {
            found_as(from), found_as(to->node), port, output->to_port
        };

        expect_among(&link, scan.links, sizeof(link), scan.link_count, from);
        return;
    }
    for (int i = 0; i < CS_MAX_OUTPUTS; i++) {
        follow(from, port, &to->outputs[i]);
    }
}

static void expect_trigger(FdtNode cti, FdtNode connection, unsigned signal,
                           unsigned type, unsigned nth)
{
    FdtNode device = follow_phandle("coresight", connection,
                                    "arm,cs-dev-assoc");

    described += !!device;
    for (unsigned i = 0; device && i <= scan.trigger_count; i++) {
        const ScanTrigger *t = &scan.triggers[i];

        if (i == scan.trigger_count) {
            print("# missed signal %u of %s\n", signal, fdt_name(cti));
            missed++;
        } else if (t->cti == found_as(cti) && t->device == found_as(device) &&
                   t->signal == signal && t->type == type && t->nth == nth) {
            return;
        }
    }
}

static void expect_signals(FdtNode cti, FdtNode connection, const char *numbers,
                           const char *types)
{
    unsigned seen[MAX_SIGNALS] = { 0 }, type;

    for (int i = 0; (type = fdt_cell(connection, types, i)); i++) {
        /* No integration register shows an STM's inputs. */
        if (type != CS_SIGNAL_STM_HARDWARE_EVENT) {
            expect_trigger(cti, connection, fdt_cell(connection, numbers, i),
                           type, seen[type]++);
        }
    }
}

static void expect_triggers(FdtNode cti)
{
    for (unsigned n = 0; n < 4; n++) {
        expect_trigger(cti, cti, 4 + n, CS_SIGNAL_ETM_EVENT, n);
        expect_trigger(cti, cti, 4 + n, CS_SIGNAL_ETM_INPUT, n);
    }
    FDT_FOR_EACH_CHILD(connection, cti) {
        expect_signals(cti, connection, "arm,trig-in-sigs",
                       "arm,trig-in-types");
        expect_signals(cti, connection, "arm,trig-out-sigs",
                       "arm,trig-out-types");
    }
}

static void check_found(unsigned found, const char *what)
{
    tap_check(described && !missed, "all %u %s are found", described, what);
    tap_equal(found, described, "no other %s are found", what);
    described = missed = 0;
}

int main(void)
{
    const CsDevice *dev;

    scan_components(&scan);
    scan_cpus(&scan);
    scan_links(&scan);
    scan_triggers(&scan);

    root = fdt_open((void *)RAM_BASE);
    FDT_FOR_EACH_CHILD(node, fdt_child(root, "coresight")) {
        if (fdt_is_compatible(node, "arm,primecell") || cpu_of(node) >= 0) {
            described++;
            missed += !found_as(node);
        }
    }
    check_found(scan.component_count, "components and their CPUs");

    cs_probe();
    for (CsKind kind = CS_ETM3; kind <= CS_CTI; kind++) {
        for (unsigned i = 0; (dev = cs_find(kind, i)); i++) {
            for (int n = 0; found_as(dev->node) && n < CS_MAX_OUTPUTS; n++) {
                follow(dev->node, dev->outputs[n].port, &dev->outputs[n]);
            }
        }
    }
    check_found(scan.link_count, "links");

    for (unsigned i = 0; (dev = cs_find(CS_CTI, i)); i++) {
        expect_triggers(dev->node);
    }
    if (cs_find(CS_CTI, 0)) {
        check_found(scan.trigger_count, "trigger connections");
    }
    return tap_finish();
}
