/*
 * Short turns for vCPUs that would be running at once, if the host let them
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/main-loop.h"
#include "qemu/processor.h"
#include "qemu/timer.h"
#include "compat/qemu-series.h"
#include "system/cpus.h"
#include "time-run.h"
#include "turns.h"

#define MAX_WAIT_NS SCALE_MS

/* A peer that has a host core answers in much less than this. */
#define SPIN_NS (20 * SCALE_US)

/* Now and then, see whether the host has found a core for each after all. */
#define TURNS_PER_TRIAL 256
#define TRIAL_NS (100 * SCALE_US)

/* A vCPU that is ahead of the others naps so often at most. */
#define MAX_NAPS 100
#define NAP_NS (100 * SCALE_US)

void turns_init(Turns *turns, CPUState *cpu)
{
    *turns = (Turns) {
        cpu, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
    };
}

static void turns_give(Turns *turns)
{
    pthread_mutex_lock(&turns->lock);
    qatomic_set(&turns->is_given, true);
    pthread_mutex_unlock(&turns->lock);
    pthread_cond_signal(&turns->given);
}

static bool turns_spin(Turns *turns)
{
    int64_t end = get_clock() + (turns->is_parallel ? SPIN_NS : TRIAL_NS);

    while (!qatomic_read(&turns->is_given)) {
        if (get_clock() > end) {
            return false;
        }
        cpu_relax();
    }
    return true;
}

static void turns_sleep(Turns *turns, int64_t length)
{
    int64_t deadline = get_clock() + length;
    struct timespec time = {
        .tv_sec = deadline / NANOSECONDS_PER_SECOND,
        .tv_nsec = deadline % NANOSECONDS_PER_SECOND,
    };

    pthread_mutex_lock(&turns->lock);
    while (!turns->is_given &&
           !pthread_cond_clockwait(&turns->given, &turns->lock, CLOCK_MONOTONIC,
                                   &time)) {
        continue;
    }
    pthread_mutex_unlock(&turns->lock);
}

bool turns_pass(Turns *own, Turns *other)
{
    int64_t before;

    if (cpu_thread_is_idle(other->cpu)) {
        return true;
    }
    if (own->cpu->thread == other->cpu->thread) {
        cpu_exit(own->cpu);
        return true;
    }
    qatomic_set(&own->is_given, false);
    turns_give(other);
    if (own->is_parallel || !(++own->count % TURNS_PER_TRIAL)) {
        own->is_parallel = turns_spin(own);
    }
    if (qatomic_read(&own->is_given)) {
        return true;
    }
    before = time_run(other->cpu);
    turns_sleep(own, MAX_WAIT_NS);
    return qatomic_read(&own->is_given) || time_run(other->cpu) != before;
}

/* 0 if no other vCPU wants a host core */
static int64_t others_time_run(CPUState *self)
{
    int64_t sum = 0;
    CPUState *cpu;

    CPU_FOREACH(cpu) {
        if (cpu->thread != self->thread && !cpu_thread_is_idle(cpu)) {
            sum += time_run(cpu);
        }
    }
    return sum;
}

static bool shares_thread_with_busy_cpu(CPUState *self)
{
    CPUState *cpu;

    CPU_FOREACH(cpu) {
        if (cpu != self && cpu->thread == self->thread &&
            !cpu_thread_is_idle(cpu)) {
            return true;
        }
    }
    return false;
}

void turns_keep_pace(Turns *own)
{
    int64_t now = others_time_run(own->cpu);

    if (shares_thread_with_busy_cpu(own->cpu)) {
        cpu_exit(own->cpu);
    }
    qatomic_set(&own->is_given, false);
    for (int i = 0; now && now == own->others_time_run && i < MAX_NAPS &&
         !bql_locked() && !cpu_loop_exit_requested(own->cpu); i++) {
        turns_sleep(own, NAP_NS);
        now = others_time_run(own->cpu);
    }
    own->others_time_run = now;
}
