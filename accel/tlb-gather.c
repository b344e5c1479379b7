/*
 * The hook by which a target may put off a broadcast TLB invalidation
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "tlb-gather.h"

bool (*tlb_gather)(CPUState *cpu, vaddr addr, vaddr len, uint32_t idxmap,
                   unsigned bits);
