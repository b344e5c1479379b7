/*
 * What the base class works out by following a component's links: clashes of
 * trace IDs, and which live sources reach a sink
 *
 * The reference is the CoreSight Architecture Specification (Arm IHI 0029).
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/coresight/component-internal.h"

/* The component that takes trace from @c's output, if there is one. */
static CoreSightComponent *coresight_open_peer(CoreSightComponent *c,
                                               unsigned out_port)
{
    ATBPort *out = &c->out[out_port];

    return out->peer && coresight_listens(out->peer, out->peer_port) ? out->peer
                                                                 : NULL;
}

/* Whether trace with this ID can now come in through @in_port. */
static bool coresight_is_fed_with(CoreSightComponent *c, unsigned in_port,
                                  uint8_t trace_id)
{
    CoreSightComponent *from = c->in[in_port].peer;
    CoreSightComponentClass *cc;

    if (!from || !coresight_listens(c, in_port) ||
        !coresight_forwards(from, c->in[in_port].peer_port, trace_id)) {
        return false;
    }
    cc = CORESIGHT_COMPONENT_GET_CLASS(from);
    if (cc->trace_id) {
        return cc->is_enabled(from) && cc->trace_id(from) == trace_id;
    }
    for (int port = 0; port < CORESIGHT_MAX_INPUTS; port++) {
        if (coresight_is_fed_with(from, port, trace_id)) {
            return true;
        }
    }
    return false;
}

/* Whether trace that leaves @c joins other trace that has the same ID. */
static bool coresight_meets_twin(CoreSightComponent *c, uint8_t trace_id)
{
    for (int out = 0; out < CORESIGHT_MAX_OUTPUTS; out++) {
        CoreSightComponent *to = coresight_open_peer(c, out);

        if (!to || !coresight_forwards(c, out, trace_id)) {
            continue;
        }
        for (int in = 0; in < CORESIGHT_MAX_INPUTS; in++) {
            if (in != c->out[out].peer_port &&
                coresight_is_fed_with(to, in, trace_id)) {
                return true;
            }
        }
        if (coresight_meets_twin(to, trace_id)) {
            return true;
        }
    }
    return false;
}

void coresight_check_trace_id(CoreSightComponent *source, hwaddr offset)
{
    uint8_t id = CORESIGHT_COMPONENT_GET_CLASS(source)->trace_id(source);

    /* A unit that fills its CPU's own buffer needs no ID. */
    if (!coresight_open_peer(source, 0)) {
        return;
    }
    if (!id || id > ATB_ID_MAX_SOURCE) {
        coresight_misuse(source, offset, MISUSE_RESERVED_TRACE_ID);
    } else if (coresight_meets_twin(source, id)) {
        coresight_misuse(source, offset, MISUSE_DUPLICATE_TRACE_ID);
    }
}

static bool coresight_keeps_trace(CoreSightComponent *c)
{
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_GET_CLASS(c);

    return cc->keeps_trace && cc->keeps_trace(c);
}

/* Whether trace with this ID that leaves @c ends in a sink, running or not. */
static bool coresight_reaches_sink(CoreSightComponent *c, uint8_t trace_id)
{
    for (int out = 0; out < CORESIGHT_MAX_OUTPUTS; out++) {
        CoreSightComponent *to = coresight_open_peer(c, out);

        if (to && coresight_forwards(c, out, trace_id) &&
            (coresight_keeps_trace(to) ||
             coresight_reaches_sink(to, trace_id))) {
            return true;
        }
    }
    return false;
}

unsigned coresight_count_live_paths(CoreSightComponent *c)
{
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_GET_CLASS(c);
    unsigned count = 0;

    if (cc->trace_id) {
        return cc->is_live(c) && coresight_reaches_sink(c, cc->trace_id(c));
    }
    for (int port = 0; port < CORESIGHT_MAX_INPUTS; port++) {
        if (c->in[port].peer) {
            count += coresight_count_live_paths(c->in[port].peer);
        }
    }
    return count;
}

void coresight_check_live_paths(CoreSightComponent *link, hwaddr offset,
                                unsigned before)
{
    if (!link->integration_mode && coresight_count_live_paths(link) != before) {
        coresight_misuse(link, offset, MISUSE_LIVE_LINK);
    }
}
