/*
 * A driver for the core IMC engine of POWER9 and POWER10
 *
 * To trace:   imc_configure_trace(), imc_trace_to() on each thread,
 *             imc_start(), the work, imc_stop(), imc_valid_records().
 * To count:   imc_count_thread_to() or imc_count_core_to(), imc_start(),
 *             the work, imc_stop(), imc_counter().
 *
 * Each function acts on the calling thread or its core.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef BAREMETAL_IMC_H
#define BAREMETAL_IMC_H

#include "ppc64/cpu.h"

#define LDBAR_ENABLE    PPC_BIT(0)
#define LDBAR_TRACE     PPC_BIT(1)

/* Rings and pages of counters start on this boundary. */
#define IMC_ALIGNMENT   (8 * KiB)
#define IMC_MIN_RECORDS 4096

typedef struct ImcRecord {
    uint64_t timebase;
    uint64_t pc;
    uint64_t val;               /* HV and PR are its top two bits */
    uint64_t cpmc[4];
    uint64_t timebase_again;    /* the low 42 bits */
} ImcRecord;

typedef struct ImcCounters {
    uint64_t header[3];
    uint64_t counter[IMC_ALIGNMENT / 8 - 3];
} ALIGNED(IMC_ALIGNMENT) ImcCounters;

typedef struct ImcTraceConfig {
    unsigned sampled_cpmc;      /* 1 to 4 */
    uint32_t period;            /* in that counter's events */
    unsigned cpmc1_event;
    unsigned cpmc2_event;
    unsigned size_shift;        /* a ring has IMC_MIN_RECORDS << this */
} ImcTraceConfig;

void imc_start(void);
void imc_stop(void);

void imc_configure_trace(const ImcTraceConfig *config);

/* These two replace each other. NULL turns the thread's collection off. */
void imc_trace_to(ImcRecord *ring);
void imc_count_thread_to(ImcCounters *counters);

void imc_count_core_to(ImcCounters *counters);

/* How many records, from the first, belong to the ring's newest lap */
size_t imc_valid_records(const ImcRecord *ring, size_t capacity);

/* The counter whose "reg" in the catalog is @offset, before scaling */
static inline uint64_t imc_counter(const ImcCounters *counters, unsigned offset)
{
    return __atomic_load_n(&counters->counter[offset / 8], __ATOMIC_RELAXED);
}

#endif
