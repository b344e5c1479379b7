/*
 * SPE, which samples a CPU's instructions into its own virtual memory
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef BAREMETAL_SPE_H
#define BAREMETAL_SPE_H

#include "arm/cpu.h"

#define PMSCR_EL1       s3_0_c9_c9_0
#define PMSNEVFR_EL1    s3_0_c9_c9_1
#define PMSICR_EL1      s3_0_c9_c9_2
#define PMSIRR_EL1      s3_0_c9_c9_3
#define PMSFCR_EL1      s3_0_c9_c9_4
#define PMSEVFR_EL1     s3_0_c9_c9_5
#define PMSLATFR_EL1    s3_0_c9_c9_6
#define PMSIDR_EL1      s3_0_c9_c9_7
#define PMBLIMITR_EL1   s3_0_c9_c10_0
#define PMBPTR_EL1      s3_0_c9_c10_1
#define PMBSR_EL1       s3_0_c9_c10_3
#define PMBIDR_EL1      s3_0_c9_c10_7
#define PMSCR_EL2       s3_4_c9_c9_0
#define PMSCR_EL12      s3_5_c9_c9_0

#define PMSCR_EL0               BIT(0)
#define PMSCR_KERNEL            BIT(1)
#define PMSCR_CONTEXT           BIT(3)
#define PMSCR_PHYSICAL          BIT(4)
#define PMSCR_TIMESTAMP         BIT(5)
#define PMSCR_PHYSICAL_TIME     BIT(6)
#define PMSIRR_JITTER           BIT(0)
#define PMSFCR_EVENTS           BIT(0)
#define PMSFCR_TYPES            BIT(1)
#define PMSFCR_LATENCY          BIT(2)
#define PMSFCR_NOT_EVENTS       BIT(3)
#define PMSFCR_BRANCHES         BIT(16)
#define PMSFCR_LOADS            BIT(17)
#define PMSFCR_STORES           BIT(18)
#define PMBLIMITR_ENABLE        BIT(0)
#define PMBLIMITR_DISCARD       BIT(2)
#define PMBSR_STOPPED           BIT(17)
#define PMBSR_EXTERNAL          BIT(18)
#define PMBSR_DATA_LOST         BIT(19)

/* MDCR_EL2.E2PB, and MDCR_EL3.NSPB in the same place */
#define MDCR_E2PB_EL1_TRAPPED   (2 << 12)
#define MDCR_E2PB_EL1_OWNS      (3 << 12)

#define HDFGXTR_NOT_PMSNEVFR    BIT(62)

#define IRQ_SPE 21

/* ID_AA64DFR0_EL1.PMSVer */
unsigned spe_version(void);

/*
 * Enable the buffer, which ends on a 4 KiB boundary, for the level that calls
 * this. PMSCR_ELx then starts the sampling.
 */
void spe_open(uintptr_t base, size_t size);
/* Wait until the samples so far are in memory. */
void spe_drain(void);
/* Once sampling has stopped. Returns where the next byte would have gone. */
uintptr_t spe_close(void);

#endif
