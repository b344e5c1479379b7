/*
 * Describing a topology to the guest in ACPI, as Arm's DEN0067 has it
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/coresight/board/board.h"
#include "hw/coresight/component-types.h"
#include "qemu/error-report.h"

#define UUID_PROPERTIES "DAFFD814-6EBA-4D8C-8A91-BC9BBF4AA301"
#define UUID_GRAPH "AB02A46B-74C7-45A2-BD68-F7D344EF2153"
#define UUID_CORESIGHT_GRAPH "3ECBC8B6-1D0E-4FB3-8107-E627F805C6CD"

#define ID_SOC600_ETR "ARMHC501"

/* The first is virt's name for a CPU. */
#define CPU_PATH "\\_SB.C%.03X"
#define DEVICE_NAME "T%.03X"

static Aml *board_acpi_reference(const TopologyNode *node)
{
    return node->kind->needs_cpu ?
           aml_name(CPU_PATH "." DEVICE_NAME, node->cpu, node->index) :
           aml_name("\\_SB." DEVICE_NAME, node->index);
}

/* A package starts with its length, so its elements are gathered first. */
static Aml *board_acpi_package(GPtrArray *elements)
{
    Aml *package = aml_package(elements->len);

    for (unsigned i = 0; i < elements->len; i++) {
        aml_append(package, g_ptr_array_index(elements, i));
    }
    return package;
}

static void board_acpi_add_links(GPtrArray *links, const TopologyPort *ports,
                                 unsigned count, bool outputs)
{
    for (unsigned i = 0; i < count; i++) {
        Aml *link;

        /* Linux would wait for ever for a peer that has no device. */
        if (!ports[i].peer || !ports[i].peer->kind->acpi_id) {
            continue;
        }
        link = aml_package(4);
        aml_append(link, aml_int(i));
        aml_append(link, aml_int(ports[i].peer_port));
        aml_append(link, board_acpi_reference(ports[i].peer));
        aml_append(link, aml_int(outputs));
        g_ptr_array_add(links, link);
    }
}

static void board_acpi_add_graph(GPtrArray *data, const TopologyNode *node)
{
    g_autoptr(GPtrArray) graph = g_ptr_array_new();
    Aml *graphs;

    board_acpi_add_links(graph, node->in, node->kind->inputs, false);
    board_acpi_add_links(graph, node->out, node->kind->outputs, true);
    if (!graph->len) {
        return;
    }
    g_ptr_array_insert(graph, 0, aml_int(graph->len));
    g_ptr_array_insert(graph, 0, aml_touuid(UUID_CORESIGHT_GRAPH));
    g_ptr_array_insert(graph, 0, aml_int(1));   /* its ID */

    graphs = aml_package(3);
    aml_append(graphs, aml_int(0));             /* the revision */
    aml_append(graphs, aml_int(1));             /* how many follow */
    aml_append(graphs, board_acpi_package(graph));
    g_ptr_array_add(data, aml_touuid(UUID_GRAPH));
    g_ptr_array_add(data, graphs);
}

static Aml *board_acpi_property(const char *name, Aml *value)
{
    Aml *property = aml_package(2);

    aml_append(property, aml_string("%s", name));
    aml_append(property, value);
    return property;
}

static void board_acpi_add_properties(GPtrArray *data, const TopologyNode *node)
{
    g_autoptr(GPtrArray) properties = g_ptr_array_new();

    for (unsigned i = 0; i < node->hints->len; i++) {
        const TopologyHint *hint = &g_array_index(node->hints, TopologyHint, i);
        const char *name = g_str_equal(hint->name, "arm,scatter-gather") ?
                           "arm-armhc97c-sg-enable" : hint->name;

        g_ptr_array_add(properties, board_acpi_property(
            name, aml_int(hint->has_value ? hint->value : 1)));
    }
    /* AML's strings are ASCII. */
    if (node->label && g_str_is_ascii(node->label)) {
        g_ptr_array_add(properties, board_acpi_property(
            "label", aml_string("%s", node->label)));
    }
    if (properties->len) {
        g_ptr_array_add(data, aml_touuid(UUID_PROPERTIES));
        g_ptr_array_add(data, board_acpi_package(properties));
    }
}

/* place.c keeps every region below 4 GiB. */
static Aml *board_acpi_resources(const TopologyNode *node)
{
    Aml *resources = aml_resource_template();

    for (int i = 0; i < TOPOLOGY_REGIONS; i++) {
        const TopologyRegion *region = &node->regions[i];

        if (region->size) {
            aml_append(resources, aml_memory32_fixed(region->base, region->size,
                                                     AML_READ_WRITE));
        }
    }
    return resources;
}

static const char *board_acpi_id(const TopologyNode *node)
{
    return topology_is(node, KIND_ETR) &&
           coresight_is_soc600_etr(topology_get_setting(node, "pid", 0)) ?
           ID_SOC600_ETR : node->kind->acpi_id;
}

static Aml *board_acpi_device(const TopologyNode *node)
{
    Aml *device = aml_device(DEVICE_NAME, node->index);
    g_autoptr(GPtrArray) data = g_ptr_array_new();

    aml_append(device, aml_name_decl("_HID",
                                     aml_string("%s", board_acpi_id(node))));
    aml_append(device, aml_name_decl("_UID", aml_int(node->index)));
    if (topology_is(node, KIND_ETR) || topology_is(node, KIND_CATU)) {
        aml_append(device, aml_name_decl("_CCA", aml_int(1)));
    }
    if (node->kind->has_frame) {
        aml_append(device, aml_name_decl("_CRS", board_acpi_resources(node)));
    }
    board_acpi_add_graph(data, node);
    board_acpi_add_properties(data, node);
    if (data->len) {
        aml_append(device, aml_name_decl("_DSD", board_acpi_package(data)));
    }
    return device;
}

void coresight_add_acpi_devices(const CoreSightSystem *system, Aml *bus)
{
    for (unsigned i = 0; i < system->topology->nodes->len; i++) {
        const TopologyNode *node = topology_node(system->topology, i);

        if (!node->kind->acpi_id) {
            continue;
        }
        if (node->kind->needs_cpu) {
            Aml *cpu = aml_scope(CPU_PATH, node->cpu);

            aml_append(cpu, board_acpi_device(node));
            aml_append(bus, cpu);
        } else {
            aml_append(bus, board_acpi_device(node));
        }
    }
}

void coresight_warn_of_acpi_gaps(const CoreSightSystem *system)
{
    g_autoptr(GString) hidden = g_string_new(NULL);

    for (unsigned i = 0; i < system->topology->nodes->len; i++) {
        const TopologyNode *node = topology_node(system->topology, i);

        if (node->kind->acpi_id && node->memories->len) {
            warn_report("ACPI cannot describe the reserved memory of %s",
                        node->name);
        } else if (!node->kind->acpi_id && node->kind->compatible &&
                   !topology_is(node, KIND_TRBE)) {
            g_string_append_printf(hidden, " %s", node->name);
        }
    }
    if (hidden->len) {
        warn_report("ACPI has no ID for these components, so the guest will "
                    "not see them:%s", hidden->str);
    }
    if (system->topology->gates_clocks) {
        warn_report("ACPI cannot describe the board's clock gates, so its "
                    "clocks keep running");
    }
}
