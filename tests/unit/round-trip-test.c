/*
 * Random program flow through the tracer, each encoder and the formatter, and
 * back through OpenCSD
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <inttypes.h>

#include "lib/protocol/formatter.h"
#include "lib/protocol/tracer-internal.h"
#include "tests/unit/random-cpu.h"
#include "tests/unit/unit.h"

#define INSNS 20000
#define TRACE_ID 0x12
#define THRESHOLD 9

/* A run's number selects its options, and seeds it. */
enum {
    CYCLES = 1 << 0,
    RETURN_STACK = 1 << 1,
    BROADCAST = 1 << 2,
    RANGE = 1 << 3,
    TIMESTAMPS = 1 << 4,
    RUNS = 1 << 5,
};

static const EncoderOps *protocol;
static unsigned options;
static RandomCPU *cpu;
static Formatter formatter;
static GByteArray *frames;
static GArray *stamps_sent, *stamps_decoded, *decoded;
static uint64_t cycles_decoded;
static uint32_t context_id;
static int waypoints_unstamped;     /* since a restart, or -1 */
static FilterComparator range;
static unsigned chunks, lost_chunk, overflows, decoded_before_overflow;

static bool is_v7(void)
{
    return protocol == &ptm_encoder || protocol == &etm3_encoder;
}

/* Steps of every size, up to 2^56. */
static uint64_t read_timestamp(Tracer *t)
{
    uint64_t now = stamps_sent->len ?
                   g_array_index(stamps_sent, uint64_t, stamps_sent->len - 1) :
                   1ULL << 56;

    now += (uint64_t)g_rand_int(cpu->rand) << 16 >>
           g_rand_int_range(cpu->rand, 0, 50);
    g_array_append_val(stamps_sent, now);
    return now;
}

static bool output(Tracer *t, const uint8_t *data, size_t size)
{
    g_autofree uint8_t *out = g_malloc(FORMATTER_MAX_OUTPUT(size));

    if (++chunks == lost_chunk) {
        return false;
    }
    g_byte_array_append(frames, out,
                        formatter_put(&formatter, TRACE_ID, data, size, out));
    return true;
}

static const TracerHost host = { read_timestamp, output };

static void record_trace(GRand *rand)
{
    g_autofree Tracer *tracer = g_new0(Tracer, 1);
    uint8_t last[FORMATTER_MAX_OUTPUT(0)];
    const FilterEvent always = { RESOURCE_ALWAYS, 0, EVENT_A };
    const FilterState state = { 0 };
    TracerConfig config = {
        .protocol = protocol,
        .encoder.context_id_bytes = 4,
        .sync_period = 256 << g_rand_int_range(rand, 0, 3),
        .timestamps = options & TIMESTAMPS,
        .return_stack = options & RETURN_STACK,
        .filter = { .view = always, .region = always, .timestamp = always,
                    .view_levels = UINT8_MAX },
    };

    range = (FilterComparator) { 0, UINT64_MAX, UINT8_MAX };
    if (options & RANGE) {
        range.first = insn_address(&cpu->regions[2].insns[100]);
        range.last = insn_address(&cpu->regions[is_v7() ? 1 : 5].insns[200]);
        config.filter.comparators[FILTER_ADDRESSES] = range;
        config.filter.region.a = RESOURCE_RANGE(0);
    }
    if (options & CYCLES) {
        config.encoder.cycle_threshold = is_v7() ? 1 : THRESHOLD;
    }
    if (options & BROADCAST) {
        config.filter.broadcast = always;
    }

    tracer_start(tracer, &host, &config, &state);
    random_cpu_run(cpu, tracer, INSNS);
    g_byte_array_append(frames, last, formatter_flush(&formatter, last));
}

/* Whether the instruction at @i is viewed, or on PTM any later in its block. */
static bool is_traced(unsigned i)
{
    for (; i < cpu->executed->len; i++) {
        const Executed *e = &g_array_index(cpu->executed, Executed, i);

        if (e->insn && insn_address(e->insn) >= range.first &&
            insn_address(e->insn) <= range.last) {
            return true;
        }
        if (protocol != &ptm_encoder || !e->insn || e->insn->kind >= INSN_B) {
            break;
        }
    }
    return false;
}

