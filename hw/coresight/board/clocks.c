/*
 * A gate on each component's clock, which the guest controls
 *
 * A gate is a line of a PL061 GPIO controller, as stock Linux has a driver for
 * such clocks. Its runtime power management then stops those that are unused.
 * The lines are pulled up, so a guest that ignores them sees no change.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include <libfdt.h>
#include "hw/coresight/board/board.h"
#include "hw/coresight/component.h"
#include "system/device_tree.h"

/* A gap among virt's devices, in which no component is placed */
#define GATES_BASE 0x09800000
#define PL061_SIZE 0x1000
#define PL061_LINES 8

static hwaddr gate_controller(const TopologyNode *node)
{
    return GATES_BASE + node->index / PL061_LINES * PL061_SIZE;
}

void coresight_create_clock_gates(const CoreSightSystem *system)
{
    DeviceState *controller = NULL;

    for (unsigned i = 0; i < system->topology->nodes->len; i++) {
        const TopologyNode *node = topology_node(system->topology, i);

        if (i % PL061_LINES == 0) {
            controller = sysbus_create_simple("pl061", gate_controller(node),
                                              NULL);
        }
        if (node->kind->has_frame && node->kind->compatible) {
            qdev_connect_gpio_out(controller, i % PL061_LINES,
                                  qdev_get_gpio_in_named(system->devices[i],
                                                         CORESIGHT_CLOCK, 0));
        }
    }
}

static uint32_t gate_describe_controller(void *fdt, hwaddr base, uint32_t clock)
{
    static const char compatible[] = "arm,pl061\0arm,primecell";
    g_autofree char *path = g_strdup_printf("/gpio@%" HWADDR_PRIx, base);

    if (fdt_path_offset(fdt, path) < 0) {
        qemu_fdt_add_subnode(fdt, path);
        qemu_fdt_setprop(fdt, path, "compatible", compatible,
                         sizeof(compatible));
        qemu_fdt_setprop_sized_cells(fdt, path, "reg", 2, base, 2, PL061_SIZE);
        qemu_fdt_setprop(fdt, path, "gpio-controller", NULL, 0);
        qemu_fdt_setprop_cell(fdt, path, "#gpio-cells", 2);
        qemu_fdt_setprop_cell(fdt, path, "clocks", clock);
        qemu_fdt_setprop_string(fdt, path, "clock-names", "apb_pclk");
        qemu_fdt_setprop_cell(fdt, path, "phandle",
                              qemu_fdt_alloc_phandle(fdt));
    }
    return qemu_fdt_get_phandle(fdt, path);
}

uint32_t coresight_describe_clock_gate(const TopologyNode *node, void *fdt,
                                       uint32_t clock)
{
    g_autofree char *path = g_strdup_printf("/clock-%" PRIx64,
                                            node->regions[TOPOLOGY_FRAME].base);
    uint32_t controller = gate_describe_controller(fdt, gate_controller(node),
                                                   clock);
    uint32_t gate = qemu_fdt_alloc_phandle(fdt);

    qemu_fdt_add_subnode(fdt, path);
    qemu_fdt_setprop_string(fdt, path, "compatible", "gpio-gate-clock");
    qemu_fdt_setprop_cell(fdt, path, "#clock-cells", 0);
    qemu_fdt_setprop_cell(fdt, path, "clocks", clock);
    qemu_fdt_setprop_cells(fdt, path, "enable-gpios", controller,
                           node->index % PL061_LINES, 0);
    qemu_fdt_setprop_cell(fdt, path, "phandle", gate);
    return gate;
}
