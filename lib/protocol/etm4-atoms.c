/*
 * ETMv4 atom packets
 *
 * Here atoms are left-aligned in a word, with the oldest in bit 63.
 *
 * The reference is the ETMv4 Architecture Specification (Arm IHI 0064).
 * encoder.h says how to read the bit patterns.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "lib/protocol/etm4-atoms.h"

/* A set bit is E, for taken, and a clear one N. The oldest is in bit 0. */
#define FORMAT1 0xf6            /* 1111011a */
#define FORMAT2 0xd8            /* 110110aa */
#define FORMAT3 0xf8            /* 11111aaa */
/* Format 6 is a run of taken atoms and then one of either kind. */
#define FORMAT6_THEN_E 0xc0     /* 110rrrrr: the run, less 3 */
#define FORMAT6_THEN_N 0xe0     /* 111rrrrr */
#define FORMAT6_MIN_RUN 3
#define FORMAT6_MAX_RUN 23

/* Formats 5 and 4 exist for a few patterns only. */
#define LONGEST_PATTERN 5
static const struct {
    uint8_t count;
    uint8_t atoms;
    uint8_t packet;
} patterns[] = {
    { 5, 0x0f, 0xf5 },          /* 11110101: NEEEE */
    { 5, 0x00, 0xd5 },          /* 11010101: NNNNN */
    { 5, 0x0a, 0xd6 },          /* 11010110: NENEN */
    { 5, 0x15, 0xd7 },          /* 11010111: ENENE */
    { 4, 0x07, 0xdc },          /* 11011100: NEEE */
    { 4, 0x00, 0xdd },          /* 11011101: NNNN */
    { 4, 0x05, 0xde },          /* 11011110: NENE */
    { 4, 0x0a, 0xdf },          /* 11011111: ENEN */
};

Etm4AtomPackets etm4_short_atoms[2 << ETM4_ATOM_WINDOW];

/* The first packets for a window of atoms that more atoms follow. */
static Etm4AtomPackets leading_packets[1 << ETM4_ATOM_WINDOW];

/* How many taken atoms a format 6 packet could start with. */
static unsigned etm4_leading_run(uint64_t atoms, unsigned count)
{
    unsigned run = __builtin_clzll(~atoms | 1ULL << (63 - FORMAT6_MAX_RUN));

    return run < count ? run : count - 1;
}

static uint8_t etm4_format6(uint64_t atoms, unsigned run)
{
    bool then_taken = atoms << run >> 63;

    return (then_taken ? FORMAT6_THEN_E : FORMAT6_THEN_N) |
           (run - FORMAT6_MIN_RUN);
}

/* Make the packet that holds the most of @count atoms; return how many. */
static unsigned etm4_longest_packet(uint64_t atoms, unsigned count,
                                    uint8_t *packet)
{
    unsigned run = etm4_leading_run(atoms, count);

    if (run >= FORMAT6_MIN_RUN) {
        *packet = etm4_format6(atoms, run);
        return run + 1;
    }
    for (size_t i = 0; i < sizeof(patterns) / sizeof(patterns[0]); i++) {
        if (patterns[i].count <= count &&
            patterns[i].atoms == atoms >> (64 - patterns[i].count)) {
            *packet = patterns[i].packet;
            return patterns[i].count;
        }
    }

    count = count < 3 ? count : 3;
    *packet = count == 3 ? FORMAT3 : count == 2 ? FORMAT2 : FORMAT1;
    for (unsigned i = 0; i < count; i++) {
        *packet |= (atoms << i >> 63) << i;
    }
    return count;
}

/* With @more to follow, stop where the unseen atoms could change the choice. */
static Etm4AtomPackets etm4_pack(uint64_t atoms, unsigned count, bool more)
{
    Etm4AtomPackets packets = { 0 };

    while (count) {
        unsigned used;

        if (more &&
            (count < LONGEST_PATTERN || __builtin_clzll(~atoms) >= count)) {
            break;
        }
        used = etm4_longest_packet(atoms, count, &packets.bytes[packets.size]);
        packets.size++;
        packets.atoms += used;
        atoms <<= used;
        count -= used;
    }
    return packets;
}

static void __attribute__((constructor)) etm4_make_tables(void)
{
    for (unsigned count = 1; count <= ETM4_ATOM_WINDOW; count++) {
        for (uint64_t atoms = 0; atoms < 1U << count; atoms++) {
            etm4_short_atoms[FLOW_EMPTY << count | atoms] =
                etm4_pack(atoms << (64 - count), count, false);
        }
    }
    for (uint64_t window = 0; window < 1 << ETM4_ATOM_WINDOW; window++) {
        leading_packets[window] = etm4_pack(window << (64 - ETM4_ATOM_WINDOW),
                                            ETM4_ATOM_WINDOW, true);
    }
}

uint8_t *etm4_put_long_atoms(uint8_t *out, uint64_t word)
{
    unsigned count = flow_bit_count(word);
    uint64_t atoms = word << (64 - count);

    /* A loop that has filled the word with taken branches. */
    if (word == UINT64_MAX) {
        *out++ = etm4_format6(word, FORMAT6_MAX_RUN);
        *out++ = etm4_format6(word, FORMAT6_MAX_RUN);
        *out++ = etm4_format6(word, 63 - 2 * (FORMAT6_MAX_RUN + 1) - 1);
        return out;
    }
    while (count > ETM4_ATOM_WINDOW) {
        const Etm4AtomPackets *packets =
            &leading_packets[atoms >> (64 - ETM4_ATOM_WINDOW)];
        unsigned used = packets->atoms;

        if (used) {
            memcpy(out, packets, sizeof(*packets));
            out += packets->size;
        } else {
            /* The whole window is taken. */
            used = etm4_leading_run(atoms, count) + 1;
            *out++ = etm4_format6(atoms, used - 1);
        }
        atoms <<= used;
        count -= used;
    }
    return etm4_put_atoms(out, (atoms >> 1 | 1ULL << 63) >> (63 - count));
}
