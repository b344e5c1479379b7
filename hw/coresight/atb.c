/*
 * ATB: transfers and flushes
 *
 * A transfer runs down the links to the sinks, and a flush runs up them to the
 * sources, each as plain calls.
 *
 * The reference is the AMBA ATB Protocol Specification (Arm IHI 0032).
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/coresight/atb.h"
#include "trace.h"

/* A trigger can start a flush within another, so they are told apart. */
static unsigned flush_depth;
/* The source of the innermost transfer, as some have no trace ID. */
static CoreSightComponent *origin;

void atb_connect(CoreSightComponent *from, unsigned out_port,
                 CoreSightComponent *to, unsigned in_port)
{
    assert(out_port < CORESIGHT_MAX_OUTPUTS && !from->out[out_port].peer);
    assert(in_port < CORESIGHT_MAX_INPUTS);
    while (to->inputs <= in_port) {
        to->in = g_renew(ATBPort, to->in, to->inputs + 1);
        to->in[to->inputs++] = (ATBPort) { };
    }
    assert(!to->in[in_port].peer);

    from->out[out_port] = (ATBPort) { .peer = to, .peer_port = in_port };
    to->in[in_port] = (ATBPort) { .peer = from, .peer_port = out_port };
}

void atb_move_input(CoreSightComponent *old, CoreSightComponent *new)
{
    ATBPort in = old->in[0];

    if (in.peer) {
        old->in[0].peer = NULL;
        new->in[0] = (ATBPort) { .peer = in.peer, .peer_port = in.peer_port };
        in.peer->out[in.peer_port].peer = new;
    }
}

/*
 * Links pass on the very bytes that they get, which tells a transfer that has
 * come round from another that a trigger has started meanwhile.
 */
static size_t atb_deliver(CoreSightComponent *to, unsigned in_port,
                          uint8_t trace_id, const uint8_t *data, size_t size)
{
    const uint8_t *outer = to->passing;
    size_t outer_size = to->passing_size, taken;

    if ((uintptr_t)data - (uintptr_t)outer < outer_size) {
        coresight_guest_error(to, "trace has come round a ring to input %u, "
                              "and is dropped", in_port);
        return 0;
    }
    to->passing = data;
    to->passing_size = size;
    taken = CORESIGHT_COMPONENT_GET_CLASS(to)->receive(to, in_port, trace_id,
                                                       data, size);
    to->passing = outer;
    to->passing_size = outer_size;
    return taken;
}

static void atb_pass(CoreSightComponent *from, unsigned out_port,
                     uint8_t trace_id, const uint8_t *data, size_t size)
{
    CoreSightComponent *to = from->out[out_port].peer;
    unsigned in_port = from->out[out_port].peer_port;
    CoreSightComponent *only_source = from->out[out_port].only_source;
    CoreSightComponentClass *cc;
    size_t taken = 0;

    if (!to || !size || (only_source && only_source != origin)) {
        return;
    }

    cc = CORESIGHT_COMPONENT_GET_CLASS(to);
    if (cc->receive && (!to->clock_stopped || to->clock_held) &&
        coresight_listens(to, in_port)) {
        taken = atb_deliver(to, in_port, trace_id, data, size);
    }
    to->bytes_passed += taken;
    to->bytes_dropped += size - taken;
    trace_coresight_atb_send(coresight_name(to), in_port, trace_id, size,
                             taken);
}

void atb_send(CoreSightComponent *from, unsigned out_port, uint8_t trace_id,
              const uint8_t *data, size_t size)
{
    CoreSightComponent *outer = origin;

    /* What a link sends was counted on its way in. */
    if (!CORESIGHT_COMPONENT_GET_CLASS(from)->receive) {
        from->bytes_passed += size;
        origin = from;
    }
    atb_pass(from, out_port, trace_id, data, size);
    origin = outer;
}

size_t atb_merge(CoreSightComponent *link, unsigned in_port, uint8_t trace_id,
                 const uint8_t *data, size_t size)
{
    atb_send(link, 0, coresight_lend_id(link, trace_id), data, size);
    return size;
}

static bool atb_flush(const ATBPort *in)
{
    CoreSightComponent *from = in->peer;
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_GET_CLASS(from);
    unsigned outer = from->flushing;
    bool complete;

    if (!cc->flush || outer == flush_depth) {
        return true;
    }
    from->flushing = flush_depth;
    complete = cc->flush(from, in->peer_port);
    from->flushing = outer;
    return complete;
}

bool atb_pass_flush(CoreSightComponent *link, unsigned out_port)
{
    bool complete = true;

    for (int port = 0; port < link->inputs; port++) {
        if (link->in[port].peer && coresight_listens(link, port)) {
            complete &= atb_flush(&link->in[port]);
        }
    }
    return complete;
}

bool atb_request_flush(CoreSightComponent *sink)
{
    bool complete;

    flush_depth++;
    complete = atb_pass_flush(sink, 0);
    flush_depth--;
    return complete;
}
