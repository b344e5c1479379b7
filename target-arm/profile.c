/*
 * The profiler at run time
 *
 * Translated code runs until it has spent a budget of instructions, which is
 * kept as an address, and reports at the end of that TB. So nothing is reported
 * before it has completed, and the count is exact wherever the CPU stops.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/main-loop.h"
#include "compat/qemu-series.h"
#include "system/runstate.h"
#include "profile-internal.h"
#include "cpregs.h"
#include "internals.h"
#include "pmu.h"

#define HELPER_H "target/arm/hwtrace/helper-defs.h"
#include "exec/helper-proto.h.inc"
#undef HELPER_H

/* Small enough for the 32 bits of an entry's deadline, and of the offset */
#define MAX_BUDGET (1 << 24)

/* A check may come two TBs late. */
#define MAX_TALLY_BUDGET (BIT(PROFILE_TALLY_BITS) - 4 * TCG_MAX_INSNS)

struct ARMProfile {
    ARMHubClient client;
    ARMProfileCursor *cursor;
    const ARMSamplerOps *sampler_ops;
    void *sampler;
    const ARMRecorderOps *recorder_ops;
    void *recorder;
    unsigned depth;
    ARMPmu pmu;

    /* The plan */
    bool aarch64;
    bool sampling;
    unsigned kinds;

    uint64_t count;             /* the instructions that have been reported */
    int64_t budget;             /* those from there to the deadline */
    uint64_t departure;         /* where an exception or a return is from */
};

static CPUARMState *arm_profile_env(ARMProfile *p)
{
    return &p->client.cpu->env;
}

static uint64_t arm_profile_position(ARMProfile *p)
{
    return p->aarch64 ? arm_profile_env(p)->pc : 0;
}

static uint32_t arm_profile_unreported(ARMProfile *p)
{
    int64_t left = p->cursor->deadline - arm_profile_position(p);

    if (!arm_profile_env(p)->hwtrace.profile_mode) {
        return 0;
    }
    return MIN(MAX(p->budget - left / FLOW_A64_SIZE, 0), 2 * MAX_BUDGET);
}

static void arm_profile_set_budget(ARMProfile *p, int64_t budget)
{
    p->budget = budget;
    p->cursor->deadline = arm_profile_position(p) + budget * FLOW_A64_SIZE;
}

static bool arm_profile_tallies(ARMProfile *p)
{
    return p->pmu.wanted & ARM_TALLIED_EVENTS;
}

static void arm_profile_renew_budget(ARMProfile *p)
{
    ARMCaches *caches = arm_profile_env(p)->hwtrace.caches;
    uint64_t budget = MIN(arm_pmu_budget(&p->pmu),
                          arm_profile_tallies(p) ? MAX_TALLY_BUDGET :
                                                   MAX_BUDGET);

    if (caches && caches->is_running) {
        budget = MIN(budget, ARM_CACHES_MAX_LEAD);
    }
    if (p->sampling) {
        uint64_t to_sample = p->sampler_ops->budget(p->sampler);

        budget = MIN_NON_ZERO(budget, to_sample);
    }
    arm_profile_set_budget(p, budget);
}

static void arm_profile_plan_branches(ARMProfile *p)
{
    if (!p->recorder) {
        return;
    }
    p->kinds = p->recorder_ops->plan(p->recorder);
    for (int i = 0; i < ARM_BRANCH_KINDS; i++) {
        p->cursor->steps[i] = p->kinds & BIT(i) ? sizeof(ARMProfileEntry) : 0;
    }
}

/*
 * Code at a level that is not counted still changes what the caches hold. The
 * model does not see AArch32.
 */
