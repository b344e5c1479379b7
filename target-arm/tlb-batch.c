/*
 * Broadcast TLB invalidations, gathered until the next DSB
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "accel/tcg/hwtrace/tlb-gather.h"
#include "target/arm/tcg/translate.h"
#include "exec/cputlb.h"
#include "hub.h"
#include "tlb-batch.h"
#include "trace/trace-hw_hwtrace.h"

#define HELPER_H "target/arm/hwtrace/tlb-batch-helper.h"
#include "exec/helper-proto.h.inc"
#include "exec/helper-gen.h.inc"
#include "exec/helper-info.c.inc"
#undef HELPER_H

/* Beyond this many, it is cheaper to empty the TLBs, which is always legal. */
#define TLB_BATCH_RANGES 64

typedef struct TLBRange {
    vaddr addr;
    vaddr len;
    uint32_t idxmap;
    unsigned bits;
} TLBRange;

/* It is not migrated, as a machine that is loaded starts with empty TLBs. */
typedef struct TLBBatch {
    ARMHubClient client;
    uint64_t count;                     /* may exceed TLB_BATCH_RANGES */
    uint32_t idxmap;                    /* of them all */
    TLBRange ranges[TLB_BATCH_RANGES];
} TLBBatch;

/* One for each CPU, by its index */
static GPtrArray *batches;

static TLBBatch *tlb_batch_of(CPUState *cpu)
{
    return g_ptr_array_index(batches, cpu->cpu_index);
}

static void tlb_batch_apply(CPUState *cpu, run_on_cpu_data data)
{
    g_autofree TLBRange *ranges = data.host_ptr;

    for (const TLBRange *r = ranges; r->idxmap; r++) {
        tlb_flush_range_by_mmuidx(cpu, r->addr, r->len, r->idxmap, r->bits);
    }
}

/* A copy for tlb_batch_apply(), which ends at a range of zeros. */
static run_on_cpu_data tlb_batch_copy(const TLBBatch *batch)
{
    TLBRange *ranges = g_new0(TLBRange, batch->count + 1);

    memcpy(ranges, batch->ranges, batch->count * sizeof(*ranges));
    return RUN_ON_CPU_HOST_PTR(ranges);
}

static void tlb_batch_clear(ARMHubClient *client)
{
    TLBBatch *batch = container_of(client, TLBBatch, client);

    batch->count = 0;
    batch->idxmap = 0;
}

/*
 * As in QEMU's own broadcasts, this CPU starts no other TB until the rest have
 * left theirs, and each does its part before it starts another.
 */
static void tlb_batch_complete(ARMHubClient *client)
{
    TLBBatch *batch = container_of(client, TLBBatch, client);
    CPUState *self = CPU(client->cpu), *cpu;

    if (!batch->count) {
        return;
    }
    trace_arm_tlb_batch_complete(self->cpu_index, batch->count);
    if (batch->count > TLB_BATCH_RANGES) {
        tlb_flush_by_mmuidx_all_cpus_synced(self, batch->idxmap);
    } else {
        CPU_FOREACH(cpu) {
            if (cpu != self) {
                async_run_on_cpu(cpu, tlb_batch_apply, tlb_batch_copy(batch));
            }
        }
        async_safe_run_on_cpu(self, tlb_batch_apply, tlb_batch_copy(batch));
    }
    tlb_batch_clear(client);
}

/* Silicon gets there in the end with no DSB, so a batch does not linger. */
static const ARMHubOps tlb_batch_ops = {
    .before_reset = tlb_batch_clear,
    .before_exception = tlb_batch_complete,
    .before_sleep = tlb_batch_complete,
};

/* A CPU that is off will start with an empty TLB. */
static bool tlb_batch_is_alone(CPUState *self)
{
    CPUState *cpu;

    /* One that starts after this check must find the new page tables. */
    smp_mb();
    CPU_FOREACH(cpu) {
        if (cpu != self &&
            qatomic_read(&ARM_CPU(cpu)->power_state) != PSCI_OFF) {
            return false;
        }
    }
    return true;
}

static bool tlb_batch_add(CPUState *cpu, vaddr addr, vaddr len, uint32_t idxmap,
                          unsigned bits)
{
    TLBBatch *batch = tlb_batch_of(cpu);

    if (!idxmap) {
        return false;
    }
    if (!batch->count && tlb_batch_is_alone(cpu)) {
        tlb_flush_range_by_mmuidx(cpu, addr, len, idxmap, bits);
        return true;
    }
    if (batch->count < TLB_BATCH_RANGES) {
        batch->ranges[batch->count] = (TLBRange) { addr, len, idxmap, bits };
    }
    batch->count++;
    batch->idxmap |= idxmap;
    return true;
}

void arm_tlb_batch_attach(CPUState *cpu)
{
    TLBBatch *batch = g_new0(TLBBatch, 1);

    if (!batches) {
        batches = g_ptr_array_new();
        tlb_gather = tlb_batch_add;
    }
    assert(cpu->cpu_index == batches->len);
    g_ptr_array_add(batches, batch);
    arm_hub_attach(&batch->client, OBJECT(cpu), &tlb_batch_ops);
}

void HELPER(tlb_batch_dsb)(CPUARMState *env)
{
    tlb_batch_complete(&tlb_batch_of(env_cpu(env))->client);
}

void gen_tlb_batch_dsb(DisasContextBase *db)
{
    if (batches && batches->len > 1) {
        gen_helper_tlb_batch_dsb(tcg_env);
        db->is_jmp = DISAS_TOO_MANY;
    }
}
