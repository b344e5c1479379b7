/*
 * The kinds of component that a board may have
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "hw/coresight/topology/build.h"

/* Where kinds share a compatible string, identify.c tells them apart. */
static const TopologyKind kinds[] = {
    { "etm3", "arm,coresight-etm3x", TOPOLOGY_TRACE_UNIT,
      .outputs = 1, .has_frame = true, .needs_cpu = true },
    { "ptm", "arm,coresight-etm3x", TOPOLOGY_TRACE_UNIT,
      .outputs = 1, .has_frame = true, .needs_cpu = true },
    { "etm4", "arm,coresight-etm4x", TOPOLOGY_TRACE_UNIT,
      .outputs = 1, .has_frame = true, .needs_cpu = true },
    { "etm4-sysreg", "arm,coresight-etm4x-sysreg", TOPOLOGY_TRACE_UNIT,
      .outputs = 1, .needs_cpu = true },
    { "ete", "arm,embedded-trace-extension", TOPOLOGY_TRACE_UNIT,
      .outputs = 1, .needs_cpu = true },
    { "stm", "arm,coresight-stm", TOPOLOGY_SOURCE,
      .outputs = 1, .has_frame = true, .settings = { "channels" } },

    { "funnel", "arm,coresight-dynamic-funnel", TOPOLOGY_LINK,
      .inputs = 8, .outputs = 1, .has_frame = true },
    { "static-funnel", "arm,coresight-static-funnel", TOPOLOGY_LINK,
      .inputs = 8, .outputs = 1 },
    { "replicator", "arm,coresight-dynamic-replicator", TOPOLOGY_LINK,
      .inputs = 1, .outputs = 2, .has_frame = true },
    { "static-replicator", "arm,coresight-static-replicator", TOPOLOGY_LINK,
      .inputs = 1, .outputs = 2 },

    { "etb10", "arm,coresight-etb10", TOPOLOGY_SINK,
      .inputs = 1, .has_frame = true, .settings = { "ram-size" } },
    { "etb", "arm,coresight-tmc", TOPOLOGY_SINK,
      .inputs = 1, .has_frame = true, .settings = { "ram-size" } },
    { "etf", "arm,coresight-tmc", TOPOLOGY_SINK,
      .inputs = 1, .outputs = 1, .has_frame = true,
      .settings = { "ram-size" } },
    { "etr", "arm,coresight-tmc", TOPOLOGY_SINK,
      .inputs = 1, .outputs = 1, .has_frame = true,
      .settings = { "scatter-gather" } },
    { "tpiu", "arm,coresight-tpiu", TOPOLOGY_SINK,
      .inputs = 1, .has_frame = true },
    { "trbe", "arm,trace-buffer-extension", TOPOLOGY_SINK, .needs_cpu = true },

    { "catu", "arm,coresight-catu", TOPOLOGY_HELPER,
      .inputs = 1, .has_frame = true },
    { "cti", "arm,coresight-cti", TOPOLOGY_HELPER,
      .has_frame = true, .settings = { "triggers" } },
    { "cpu-debug", "arm,coresight-cpu-debug", TOPOLOGY_HELPER,
      .has_frame = true, .needs_cpu = true },
    { "rom-table", NULL, TOPOLOGY_HELPER, .has_frame = true },
};

/* Other compatible strings, most of them from before Linux 5.2. */
static const struct {
    const char *compatible, *kind;
} aliases[] = {
    { "arm,coresight-cti-v8-arch", "cti" },
    { "arm,coresight-funnel", "funnel" },
    { "arm,coresight-replicator", "static-replicator" },
    { "qcom,coresight-replicator1x", "replicator" },
};

const TopologyKind *topology_kind(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (g_str_equal(kinds[i].name, name)) {
            return &kinds[i];
        }
    }
    return NULL;
}

const TopologyKind *topology_kind_by_compatible(const char *compatible)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (!g_strcmp0(kinds[i].compatible, compatible)) {
            return &kinds[i];
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(aliases); i++) {
        if (g_str_equal(aliases[i].compatible, compatible)) {
            return topology_kind(aliases[i].kind);
        }
    }
    return NULL;
}