/* What ran and was viewed, up to the end of its block. */
static GArray *expected_trace(uint64_t *instructions)
{
    GArray *expected = g_array_new(false, false, sizeof(Executed));
    bool traced = false, in_block = false, first = true;

    *instructions = 0;
    for (unsigned i = 0; i < cpu->executed->len; i++) {
        Executed *e = &g_array_index(cpu->executed, Executed, i);

        if (e->insn) {
            traced = in_block || is_traced(i);
            in_block = traced && e->insn->kind < INSN_B &&
                       !protocol->every_instruction;
            *instructions += traced;
        } else {
            /* An exception shows if the instruction before it did. */
            traced |= first && !(options & RANGE);
            in_block = false;
        }
        first = false;
        if (traced) {
            g_array_append_val(expected, *e);
        }
    }
    return expected;
}

static ocsd_datapath_resp_t take_element(const void *context,
                                         const ocsd_trc_index_t index,
                                         const uint8_t id,
                                         const ocsd_generic_trace_elem *elem)
{
    Executed e = { NULL, context_id };

    /* ETMv4's timestamps repeat cycles that the next count has too. */
    if (elem->has_cc &&
        (is_v7() || elem->elem_type == OCSD_GEN_TRC_ELEM_CYCLE_COUNT)) {
        cycles_decoded += elem->cycle_count;
    }
    if (waypoints_unstamped >= 0) {
        waypoints_unstamped += elem->elem_type ==
                               OCSD_GEN_TRC_ELEM_INSTR_RANGE ||
                               elem->elem_type == OCSD_GEN_TRC_ELEM_EXCEPTION;
    }
    switch (elem->elem_type) {
    case OCSD_GEN_TRC_ELEM_INSTR_RANGE:
        for (uint64_t at = elem->st_addr; at < elem->en_addr;
             at += e.insn->size) {
            e.insn = random_cpu_find(cpu, at);
            g_assert_nonnull(e.insn);
            g_array_append_val(decoded, e);
        }
        break;
    case OCSD_GEN_TRC_ELEM_EXCEPTION:
        g_array_append_val(decoded, e);
        break;
    case OCSD_GEN_TRC_ELEM_TRACE_ON:
        waypoints_unstamped = is_v7() ? -1 : 0;
        if (elem->trace_on_reason == TRACE_ON_OVERFLOW) {
            overflows++;
            decoded_before_overflow = decoded->len;
        }
        break;
    case OCSD_GEN_TRC_ELEM_PE_CONTEXT:
        context_id = elem->context.context_id;
        break;
    case OCSD_GEN_TRC_ELEM_TIMESTAMP:
        /* An exception may come with the range before it. */
        ck_assert(waypoints_unstamped < 0 || waypoints_unstamped == 1 ||
                  waypoints_unstamped == 2);
        waypoints_unstamped = -1;
        g_array_append_val(stamps_decoded, elem->timestamp);
        break;
    case OCSD_GEN_TRC_ELEM_ADDR_NACC:
    case OCSD_GEN_TRC_ELEM_ADDR_UNKNOWN:
        ck_abort_msg("the decoder lost its place");
    default:
        break;
    }
    return OCSD_RESP_CONT;
}

