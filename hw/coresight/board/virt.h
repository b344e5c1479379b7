/*
 * The hooks through which the virt machine gets trace hardware
 *
 * They do nothing unless "coresight", "coresight-topology", "spe", "brbe" or
 * "caches" is set.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_CORESIGHT_BOARD_VIRT_H
#define HW_CORESIGHT_BOARD_VIRT_H

#include "hw/acpi/aml-build.h"
#include "hw/arm/virt.h"

void virt_hwtrace_class_init(ObjectClass *oc);

/* Call this for each CPU in order, just before it is realized. */
void virt_hwtrace_attach_cpu(VirtMachineState *vms, CPUState *cpu);

/* Call this after creating the GIC, and before the PCIe host. */
void virt_hwtrace_realize(VirtMachineState *vms);

/* Call this with the DSDT's scope \_SB, once that has the CPUs. */
void virt_hwtrace_build_dsdt(VirtMachineState *vms, Aml *bus);

/* The MADT's revision, if without trace hardware it is @plain. */
uint8_t virt_hwtrace_madt_revision(VirtMachineState *vms, uint8_t plain);

/* Call this after adding each GICC structure to @madt. */
void virt_hwtrace_extend_gicc(VirtMachineState *vms, GArray *madt);

#endif
