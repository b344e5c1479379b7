/*
 * Reports of misuse: what a driver must not do, though silicon would not tell
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_CORESIGHT_BENCH_MISUSE_H
#define HW_CORESIGHT_BENCH_MISUSE_H

#include "hw/coresight/component.h"
#include "qapi/qapi-types-coresight.h"

/*
 * The access that the guest is now making to @offset breaks @rule. This also
 * logs a guest error. It needs the BQL.
 */
void coresight_misuse(CoreSightComponent *c, hwaddr offset,
                      CoreSightMisuseRule rule);

/* Likewise, for a register that has a name but no offset. */
void coresight_misuse_named(CoreSightComponent *c, const char *reg,
                            CoreSightMisuseRule rule);

#endif
