/*
 * What a POWER thread tells its In-Memory Collection (IMC) engine
 *
 * While the engine runs, each translated block charges its instructions to a
 * countdown in the CPU state. The thread reports what it has completed when the
 * countdown runs out and whenever its mode changes. It knows nothing of
 * records, events or SCOMs.
 *
 * Everything here runs on the thread's own vCPU, or while that is stopped, and
 * may run without the BQL.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef PPC_IMC_COUNTDOWN_H
#define PPC_IMC_COUNTDOWN_H

#include "cpu.h"
#include "exec/translation-block.h"

/* A thread's mode is a combination of these. */
#define PPC_IMC_PR      1       /* MSR[PR] */
#define PPC_IMC_HV      2       /* MSR[HV] */
#define PPC_IMC_RUN     4       /* CTRL[RUN], the run latch: not idle */
#define PPC_IMC_MODES   8

/* Instructions that completed one after another, in one mode */
typedef struct PPCIMCSpan {
    unsigned mode;
    unsigned next_mode;
    uint32_t insns;
    uint32_t branches;
    int64_t end_ns;             /* on QEMU_CLOCK_VIRTUAL */

    /*
     * A span that uses up the budget is straight-line code: instruction i is
     * at pc + 4 * i, and only the last can be a branch. In other spans these
     * two mean nothing.
     */
    vaddr pc;
    int64_t start_ns;
} PPCIMCSpan;

typedef struct PPCIMCOps {
    void (*completed)(void *opaque, const PPCIMCSpan *span);
    /* The number of instructions, at least 1, after which a report is due */
    uint64_t (*budget)(void *opaque, unsigned mode);
    /* All that came before the write has been reported. */
    void (*ldbar_written)(void *opaque, uint64_t value);
} PPCIMCOps;

/* Give the thread an engine. Call it once, before the thread first runs. */
void ppc_imc_connect(PowerPCCPU *cpu, const PPCIMCOps *ops, void *opaque);

/*
 * These change the TB flags, so call them outside translated code, and never
 * from an MMIO handler. ppc_imc_stop() reports what is outstanding.
 */
void ppc_imc_start(PowerPCCPU *cpu);
void ppc_imc_stop(PowerPCCPU *cpu);

/* The rest is for target/ppc. */

/*
 * The countdown holds the instructions left, above a count of branches, so
 * that one subtraction of a 32-bit constant charges a block for both.
 */
#define PPC_IMC_BRANCH_BITS 20

/*
 * Every block writes it, so it must not alias what blocks read: see
 * HOST_ALIAS_PERIOD. It takes the word of its room that aliases one of SPE's
 * registers, which POWER does not have.
 */
#define PPC_IMC_COUNTDOWN                                                     \
    imc_countdown_room[(offsetof(CPUPPCState, gprh[16]) -                     \
                        offsetof(CPUPPCState, imc_countdown_room)) %          \
                       sizeof_field(CPUPPCState, imc_countdown_room) /        \
                       sizeof(int64_t)]

static inline int64_t *ppc_imc_countdown(CPUPPCState *env)
{
    return &env->PPC_IMC_COUNTDOWN;
}

static inline int64_t ppc_imc_charge(int insns, bool ends_in_branch)
{
    return ((int64_t)insns << PPC_IMC_BRANCH_BITS) - ends_in_branch;
}

void ppc_imc_msr_changed(CPUPPCState *env);
void ppc_imc_unwind(CPUPPCState *env, const TranslationBlock *tb);
void ppc_imc_hook_sprs(CPUPPCState *env);

#endif
