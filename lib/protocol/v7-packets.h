/*
 * The packets that PTM and ETMv3.5 have in common
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef LIB_PROTOCOL_V7_PACKETS_H
#define LIB_PROTOCOL_V7_PACKETS_H

#include <endian.h>
#include <string.h>
#include "lib/protocol/encoder.h"

#define V7_PACKET_ISYNC 0x08                /* 00001000, address and state */
#define V7_PACKET_TIMESTAMP 0x42            /* 01000010, time */
#define V7_PACKET_EXCEPTION_RETURN 0x76     /* 01110110 */

#define V7_ADDRESS_MAX_BYTES 5
/* In the last byte of an address: exception information follows. */
#define V7_ADDRESS_EXCEPTION 0x40

/*
 * The bits of a branch packet, seven to a byte, before they are spread out:
 *
 *     maaaaaa1 maaaaaaa maaaaaaa maaaaaaa 0x001aaa (A32) or 0x01aaaa (T32)
 *
 * Here m says that more follows, and x is V7_ADDRESS_EXCEPTION.
 */
static inline uint64_t v7_address_bits(uint32_t address)
{
    return (address | 1ULL << 32) >> (~address & FLOW_THUMB) | 1;
}

typedef struct V7AddressForm {
    uint32_t kept;              /* of the first four bytes */
    uint32_t more;
    uint32_t size;
} V7AddressForm;

/* By @flagged, as below, and by the highest of those bits that changed. */
extern const V7AddressForm v7_address_forms[2][33];

/*
 * Write a branch packet with the low @bits, up to the highest in @changed.
 * With @flagged, the last of two to four bytes leaves a bit free for
 * V7_ADDRESS_EXCEPTION. This may scribble on seven bytes past the packet.
 */
static inline uint8_t *v7_put_address_bits(uint8_t *out, uint64_t bits,
                                           uint64_t changed, bool flagged)
{
    const V7AddressForm *form =
        &v7_address_forms[flagged][flow_bit_count(changed | 1)];

    /* Each sum moves the higher groups up by one bit. */
    bits += bits & ~0x7fULL;
    bits += bits & ~0x7fffULL;
    bits += bits & ~0x7fffffULL;
    bits += bits & ~0x7fffffffULL;
    bits = htole64((bits & (form->kept | ~0xffffffffULL)) | form->more);
    memcpy(out, &bits, sizeof(bits));
    return out + form->size;
}

/* Likewise for @address, in at least @size bytes. */
void v7_put_address(Encoder *e, uint32_t address, unsigned size, bool flagged);

/* Whether the Security state or Hyp mode differs from what was last sent. */
bool v7_state_changed(const Encoder *e, const FlowContext *context);

/* The information byte of an I-sync. */
uint8_t v7_isync_info(const Encoder *e, const FlowContext *context,
                      bool after_gap);

/* After an I-sync's own fields: note what it told, and add what it lacks. */
void v7_finish_isync(Encoder *e, uint64_t address, const FlowContext *context);

/* Follow an address with the state at @brk's target, and its exception. */
void v7_put_exception_info(Encoder *e, const FlowBreak *brk);

/* Send whichever of the context ID and VMID changed. */
void v7_put_ids(Encoder *e, const FlowContext *context);

/* EncoderOps methods. Event 0 is the trigger. */
void v7_sync(Encoder *e);
void v7_timestamp(Encoder *e, uint64_t value);
void v7_events(Encoder *e, unsigned events);

#endif
