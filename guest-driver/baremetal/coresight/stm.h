/*
 * The System Trace Macrocell, which turns stores into trace
 *
 * After stm_enable(), any CPU may write to any channel, with no lock.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef BAREMETAL_STM_H
#define BAREMETAL_STM_H

#include "coresight/coresight.h"

/* Options for a write */
#define STM_TIMESTAMPED BIT(3)
#define STM_MARKED      BIT(4)

typedef struct Stm {
    const CsDevice *dev;
    uintptr_t ports;
    unsigned channels;
} Stm;

/* A decoder can start every @sync_bytes, which is below 4096. */
Stm stm_enable(const CsDevice *dev, uint8_t trace_id, unsigned sync_bytes);
void stm_disable(const Stm *stm);

/* @size is 1, 2, 4 or 8 bytes. */
void stm_write(const Stm *stm, unsigned channel, unsigned options,
               uint64_t data, size_t size);

#endif
