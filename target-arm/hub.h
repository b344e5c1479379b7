/*
 * The hub of an Arm CPU: where trace and debug hardware attaches to it
 *
 * QEMU's CPU calls one hook for each of its events, and the hub passes that on
 * to every client that has asked for it. A client also learns here what kind of
 * CPU it has, and what that is doing.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TARGET_ARM_HWTRACE_HUB_H
#define TARGET_ARM_HWTRACE_HUB_H

#include "qemu/bitops.h"
#include "qemu/queue.h"
#include "lib/flow.h"
#include "target/arm/cpu-qom.h"

/* The bit of PSCI CPU_SUSPEND's first argument that asks for a power-down. */
#define PSCI_POWER_STATE_POWER_DOWN BIT(16)

typedef struct ARMHubClient ARMHubClient;

/* Any may be NULL. They run on the CPU's thread, or while that is stopped. */
typedef struct ARMHubOps {
    /* As the CPU is realized: before and after it defines its registers. */
    void (*finalize_features)(ARMHubClient *client);
    void (*define_registers)(ARMHubClient *client);

    void (*before_reset)(ARMHubClient *client);
    void (*firmware_ran)(ARMHubClient *client);
    void (*before_exception)(ARMHubClient *client);
    void (*after_exception)(ARMHubClient *client);
    void (*after_return)(ARMHubClient *client);
    /*
     * An AArch32 instruction that is no exception return may have changed the
     * level or the Security state. It ends its TB, but the PC is not yet set.
     */
    void (*mode_changed)(ARMHubClient *client);
    void (*before_sleep)(ARMHubClient *client);
    /*
     * After before_sleep, where PSCI is asked to take the power away. It does
     * if a client returns true, and power_down follows. The BQL is held.
     */
    bool (*lose_power)(ARMHubClient *client);
    void (*power_down)(ARMHubClient *client);
    void (*os_lock_changed)(ARMHubClient *client);

    /* Answer arm_hub_request_update(). The BQL is held. */
    void (*update)(ARMHubClient *client);
} ARMHubOps;

/* A client embeds this. Only the hub writes to it. */
struct ARMHubClient {
    ARMCPU *cpu;
    const ARMHubOps *ops;
    bool update_requested;
    QSLIST_ENTRY(ARMHubClient) next;
};

/*
 * Attach for good, before the CPU first runs. To add features or registers, do
 * so before it is realized.
 */
void arm_hub_attach(ARMHubClient *client, Object *cpu, const ARMHubOps *ops);

/* For every CPU of a machine that has any trace hardware */
void arm_hub_speed_up(CPUState *cpu);

/* From any thread, under the BQL: have ops->update() run before the next TB. */
void arm_hub_request_update(ARMHubClient *client);

/* In before_exception() and after_exception(): which it is. */
FlowException arm_hub_exception(const ARMHubClient *client);
/* Likewise: whether it is the trap of a WFI or WFE, counted in AArch32. */
bool arm_hub_traps_a32_wait(const ARMHubClient *client);

/* Why a write to a trace or profiling buffer has failed. */
typedef struct ARMTraceFault {
    bool stage2;
    bool external;              /* the bus refused the write */
    uint8_t status;             /* a fault status code, as in ESR_ELx */
} ARMTraceFault;

#define ARM_TRACE_EXTERNAL_ABORT \
    ((ARMTraceFault) { .external = true, .status = 0x10 })

typedef struct ARMHubFeatures {
    bool traceable;             /* an A-profile CPU, ARMv7 or later */
    bool aarch64;
    bool armv9;
    bool el2;
    bool el3;
    bool secure_el2;
    bool vhe;
    bool pauth;
    uint64_t midr;
    uint64_t mpidr;
    uint64_t pfr;               /* ID_AA64PFR0_EL1 */
    uint64_t dfr;               /* ID_AA64DFR0_EL1 */
} ARMHubFeatures;

/* Some features may yet go away if @cpu is not realized. */
ARMHubFeatures arm_hub_features(Object *cpu);

/*
 * From define_registers: a machine may be loaded that was saved with the fields
 * in @mask at zero. They are ID_DFR0's, or with @aa64 ID_AA64DFR0_EL1's.
 */
void arm_hub_allow_older_machines(ARMHubClient *client, bool aa64,
                                  uint64_t mask);

/* The part number in the CPU's MIDR. */
static inline unsigned arm_hub_cpu_part(const ARMHubFeatures *cpu)
{
    return extract32(cpu->midr, 4, 12);
}

/* From any thread: whether @cpu has lost its power, and has yet to regain it */
bool arm_hub_has_lost_power(Object *cpu);
/* A machine that is being loaded was saved so. */
void arm_hub_restore_lost_power(Object *cpu);

typedef struct ARMHubSample {
    bool powered;
    bool aarch64;
    bool secure;
    uint8_t el;
    uint16_t vmid;
    uint32_t context_id;
    uint64_t pc;                /* with bit 0 set in T32 */
} ARMHubSample;

/*
 * From any thread. A running CPU is not stopped: the PC is the start of its
 * present block, and each field is recent, but they may not agree.
 */
ARMHubSample arm_hub_sample(const ARMHubClient *client);

#endif