static unsigned arm_profile_plan_model(ARMProfile *p)
{
    ARMCaches *caches = arm_profile_env(p)->hwtrace.caches;
    bool is_sampled, needs_caches, needs_predictor;

    if (!caches) {
        return 0;
    }
    is_sampled = p->sampler && p->sampler_ops->is_enabled(p->sampler);
    needs_caches = is_sampled || (p->pmu.enabled & ARM_CACHE_EVENTS);
    needs_predictor = p->sampling || (p->kinds & ARM_PROFILE_PREDICTED) ||
                      (p->pmu.wanted & ARM_EVENT(MISPREDICTION));
    arm_caches_plan(caches, p->aarch64 && needs_caches);
    return !p->aarch64 ? 0 : (needs_caches ? PROFILE_CACHES : 0) |
                             (needs_predictor ? PROFILE_PREDICTOR : 0);
}

/* This may change the mode, so the next TB must not be a chained one. */
static void arm_profile_plan(ARMProfile *p)
{
    CPUARMState *env = arm_profile_env(p);
    unsigned mode;

    p->aarch64 = is_a64(env);
    p->sampling = p->sampler && p->sampler_ops->plan(p->sampler);
    arm_profile_plan_branches(p);
    arm_pmu_plan(&p->pmu);
    mode = (p->sampling ? PROFILE_ADDRESSES : 0) |
           (p->kinds ? PROFILE_BRANCHES : 0) |
           (arm_profile_tallies(p) ? PROFILE_TALLIES : 0) |
           arm_profile_plan_model(p);
    if (mode || (p->pmu.wanted & ARM_PACED_EVENTS)) {
        mode |= PROFILE_COUNT;
        arm_profile_renew_budget(p);
    }
    env->hwtrace.profile_mode = mode;
    DP_TBFLAG_ANY(env->hflags, PROFILE_MODE, mode);
}

/* One more than it keeps gives the recorder its oldest record's cycles. */
static void arm_profile_drain_ring(ARMProfile *p)
{
    ARMProfileCursor *cursor = p->cursor;
    unsigned end = cursor->offset / sizeof(ARMProfileEntry);

    for (unsigned i = end - MIN(end, p->depth + 1); i < end; i++) {
        const ARMProfileEntry *entry = &cursor->ring[i % PROFILE_RING_ENTRIES];
        int32_t left = entry->deadline - (uint32_t)entry->target;
        int64_t distance = entry->branch >> PROFILE_DISTANCE_SHIFT;
        ARMBranch branch = {
            .kind = extract32(entry->branch, 0, PROFILE_KIND_BITS),
            .is_mispredicted = entry->branch & BIT(PROFILE_MISPREDICTED_SHIFT),
            .source = entry->target - distance * FLOW_A64_SIZE,
            .target = entry->target,
            .count = p->count + p->budget - left / FLOW_A64_SIZE,
        };

        if (arm_branch_is_indirect(branch.kind)) {
            branch.source = cursor->sources[i % PROFILE_RING_ENTRIES].target;
        }
        p->recorder_ops->branch(p->recorder, &branch);
    }
    cursor->offset = 0;
}

static void arm_profile_tell_pmu(ARMProfile *p, ARMEventSet events,
                                 const uint32_t *counts)
{
    if ((events & p->pmu.wanted) && arm_pmu_count(&p->pmu, events, counts)) {
        arm_profile_plan_branches(p);
    }
}

/* Fill in @counts of the tallied events, from that of instructions. */
static void arm_profile_take_tallies(ARMProfile *p, uint32_t *counts)
{
    uint64_t *words = p->cursor->tallies;
    int64_t integers = counts[ARM_EVENT_INSTRUCTION];

    for (unsigned i = 0; i < ARM_TALLIES; i++) {
        counts[i] = extract64(words[i / PROFILE_TALLIES_PER_WORD],
                              i % PROFILE_TALLIES_PER_WORD * PROFILE_TALLY_BITS,
                              PROFILE_TALLY_BITS);
        if (BIT_ULL(i) & (ARM_EVENT(SPECIAL) | ARM_BRANCH_EVENTS)) {
            integers -= counts[i];
        }
    }
    counts[ARM_EVENT_INTEGER] = MAX(integers, 0);
    memset(words, 0, sizeof(p->cursor->tallies));
}

