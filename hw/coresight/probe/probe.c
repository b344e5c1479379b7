/*
 * A trace probe: it programs the hardware from outside, and records all trace
 *
 * The probe brings a TPIU of its own, since many boards have none, and plugs it
 * in where a sink is that all the trace units can reach. A unit with no link
 * gets a wire of its own. At each reset the probe opens the paths and starts
 * the units, so the guest needs no driver. Before a reset or a shutdown it
 * halts the CPUs and takes the rest of their trace.
 *
 * QEMU interface:
 *  + property "chardev": takes the trace, as frames with no sync words
 *  + property "registers": a file for what a decoder must know of the units
 *  + bool properties that turn on the trace options which perf has
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "accel/tcg/hwtrace/aliases.h"
#include "compat/qemu-series.h"
#include "hw/coresight/atb.h"
#include "hw/coresight/board/board.h"
#include "hw/coresight/link-registers.h"
#include "hw/coresight/probe/probe.h"
#include "hw/coresight/tmc.h"
#include "hw/coresight/trace-unit-types.h"
#include "hw/hwtrace/exit.h"
#include "qapi/error.h"
#include "qemu/error-report.h"
#include "system/reset.h"
#include "system/runstate.h"

#define FIRST_TRACE_ID 0x10

/* As the machine stops, the trace units hand over their trace before this. */
#define AFTER_TRACE_UNITS (-1)

#define TYPE_CORESIGHT_PROBE "coresight-probe"
OBJECT_DECLARE_SIMPLE_TYPE(CoreSightProbe, CORESIGHT_PROBE)

struct CoreSightProbe {
    DeviceState parent_obj;

    char *chardev;
    char *registers_file;
    uint32_t options;
    bool splits_aliases;

    const CoreSightSystem *system;
    const TopologyNode *socket;         /* the sink that the TPIU replaces */
    CoreSightComponent *tpiu;
    Notifier shutdown;
    bool started;                       /* by the first reset */
};

/*
 * The links from @node to @sink for @unit's trace, last first, or NULL. @way is
 * how @node was reached, so that a ring is not followed round.
 */
static GSList *probe_way_to(const TopologyNode *unit, const TopologyNode *node,
                            const TopologyNode *sink, GSList *way)
{
    for (GSList *step = way; step; step = step->next) {
        if (step != way && ((TopologyPort *)step->data)->peer == node) {
            return NULL;
        }
    }
    for (int i = 0; i < node->kind->outputs; i++) {
        GSList longer = { (void *)&node->out[i], way }, *found;
        const TopologyNode *peer = node->out[i].peer;

        if (!peer || (node->out[i].only_source ?: unit) != unit) {
            continue;
        }
        found = peer == sink ? g_slist_copy(&longer) :
                               probe_way_to(unit, peer, sink, &longer);
        if (found) {
            return found;
        }
    }
    return NULL;
}

/* NULL too for one that has no link, and so serves only its TRBE. */
static const TopologyNode *probe_linked_unit(const Topology *topology,
                                             unsigned cpu)
{
    const TopologyNode *unit = topology_trace_unit(topology, cpu);

    return unit && unit->out[0].peer ? unit : NULL;
}

static bool probe_all_units_reach(const Topology *topology,
                                  const TopologyNode *sink)
{
    bool any = false;

    for (unsigned cpu = 0; cpu < topology->cpu_count; cpu++) {
        const TopologyNode *unit = probe_linked_unit(topology, cpu);
        g_autoptr(GSList) way = unit ? probe_way_to(unit, unit, sink, NULL)
                                     : NULL;

        if (unit && !way) {
            return false;
        }
        any |= unit != NULL;
    }
    return any;
}

static const TopologyNode *probe_choose_socket(const Topology *topology)
{
    const TopologyNode *socket = NULL;

    for (unsigned i = 0; i < topology->nodes->len; i++) {
        const TopologyNode *node = topology_node(topology, i);

        if (node->kind->role == TOPOLOGY_SINK && node->kind->inputs &&
            node->in[0].peer &&
            (!socket || topology_is(node, KIND_TPIU)) &&
            probe_all_units_reach(topology, node)) {
            socket = node;
        }
    }
    return socket;
}

/* A link that lends an ID gets one of those below the trace units'. */
static uint8_t probe_link_id(CoreSightProbe *s, const TopologyNode *link)
{
    unsigned earlier = 0;

    for (unsigned i = 0; i < link->index; i++) {
        const TopologyNode *node = topology_node(s->system->topology, i);

        earlier += topology_is(node, KIND_TPDA) || topology_is(node, KIND_TNOC);
    }
    return 1 + earlier % (FIRST_TRACE_ID - 1);
}

