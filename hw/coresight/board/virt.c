/*
 * Trace and profiling hardware on the virt machine
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include <libfdt.h>
#include "accel/tcg/hwtrace/speedups.h"
#include "hw/arm/fdt.h"
#include "hw/coresight/board/board.h"
#include "hw/coresight/board/virt.h"
#include "hw/coresight/power-down.h"
#include "hw/coresight/trace-unit-types.h"
#include "hw/hwtrace/default.h"
#include "hw/profiling/profilers.h"
#include "qapi/error.h"
#include "qemu/error-report.h"
#include "qemu/units.h"
#include "system/device_tree.h"
#include "system/runstate.h"
#include "system/system.h"
#include "target/arm/hwtrace/events.h"
#include "target/arm/hwtrace/hub.h"

/* ACPI 6.3 ends the GICC structure with SPE's interrupt; 6.5 adds TRBE's. */
#define MADT_REVISION_6_3 5
#define MADT_REVISION_6_5 6
#define GICC_SIZE_6_4 80
#define GICC_LENGTH_OFFSET 1

/* There is one machine, and keeping this out of its state spares a patch. */
static struct {
    bool generate;
    char *file;
    CoreSightSystem system;
} coresight;

const CoreSightSystem *coresight_system(void)
{
    return coresight.system.topology ? &coresight.system : NULL;
}

static Topology *virt_coresight_read_topology(const char *file, Error **errp)
{
    ERRP_GUARD();
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) bytes = topology_read_file(file, &error);
    size_t size = 0;
    const void *blob = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    Topology *topology = bytes ? topology_import(blob, size, &error) : NULL;

    if (!topology) {
        error_setg(errp, "%s: %s", file, error->message);
        if (bytes && !topology_is_blob(blob, size)) {
            error_append_hint(errp, "Compile a .dts with dtc first.\n");
        }
    } else if (!g_str_equal(topology->machine, "virt")) {
        error_setg(errp, "%s: this board is for the machine %s", file,
                   topology->machine);
        g_clear_pointer(&topology, topology_free);
    }
    return topology;
}

static Topology *virt_coresight_import_topology(const char *file,
                                                unsigned cpu_count)
{
    Topology *topology = virt_coresight_read_topology(file, &error_fatal);

    for (unsigned i = 0; i < topology->left_out->len; i++) {
        warn_report("%s", (char *)g_ptr_array_index(topology->left_out, i));
    }
    if (cpu_count > topology->cpu_count &&
        !topology_add_cpus(topology, cpu_count)) {
        warn_report("the board has %u CPUs, so the other %u have no trace unit",
                    topology->cpu_count, cpu_count - topology->cpu_count);
    }
    topology_limit_cpus(topology, cpu_count);
    return topology;
}

static Topology *virt_coresight_generate_topology(CPUState *cpu,
                                                  unsigned cpu_count)
{
    const char *type = trace_unit_type_for_cpu(OBJECT(cpu), &error_fatal);

    return topology_generate(coresight_kind_of_type(type), cpu_count);
}

static void virt_coresight_attach_unit(VirtMachineState *vms, CPUState *cpu)
{
    CoreSightSystem *system = &coresight.system;
    unsigned cpu_count = MACHINE(vms)->smp.cpus;

    if (!system->topology) {
        system->topology = coresight.file ?
                               virt_coresight_import_topology(coresight.file,
                                                              cpu_count) :
                               virt_coresight_generate_topology(cpu, cpu_count);
        coresight_system_create(system, OBJECT(vms), &error_fatal);
    }
    coresight_system_attach_cpu(system, cpu, &error_fatal);
}

void virt_hwtrace_attach_cpu(VirtMachineState *vms, CPUState *cpu)
{
    if (coresight.generate || coresight.file) {
        virt_coresight_attach_unit(vms, cpu);
    }
    if (profilers_attach_cpu(OBJECT(vms), cpu, coresight.system.topology) ||
        coresight.system.topology) {
        arm_profile_offer(ARM_CPU(cpu), 0);
        arm_hub_speed_up(cpu);
    }
}

