/*
 * A CPU's cache of branch targets, and the hooks that keep it valid
 *
 * It stands in front of QEMU's jump cache, and forgets whatever that one does.
 * See next-block.h for its use.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef ACCEL_TCG_HWTRACE_NEXT_BLOCK_CACHE_H
#define ACCEL_TCG_HWTRACE_NEXT_BLOCK_CACHE_H

#include "exec/vaddr.h"

#define NEXT_BLOCK_ENTRIES 16384
#define NEXT_BLOCK_PAGES 16384

typedef struct NextBlockEntry {
    uint64_t pc;
    uint64_t key;
    uint64_t epoch;             /* and in its top bits, the rest of the key */
    const void *code;
} NextBlockEntry;

/*
 * Only entries of the present epoch are valid, so any thread can empty the
 * cache by ending that, as the CPU's first reset does. All else belongs to the
 * CPU's own thread.
 */
typedef struct NextBlockCache {
    uint64_t epoch;
    NextBlockEntry entries[NEXT_BLOCK_ENTRIES];
    /* The entries' TBs, while QEMU's count of flushes is this. */
    TranslationBlock *tbs[NEXT_BLOCK_ENTRIES];
    unsigned flush_count;
    /* By a hash of the page: the last epoch in which one had an entry. */
    uint16_t page_epochs[NEXT_BLOCK_PAGES];
} NextBlockCache;

void next_block_forget_all(CPUState *cpu);
void next_block_forget_page(CPUState *cpu, vaddr page);

#endif
