/*
 * The Branch Record Buffer Extension of a CPU (FEAT_BRBE)
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_PROFILING_BRBE_H
#define HW_PROFILING_BRBE_H

#include "hw/core/cpu.h"

#define TYPE_ARM_BRBE "arm-brbe"

/* Whether @cpu, which is not yet realized, is of a type that may have it. */
bool brbe_suits(CPUState *cpu);

/* Give it to such a CPU. It is a child of @parent. */
bool brbe_create(Object *parent, CPUState *cpu, Error **errp);

#endif
