/*
 * The events that the decoder makes of packets
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "lib/decode/streams.h"
#include "tests/unit/unit.h"

#define A_SYNC "\0\0\0\0\0\0\0\0\0\0\0\x80"
#define TRACE_INFO "\x01\x01\0"
#define TRACE_ON "\x04"
#define AT_0_IN_EL1 "\x82\0\0\0\0\x31"
#define ATOM "\xf7"
#define IRQ "\x06\x1d\x95\x01"
#define STAMP "\x02\x55"
#define TIME 0x55

#define FIRST_TIME(packets) ({ \
    const uint8_t bytes[] = A_SYNC TRACE_INFO TRACE_ON AT_0_IN_EL1 packets; \
    first_time(bytes, sizeof(bytes) - 1); \
})

static const Unit unit = {
    .protocol = PROTOCOL_ETM4, .trace_id = 0x10, .config = 1 << 11,
    .idr0 = 0x28000ea1, .idr1 = 0x4100f400, .idr2 = 0x10000088,
};

static uint64_t first_time(const uint8_t *bytes, size_t size)
{
    PacketReader *reader = packet_reader_new(&unit);
    Events events = { };
    uint64_t time;

    packets_read(reader, bytes, size, &events);
    ck_assert_uint_gt(events.count, 1);
    ck_assert_int_eq(events.all[0].kind, EVENT_TIME);
    ck_assert_int_eq(events.all[1].kind, EVENT_TRACE_ON);
    time = events.all[0].value;
    g_free(events.all);
    packet_reader_free(reader);
    return time;
}

START_TEST(a_restart_has_the_time_of_its_first_waypoint) {
    ck_assert_uint_eq(FIRST_TIME(STAMP ATOM), TIME);
    ck_assert_uint_eq(FIRST_TIME(ATOM STAMP ATOM), TIME);
    ck_assert_uint_eq(FIRST_TIME(IRQ STAMP ATOM), TIME);
    ck_assert_uint_eq(FIRST_TIME(ATOM ATOM STAMP ATOM), 0);
} END_TEST

static unsigned count_starts(const uint8_t *bytes, size_t size)
{
    g_autoptr(GArray) units = g_array_new(false, false, sizeof(Unit));
    g_autoptr(GArray) chunks = g_array_new(false, false, sizeof(Chunk));
    const RawTrace trace = { units, chunks };
    const Stretch *stretch;
    Streams *streams;
    unsigned count = 0;

    g_array_append_vals(units, &unit, 1);
    g_array_append_vals(chunks, (&(Chunk) { bytes, size }), 1);
    streams = streams_new(&trace);
    while ((stretch = streams_next(streams, 0))) {
        for (size_t i = 0; i < stretch->events.count; i++) {
            count += stretch->events.all[i].kind == EVENT_TRACE_ON;
        }
    }
    streams_free(streams);
    return count;
}

/* The chunk is cut every 64 KiB. */
START_TEST(a_sync_may_lie_across_a_cut) {
    static const char start[] = A_SYNC TRACE_INFO TRACE_ON AT_0_IN_EL1;
    static uint8_t bytes[3 << 16];

    memset(bytes, *ATOM, sizeof(bytes));
    memcpy(bytes, start, sizeof(start) - 1);
    memcpy(bytes + (2 << 16) - _i, start, sizeof(start) - 1);
    ck_assert_uint_eq(count_starts(bytes, sizeof(bytes)), 2);
} END_TEST

int main(void)
{
    TCase *tests = tcase_create("events");

    tcase_add_test(tests, a_restart_has_the_time_of_its_first_waypoint);
    tcase_add_loop_test(tests, a_sync_may_lie_across_a_cut, 0, sizeof(A_SYNC));
    return unit_run(tests);
}
