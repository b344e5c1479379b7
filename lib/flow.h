/*
 * Program flow: what a CPU tells its trace unit, before any protocol
 *
 * A waypoint is an instruction whose outcome a decoder cannot read from the
 * program: a branch, an exception return or an ISB. A block is the instructions
 * up to and including a waypoint. In every address, bit 0 set means T32.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef LIB_FLOW_H
#define LIB_FLOW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FLOW_THUMB 1

/* How much the CPU records, from the cheapest up. */
typedef enum FlowMode {
    FLOW_MODE_OFF,
    /* An atom for each branch, and an entry for each indirect one. */
    FLOW_MODE_ATOMS,
    /*
     * AArch32 only: likewise, but with an atom for each instruction, and any
     * change of instruction set counts as indirect.
     */
    FLOW_MODE_INSTRUCTIONS,
    /* An entry for each branch, from which every address follows. */
    FLOW_MODE_BLOCKS,

    /*
     * A64 only: one or both of these, added to FLOW_MODE_ATOMS, have the CPU
     * check its FlowLimits at each branch.
     */
    FLOW_MODE_BUDGET = 4,
    FLOW_MODE_RANGE = 8,
} FlowMode;

#define FLOW_MODE_LIMITED (FLOW_MODE_BUDGET | FLOW_MODE_RANGE)
#define FLOW_A64_SIZE 4

/*
 * Atoms and steps are shifted into a word from the right, so the oldest lies
 * just below the highest set bit, which marks where they start.
 */
#define FLOW_EMPTY 1

/* A step is one AArch32 instruction in FLOW_MODE_BLOCKS. */
#define FLOW_STEP_BITS 2
#define FLOW_STEP_EXECUTED 1    /* it passed its condition */
#define FLOW_STEP_WIDE 2        /* it is four bytes long, not two */

/* How the last instruction of an entry ended. */
#define FLOW_TAKEN 1
#define FLOW_INDIRECT 2         /* taken, to where only the trace can tell */
#define FLOW_LINK 4             /* taken, as a call */
#define FLOW_WAYPOINT 8         /* FLOW_MODE_BLOCKS: it is a branch */
#define FLOW_PERIOD 16          /* it has spent the budget; see FlowLimits */

typedef struct FlowEntry {
    union {
        uint64_t atoms;         /* 1 is taken or executed, 0 is not */
        uint64_t steps;         /* FLOW_MODE_BLOCKS, AArch32 */
        uint64_t end;           /* FLOW_MODE_BLOCKS, A64: just past the block */
    };
    uint64_t target;            /* the next instruction to run */
    uint32_t flags;
    uint32_t excess;            /* FLOW_PERIOD: bytes run past the budget */
} FlowEntry;

/* The most entries that are handed over at once. */
#define FLOW_MAX_BATCH 128

/*
 * How far the CPU may run with nothing but atoms to show for it. It reports its
 * progress at the first waypoint that reaches a limit. Zeroed, that is the next
 * one, as it is after each break.
 */
typedef struct FlowLimits {
    uint64_t low;               /* FLOW_MODE_RANGE: the lowest address */
    uint64_t high;              /* and just past the highest */
    uint32_t budget;            /* FLOW_MODE_BUDGET: bytes of instructions */
    /*
     * If not 0, a waypoint that only spends the budget may instead end an entry
     * with FLOW_PERIOD. This is then the new budget.
     */
    uint32_t period;
    uint32_t entries;           /* the most that the log may hold */
} FlowLimits;

/* Where a CPU with limits has got to, after the entries in its log. */
typedef struct FlowProgress {
    uint64_t atoms;             /* those of the blocks before this one */
    uint64_t end;               /* just past the last instruction that ran */
    int64_t excess;             /* those bytes, less the budget */
    uint64_t target;            /* with FLOW_WAYPOINT */
    unsigned flags;
} FlowProgress;

typedef struct FlowContext {
    uint32_t context_id;
    uint32_t context_id_el2;
    uint32_t vmid;
    uint8_t el;
    bool secure;
    bool aarch64;
    bool prohibited;            /* the CPU forbids tracing here */
} FlowContext;

typedef enum FlowException {
    FLOW_EXCEPTION_SVC,
    FLOW_EXCEPTION_HVC,
    FLOW_EXCEPTION_SMC,
    FLOW_EXCEPTION_TRAP,
    FLOW_EXCEPTION_SERROR,
    FLOW_EXCEPTION_INSN_DEBUG,
    FLOW_EXCEPTION_DATA_DEBUG,
    FLOW_EXCEPTION_ALIGNMENT,
    FLOW_EXCEPTION_INSN_FAULT,
    FLOW_EXCEPTION_DATA_FAULT,
    FLOW_EXCEPTION_IRQ,
    FLOW_EXCEPTION_FIQ,
    FLOW_EXCEPTION_HALT,        /* a debugger has stopped the CPU */
    FLOW_EXCEPTION__MAX,
} FlowException;

typedef enum FlowBreakKind {
    FLOW_BREAK_EXCEPTION,
    FLOW_BREAK_RETURN,
    FLOW_BREAK_BARRIER,
    /* AArch32: an instruction that is no waypoint has changed the mode. */
    FLOW_BREAK_MODE,
    /* No instruction caused it: tracing starts or stops, or the CPU resets. */
    FLOW_BREAK_RESTART,
} FlowBreakKind;

/*
 * A point where the context, and so the mode, may change. The ERET or ISB that
 * caused it has its step or instruction atom in the log, but no branch atom.
 */
typedef struct FlowBreak {
    FlowBreakKind kind;
    FlowException exception;
    /*
     * Just past the last instruction that ran, which for an exception is its
     * return address. For an ERET, only A64 gives it, and not in plain
     * FLOW_MODE_ATOMS.
     */
    uint64_t end;
    /* AArch32: that instruction's size, or 0 if it was a waypoint. */
    uint8_t last_size;
    uint64_t target;
    FlowContext context;        /* at the target */
} FlowBreak;

/* How many bits of atoms or steps @word holds. */
static inline unsigned flow_bit_count(uint64_t word)
{
    return 63 - __builtin_clzll(word);
}

#endif
