/*
 * In-Memory Collection (IMC) for the powernv9 and powernv10 machines
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_IMC_MACHINE_H
#define HW_IMC_MACHINE_H

#include "hw/ppc/pnv.h"

void pnv_imc_add_properties(ObjectClass *oc);

/*
 * Call it once the chips exist, and before the PNOR is mapped. @users_pnor
 * says that the flash is the user's, which then brings its own catalog.
 */
bool pnv_imc_create(PnvMachineState *pnv, bool users_pnor, Error **errp);

#endif
