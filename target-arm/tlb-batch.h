/*
 * Broadcast TLB invalidations, gathered until the next DSB
 *
 * QEMU stops every CPU for each one, and 32-bit Linux issues one for every page
 * of a range, however large. The architecture promises nothing until a DSB, so
 * one stop there serves them all. Until arm_tlb_batch_attach(), which a machine
 * with trace hardware calls for every CPU, each hook leaves QEMU as it is.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TARGET_ARM_HWTRACE_TLB_BATCH_H
#define TARGET_ARM_HWTRACE_TLB_BATCH_H

struct DisasContextBase;

void arm_tlb_batch_attach(CPUState *cpu);

/* The instruction being translated is a DSB. This may end the TB. */
void gen_tlb_batch_dsb(struct DisasContextBase *db);

#endif
