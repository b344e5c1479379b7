/*
 * The CTCU, as its ETRs see it
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_CORESIGHT_CTCU_H
#define HW_CORESIGHT_CTCU_H

#include "hw/coresight/component-types.h"

OBJECT_DECLARE_SIMPLE_TYPE(CoreSightCTCU, CORESIGHT_CTCU)

/* Whether the ETR on input @port takes trace with this ID. */
bool ctcu_admits(CoreSightCTCU *s, unsigned port, uint8_t trace_id);

#endif
