/*
 * ETRs that stand by for machines that format version 1 saved
 *
 * That took a TMC with no clue to its kind for an ETR, where we guess an ETF,
 * as on the SM8650. A stream does not say so before the board is built, and its
 * guest has probed an ETR. So one waits behind each such ETF, unseen, and takes
 * its place from the moment that it is loaded until the next reset.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/coresight/atb.h"
#include "hw/coresight/board/board.h"
#include "qapi/error.h"
#include "system/reset.h"

typedef struct Understudy {
    DeviceState **place;        /* in CoreSightSystem.devices */
    DeviceState *etf, *etr;
    VMStateDescription vmsd;
} Understudy;

/* By their ETRs */
static GHashTable *understudies;

static void understudy_cast(Understudy *u, DeviceState *device)
{
    if (*u->place != device) {
        atb_move_input(CORESIGHT_COMPONENT(*u->place),
                       CORESIGHT_COMPONENT(device));
    }
    memory_region_set_enabled(
        sysbus_mmio_get_region(SYS_BUS_DEVICE(u->etr), TOPOLOGY_FRAME),
        device == u->etr);
    *u->place = device;
}

static bool understudy_is_on(void *etr)
{
    const Understudy *u = g_hash_table_lookup(understudies, etr);

    return *u->place == etr;
}

static int understudy_pre_load(void *etr)
{
    understudy_cast(g_hash_table_lookup(understudies, etr), etr);
    return 0;
}

static void understudy_reset(void *opaque)
{
    Understudy *u = opaque;

    understudy_cast(u, u->etf);
}

static void understudy_add(CoreSightSystem *system, const TopologyNode *node)
{
    DeviceState *etr = qdev_new("coresight-etr");
    SysBusDevice *bus_device = SYS_BUS_DEVICE(etr);
    Understudy *u = g_new(Understudy, 1);

    *u = (Understudy) {
        &system->devices[node->index], system->devices[node->index], etr,
        *qdev_get_vmsd(etr),
    };
    g_hash_table_insert(understudies, etr, u);
    qdev_prop_set_string(etr, "name", node->name);
    sysbus_realize_and_unref(bus_device, &error_abort);
    memory_region_set_enabled(
        sysbus_mmio_get_region(bus_device, TOPOLOGY_FRAME), false);
    sysbus_mmio_map_overlap(bus_device, TOPOLOGY_FRAME,
                            node->regions[TOPOLOGY_FRAME].base, 1);

    u->vmsd.needed = understudy_is_on;
    u->vmsd.pre_load = understudy_pre_load;
    vmstate_unregister(VMSTATE_IF(etr), qdev_get_vmsd(etr), etr);
    vmstate_register_any(VMSTATE_IF(etr), &u->vmsd, etr);
    qemu_register_reset(understudy_reset, u);
}

static bool is_guessed_etf(const TopologyNode *node)
{
    return topology_is(node, KIND_ETF) && node->kind_is_guess;
}

/* A stream numbers the ETRs in turn, so no true one may come after these. */
void coresight_add_understudies(CoreSightSystem *system)
{
    const Topology *topology = system->topology;
    unsigned first = topology->nodes->len;

    while (first &&
           !topology_is(topology_node(topology, first - 1), KIND_ETR)) {
        first--;
    }
    understudies = g_hash_table_new(NULL, NULL);
    for (unsigned i = first; i < topology->nodes->len; i++) {
        if (is_guessed_etf(topology_node(topology, i))) {
            understudy_add(system, topology_node(topology, i));
        }
    }
}