static void arm_profile_count(ARMProfile *p, uint32_t count)
{
    CPUARMState *env = arm_profile_env(p);
    ARMEventSet events = ARM_EVENT(INSTRUCTION);
    uint32_t counts[ARM_EVENTS];

    p->count += count;
    counts[ARM_EVENT_INSTRUCTION] = count;
    if (arm_profile_tallies(p)) {
        arm_profile_take_tallies(p, counts);
        events |= ARM_TALLIED_EVENTS;
    }
    if (env->hwtrace.profile_mode & (PROFILE_CACHES | PROFILE_PREDICTOR)) {
        arm_caches_take_counts(env->hwtrace.caches, counts);
        events |= ARM_MODEL_EVENTS;
    }
    arm_profile_tell_pmu(p, events, counts);
}

/* One that translated code has left to us */
static void arm_profile_count_branch(ARMProfile *p, ARMBranchKind kind)
{
    p->count++;
    arm_profile_tell_pmu(p, ARM_EVENT(INSTRUCTION) | arm_branch_events(kind),
                         NULL);
}

/* The PC is at the target of @last, which is not in the ring. */
static void arm_profile_report(ARMProfile *p, ARMBranch *last)
{
    uint32_t count = arm_profile_unreported(p);

    arm_profile_drain_ring(p);
    arm_profile_set_budget(p, 0);
    if (p->sampling) {
        p->sampler_ops->completed(p->sampler, count, last);
    }
    /* An overflow before the branch may freeze the recorder. */
    if (count && last->kind != ARM_BRANCH_NONE) {
        arm_profile_count(p, count - 1);
        last->count = p->count + 1;
        if (last->kind < ARM_BRANCH_KINDS && (p->kinds & BIT(last->kind))) {
            p->recorder_ops->branch(p->recorder, last);
        }
        arm_profile_count_branch(p, last->kind);
    } else {
        arm_profile_count(p, count);
    }
    arm_profile_renew_budget(p);
}

void HELPER(profile_branch)(CPUARMState *env, uint64_t source, uint32_t kind)
{
    ARMBranch last = { .kind = kind, .source = source, .target = env->pc };

    last.is_mispredicted = (env->hwtrace.profile_mode & PROFILE_PREDICTOR) &&
                           arm_branch_is_predicted(kind) &&
                           env->hwtrace.caches->has_mispredicted;
    arm_profile_report(env->hwtrace.profile, &last);
    if (env->hwtrace.profile_mode & PROFILE_CACHES) {
        arm_caches_keep_pace(env->hwtrace.caches, env->hwtrace.profile->count);
    }
}

void HELPER(profile_report)(CPUARMState *env)
{
    if (env->hwtrace.profile_mode) {
        helper_profile_branch(env, env->pc - FLOW_A64_SIZE, ARM_BRANCH_NONE);
    }
}

void HELPER(profile_plan)(CPUARMState *env)
{
    arm_profile_plan(env->hwtrace.profile);
}

void HELPER(profile_psb_csync)(CPUARMState *env)
{
    ARMProfile *p = env->hwtrace.profile;

    helper_profile_report(env);
    p->sampler_ops->sync(p->sampler);
}

void HELPER(profile_before_return)(CPUARMState *env)
{
    ARMProfile *p = env->hwtrace.profile;

    helper_profile_report(env);
    p->departure = env->pc;
}

static void arm_profile_after_return(ARMHubClient *client)
{
    ARMProfile *p = container_of(client, ARMProfile, client);
    CPUARMState *env = arm_profile_env(p);
    ARMBranch eret = {
        .kind = ARM_BRANCH_ERET,
        .source = p->departure,
        .target = is_a64(env) ? env->pc : env->regs[15],
        .count = p->count + 1,
    };

    if (!p->aarch64) {
        helper_profile_report(env);
    }
    if (p->sampling) {
        p->sampler_ops->completed(p->sampler, 1, &eret);
    }
    if (p->recorder) {
        p->recorder_ops->branch(p->recorder, &eret);
    }
    /* The plan is still that of the level that it has left. */
    if (p->aarch64) {
        arm_profile_count_branch(p, ARM_BRANCH_ERET);
    }
    arm_profile_tell_pmu(p, ARM_EVENT(EXCEPTION_RETURN), NULL);
    arm_profile_plan(p);
}

