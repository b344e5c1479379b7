/*
 * A speed-up: not writing zeros over zeros
 *
 * A guest clears each page that it allocates, and may then use few of them. If
 * QEMU only reads such a page, the host need not provide it.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef ACCEL_TCG_HWTRACE_ZERO_PAGES_H
#define ACCEL_TCG_HWTRACE_ZERO_PAGES_H

#include "hw/core/cpu.h"

/* @size is a multiple of 8, and @memory is as aligned. */
static inline bool zeroing_is_needless(CPUState *cpu, const uint64_t *memory,
                                       size_t size)
{
    uint64_t bits = 0;

    /* It has no state, and is on whenever the others are. */
    if (!cpu->next_block_cache) {
        return false;
    }
    for (size_t i = 0; i < size / sizeof(*memory); i++) {
        bits |= memory[i];
    }
    return !bits;
}

#endif
