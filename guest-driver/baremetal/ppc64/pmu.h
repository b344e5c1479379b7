/*
 * The registers of a thread's PMU
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef BAREMETAL_PPC64_PMU_H
#define BAREMETAL_PPC64_PMU_H

#include "ppc64/cpu.h"

#define SPR_FSCR    153
#define SPR_HFSCR   190
#define SPR_SIER    784
#define SPR_MMCR2   785
#define SPR_PMC(n)  (786 + (n))
#define SPR_MMCR0   795
#define SPR_SIAR    796
#define SPR_MMCR1   798
#define SPR_EBBHR   804
#define SPR_EBBRR   805
#define SPR_BESCR   806

#define BESCR_GE        PPC_BIT(0)
#define BESCR_PME       PPC_BIT(31)
#define BESCR_PMEO      PPC_BIT(63)
#define FSCR_EBB        PPC_BIT(56)
#define MMCR0_FC        PPC_BIT(32)
#define MMCR0_FCS       PPC_BIT(33)
#define MMCR0_FCP       PPC_BIT(34)
#define MMCR0_PMAE      PPC_BIT(37)
#define MMCR0_FCECE     PPC_BIT(38)
#define MMCR0_EBE       PPC_BIT(43)
#define MMCR0_PMC1CE    PPC_BIT(48)
#define MMCR0_PMCJCE    PPC_BIT(49)
#define MMCR0_PMAO      PPC_BIT(56)
#define MMCR0_FCH       PPC_BIT(63)
#define MMCR2_FC5S      PPC_BIT(36)
#define MMCR2_FC5P      PPC_BIT(37)
#define MMCR2_FC5H      PPC_BIT(42)
#define SIER_SIPR       PPC_BIT(38)
#define SIER_SIHV       PPC_BIT(39)
#define SIER_SIAR_VALID PPC_BIT(41)

#endif
