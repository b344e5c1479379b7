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

void atb_connect(CoreSightComponent *from, unsigned out_port,
                 CoreSightComponent *to, unsigned in_port)
{
    assert(out_port < CORESIGHT_MAX_OUTPUTS && !from->out[out_port].peer);
    assert(in_port < CORESIGHT_MAX_INPUTS && !to->in[in_port].peer);

    from->out[out_port] = (ATBPort) { .peer = to, .peer_port = in_port };
    to->in[in_port] = (ATBPort) { .peer = from, .peer_port = out_port };
}

void atb_send(CoreSightComponent *from, unsigned out_port, uint8_t trace_id,
              const uint8_t *data, size_t size)
{
    CoreSightComponent *to = from->out[out_port].peer;
    unsigned in_port = from->out[out_port].peer_port;
    CoreSightComponentClass *cc;
    size_t taken = 0;

    /* What a link sends was counted on its way in. */
    if (!CORESIGHT_COMPONENT_GET_CLASS(from)->receive) {
        from->bytes_passed += size;
    }
    if (!to || !size) {
        return;
    }

    cc = CORESIGHT_COMPONENT_GET_CLASS(to);
    if (cc->receive && !to->clock_stopped && coresight_listens(to, in_port)) {
        taken = cc->receive(to, in_port, trace_id, data, size);
    }
    to->bytes_passed += taken;
    to->bytes_dropped += size - taken;
    trace_coresight_atb_send(coresight_name(to), in_port, trace_id, size,
                             taken);
}

bool atb_flush(CoreSightComponent *to, unsigned in_port)
{
    CoreSightComponent *from = to->in[in_port].peer;
    CoreSightComponentClass *cc =
        from ? CORESIGHT_COMPONENT_GET_CLASS(from) : NULL;

    return !cc || !cc->flush || cc->flush(from, to->in[in_port].peer_port);
}

bool atb_flush_inputs(CoreSightComponent *to)
{
    bool complete = true;

    for (int port = 0; port < CORESIGHT_MAX_INPUTS; port++) {
        if (coresight_listens(to, port)) {
            complete &= atb_flush(to, port);
        }
    }
    return complete;
}
