/*
 * The IMC catalog, and its way to skiboot through the PNOR
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_IMC_CATALOG_H
#define HW_IMC_CATALOG_H

#include "hw/ppc/pnv_pnor.h"

#define IMC_PNOR_BLOCK 0x1000

/*
 * Check the device tree blob at @path, and return the IMA_CATALOG partition
 * that offers it to the processor with @id. It is a whole number of blocks.
 */
GByteArray *imc_catalog_partition(const char *path, uint32_t id, Error **errp);

/*
 * Append a partition to @pnor's copy of the flash, never to a file. Call it
 * before the PNOR is mapped.
 */
bool imc_pnor_append(PnvPnor *pnor, const char *name, const GByteArray *content,
                     Error **errp);

#endif
