/*
 * Fuzzing the devices: IMC's SCOMs, LDBAR and control block
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/imc/core.h"
#include "hw/imc/nest.h"
#include "hw/ppc/pnv_chip.h"
#include "qapi/error.h"
#include "qapi/qapi-commands-hwtrace.h"
#include "devices.h"

#define HTM_MODE_RUN PPC_BIT(4)

const hwaddr ram_base;
const bool guest_is_big_endian = true;
const bool has_snapshots;       /* powernv must refuse savevm */

static GPtrArray *engines;
static Target *controls;

static void add_region(MemoryRegion *region, hwaddr container)
{
    add_target(ORDER_MEMORY, memory_region_name(region),
               container + region->addr, memory_region_size(region), 3);
}

static int add_engine(Object *obj, void *unused)
{
    if (object_dynamic_cast(obj, TYPE_PNV_IMC_CORE)) {
        PnvImcCore *core = PNV_IMC_CORE(obj);

        for (int i = 0; i < IMC_SCOMS; i++) {
            add_region(&core->scom[i].region,
                       core->pnv_core->chip->xscom_mmio.addr);
        }
        g_ptr_array_add(engines, obj);
    } else if (object_dynamic_cast(obj, TYPE_PNV_IMC_NEST)) {
        PnvImcNest *nest = PNV_IMC_NEST(obj);

        add_region(&nest->control_region, nest->homer->base);
        for (int i = 0; i < nest->model->num_nest_clocks; i++) {
            add_region(&nest->clock_region[i], nest->homer->base);
        }
        g_ptr_array_add(engines, obj);
    }
    return 0;
}

void find_targets(void)
{
    engines = g_ptr_array_new();
    controls = add_target(ORDER_CONTROL, "controls", 0, POWER_CONTROLS, 3);
    object_child_foreach_recursive(qdev_get_machine(), add_engine, NULL);
}

void query_devices(void)
{
    qapi_free_TraceFaultInfoList(qmp_query_trace_faults(&error_abort));
}

void reset_devices(uint8_t *arena)
{
    for (unsigned i = 0; i < engines->len; i++) {
        device_cold_reset(g_ptr_array_index(engines, i));
    }
}

/* A short period, the first few events, and any size of ring */
static uint64_t trace_setting(uint64_t bits)
{
    uint32_t load = -1 - (bits >> 32) % BIT(bits % 8);

    return (bits & 0xc0000000078fe000) | (uint64_t)load << 30;
}

void start_target(const Target *t, uint64_t choices)
{
    if (t == controls) {
        order_write(t, CONTROL_LDBAR, arena_page(0) | choices << 62);
        /* Loads and branches, with an alert that is near */
        order_write(t, CONTROL_MMCR1, 0x000d0000fc00005e);
        order_write(t, CONTROL_PMC1, BIT(31) - extract64(choices, 2, 6));
        order_write(t, CONTROL_PMC5, BIT(31) - extract64(choices, 8, 10));
        order_write(t, CONTROL_MMCR0, 0x0400c000 | (choices & 0x02100000));
    } else if (g_str_equal(t->name, "imc-trace")) {
        order_write(t, 0, trace_setting(choices));
    } else if (g_str_equal(t->name, "imc-pdbar")) {
        order_write(t, 0, arena_page(2));
    } else if (g_str_equal(t->name, "imc-htm-mode")) {
        order_write(t, 0, HTM_MODE_RUN);
    }
}

uint64_t likely_value(GRand *rand, uint64_t address)
{
    uint64_t bits = g_rand_int(rand);

    bits = bits << 32 | g_rand_int(rand);
    return g_rand_boolean(rand) ? trace_setting(bits) : address | bits << 62;
}

void spare_guest(Order *order)
{
    /* The bus would answer a short access to a SCOM with a checkstop. */
    if (order->kind == ORDER_MEMORY && order->address > UINT32_MAX) {
        order->address = ROUND_DOWN(order->address, 8);
        order->size = 8;
    }
    /* With these set, the guest could not return from an event. */
    if (order->kind == ORDER_CONTROL && order->address == CONTROL_BESCR) {
        order->value &= ~BESCR_INVALID;
    }
}