static void arm_profile_before_exception(ARMHubClient *client)
{
    ARMProfile *p = container_of(client, ARMProfile, client);

    if (arm_hub_traps_a32_wait(client)) {
        p->cursor->deadline += FLOW_A64_SIZE;
    }
    helper_profile_report(arm_profile_env(p));
    p->departure = arm_profile_env(p)->pc;
}

static void arm_profile_after_exception(ARMHubClient *client)
{
    ARMProfile *p = container_of(client, ARMProfile, client);

    if (p->recorder) {
        p->recorder_ops->branch(p->recorder, &(ARMBranch) {
            .kind = ARM_BRANCH_EXCEPTION,
            .exception = arm_hub_exception(client),
            .source = p->departure,
            .target = arm_profile_env(p)->pc,
            .count = p->count,
        });
    }
    arm_profile_tell_pmu(p, ARM_EVENT(EXCEPTION), NULL);
    arm_profile_plan(p);
}

/* The CPU may be waiting for the very overflow that is due. */
static void arm_profile_before_sleep(ARMHubClient *client)
{
    ARMProfile *p = container_of(client, ARMProfile, client);

    if (arm_profile_unreported(p) >= p->budget || arm_profile_tallies(p)) {
        helper_profile_report(arm_profile_env(p));
    }
}

static void arm_profile_before_reset(ARMHubClient *client)
{
    ARMProfile *p = container_of(client, ARMProfile, client);

    arm_profile_env(p)->hwtrace.profile_mode = 0;
    p->sampling = p->aarch64 = false;
    p->kinds = p->cursor->offset = 0;
    arm_pmu_reset(&p->pmu);
    if (arm_profile_env(p)->hwtrace.caches) {
        arm_caches_reset(arm_profile_env(p)->hwtrace.caches);
    }
    memset(p->cursor->tallies, 0, sizeof(p->cursor->tallies));
}

static void arm_profile_update(ARMHubClient *client)
{
    helper_profile_report(&client->cpu->env);
    helper_profile_plan(&client->cpu->env);
}

/*
 * A stopped machine has all its state in registers. A snapshot or a debugger
 * may change them, and the PC.
 */
static void arm_profile_vm_state_changed(void *opaque, bool running,
                                         RunState state)
{
    ARMProfile *p = opaque;
    CPUARMState *env = arm_profile_env(p);

    RCU_READ_LOCK_GUARD();
    if (running) {
        arm_profile_plan(p);
    } else {
        helper_profile_report(env);
        env->hwtrace.profile_mode = 0;
        p->sampling = false;
    }
}

/* The instruction that changes the level is the old level's. */
static void arm_profile_mode_changed(ARMHubClient *client)
{
    BQL_LOCK_GUARD();
    arm_hub_request_update(client);
}

static void arm_profile_finalize_features(ARMHubClient *client)
{
    arm_pmu_advertise(&container_of(client, ARMProfile, client)->pmu);
}

static void arm_profile_increment(CPUARMState *env, const ARMCPRegInfo *ri,
                                  uint64_t counters)
{
    arm_pmu_increment(&env->hwtrace.profile->pmu, counters);
}

static void arm_profile_take_increments(gpointer key, gpointer value,
                                        gpointer unused)
{
    ARMCPRegInfo *ri = value;

    if (g_str_has_prefix(ri->name, "PMSWINC")) {
        ri->writefn = arm_profile_increment;
    }
}

static void arm_profile_define_registers(ARMHubClient *client)
{
    arm_pmu_take_over(&container_of(client, ARMProfile, client)->pmu);
    g_hash_table_foreach(client->cpu->cp_regs, arm_profile_take_increments,
                         NULL);
}

static const ARMHubOps profile_hub_ops = {
    .finalize_features = arm_profile_finalize_features,
    .define_registers = arm_profile_define_registers,
    .mode_changed = arm_profile_mode_changed,
    .before_reset = arm_profile_before_reset,
    .before_exception = arm_profile_before_exception,
    .after_exception = arm_profile_after_exception,
    .after_return = arm_profile_after_return,
    .before_sleep = arm_profile_before_sleep,
    .update = arm_profile_update,
};

