/*
 * The hook by which a target may put off a broadcast TLB invalidation
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef ACCEL_TCG_HWTRACE_TLB_GATHER_H
#define ACCEL_TCG_HWTRACE_TLB_GATHER_H

#include "exec/vaddr.h"

/*
 * If not NULL, this is called on @cpu's thread, with the arguments of
 * tlb_flush_range_by_mmuidx(). It returns false to have QEMU broadcast them.
 */
extern bool (*tlb_gather)(CPUState *cpu, vaddr addr, vaddr len, uint32_t idxmap,
                          unsigned bits);

#endif
