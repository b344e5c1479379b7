/*
 * What the files of the components' base class share
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_CORESIGHT_COMPONENT_INTERNAL_H
#define HW_CORESIGHT_COMPONENT_INTERNAL_H

#include "hw/coresight/component.h"

/* Report a bad ID on a source that a write to @offset has enabled. */
void coresight_check_trace_id(CoreSightComponent *source, hwaddr offset);

/* These return false if @offset is no integration register. */
bool coresight_integration_read(CoreSightComponent *c, hwaddr offset,
                                uint32_t *value);
bool coresight_integration_write(CoreSightComponent *c, hwaddr offset,
                                 uint32_t value);

/* Lower every signal that the integration registers have raised. */
void coresight_release_signals(CoreSightComponent *c);

void coresight_init_frame(CoreSightComponent *c);

#endif
