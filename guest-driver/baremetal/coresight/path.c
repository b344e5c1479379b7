/*
 * The path from a source to a sink: funnels, replicators and FIFOs
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "coresight/coresight.h"

#define FUNNEL_CONTROL          0x000
#define REPLICATOR_FILTER(port) (4 * (port))
#define FILTER_BLOCK_ALL        0xff

/* The output of @dev that leads to @sink, or NULL. */
static const CsOutput *route(const CsDevice *dev, const CsDevice *sink)
{
    for (int i = 0; i < CS_MAX_OUTPUTS; i++) {
        const CsOutput *output = &dev->outputs[i];

        if (output->to && (output->to == sink || route(output->to, sink))) {
            return output;
        }
    }
    return NULL;
}

static void set_funnel_port(CsDevice *funnel, unsigned port, bool open)
{
    uint32_t control = cs_read(funnel, FUNNEL_CONTROL) & ~BIT(port);

    cs_write(funnel, FUNNEL_CONTROL, control | open << port);
}

static void open_link(CsDevice *link, unsigned in, unsigned out)
{
    bool first = link->users++ == 0;

    if (!link->base) {
        return;
    }
    if (first) {
        cs_claim(link);
    }
    if (link->kind == CS_FUNNEL) {
        set_funnel_port(link, in, true);
    } else if (link->kind == CS_REPLICATOR) {
        if (first) {
            cs_write(link, REPLICATOR_FILTER(!out), FILTER_BLOCK_ALL);
        }
        cs_write(link, REPLICATOR_FILTER(out), 0);
    } else if (link->kind == CS_ETF && first) {
        tmc_fifo_start(link);
    }
}

static void close_link(CsDevice *link, unsigned in, bool input_unused)
{
    bool last = --link->users == 0;

    if (!link->base) {
        return;
    }
    if (link->kind == CS_FUNNEL && input_unused) {
        set_funnel_port(link, in, false);
    } else if (link->kind == CS_REPLICATOR && last) {
        cs_write(link, REPLICATOR_FILTER(0), FILTER_BLOCK_ALL);
        cs_write(link, REPLICATOR_FILTER(1), FILTER_BLOCK_ALL);
    } else if (link->kind == CS_ETF && last) {
        tmc_fifo_stop(link);
    }
    if (last) {
        cs_release(link);
    }
}

/* From the sink backwards, so that no link feeds one that is still closed. */
void cs_path_enable(CsDevice *source, CsDevice *sink)
{
    const CsOutput *output = route(source, sink);

    if (!output) {
        panic("no path from %s to %s", fdt_name(source->node),
              fdt_name(sink->node));
    }
    if (output->to != sink) {
        cs_path_enable(output->to, sink);
        open_link(output->to, output->to_port, route(output->to, sink)->port);
    }
}

void cs_path_disable(CsDevice *source, CsDevice *sink)
{
    const CsOutput *output = route(source, sink);

    if (output->to != sink) {
        close_link(output->to, output->to_port, source->users == 0);
        cs_path_disable(output->to, sink);
    }
}
