/*
 * The packets that PTM and ETMv3.5 have in common
 *
 * These are the syncs, timestamps and IDs, and the information that follows the
 * address of an exception.
 *
 * The references are the ETM Architecture Specification (Arm IHI 0014) and the
 * Program Flow Trace Architecture Specification (Arm IHI 0035).
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "lib/protocol/v7-packets.h"

#define PACKET_TRIGGER 0x0c     /* 00001100 */
#define PACKET_VMID 0x3c        /* 00111100, a byte */
#define PACKET_CONTEXT_ID 0x6e  /* 01101110, up to 4 bytes */

#define ASYNC_ZEROES 5
#define ASYNC_END 0x80

/* An I-sync's information is 0rr0n0h1: the reason, Non-secure and Hyp. */
#define ISYNC_ONE 0x01
#define ISYNC_HYP 0x02
#define ISYNC_NON_SECURE 0x08
#define ISYNC_TRACE_ON 0x20
#define ISYNC_OVERFLOW 0x40

/* An exception's information is m00eeeen and, if m is set, 00h00000. */
#define EXCEPTION_NON_SECURE 0x01
#define EXCEPTION_MORE 0x80
#define EXCEPTION_HYP 0x20      /* in the second byte */

#define NUMBER_HYP_ENTRY 3

static const uint8_t exception_numbers[FLOW_EXCEPTION__MAX] = {
    [FLOW_EXCEPTION_HALT] = 1,
    [FLOW_EXCEPTION_SMC] = 2,
    [FLOW_EXCEPTION_HVC] = NUMBER_HYP_ENTRY,
    [FLOW_EXCEPTION_SERROR] = 4,
    [FLOW_EXCEPTION_TRAP] = 9,
    [FLOW_EXCEPTION_SVC] = 10,
    [FLOW_EXCEPTION_INSN_DEBUG] = 11,
    [FLOW_EXCEPTION_ALIGNMENT] = 11,
    [FLOW_EXCEPTION_INSN_FAULT] = 11,
    [FLOW_EXCEPTION_DATA_DEBUG] = 12,
    [FLOW_EXCEPTION_DATA_FAULT] = 12,
    [FLOW_EXCEPTION_IRQ] = 14,
    [FLOW_EXCEPTION_FIQ] = 15,
};

const V7AddressForm v7_address_forms[2][33] = {
    {
        [0 ... 6] = { ~0, 0, 1 },
        [7 ... 13] = { ~0, 0x80, 2 },
        [14 ... 20] = { ~0, 0x8080, 3 },
        [21 ... 27] = { ~0, 0x808080, 4 },
        [28 ... 32] = { ~0, 0x80808080, 5 },
    }, {
        [0 ... 6] = { ~0, 0, 1 },
        [7 ... 12] = { ~(V7_ADDRESS_EXCEPTION << 8), 0x80, 2 },
        [13 ... 19] = { ~(V7_ADDRESS_EXCEPTION << 16), 0x8080, 3 },
        [20 ... 26] = { ~(V7_ADDRESS_EXCEPTION << 24), 0x808080, 4 },
        [27 ... 32] = { ~0, 0x80808080, 5 },
    },
};

void v7_put_address(Encoder *e, uint32_t address, unsigned size, bool flagged)
{
    uint64_t bits = v7_address_bits(address);
    uint64_t changed = bits ^ v7_address_bits(e->history[0]);

    e->out = v7_put_address_bits(e->out, bits, changed | 1ULL << 7 * (size - 1),
                                 flagged);
    e->history[0] = address;
}

static bool v7_is_hyp(const FlowContext *context)
{
    return context->el == 2;
}

bool v7_state_changed(const Encoder *e, const FlowContext *context)
{
    return context->secure != e->context.secure ||
           v7_is_hyp(context) != v7_is_hyp(&e->context);
}

uint8_t v7_isync_info(const Encoder *e, const FlowContext *context,
                      bool after_gap)
{
    return ISYNC_ONE | (v7_is_hyp(context) ? ISYNC_HYP : 0) |
           (context->secure ? 0 : ISYNC_NON_SECURE) |
           (e->overflowed ? ISYNC_OVERFLOW : after_gap ? ISYNC_TRACE_ON : 0);
}

static void v7_put_vmid(Encoder *e, const FlowContext *context)
{
    encoder_put(e, PACKET_VMID);
    encoder_put(e, context->vmid);
    e->context.vmid = context->vmid;
}

void v7_finish_isync(Encoder *e, uint64_t address, const FlowContext *context)
{
    e->history[0] = address;
    e->context = *context;
    if (e->config.vmid_bytes) {
        v7_put_vmid(e, context);
    }
}

static unsigned v7_exception_number(const Encoder *e, const FlowBreak *brk)
{
    bool interrupt = brk->exception == FLOW_EXCEPTION_IRQ ||
                     brk->exception == FLOW_EXCEPTION_FIQ;

    if (brk->kind != FLOW_BREAK_EXCEPTION) {
        return 0;
    }
    /* All of these enter Hyp mode through one vector. */
    if (v7_is_hyp(&brk->context) && !v7_is_hyp(&e->context) && !interrupt) {
        return NUMBER_HYP_ENTRY;
    }
    return exception_numbers[brk->exception];
}

void v7_put_exception_info(Encoder *e, const FlowBreak *brk)
{
    const FlowContext *context = &brk->context;
    bool more = v7_is_hyp(context) || v7_is_hyp(&e->context);

    e->out[-1] |= V7_ADDRESS_EXCEPTION;
    encoder_put(e, v7_exception_number(e, brk) << 1 |
                   (context->secure ? 0 : EXCEPTION_NON_SECURE) |
                   (more ? EXCEPTION_MORE : 0));
    if (more) {
        encoder_put(e, v7_is_hyp(context) ? EXCEPTION_HYP : 0);
    }
    e->context.secure = context->secure;
    e->context.el = context->el;
}

void v7_put_ids(Encoder *e, const FlowContext *context)
{
    if (encoder_context_id_changed(e, context)) {
        encoder_put(e, PACKET_CONTEXT_ID);
        encoder_put_le(e, context->context_id, e->config.context_id_bytes);
        e->context.context_id = context->context_id;
    }
    if (encoder_vmid_changed(e, context)) {
        v7_put_vmid(e, context);
    }
}

void v7_sync(Encoder *e)
{
    encoder_put_le(e, 0, ASYNC_ZEROES);
    encoder_put(e, ASYNC_END);

    /* A decoder's timestamp is not reset, so have the next one sent whole. */
    e->timestamp = 1ULL << 63;
}

void v7_timestamp(Encoder *e, uint64_t value)
{
    encoder_put(e, V7_PACKET_TIMESTAMP);
    encoder_put_timestamp(e, value);
}

void v7_events(Encoder *e, unsigned events)
{
    encoder_put(e, PACKET_TRIGGER);
}
