/*
 * The CoreSight Address Translation Unit, as the ETR in front of it sees it
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_CORESIGHT_CATU_H
#define HW_CORESIGHT_CATU_H

#include "hw/coresight/component-types.h"

OBJECT_DECLARE_SIMPLE_TYPE(CoreSightCATU, CORESIGHT_CATU)

/*
 * Like coresight_dma(), at an address that @s translates. With @is_debug, the
 * guest sees nothing of a failure.
 */
bool catu_access(CoreSightCATU *s, uint64_t address, void *data, size_t size,
                 bool is_write, bool is_debug);

#endif
