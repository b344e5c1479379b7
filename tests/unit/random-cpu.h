/*
 * A CPU that runs a random program and feeds a tracer, in whichever mode that
 * asks for
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TESTS_UNIT_RANDOM_CPU_H
#define TESTS_UNIT_RANDOM_CPU_H

#include <glib.h>
#include "lib/protocol/tracer.h"

#define REGION_INSNS 400
#define MAX_REGIONS 7

typedef enum InsnKind {
    INSN_PLAIN,
    INSN_OTHER,                 /* conditional in A32, and wide in T32 */
    /* The rest are waypoints. */
    INSN_B,
    INSN_B_COND,
    INSN_BL,
    INSN_BR,
    INSN_BLR,
    INSN_RET,
    INSN_ISB,
    INSN_ERET,
    INSN__MAX,
} InsnKind;

typedef struct Insn {
    uint64_t address;           /* with FLOW_THUMB */
    InsnKind kind;
    unsigned size;
    bool aarch64;
    struct Insn *target;        /* of a direct branch */
} Insn;

typedef struct Region {
    Insn insns[REGION_INSNS];
    uint8_t code[REGION_INSNS * 4];
} Region;

/* An instruction that ran or, if @insn is NULL, an exception. */
typedef struct Executed {
    const Insn *insn;
    uint32_t context_id;
} Executed;

typedef struct RandomCPU {
    GRand *rand;
    Region regions[MAX_REGIONS];
    unsigned region_count;
    GArray *executed;

    Tracer *tracer;
    FlowMode mode;
    FlowContext context;
    FlowEntry log[FLOW_MAX_BATCH];
    unsigned logged;
    uint64_t atoms;
    uint8_t last_size;
    FlowLimits limits;
    int64_t excess;             /* bytes run, less the budget */
} RandomCPU;

/* Make a program in A32 and T32 and, with @aarch64, in A64 too. */
RandomCPU *random_cpu_new(GRand *rand, bool aarch64);
void random_cpu_free(RandomCPU *cpu);

/* Run at least @count instructions, ending on a waypoint, and flush. */
void random_cpu_run(RandomCPU *cpu, Tracer *tracer, unsigned count);

/* The instruction at @address, given without FLOW_THUMB, or NULL. */
const Insn *random_cpu_find(const RandomCPU *cpu, uint64_t address);

static inline uint64_t insn_address(const Insn *insn)
{
    return insn->address & ~(uint64_t)FLOW_THUMB;
}

#endif