/* End the 32-bit PCIe window below the lowest component in it. */
static void virt_coresight_cut_pcie_window(MemMapEntry *window,
                                           const TopologyNode *node)
{
    for (int i = 0; i < TOPOLOGY_REGIONS; i++) {
        const TopologyRegion *region = &node->regions[i];

        if (region->size && region->base >= window->base) {
            window->size = MIN(window->size,
                               QEMU_ALIGN_DOWN(region->base - window->base,
                                               MiB));
        }
    }
}

/* The GIC's inputs are the SPIs, and then each CPU's private interrupts. */
static qemu_irq virt_hwtrace_get_ppi(VirtMachineState *vms, int cpu, int ppi)
{
    int spis = object_property_get_uint(OBJECT(vms->gic), "num-irq",
                                        &error_abort) - GIC_INTERNAL;

    return qdev_get_gpio_in(vms->gic,
                            spis + cpu * GIC_INTERNAL + GIC_NR_SGIS + ppi);
}

static uint32_t virt_hwtrace_get_ppi_flags(VirtMachineState *vms)
{
    uint32_t flags = GIC_FDT_IRQ_FLAGS_LEVEL_HI;

    if (vms->gic_version == VIRT_GIC_VERSION_2) {
        flags |= MAKE_64BIT_MASK(GIC_FDT_IRQ_PPI_CPU_START,
                                 MACHINE(vms)->smp.cpus);
    }
    return flags;
}

/* QEMU leaves the node empty for a CPU from before Armv8. */
static void virt_describe_v7_pmu(VirtMachineState *vms)
{
    const char *type = MACHINE(vms)->cpu_type;
    int length = strlen(type) - strlen(ARM_CPU_TYPE_SUFFIX);
    g_autofree char *compatible = g_strdup_printf("arm,%.*s-pmu", length, type);
    void *fdt = MACHINE(vms)->fdt;
    int node = fdt_path_offset(fdt, "/pmu");

    if (node >= 0 && !fdt_getprop(fdt, node, "compatible", NULL)) {
        qemu_fdt_setprop_string(fdt, "/pmu", "compatible", compatible);
        qemu_fdt_setprop_cells(fdt, "/pmu", "interrupts", GIC_FDT_IRQ_TYPE_PPI,
                               INTID_TO_PPI(VIRTUAL_PMU_IRQ),
                               virt_hwtrace_get_ppi_flags(vms));
    }
}

static void virt_coresight_check_memories(Notifier *notifier, void *data)
{
    coresight_check_memories(&coresight.system);
}

void virt_hwtrace_realize(VirtMachineState *vms)
{
    static Notifier machine_done = { .notify = virt_coresight_check_memories };
    TopologyRegion ram = { vms->memmap[VIRT_MEM].base, MACHINE(vms)->ram_size };
    CoreSightSystem *system = &coresight.system;

    for (int cpu = 0; profilers_spe(cpu); cpu++) {
        sysbus_connect_irq(SYS_BUS_DEVICE(profilers_spe(cpu)), 0,
                           virt_hwtrace_get_ppi(vms, cpu, SPE_PPI));
    }
    profilers_add_fdt_node(MACHINE(vms)->fdt,
                           virt_hwtrace_get_ppi_flags(vms));
    if (!system->topology) {
        return;
    }
    virt_describe_v7_pmu(vms);
    coresight_system_realize(system, &error_fatal);

    for (unsigned i = 0; i < system->topology->nodes->len; i++) {
        const TopologyNode *node = topology_node(system->topology, i);

        virt_coresight_cut_pcie_window(&vms->memmap[VIRT_PCIE_MMIO], node);
        if (node->cpu != TOPOLOGY_NO_CPU &&
            (topology_is(node, KIND_TRBE) || topology_is(node, KIND_CTI))) {
            int ppi = topology_is(node, KIND_CTI) ? CTI_PPI : TRBE_PPI;

            sysbus_connect_irq(SYS_BUS_DEVICE(system->devices[i]), 0,
                               virt_hwtrace_get_ppi(vms, node->cpu, ppi));
        }
        if (node->kind->role == TOPOLOGY_TRACE_UNIT &&
            topology_has_hint(node, TOPOLOGY_LOSES_CONTEXT)) {
            coresight_add_idle_state(MACHINE(vms));
        }
    }
    coresight_place_memories(system, ram);
    qemu_add_machine_init_done_notifier(&machine_done);
    coresight_add_fdt_nodes(system, MACHINE(vms)->fdt, vms->clock_phandle,
                            virt_hwtrace_get_ppi_flags(vms));
}

