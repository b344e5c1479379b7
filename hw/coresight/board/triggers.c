/*
 * Wiring the CTIs to the components that a board connects them to
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/coresight/board/board.h"
#include "hw/coresight/component-types.h"

/* Signals of such a type take a component's lines in the order listed. */
#define NEXT_LINE (-1)

typedef struct SignalLine {
    TopologySignalType type;
    TopologyRole role;
    bool to_cti;
    int line;
} SignalLine;

static const SignalLine signal_lines[] = {
    { TOPOLOGY_ETM_EXTOUT, TOPOLOGY_TRACE_UNIT, true, NEXT_LINE },
    { TOPOLOGY_ETM_EXTIN, TOPOLOGY_TRACE_UNIT, false, NEXT_LINE },
    { TOPOLOGY_SNK_FULL, TOPOLOGY_SINK, true, SINK_OUT_FULL },
    { TOPOLOGY_SNK_ACQCOMP, TOPOLOGY_SINK, true, SINK_OUT_ACQCOMP },
    { TOPOLOGY_SNK_FLUSHCOMP, TOPOLOGY_SINK, true, SINK_OUT_FLUSHCOMP },
    { TOPOLOGY_SNK_FLUSHIN, TOPOLOGY_SINK, false, SINK_IN_FLUSH },
    { TOPOLOGY_SNK_TRIGIN, TOPOLOGY_SINK, false, SINK_IN_TRIGGER },
    { TOPOLOGY_STM_ASYNCOUT, TOPOLOGY_SOURCE, true, STM_OUT_ASYNC },
    { TOPOLOGY_STM_TOUT_SPTE, TOPOLOGY_SOURCE, true, STM_OUT_SPTE },
    { TOPOLOGY_STM_TOUT_SW, TOPOLOGY_SOURCE, true, STM_OUT_SW },
    { TOPOLOGY_STM_TOUT_HETE, TOPOLOGY_SOURCE, true, STM_OUT_HETE },
    { TOPOLOGY_STM_HWEVENT, TOPOLOGY_SOURCE, false, NEXT_LINE },
};

static const SignalLine *board_find_line(uint32_t type, TopologyRole role,
                                         bool to_cti)
{
    for (size_t i = 0; i < ARRAY_SIZE(signal_lines); i++) {
        const SignalLine *row = &signal_lines[i];

        if (row->type == type && row->role == role && row->to_cti == to_cti) {
            return row;
        }
    }
    return NULL;
}

static bool board_has_line(DeviceState *device, const char *name, int line)
{
    g_autofree char *property = g_strdup_printf("%s[%d]", name, line);

    return object_property_find(OBJECT(device), property);
}

/* An output drives one input: the first that the board names. */
static void board_wire(DeviceState *from, int output, DeviceState *to,
                       int input)
{
    if (board_has_line(from, CORESIGHT_TRIGGER_OUT, output) &&
        board_has_line(to, CORESIGHT_TRIGGER_IN, input) &&
        !qdev_get_gpio_out_connector(from, CORESIGHT_TRIGGER_OUT, output)) {
        qdev_connect_gpio_out_named(from, CORESIGHT_TRIGGER_OUT, output,
                                    qdev_get_gpio_in_named(to,
                                                           CORESIGHT_TRIGGER_IN,
                                                           input));
    }
}

static void board_wire_signals(const CoreSightSystem *system, DeviceState *cti,
                               const TopologyConnection *connection,
                               bool to_cti)
{
    const TopologySignals *signals = to_cti ? &connection->in
                                            : &connection->out;
    DeviceState *device = system->devices[connection->device->index];
    int next_line = 0;

    for (unsigned i = 0; i < signals->count; i++) {
        const SignalLine *row = board_find_line(signals->types[i],
                                                connection->device->kind->role,
                                                to_cti);
        int line;

        if (!row) {
            continue;
        }
        line = row->line == NEXT_LINE ? next_line++ : row->line;
        if (to_cti) {
            board_wire(device, line, cti, signals->numbers[i]);
        } else {
            board_wire(cti, signals->numbers[i], device, line);
        }
    }
}

void coresight_wire_triggers(const CoreSightSystem *system)
{
    for (unsigned i = 0; i < system->topology->nodes->len; i++) {
        GArray *connections = topology_node(system->topology, i)->connections;

        for (unsigned j = 0; j < connections->len; j++) {
            const TopologyConnection *connection =
                &g_array_index(connections, TopologyConnection, j);

            if (connection->device) {
                board_wire_signals(system, system->devices[i], connection,
                                   true);
                board_wire_signals(system, system->devices[i], connection,
                                   false);
            }
        }
    }
}
