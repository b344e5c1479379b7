/*
 * TRBE, the trace buffer that each CPU with ETE has in its own virtual memory
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef BAREMETAL_TRBE_H
#define BAREMETAL_TRBE_H

#include "arm/cpu.h"

#define TRBLIMITR_EL1   s3_0_c9_c11_0
#define TRBPTR_EL1      s3_0_c9_c11_1
#define TRBBASER_EL1    s3_0_c9_c11_2
#define TRBSR_EL1       s3_0_c9_c11_3
#define TRBMAR_EL1      s3_0_c9_c11_4
#define TRBTRG_EL1      s3_0_c9_c11_6
#define TRBIDR_EL1      s3_0_c9_c11_7

/* TRBLIMITR_EL1: what to do at the limit, and at a trigger */
#define TRBE_ENABLE             BIT(0)
#define TRBE_FILL               (0 << 1)
#define TRBE_WRAP               (1 << 1)
#define TRBE_CIRCULAR           (3 << 1)
#define TRBE_TRIGGER_STOP       (0 << 3)
#define TRBE_TRIGGER_IRQ        (1 << 3)
#define TRBE_TRIGGER_IGNORE     (3 << 3)
#define TRBE_PHYSICAL           BIT(5)

#define TRBSR_STOPPED           BIT(17)
#define TRBSR_WRAPPED           BIT(20)
#define TRBSR_TRIGGERED         BIT(21)
#define TRBSR_IRQ               BIT(22)

/* MDCR_EL2.E2TB */
#define MDCR_E2TB_MASK          (3 << 24)
#define MDCR_E2TB_EL2_OWNS      (0 << 24)
#define MDCR_E2TB_EL1_TRAPPED   (2 << 24)
#define MDCR_E2TB_EL1_OWNS      (3 << 24)

#define IRQ_TRBE 31

/* @base and @size are multiples of 4 KiB. From EL1, this takes ownership. */
void trbe_start(uintptr_t base, size_t size, unsigned mode);
/* Wait until the trace so far is in memory. */
void trbe_drain(void);
/* Returns the offset at which the next byte would have gone. */
size_t trbe_stop(void);

#endif