/* Let trace through @link, from input @in to output @out. */
static void probe_open_link(CoreSightProbe *s, const TopologyNode *link,
                            unsigned in, unsigned out)
{
    CoreSightComponent *c = board_component(s->system, link);
    uint32_t control;

    c->clock_held = true;
    if (topology_is(link, KIND_FUNNEL)) {
        coresight_read(c, A_CTRL, &control);
        coresight_write(c, A_CTRL, control | BIT(in));
    } else if (topology_is(link, KIND_REPLICATOR)) {
        coresight_write(c, A_IDFILTER0 + 4 * out, 0);
    } else if (topology_is(link, KIND_TPDA)) {
        coresight_write(c, A_TPDA_CR,
                        FIELD_DP32(0, TPDA_CR, ATID, probe_link_id(s, link)));
        coresight_write(c, A_TPDA_P0_CR + 4 * in, R_TPDA_P0_CR_ENABLE_MASK);
    } else if (topology_is(link, KIND_TNOC) || topology_is(link, KIND_ITNOC)) {
        if (topology_is(link, KIND_TNOC)) {
            coresight_write(c, A_TNOC_XLD, probe_link_id(s, link));
        }
        coresight_write(c, A_TNOC_CTRL, R_TNOC_CTRL_ENABLE_MASK);
    } else if (topology_is(link, KIND_ETF) && !CORESIGHT_SINK(c)->running) {
        coresight_write(c, A_MODE, SINK_HARDWARE_FIFO);
        coresight_write(c, A_FFCR, R_FFCR_EN_FT_MASK);
        coresight_write(c, A_CTL, R_CTL_TRACE_CAPT_EN_MASK);
    }
}

static void probe_open_path(CoreSightProbe *s, const TopologyNode *unit)
{
    g_autoptr(GSList) way = g_slist_reverse(probe_way_to(unit, unit, s->socket,
                                                         NULL));

    for (GSList *step = way; step && step->next; step = step->next) {
        const TopologyPort *in = step->data, *out = step->next->data;

        probe_open_link(s, in->peer, in->peer_port, out - in->peer->out);
    }
}

static void probe_write_registers(CoreSightProbe *s, GKeyFile *registers)
{
    g_autofree char *text = g_key_file_to_data(registers, NULL, NULL);
    FILE *file = fopen(s->registers_file, "w");

    if (!file || fputs(text, file) == EOF || fclose(file)) {
        error_report("cannot write %s: %s", s->registers_file, strerror(errno));
        exit(EXIT_FAILURE);
    }
}

/* By this phase every component has been through its own reset. */
static void probe_reset_exit(Object *obj, ResetType type)
{
    CoreSightProbe *s = CORESIGHT_PROBE(obj);
    const Topology *topology = s->system->topology;
    g_autoptr(GKeyFile) registers = g_key_file_new();

    coresight_write(s->tpiu, A_FFCR, R_FFCR_EN_FT_MASK);
    for (unsigned cpu = 0; cpu < topology->cpu_count; cpu++) {
        const TopologyNode *unit = topology_trace_unit(topology, cpu);

        if (unit) {
            probe_open_path(s, unit);
            probe_start_unit(unit, board_component(s->system, unit),
                             FIRST_TRACE_ID + cpu, s->options);
            probe_describe_unit(unit, board_component(s->system, unit),
                                registers);
        }
    }
    if (s->registers_file) {
        probe_write_registers(s, registers);
    }
}

static void probe_flush(CoreSightProbe *s)
{
    coresight_write(s->tpiu, A_FFCR, R_FFCR_EN_FT_MASK | R_FFCR_FLUSH_MAN_MASK);
}

/* The CPUs have stopped for good: take their trace to its last instruction. */
static void probe_finish(CoreSightProbe *s)
{
    const Topology *topology = s->system->topology;

    for (unsigned cpu = 0; cpu < topology->cpu_count; cpu++) {
        const TopologyNode *unit = topology_trace_unit(topology, cpu);

        if (unit) {
            trace_unit_halt(s->system->devices[unit->index]);
        }
    }
    probe_flush(s);
}

/*
 * An enter phase should touch no other object, but it is the last in which the
 * CPUs and components keep their state.
 */
static void probe_reset_enter(Object *obj, ResetType type)
{
    CoreSightProbe *s = CORESIGHT_PROBE(obj);

    if (s->started && type != RESET_TYPE_SNAPSHOT_LOAD) {
        probe_finish(s);
    }
    s->started = true;
}

static void probe_vm_state_changed(void *opaque, bool running, RunState state)
{
    if (state == RUN_STATE_SHUTDOWN) {
        probe_finish(opaque);
    } else if (!running) {
        probe_flush(opaque);
    }
}

/* A machine that is stopped already shuts down with no change of state. */
static void probe_shutting_down(Notifier *notifier, void *data)
{
    if (!runstate_is_running()) {
        probe_finish(container_of(notifier, CoreSightProbe, shutdown));
    }
}

