/*
 * One radix tree, for the host and a guest partition, with one 1 GiB page
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "ppc64/cpu.h"

#define LPCR_UPRT       PPC_BIT(41)
#define LPCR_HR         PPC_BIT(43)

#define HOST_RADIX      PPC_BIT(0)
#define TREE_52_BITS    (2ull << 61 | 5 << 5)
#define VALID           PPC_BIT(0)
#define LEAF            PPC_BIT(1)
#define REFERENCED      0x100
#define CHANGED         0x80
#define ANY_ACCESS      0x7

#define GUEST_LPID      1
#define ROOT_BITS       13
#define MIDDLE_BITS     9

static uint64_t partitions[512] ALIGNED(4 * KiB);
static uint64_t processes[512] ALIGNED(4 * KiB);
static uint64_t root[1 << ROOT_BITS] ALIGNED(64 * KiB);
static uint64_t middle[1 << MIDDLE_BITS] ALIGNED(4 * KiB);

void mmu_init(void)
{
    uint64_t tree = TREE_52_BITS | (uint64_t)root | ROOT_BITS;

    middle[0] = VALID | LEAF | REFERENCED | CHANGED | ANY_ACCESS;
    root[0] = VALID | (uint64_t)middle | MIDDLE_BITS;
    processes[0] = tree;
    for (unsigned lpid = 0; lpid <= GUEST_LPID; lpid++) {
        partitions[2 * lpid] = HOST_RADIX | tree;
        partitions[2 * lpid + 1] = HOST_RADIX | (uint64_t)processes;
    }

    mtspr(SPR_PTCR, partitions);
    mtspr(SPR_LPIDR, GUEST_LPID);
    mtspr(SPR_LPCR, mfspr(SPR_LPCR) | LPCR_UPRT | LPCR_HR);
    asm volatile("ptesync; isync");
}