static ARMProfile *arm_profile_of(ARMCPU *cpu)
{
    ARMProfile *p = cpu->env.hwtrace.profile;

    if (!p) {
        p = cpu->env.hwtrace.profile = g_new0(ARMProfile, 1);
        p->cursor = (void *)&cpu->env + PROFILE_CURSOR_START;
        arm_pmu_init(&p->pmu, cpu);
        arm_hub_attach(&p->client, OBJECT(cpu), &profile_hub_ops);
        qemu_add_vm_change_state_handler(arm_profile_vm_state_changed, p);
    }
    return p;
}

void arm_profile_offer(ARMCPU *cpu, ARMEventSet events)
{
    arm_profile_of(cpu)->pmu.offered |= events;
}

void arm_profile_count_event(ARMCPU *cpu, ARMEvent event, uint32_t count)
{
    ARMProfile *p = cpu->env.hwtrace.profile;
    uint32_t counts[ARM_EVENTS];

    counts[event] = count;
    arm_profile_tell_pmu(p, BIT_ULL(event), counts);
}

uint64_t arm_profile_insn_count(CPUARMState *env)
{
    return env->hwtrace.profile->count;
}

void *arm_profile_sampler(CPUARMState *env)
{
    return env->hwtrace.profile->sampler;
}

void *arm_profile_recorder(CPUARMState *env)
{
    return env->hwtrace.profile->recorder;
}

void arm_profile_attach_sampler(ARMCPU *cpu, const ARMSamplerOps *ops,
                                void *sampler)
{
    ARMProfile *p = arm_profile_of(cpu);

    p->sampler_ops = ops;
    p->sampler = sampler;
}

void arm_profile_attach_recorder(ARMCPU *cpu, const ARMRecorderOps *ops,
                                 void *recorder, unsigned depth)
{
    ARMProfile *p = arm_profile_of(cpu);

    assert(depth <= ARM_PROFILE_MAX_BRANCHES);
    p->recorder_ops = ops;
    p->recorder = recorder;
    p->depth = depth;
}

/*
 * No TB goes on from a load or store to an instruction that may unmap its code
 * without reporting first, so that code can be read again.
 */
bool arm_profile_access(ARMCPU *cpu, uint64_t pc, A64Access *access,
                        uint64_t *address)
{
    CPUARMState *env = &cpu->env;
    void *code;

    probe_access_flags(env, pc & -FLOW_A64_SIZE, FLOW_A64_SIZE, MMU_INST_FETCH,
                       arm_env_mmu_index(env), true, &code, 0);
    *access = code ? a64_access(ldl_le_p(code)) : (A64Access) { };
    *address = access->literal ? pc + access->offset :
               env->hwtrace.profile->cursor->addresses[arm_profile_slot(pc)];
    return access->kind && *address != PROFILE_NO_ADDRESS;
}

unsigned arm_profile_outcome(ARMCPU *cpu, uint64_t pc)
{
    return cpu->env.hwtrace.caches->outcomes[arm_profile_slot(pc)];
}

/* Any other code would soon have taken the slot, had the loop been left. */
bool arm_profile_awaits_store(ARMCPU *cpu, uint64_t pc, uint64_t address)
{
    const ARMProfileCursor *cursor = cpu->env.hwtrace.profile->cursor;
    A64Access access;
    uint64_t other;

    if (cursor->earlier[arm_profile_slot(pc)] != address) {
        return false;
    }
    for (int i = 1 - PROFILE_SLOTS; i < PROFILE_SLOTS; i++) {
        uint64_t near = pc + i * FLOW_A64_SIZE;

        if (!((near ^ pc) & TARGET_PAGE_MASK) &&
            cursor->addresses[arm_profile_slot(near)] == address &&
            arm_profile_access(cpu, near, &access, &other) && access.stores) {
            return true;
        }
    }
    return false;
}
