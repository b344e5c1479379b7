/*
 * The trace buffer of a CPU with ETE (FEAT_TRBE), as its trace unit sees it
 *
 * These are called from the CPU's thread, or while the machine is stopped.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_CORESIGHT_TRBE_H
#define HW_CORESIGHT_TRBE_H

#include "hw/coresight/trace-unit-types.h"

OBJECT_DECLARE_SIMPLE_TYPE(TRBEState, CORESIGHT_TRBE)

/* While it is enabled, the buffer takes the trace in place of the ATB. */
bool trbe_is_enabled(TRBEState *s);

/* The bytes, at least one, after which something will happen. */
uint64_t trbe_room(TRBEState *s);

/* These need the BQL. */
void trbe_receive(TRBEState *s, const uint8_t *data, size_t size);
void trbe_trigger(TRBEState *s);

#endif
