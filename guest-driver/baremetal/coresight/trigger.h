/*
 * Cross triggers: an event in one component acts on another
 *
 * Put a source's signal and a sink's on the same channel, and the one drives
 * the other, even through different CTIs.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef BAREMETAL_TRIGGER_H
#define BAREMETAL_TRIGGER_H

#include "coresight/coresight.h"

/* Armv8 fixes where a trace unit's events and inputs meet its CPU's CTI. */
#define V8_FIRST_ETM_SIGNAL 4
#define V8_ETM_SIGNALS 4

/* The device tree binding's numbers for kinds of signal */
typedef enum CsSignalType {
    CS_SIGNAL_ETM_EVENT = 10,
    CS_SIGNAL_ETM_INPUT,
    CS_SIGNAL_SINK_FULL,
    CS_SIGNAL_SINK_COMPLETE,
    CS_SIGNAL_SINK_FLUSHED,
    CS_SIGNAL_SINK_FLUSH,
    CS_SIGNAL_SINK_TRIGGER,
    CS_SIGNAL_STM_SYNC,
    CS_SIGNAL_STM_PORT,
    CS_SIGNAL_STM_SOFTWARE,
    CS_SIGNAL_STM_MATCHED_EVENT,
    CS_SIGNAL_STM_HARDWARE_EVENT,
} CsSignalType;

/* Put the first such signal of @dev on a mask of @channels, through its CTI. */
void cs_route(const CsDevice *dev, CsSignalType type, uint32_t channels);

/*
 * Restart a sink so that it marks its first trigger in the trace, keeps @words
 * more, and stops.
 */
void cs_sink_stop_on_trigger(const CsDevice *sink, uint32_t words);
bool cs_sink_has_stopped_on_trigger(const CsDevice *sink);

#endif