/* Only firmware installs tables, and QEMU warns of a large board's size. */
static bool virt_coresight_is_in_acpi(VirtMachineState *vms)
{
    return coresight.system.topology && vms->bootinfo.firmware_loaded;
}

void virt_hwtrace_build_dsdt(VirtMachineState *vms, Aml *bus)
{
    static bool has_warned;

    if (!virt_coresight_is_in_acpi(vms)) {
        return;
    }
    coresight_add_acpi_devices(&coresight.system, bus);
    /* The tables are built again if the firmware reads them, as not all do. */
    if (runstate_is_running() && !has_warned) {
        has_warned = true;
        coresight_warn_of_acpi_gaps(&coresight.system);
    }
}

static bool virt_coresight_is_in_madt(VirtMachineState *vms)
{
    return virt_coresight_is_in_acpi(vms) &&
           topology_first(coresight.system.topology, KIND_TRBE);
}

uint8_t virt_hwtrace_madt_revision(VirtMachineState *vms, uint8_t plain)
{
    return virt_coresight_is_in_madt(vms) ? MADT_REVISION_6_5 :
           profilers_spe(0) ? MADT_REVISION_6_3 : plain;
}

/* Linux wants the same interrupt of all CPUs, even of those with no TRBE. */
void virt_hwtrace_extend_gicc(VirtMachineState *vms, GArray *madt)
{
    uint16_t interrupt = GIC_NR_SGIS + TRBE_PPI;

    if (profilers_spe(0)) {
        stw_le_p(&madt->data[madt->len - sizeof(interrupt)],
                 GIC_NR_SGIS + SPE_PPI);
    }
    if (virt_coresight_is_in_madt(vms)) {
        madt->data[madt->len - GICC_SIZE_6_4 + GICC_LENGTH_OFFSET] +=
            sizeof(interrupt);
        build_append_int_noprefix(madt, interrupt, sizeof(interrupt));
    }
}

static bool virt_coresight_check_not_built(Error **errp)
{
    if (phase_check(PHASE_MACHINE_INITIALIZED)) {
        error_setg(errp, "the trace hardware cannot change once the machine "
                   "is built");
        return false;
    }
    return true;
}

static bool virt_coresight_get_generate(Object *obj, Error **errp)
{
    return coresight.generate;
}

static void virt_coresight_set_generate(Object *obj, bool value, Error **errp)
{
    if (virt_coresight_check_not_built(errp)) {
        coresight.generate = value;
    }
}

static char *virt_coresight_get_file(Object *obj, Error **errp)
{
    return g_strdup(coresight.file ?: "");
}

static void virt_coresight_set_file(Object *obj, const char *value,
                                    Error **errp)
{
    if (virt_coresight_check_not_built(errp)) {
        g_free(coresight.file);
        coresight.file = g_strdup(value);
    }
}

void virt_hwtrace_class_init(ObjectClass *oc)
{
    coresight.generate = hwtrace_is_on_by_default();
    object_class_property_add_bool(oc, "coresight", virt_coresight_get_generate,
                                   virt_coresight_set_generate);
    object_class_property_set_description(oc, "coresight",
        "Set on to add CoreSight trace hardware that suits the CPUs");

    object_class_property_add_str(oc, "coresight-topology",
                                  virt_coresight_get_file,
                                  virt_coresight_set_file);
    object_class_property_set_description(oc, "coresight-topology",
        "Add the CoreSight trace hardware that this device tree blob "
        "describes");
    profilers_class_init(oc);
    speedups_add_property(oc);
}
