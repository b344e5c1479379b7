/*
 * IMC: writing to memory that the guest has named
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/log.h"
#include "compat/qemu-series.h"
#include "ram.h"

uint64_t *imc_ram_map(MemoryRegionCache *cache, hwaddr addr, hwaddr size,
                      bool *logged)
{
    RCU_READ_LOCK_GUARD();

    if (address_space_cache_init(cache, &address_space_memory, addr, size,
                                 true) == size && cache->ptr) {
        return (uint64_t *)cache->ptr;
    }

    address_space_cache_destroy(cache);
    if (!*logged) {
        *logged = true;
        qemu_log_mask(LOG_GUEST_ERROR,
                      "imc: 0x%" HWADDR_PRIx " is not RAM; data dropped\n",
                      addr);
    }
    return NULL;
}

void imc_ram_unmap(MemoryRegionCache *cache)
{
    address_space_cache_invalidate(cache, 0, cache->len);
    address_space_cache_destroy(cache);
}

bool imc_is_ram(hwaddr addr, hwaddr size)
{
    MemoryRegionCache cache;
    bool logged = true;

    if (!imc_ram_map(&cache, addr, size, &logged)) {
        return false;
    }
    address_space_cache_destroy(&cache);
    return true;
}