static void add_decoder(dcd_tree_handle_t tree)
{
    uint32_t v7_control = 3 << 14 | !!(options & CYCLES) << 12 |
                          !!(options & TIMESTAMPS) << 28 |
                          !!(options & RETURN_STACK) << 29;
    uint32_t v8_control = 1 << 6 | !!(options & CYCLES) << 4 |
                          !!(options & TIMESTAMPS) << 11 |
                          !!(options & RETURN_STACK) << 12;
    const ocsd_etmv4_cfg etm4 = {
        0x28000ea1, 0x4100f400, 0x10000088, .reg_configr = v8_control,
        TRACE_ID, ARCH_V8, profile_CortexA,
    };
    const ocsd_ete_cfg ete = {
        0x28000ea1, 0x4100fff0, 0x10000088, 0, 0x47705a13, v8_control,
        TRACE_ID, ARCH_AA64, profile_CortexA,
    };
    const ocsd_ptm_cfg ptm = {
        0x411cf312, v7_control, 0x34c00800, TRACE_ID, ARCH_V7, profile_CortexA,
    };
    const ocsd_etmv3_cfg etm3 = {
        0x410cf250, v7_control, 0x34400800, TRACE_ID, ARCH_V7, profile_CortexA,
    };
    const struct {
        const EncoderOps *protocol;
        const char *name;
        const void *config;
    } decoders[] = {
        { &etm4_encoder, OCSD_BUILTIN_DCD_ETMV4I, &etm4 },
        { &ete_encoder, OCSD_BUILTIN_DCD_ETE, &ete },
        { &ptm_encoder, OCSD_BUILTIN_DCD_PTM, &ptm },
        { &etm3_encoder, OCSD_BUILTIN_DCD_ETMV3, &etm3 },
    };
    unsigned char id;

    for (size_t i = 0; i < G_N_ELEMENTS(decoders); i++) {
        if (decoders[i].protocol == protocol) {
            ck_assert_int_eq(ocsd_dt_create_decoder(tree, decoders[i].name,
                                 OCSD_CREATE_FLG_FULL_DECODER,
                                 decoders[i].config, &id), OCSD_OK);
        }
    }
}

static void decode_from(size_t offset)
{
    dcd_tree_handle_t tree = ocsd_create_dcd_tree(OCSD_TRC_SRC_FRAME_FORMATTED,
                                                  OCSD_DFRMTR_FRAME_MEM_ALIGN);

    add_decoder(tree);
    for (unsigned i = 0; i < cpu->region_count; i++) {
        Region *region = &cpu->regions[i];

        ck_assert_int_eq(ocsd_dt_add_buffer_mem_acc(tree,
                             insn_address(region->insns), OCSD_MEM_SPACE_ANY,
                             region->code, sizeof(region->code)), OCSD_OK);
    }
    ocsd_dt_set_gen_elem_outfn(tree, take_element, NULL);

    g_array_set_size(decoded, 0);
    g_array_set_size(stamps_decoded, 0);
    cycles_decoded = 0;
    waypoints_unstamped = -1;
    unit_decode(tree, frames->data + offset, frames->len - offset);
    ocsd_destroy_dcd_tree(tree);
}

/* What was decoded is the end of @expected. */
static void assert_ends_with_decoded(GArray *expected)
{
    unsigned skipped = expected->len - decoded->len;

    ck_assert_uint_le(decoded->len, expected->len);
    for (unsigned i = 0; i < decoded->len; i++) {
        Executed *got = &g_array_index(decoded, Executed, i);
        Executed *want = &g_array_index(expected, Executed, skipped + i);

        if (got->insn != want->insn ||
            (want->insn && got->context_id != want->context_id)) {
            ck_abort_msg("element %u is 0x%" PRIx64 " in context 0x%x, not 0x%"
                         PRIx64 " in 0x%x", i,
                         got->insn ? got->insn->address : 0, got->context_id,
                         want->insn ? want->insn->address : 0,
                         want->context_id);
        }
    }
}

/* ETMv4 holds the last two back, for want of an atom to deliver them with. */
static void assert_timestamps(void)
{
    ck_assert_uint_le(stamps_decoded->len, stamps_sent->len);
    ck_assert_uint_ge(stamps_decoded->len + 2, stamps_sent->len);
    ck_assert_uint_eq(stamps_sent->len > 100, !!(options & TIMESTAMPS));
    for (unsigned i = 0; i < stamps_decoded->len; i++) {
        g_assert_cmphex(g_array_index(stamps_decoded, uint64_t, i), ==,
                        g_array_index(stamps_sent, uint64_t, i));
    }
}

