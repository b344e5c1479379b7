/*
 * The Statistical Profiling Extension of a CPU (FEAT_SPE)
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_PROFILING_SPE_H
#define HW_PROFILING_SPE_H

#include "hw/core/cpu.h"

#define TYPE_ARM_SPE "arm-spe"

/* Whether @cpu, which is not yet realized, is of a type that has it. */
bool spe_suits(CPUState *cpu);

/* Give it to such a CPU. It is a child of @parent, with one interrupt. */
DeviceState *spe_create(Object *parent, CPUState *cpu, Error **errp);

#endif
