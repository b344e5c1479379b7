/*
 * IMC: writing to memory that the guest has named
 *
 * The engine writes from vCPU threads that do not hold the BQL, so it reaches
 * RAM only, never a device.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_IMC_RAM_H
#define HW_IMC_RAM_H

#include "compat/qemu-series.h"

/*
 * Returns a host pointer to @size bytes at @addr, for imc_ram_unmap() to
 * release. If they are not all RAM it returns NULL, and logs a guest error
 * unless *@logged says that it has before.
 */
uint64_t *imc_ram_map(MemoryRegionCache *cache, hwaddr addr, hwaddr size,
                      bool *logged);
void imc_ram_unmap(MemoryRegionCache *cache);

bool imc_is_ram(hwaddr addr, hwaddr size);

#endif
