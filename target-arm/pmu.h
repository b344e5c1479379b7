/*
 * The counters of an Arm CPU's PMU, driven by what the CPU really does
 *
 * QEMU keeps the registers, with their traps and their migration, but counts
 * nothing in them. This belongs to the profiler, and so to the CPU's thread.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TARGET_ARM_HWTRACE_PMU_H
#define TARGET_ARM_HWTRACE_PMU_H

#include "cpu.h"
#include "events.h"

/* The last is the cycle counter. */
#define ARM_PMU_COUNTERS 32

typedef struct ARMPmu {
    ARMCPU *cpu;
    ARMEventSet offered;

    /* The plan: the counters that count the present code, and what they do */
    uint32_t active;
    ARMEventSet wanted;
    ARMEventSet enabled;                    /* for code at any level */
    ARMEventSet events[ARM_PMU_COUNTERS];
    uint16_t numbers[ARM_PMU_COUNTERS];     /* for which those were found */

    uint64_t cycles;            /* for the phase of the divider */
} ARMPmu;

void arm_pmu_init(ARMPmu *pmu, ARMCPU *cpu);

/* As the CPU is realized: before and after it defines its registers. */
void arm_pmu_advertise(ARMPmu *pmu);
void arm_pmu_take_over(ARMPmu *pmu);

void arm_pmu_reset(ARMPmu *pmu);

/* After a change of level, or a write to a register that bears on the PMU */
void arm_pmu_plan(ARMPmu *pmu);

/* How many instructions may complete, with an overflow at none but the last */
uint64_t arm_pmu_budget(ARMPmu *pmu);

/*
 * Each event in @events has happened as often as @counts says, or once if that
 * is NULL. Returns whether a counter has overflowed.
 */
bool arm_pmu_count(ARMPmu *pmu, ARMEventSet events, const uint32_t *counts);

/* A write of @counters to PMSWINC */
void arm_pmu_increment(ARMPmu *pmu, uint32_t counters);

#endif
