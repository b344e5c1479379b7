/*
 * The board that coresight=on stands for
 *
 *   trace units -> funnels -> ETF -> ETR
 *
 * A sink can tell only 111 sources apart, so each group of 64 CPUs, which two
 * levels of funnels can merge, has an ETF and an ETR of its own.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "lib/topology/build.h"

#define FUNNEL_INPUTS (topology_kind(KIND_FUNNEL)->inputs)
#define GROUP_SIZE (FUNNEL_INPUTS * FUNNEL_INPUTS)

static TopologyNode *add(Topology *topology, TopologyKindId id)
{
    const TopologyKind *kind = topology_kind(id);

    return topology_add(topology, kind, kind->name, kind->name);
}

static TopologyNode *add_unit(Topology *topology, const TopologyKind *kind,
                              unsigned cpu)
{
    const char *family = g_str_has_prefix(kind->name, "etm") ? "etm"
                                                             : kind->name;
    g_autofree char *stem = kind->has_frame ? g_strdup(family) :
                            g_strdup_printf("%s-%u", family, cpu);
    TopologyNode *unit = topology_add(topology, kind, stem, stem);

    unit->cpu = cpu;
    return unit;
}

/* Merge the trace of @count CPUs from @first on, and return the last funnel. */
static TopologyNode *add_funnels(Topology *topology, const TopologyKind *unit,
                                 unsigned first, unsigned count)
{
    TopologyNode *top =
        count > FUNNEL_INPUTS ? add(topology, KIND_FUNNEL) : NULL;
    TopologyNode *funnel = NULL;

    for (unsigned i = 0; i < count; i++) {
        if (i % FUNNEL_INPUTS == 0) {
            funnel = add(topology, KIND_FUNNEL);
            if (top) {
                topology_connect(funnel, 0, top, i / FUNNEL_INPUTS);
            }
        }
        topology_connect(add_unit(topology, unit, first + i), 0,
                         funnel, i % FUNNEL_INPUTS);
    }
    return top ?: funnel;
}

Topology *topology_generate(const TopologyKind *unit, unsigned cpu_count)
{
    static const TopologyHint scatter_gather = { .name = "arm,scatter-gather" };
    Topology *topology = topology_new();
    bool placed;

    g_assert(cpu_count <= TOPOLOGY_MAX_CPUS);
    topology->cpu_count = cpu_count;

    for (unsigned first = 0; first < cpu_count; first += GROUP_SIZE) {
        TopologyNode *etr = add(topology, KIND_ETR);
        TopologyNode *etf = add(topology, KIND_ETF);
        unsigned count = MIN(cpu_count - first, GROUP_SIZE);

        topology_connect(add_funnels(topology, unit, first, count), 0, etf, 0);
        topology_connect(etf, 0, etr, 0);
        g_array_append_vals(etr->hints, &scatter_gather, 1);
    }
    topology_add_trbes(topology, "trbe");

    placed = topology_place(topology, NULL);
    g_assert(placed);
    return topology;
}