static void set_up(const EncoderOps *ops, unsigned run)
{
    GRand *rand = g_rand_new_with_seed(run + 1);

    protocol = ops;
    options = ops->every_instruction ? run & ~RETURN_STACK : run;
    cpu = random_cpu_new(rand, !is_v7());
    formatter = (Formatter) { 0 };
    frames = g_byte_array_new();
    decoded = g_array_new(false, false, sizeof(Executed));
    stamps_sent = g_array_new(false, false, sizeof(uint64_t));
    stamps_decoded = g_array_new(false, false, sizeof(uint64_t));

    record_trace(rand);
}

static void round_trip(const EncoderOps *ops, unsigned run)
{
    g_autoptr(GArray) expected = NULL;
    uint64_t instructions;

    set_up(ops, run);
    expected = expected_trace(&instructions);
    ck_assert_uint_gt(instructions, INSNS / 10);

    decode_from(0);
    ck_assert_uint_eq(decoded->len, expected->len);
    assert_ends_with_decoded(expected);
    assert_timestamps();
    if (options & CYCLES) {
        ck_assert_uint_le(cycles_decoded, instructions);
        ck_assert_uint_ge(cycles_decoded + (is_v7() ? 0 : THRESHOLD - 1),
                          instructions);
    }

    /* A decoder that joins a quarter of the way in soon finds a sync. */
    decode_from(frames->len / 4 / FORMATTER_FRAME_SIZE * FORMATTER_FRAME_SIZE);
    ck_assert_uint_gt(decoded->len, expected->len / 8);
    assert_ends_with_decoded(expected);
    ck_assert_uint_eq(overflows, 0);
    random_cpu_free(cpu);
}

/* Lost trace shows as one marked gap, with exact trace on either side. */
START_TEST(overflow) {
    static const EncoderOps *const protocols[] = {
        &etm4_encoder, &ete_encoder, &ptm_encoder, &etm3_encoder,
    };
    g_autoptr(GArray) expected = NULL;
    uint64_t instructions;

    lost_chunk = 2;
    set_up(protocols[_i], TIMESTAMPS | BROADCAST | CYCLES);
    expected = expected_trace(&instructions);
    decode_from(0);
    ck_assert_uint_eq(overflows, 1);
    ck_assert_uint_lt(decoded->len, expected->len);

    ck_assert_uint_gt(decoded_before_overflow, 0);
    for (unsigned i = 0; i < decoded_before_overflow; i++) {
        g_assert_true(g_array_index(decoded, Executed, i).insn ==
                      g_array_index(expected, Executed, i).insn);
    }
    g_array_remove_range(decoded, 0, decoded_before_overflow);
    ck_assert_uint_gt(decoded->len, 0);
    assert_ends_with_decoded(expected);
} END_TEST

START_TEST(events_go_on_after_an_overflow) {
    g_autofree Tracer *tracer = g_new0(Tracer, 1);
    const TracerConfig config = {
        .protocol = &etm4_encoder, .event_packets = 1,
    };

    frames = g_byte_array_new();
    lost_chunk = 1;
    tracer_start(tracer, &host, &config, &(FilterState) { 0 });
    tracer->events = 1;
    for (int i = 0; i < 3; i++) {
        tracer_report_events(tracer, 1);
        tracer_flush(tracer);
    }
    ck_assert_uint_eq(chunks, 3);
} END_TEST

START_TEST(etm4) {
    round_trip(&etm4_encoder, _i);
} END_TEST

START_TEST(ete) {
    round_trip(&ete_encoder, _i);
} END_TEST

START_TEST(ptm) {
    round_trip(&ptm_encoder, _i);
} END_TEST

START_TEST(etm3) {
    round_trip(&etm3_encoder, _i);
} END_TEST

int main(void)
{
    TCase *tests = tcase_create("round-trip");

    tcase_add_loop_test(tests, etm4, 0, RUNS);
    tcase_add_loop_test(tests, ete, 0, RUNS);
    tcase_add_loop_test(tests, ptm, 0, RUNS);
    tcase_add_loop_test(tests, etm3, 0, RUNS);
    tcase_add_loop_test(tests, overflow, 0, 4);
    tcase_add_test(tests, events_go_on_after_an_overflow);
    return unit_run(tests);
}
