/*
 * ATB, the bus that carries trace from sources through links to sinks
 *
 * A transfer is a run of bytes and the ID of the source that made them. It is
 * handled at once and in full: there is no back-pressure, so where hardware
 * would stall and then overflow, the bytes are dropped and counted.
 *
 * Every function here needs the BQL. Links may form a ring, if one of them has
 * registers. A transfer or a flush ends where it would meet itself.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_CORESIGHT_ATB_H
#define HW_CORESIGHT_ATB_H

#include "hw/coresight/component.h"

/* A one-byte transfer with this ID is a trigger. */
#define ATB_ID_TRIGGER 0x7d

void atb_connect(CoreSightComponent *from, unsigned out_port,
                 CoreSightComponent *to, unsigned in_port);
/* Plug what feeds the sink @old, if anything, into the sink @new. */
void atb_move_input(CoreSightComponent *old, CoreSightComponent *new);

/*
 * Send trace out of @out_port, which need not be connected. This keeps the
 * byte counts of the receiver, and of @from if it is a source. Triggers may
 * fire before it returns, so @from's flush method can be called meanwhile.
 */
void atb_send(CoreSightComponent *from, unsigned out_port, uint8_t trace_id,
              const uint8_t *data, size_t size);

/*
 * Ask what feeds @sink for the trace that it holds. Return false if some has
 * yet to come: the sink is then to ask again once the CPUs are held.
 */
bool atb_request_flush(CoreSightComponent *sink);

/* A link's flush method: it asks every input that it listens to. */
bool atb_pass_flush(CoreSightComponent *link, unsigned out_port);

/* The receive method of a link with one output. */
size_t atb_merge(CoreSightComponent *link, unsigned in_port, uint8_t trace_id,
                 const uint8_t *data, size_t size);

#endif
