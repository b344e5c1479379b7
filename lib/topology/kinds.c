/*
 * The kinds of component that a board may have
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "lib/topology/build.h"

/* Where kinds share a compatible string, identify.c tells them apart. */
static const TopologyKind kinds[] = {
    [KIND_ETM3] = {
        "etm3", "arm,coresight-etm3x", TOPOLOGY_TRACE_UNIT,
        .outputs = 1, .has_frame = true, .needs_cpu = true,
    },
    [KIND_PTM] = {
        "ptm", "arm,coresight-etm3x", TOPOLOGY_TRACE_UNIT,
        .outputs = 1, .has_frame = true, .needs_cpu = true,
    },
    [KIND_ETM4] = {
        "etm4", "arm,coresight-etm4x", TOPOLOGY_TRACE_UNIT,
        .acpi_id = "ARMHC500",
        .outputs = 1, .has_frame = true, .needs_cpu = true,
    },
    [KIND_ETM4_SYSREG] = {
        "etm4-sysreg", "arm,coresight-etm4x-sysreg", TOPOLOGY_TRACE_UNIT,
        .acpi_id = "ARMHC500",
        .outputs = 1, .needs_cpu = true,
    },
    [KIND_ETE] = {
        "ete", "arm,embedded-trace-extension", TOPOLOGY_TRACE_UNIT,
        .acpi_id = "ARMHC500",
        .outputs = 1, .needs_cpu = true, .settings = { "input-selectors" },
    },
    [KIND_STM] = {
        "stm", "arm,coresight-stm", TOPOLOGY_SOURCE,
        .acpi_id = "ARMHC502",
        .outputs = 1, .has_frame = true, .settings = { "channels" },
    },
    [KIND_TPDM] = {
        "tpdm", "qcom,coresight-tpdm", TOPOLOGY_SOURCE,
        .outputs = 1, .has_frame = true,
    },
    [KIND_STATIC_TPDM] = {
        "static-tpdm", "qcom,coresight-static-tpdm", TOPOLOGY_SOURCE,
        .outputs = 1,
    },
    [KIND_DUMMY_SOURCE] = {
        "dummy-source", "arm,coresight-dummy-source", TOPOLOGY_SOURCE,
        .outputs = 1,
    },

    [KIND_FUNNEL] = {
        "funnel", "arm,coresight-dynamic-funnel", TOPOLOGY_LINK,
        .acpi_id = "ARMHC9FF",
        .inputs = 8, .outputs = 1, .has_frame = true,
    },
    [KIND_STATIC_FUNNEL] = {
        "static-funnel", "arm,coresight-static-funnel", TOPOLOGY_LINK,
        .acpi_id = "ARMHC9FE",
        .inputs = 8, .outputs = 1,
    },
    [KIND_REPLICATOR] = {
        "replicator", "arm,coresight-dynamic-replicator", TOPOLOGY_LINK,
        .acpi_id = "ARMHC98D",
        .inputs = 1, .outputs = 2, .has_frame = true,
    },
    [KIND_STATIC_REPLICATOR] = {
        "static-replicator", "arm,coresight-static-replicator", TOPOLOGY_LINK,
        .acpi_id = "ARMHC985",
        .inputs = 1, .outputs = 2,
    },
    [KIND_TPDA] = {
        "tpda", "qcom,coresight-tpda", TOPOLOGY_LINK,
        .inputs = 32, .outputs = 1, .has_frame = true,
    },
    [KIND_TNOC] = {
        "tnoc", "qcom,coresight-tnoc", TOPOLOGY_LINK,
        .inputs = TOPOLOGY_MAX_INPUTS, .outputs = 1, .has_frame = true,
    },
    [KIND_ITNOC] = {
        "itnoc", "qcom,coresight-itnoc", TOPOLOGY_LINK,
        .inputs = TOPOLOGY_MAX_INPUTS, .outputs = 1, .has_frame = true,
        .lacks_ids = true,
    },

    [KIND_ETB10] = {
        "etb10", "arm,coresight-etb10", TOPOLOGY_SINK,
        .inputs = 1, .has_frame = true, .settings = { "ram-size" },
    },
    [KIND_ETB] = {
        "etb", "arm,coresight-tmc", TOPOLOGY_SINK,
        .acpi_id = "ARMHC97C",
        .inputs = 1, .has_frame = true, .settings = { "ram-size" },
    },
    [KIND_ETF] = {
        "etf", "arm,coresight-tmc", TOPOLOGY_SINK,
        .acpi_id = "ARMHC97C",
        .inputs = 1, .outputs = 1, .has_frame = true,
        .settings = { "ram-size" },
    },
    [KIND_ETR] = {
        "etr", "arm,coresight-tmc", TOPOLOGY_SINK,
        .acpi_id = "ARMHC97C",
        .inputs = 1, .outputs = 1, .has_frame = true,
        .settings = { "scatter-gather" },
    },
    [KIND_TPIU] = {
        "tpiu", "arm,coresight-tpiu", TOPOLOGY_SINK,
        .acpi_id = "ARMHC979",
        .inputs = 1, .has_frame = true,
    },
    [KIND_TRBE] = {
        "trbe", "arm,trace-buffer-extension", TOPOLOGY_SINK,
        .needs_cpu = true,
    },
    [KIND_DUMMY_SINK] = {
        "dummy-sink", "arm,coresight-dummy-sink", TOPOLOGY_SINK,
        .inputs = 1,
    },

    [KIND_CATU] = {
        "catu", "arm,coresight-catu", TOPOLOGY_HELPER,
        .acpi_id = "ARMHC9CA",
        .inputs = 1, .has_frame = true,
    },
    [KIND_CTCU] = {
        "ctcu", "qcom,sa8775p-ctcu", TOPOLOGY_HELPER,
        .inputs = 2, .has_frame = true, .lacks_ids = true,
    },
    [KIND_CTI] = {
        "cti", "arm,coresight-cti", TOPOLOGY_HELPER,
        .has_frame = true, .settings = { "triggers" },
    },
    [KIND_CPU_DEBUG] = {
        "cpu-debug", "arm,coresight-cpu-debug", TOPOLOGY_HELPER,
        .acpi_id = "ARMHC503",
        .has_frame = true, .needs_cpu = true,
    },
    [KIND_ROM_TABLE] = {
        "rom-table", NULL, TOPOLOGY_HELPER,
        .has_frame = true,
    },
};

/* Other compatible strings, most of them from before Linux 5.2. */
static const struct {
    const char *compatible;
    TopologyKindId kind;
} aliases[] = {
    { "arm,coresight-cti-v8-arch", KIND_CTI },
    { "arm,coresight-funnel", KIND_FUNNEL },
    { "arm,coresight-replicator", KIND_STATIC_REPLICATOR },
    { "qcom,coresight-replicator1x", KIND_REPLICATOR },
};

const TopologyKind *topology_kind(TopologyKindId id)
{
    return &kinds[id];
}

const TopologyKind *topology_kind_by_name(const char *name)
{
    for (size_t i = KIND_NONE + 1; i < G_N_ELEMENTS(kinds); i++) {
        if (g_str_equal(kinds[i].name, name)) {
            return &kinds[i];
        }
    }
    return NULL;
}

const TopologyKind *topology_kind_by_compatible(const char *compatible)
{
    for (size_t i = KIND_NONE + 1; i < G_N_ELEMENTS(kinds); i++) {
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
