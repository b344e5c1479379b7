/*
 * A scan from MDRAR finds just what the device tree describes
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "coresight/coresight.h"
#include "coresight/scan.h"

static Scan scan;
static unsigned described, missed;

static void expect_component(FdtNode node)
{
    described++;
    for (unsigned i = 0; i < scan.component_count; i++) {
        if (scan.components[i].base == fdt_cell(node, "reg", 1)) {
            return;
        }
    }
    print("# missed %s\n", fdt_name(node));
    missed++;
}

static void expect_link(ScanLink link)
{
    described++;
    for (unsigned i = 0; i < scan.link_count; i++) {
        if (!memcmp(&scan.links[i], &link, sizeof(link))) {
            return;
        }
    }
    print("# missed %zx:%u -> %zx:%u\n", (size_t)link.from, link.from_port,
          (size_t)link.to, link.to_port);
    missed++;
}

/* Look through static links. A CATU is on the ETR's memory bus, not on ATB. */
static void follow(uintptr_t from, unsigned port, const CsOutput *output)
{
    const CsDevice *to = output->to;

    if (!to || to->kind == CS_CATU) {
        return;
    }
    if (to->base) {
        expect_link((ScanLink) { from, to->base, port, output->to_port });
        return;
    }
    for (int i = 0; i < CS_MAX_OUTPUTS; i++) {
        follow(from, port, &to->outputs[i]);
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
    scan_links(&scan);

    FDT_FOR_EACH_CHILD(node, fdt_child(fdt_open((void *)RAM_BASE),
                                       "coresight")) {
        if (fdt_is_compatible(node, "arm,primecell")) {
            expect_component(node);
        }
    }
    check_found(scan.component_count, "components");

    cs_probe();
    for (CsKind kind = CS_ETM3; kind <= CS_CTI; kind++) {
        for (unsigned i = 0; (dev = cs_find(kind, i)); i++) {
            for (int n = 0; dev->base && n < CS_MAX_OUTPUTS; n++) {
                follow(dev->base, dev->outputs[n].port, &dev->outputs[n]);
            }
        }
    }
    check_found(scan.link_count, "links");
    return tap_finish();
}
