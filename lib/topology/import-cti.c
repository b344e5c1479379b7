/*
 * Reading what a CTI's trigger signals are connected to
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <libfdt.h>

#include "lib/topology/import.h"

#define DEFAULT_TRIGGERS 8
#define MAX_CONNECTIONS (2 * TOPOLOGY_MAX_TRIGGERS)

/* Armv8 gives the trace unit these signals of a CPU's CTI, in and out. */
#define V8_FIRST_ETM_SIGNAL 4
#define V8_ETM_SIGNALS 4
#define V8_IRQ_SIGNAL 2

static bool read_cells(Import *import, TreeNode *origin, const char *property,
                       uint32_t *values, unsigned *count)
{
    int size;
    const fdt32_t *cells = fdt_getprop(origin->blob, origin->offset, property,
                                       &size);

    *count = cells ? size / sizeof(*cells) : 0;
    if (*count > TOPOLOGY_MAX_TRIGGERS) {
        return import_fail(import, origin, "%s has more than %d entries",
                           property, TOPOLOGY_MAX_TRIGGERS);
    }
    for (unsigned i = 0; i < *count; i++) {
        values[i] = fdt32_ld(&cells[i]);
    }
    return true;
}

/* Read a list of signals, and raise @needed to the CTI's size for them. */
static bool read_signals(Import *import, TreeNode *origin, const char *numbers,
                         const char *types, TopologySignals *signals,
                         unsigned *needed)
{
    unsigned typed = 0;

    if (!read_cells(import, origin, numbers, signals->numbers,
                    &signals->count) ||
        (types && !read_cells(import, origin, types, signals->types, &typed))) {
        return false;
    }
    if (typed > signals->count) {
        return import_fail(import, origin, "%s is longer than %s", types,
                           numbers);
    }
    for (unsigned i = 0; i < signals->count; i++) {
        if (signals->numbers[i] >= TOPOLOGY_MAX_TRIGGERS) {
            return import_fail(import, origin, "%s: a CTI has no signal %u",
                               numbers, signals->numbers[i]);
        }
        *needed = MAX(*needed, signals->numbers[i] + 1);
    }
    return true;
}

static bool import_connection(Import *import, TreeNode *origin,
                              TopologyNode *cti, unsigned *needed)
{
    TreeNode *device = tree_follow(import->tree, origin, "arm,cs-dev-assoc");
    const char *name = tree_string(origin, "arm,trig-conn-name", 0);
    TopologyConnection connection = { .to_cpu = tree_has(origin, "cpu") };

    if (cti->connections->len == MAX_CONNECTIONS) {
        return import_fail(import, origin, "a CTI has at most %d connections",
                           MAX_CONNECTIONS);
    }
    if (!read_signals(import, origin, "arm,trig-in-sigs", "arm,trig-in-types",
                      &connection.in, needed) ||
        !read_signals(import, origin, "arm,trig-out-sigs", "arm,trig-out-types",
                      &connection.out, needed) ||
        !read_signals(import, origin, "arm,trig-filters", NULL,
                      &connection.filtered, needed) ||
        (connection.to_cpu && !import_cpu(import, origin, cti))) {
        return false;
    }

    for (unsigned i = 0; connection.to_cpu && i < connection.out.count; i++) {
        if (connection.out.types[i] == TOPOLOGY_PE_CTIIRQ) {
            topology_set(cti, "irq-trigger", connection.out.numbers[i]);
        }
    }

    /* Linux calls a connection to any other device by that device's name. */
    if (device && !connection.to_cpu) {
        connection.device = g_hash_table_lookup(import->components, device);
        name = connection.device ? NULL : device->name;
    }
    connection.name = name ? tree_printable(name) : NULL;
    g_array_append_val(cti->connections, connection);
    return true;
}

static bool import_v8_cti(Import *import, TreeNode *origin, TopologyNode *cti)
{
    TreeNode *device = tree_follow(import->tree, origin, "arm,cs-dev-assoc");
    TopologyConnection connection = {
        .device = g_hash_table_lookup(import->components, device),
        .in.count = V8_ETM_SIGNALS,
        .out.count = V8_ETM_SIGNALS,
    };

    cti->is_v8_cti = true;
    topology_set(cti, "irq-trigger", V8_IRQ_SIGNAL);
    for (unsigned i = 0; i < V8_ETM_SIGNALS; i++) {
        connection.in.numbers[i] = V8_FIRST_ETM_SIGNAL + i;
        connection.in.types[i] = TOPOLOGY_ETM_EXTOUT;
        connection.out.numbers[i] = V8_FIRST_ETM_SIGNAL + i;
        connection.out.types[i] = TOPOLOGY_ETM_EXTIN;
    }
    if (connection.device) {
        g_array_append_val(cti->connections, connection);
    }
    return import_cpu(import, origin, cti);
}

bool import_cti(Import *import, TreeNode *origin, TopologyNode *cti)
{
    unsigned needed = 1, triggers;

    if (tree_is_compatible(origin, "arm,coresight-cti-v8-arch")) {
        needed = V8_FIRST_ETM_SIGNAL + V8_ETM_SIGNALS;
        if (!import_v8_cti(import, origin, cti)) {
            return false;
        }
    } else {
        TREE_FOREACH_CHILD(child, origin) {
            if (tree_is_named(child, "trig-conns") &&
                !import_connection(import, child, cti, &needed)) {
                return false;
            }
        }
    }

    triggers = topology_get_setting(cti, "triggers",
                                    MAX(needed, DEFAULT_TRIGGERS));
    if (triggers < needed || triggers > TOPOLOGY_MAX_TRIGGERS) {
        return import_fail(import, origin, "qemu,triggers must be from %u to "
                           "%d", needed, TOPOLOGY_MAX_TRIGGERS);
    }
    topology_set(cti, "triggers", triggers);
    topology_set(cti, "matrix", tree_cell(origin, "arm,cti-ctm-id", 0));
    return true;
}