static bool probe_plug_in(CoreSightProbe *s, Error **errp)
{
    const Topology *topology = s->system->topology;
    g_autoptr(Object) tpiu = object_new(TYPE_CORESIGHT_TPIU);

    /* Under the probe, the machine would take it for a user's sysbus device. */
    if (!object_property_set_str(tpiu, "chardev", s->chardev, errp) ||
        !object_property_try_add_child(OBJECT(s->system->devices[0])->parent,
                                       "probe.tpiu", tpiu, errp) ||
        !sysbus_realize(SYS_BUS_DEVICE(tpiu), errp)) {
        return false;
    }
    s->tpiu = CORESIGHT_COMPONENT(tpiu);
    if (s->socket) {
        atb_move_input(board_component(s->system, s->socket), s->tpiu);
    }
    for (unsigned cpu = 0; cpu < topology->cpu_count; cpu++) {
        const TopologyNode *unit = topology_trace_unit(topology, cpu);

        if (unit && !probe_linked_unit(topology, cpu)) {
            atb_connect(board_component(s->system, unit), 0, s->tpiu, 1 + cpu);
        }
    }
    return true;
}

static bool probe_check_board(CoreSightProbe *s, Error **errp)
{
    const Topology *topology = s->system ? s->system->topology : NULL;
    bool any_is_linked = false;
    int last = TOPOLOGY_NO_CPU;

    for (unsigned cpu = 0; topology && cpu < topology->cpu_count; cpu++) {
        if (topology_trace_unit(topology, cpu)) {
            any_is_linked |= probe_linked_unit(topology, cpu) != NULL;
            last = cpu;
        }
    }
    if (last == TOPOLOGY_NO_CPU) {
        error_setg(errp, "the machine has no trace unit to capture from");
        return false;
    }
    if (FIRST_TRACE_ID + last > ATB_ID_MAX_SOURCE) {
        error_setg(errp, "a probe has trace IDs for %d CPUs at most",
                   ATB_ID_MAX_SOURCE - FIRST_TRACE_ID + 1);
        return false;
    }
    s->socket = probe_choose_socket(topology);
    if (any_is_linked && !s->socket) {
        error_setg(errp, "a probe needs a sink that every trace unit can "
                   "reach, and the board has none");
        return false;
    }
    return true;
}

static void probe_realize(DeviceState *dev, Error **errp)
{
    CoreSightProbe *s = CORESIGHT_PROBE(dev);
    CPUState *cpu;

    if (!s->chardev) {
        error_setg(errp, "the probe needs a \"chardev\" to write to");
        return;
    }
    if (!object_resolve_path_type("", TYPE_CORESIGHT_PROBE, NULL)) {
        error_setg(errp, "a machine can have only one probe");
        return;
    }
    s->system = coresight_system();
    if (!probe_check_board(s, errp) || !probe_plug_in(s, errp)) {
        return;
    }

    if (s->splits_aliases) {
        CPU_FOREACH(cpu) {
            cpu->tcg_cflags |= CF_SPLIT_ALIASES;
        }
    }

    /* A device that is on no bus is not reset otherwise. */
    qemu_register_resettable(OBJECT(dev));
    qemu_add_vm_change_state_handler_prio(probe_vm_state_changed, s,
                                          AFTER_TRACE_UNITS);
    s->shutdown.notify = probe_shutting_down;
    qemu_register_shutdown_notifier(&s->shutdown);
    hwtrace_exit_enable();
}

#define DEFINE_PROP_OPTION(name, option) \
    DEFINE_PROP_BIT(name, CoreSightProbe, options, option, false)

static const Property probe_properties[] = {
    DEFINE_PROP_STRING("chardev", CoreSightProbe, chardev),
    DEFINE_PROP_STRING("registers", CoreSightProbe, registers_file),
    DEFINE_PROP_BOOL("x-split-aliases", CoreSightProbe, splits_aliases, false),
    DEFINE_PROP_OPTION("branch-broadcast", PROBE_BRANCH_BROADCAST),
    DEFINE_PROP_OPTION("contextid", PROBE_CONTEXT_IDS),
    DEFINE_PROP_OPTION("cycacc", PROBE_CYCLE_COUNTS),
    DEFINE_PROP_OPTION("retstack", PROBE_RETURN_STACK),
    DEFINE_PROP_OPTION("timestamp", PROBE_TIMESTAMPS),
};

/* The probe has no state to migrate: all of it is in the components. */
static void probe_class_init(ObjectClass *klass, ClassData *data)
{
    DeviceClass *dc = DEVICE_CLASS(klass);

    dc->desc = "Probe that records CoreSight trace from reset";
    dc->realize = probe_realize;
    dc->hotpluggable = false;
    device_class_set_props(dc, probe_properties);
    set_bit(DEVICE_CATEGORY_MISC, dc->categories);
    RESETTABLE_CLASS(klass)->phases.enter = probe_reset_enter;
    RESETTABLE_CLASS(klass)->phases.exit = probe_reset_exit;
}

static const TypeInfo probe_types[] = {
    {
        .name = TYPE_CORESIGHT_PROBE,
        .parent = TYPE_DEVICE,
        .instance_size = sizeof(CoreSightProbe),
        .class_init = probe_class_init,
    },
};

DEFINE_TYPES(probe_types)
