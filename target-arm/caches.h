/*
 * An Arm CPU's caches, TLBs and predictor: feeding the model what the CPU does
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TARGET_ARM_CACHES_H
#define TARGET_ARM_CACHES_H

#include "cpu.h"
#include "accel/tcg/hwtrace/turns.h"
#include "lib/caches/hierarchy.h"
#include "lib/caches/predictor.h"
#include "events.h"

/* What translated code tells a helper of an access */
FIELD(CACHE_ACCESS, KIND, 0, 2)
FIELD(CACHE_ACCESS, SLOT, 2, 4)
FIELD(CACHE_ACCESS, SIZE, 8, 16)

#define ARM_CACHES_SLOTS 16
#define ARM_CACHES_QUARRELS 64

/* Instructions between two arm_caches_keep_pace(): under a millisecond */
#define ARM_CACHES_MAX_LEAD (1 << 18)

/* A line that this CPU has taken from another */
typedef struct ARMQuarrel {
    uint64_t line;
    Core *peer;
    uint16_t turn_left;         /* accesses, before the peer has its turn */
    uint8_t heat;               /* 0 once it is over */
    bool was_taken;             /* in this turn */
} ARMQuarrel;

struct ARMCaches {
    Core core;
    Predictor predictor;
    bool has_mispredicted;                  /* the last branch */
    /* Of the latest loads and stores, by the low bits of their own addresses */
    uint8_t outcomes[ARM_CACHES_SLOTS];
    uint8_t helper_outcome;                 /* of this instruction, so far */
    uint32_t counts[ARM_EVENTS];            /* since they were last taken */

    ARMCPU *cpu;
    Hierarchy *hierarchy;
    CoreShape shape;
    bool is_running;

    uint32_t random;
    ARMQuarrel quarrels[ARM_CACHES_QUARRELS];
    Turns turns;
    uint64_t paced_at;                      /* a count of instructions */
};

/* What its ID registers say. Returns false if the model cannot be that. */
bool arm_caches_read_shape(ARMCPU *cpu, CoreShape *shape);
/* It has run @count instructions. A CPU that ran alone would share nothing. */
void arm_caches_keep_pace(ARMCaches *c, uint64_t count);
/* Before @cpu is realized */
void arm_caches_attach(ARMCPU *cpu, Hierarchy *hierarchy,
                       const CoreShape *shape);

/* For the profiler */
void arm_caches_plan(ARMCaches *caches, bool is_running);
void arm_caches_take_counts(ARMCaches *caches, uint32_t *counts);
void arm_caches_reset(ARMCaches *caches);

#endif
