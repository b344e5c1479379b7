/*
 * A driver for the core IMC engine of POWER9 and POWER10, with small cores
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "imc/imc.h"

#define HTM_MODE_RUN    0xe800000000000000ull
#define HTM_MODE_STOP   0xe000000000000000ull
#define PDBAR_AFTER_HTM 0xb

static unsigned this_core(void)
{
    return bits(mfspr(SPR_PIR), 6, 2);
}

static void scom_write(uint32_t address, uint64_t value)
{
    xscom_write(mfspr(SPR_PIR) >> 8, address, value);
}

/* On POWER10 a quad is a chiplet, and one address bit picks its core. */
static uint32_t power10_scom(uint32_t address)
{
    return address | (this_core() / 4) << 24 | 0x8000 >> (this_core() % 4);
}

static uint32_t trace_scom(void)
{
    return is_power10() ? power10_scom(0x20020401)
                        : 0x20010aa9 | this_core() << 24;
}

static uint32_t htm_mode_scom(void)
{
    unsigned core = this_core();

    if (is_power10()) {
        return power10_scom(0x20010680);
    }
    return 0x10012200 | (core / 4) << 24 | (core & 2) << 9 | (core & 1) << 8;
}

void imc_start(void)
{
    scom_write(htm_mode_scom(), HTM_MODE_RUN);
}

void imc_stop(void)
{
    scom_write(htm_mode_scom(), HTM_MODE_STOP);
}

void imc_configure_trace(const ImcTraceConfig *config)
{
    /* The counter counts up from here, and samples when it overflows. */
    uint32_t load = -config->period;

    scom_write(trace_scom(),
               (uint64_t)(config->sampled_cpmc - 1) << 62 |
               (uint64_t)load << 30 |
               config->cpmc1_event << 23 |
               config->cpmc2_event << 16 |
               config->size_shift << 13);
}

void imc_trace_to(ImcRecord *ring)
{
    mtspr(SPR_LDBAR, ring ? LDBAR_ENABLE | LDBAR_TRACE | (uint64_t)ring : 0);
}

void imc_count_thread_to(ImcCounters *counters)
{
    mtspr(SPR_LDBAR, counters ? LDBAR_ENABLE | (uint64_t)counters : 0);
}

void imc_count_core_to(ImcCounters *counters)
{
    scom_write(htm_mode_scom() + PDBAR_AFTER_HTM, (uint64_t)counters);
}

/* There is no write pointer to read. The lap ends where time stops rising. */
size_t imc_valid_records(const ImcRecord *ring, size_t capacity)
{
    uint64_t previous = 0;
    size_t count = 0;

    while (count < capacity && ring[count].timebase > previous &&
           ring[count].timebase_again == bits(ring[count].timebase, 41, 0)) {
        previous = ring[count++].timebase;
    }
    return count;
}
