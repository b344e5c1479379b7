/*
 * Short turns for vCPUs that would be running at once, if the host let them
 *
 * Two that fight over a cache line would otherwise meet once in a time slice.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef ACCEL_TURNS_H
#define ACCEL_TURNS_H

#include "hw/core/cpu.h"
#include "qemu/thread.h"

typedef struct Turns {
    CPUState *cpu;
    pthread_mutex_t lock;
    pthread_cond_t given;
    bool is_given;
    bool is_parallel;           /* The last peer had a host core. */
    unsigned count;
    int64_t others_time_run;    /* at the last turns_keep_pace() */
} Turns;

void turns_init(Turns *turns, CPUState *cpu);

/*
 * From a helper: wait a short while for @other to pass the turn back. Return
 * false if the host did not run it meanwhile.
 */
bool turns_pass(Turns *own, Turns *other);

/* From a helper: let the other busy vCPUs run, if none has done so lately. */
void turns_keep_pace(Turns *own);

#endif
