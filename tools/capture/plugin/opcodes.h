/*
 * The little that the plugin needs to know about instructions
 *
 * An opcode is an instruction's bytes as a little-endian number, so a wide T32
 * instruction has its first halfword at the bottom.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TOOLS_CAPTURE_PLUGIN_OPCODES_H
#define TOOLS_CAPTURE_PLUGIN_OPCODES_H

#include "lib/pc-list/format.h"

#define CONDITION_ALWAYS 14

static inline bool returns_from_exception(Isa isa, uint32_t opcode)
{
    switch (isa) {
    case ISA_A64:
        return (opcode & 0xfffff000) == 0xd69f0000;     /* ERET, ERETAx */
    case ISA_A32:
        if (opcode >> 28 == 0xf) {
            return (opcode & 0xfe50ffff) == 0xf8100a00; /* RFE */
        }
        return (opcode & 0x0c10f000) == 0x0010f000 ||   /* SUBS PC and kin */
               (opcode & 0x0fffffff) == 0x0160006e ||   /* ERET */
               (opcode & 0x0e508000) == 0x08508000;     /* LDM {PC}^ */
    case ISA_T32:
        return (opcode & 0xff00ffff) == 0x8f00f3de ||   /* SUBS PC */
               (opcode & 0xfffffe50) == 0xc000e810;     /* RFE */
    default:
        return false;
    }
}

static inline bool synchronizes_context(Isa isa, uint32_t opcode)
{
    return (opcode & 0xfffff0ff) == 0xd50330df ||       /* A64 ISB */
           (opcode & 0xfffffff0) == 0xf57ff060 ||       /* A32 ISB */
           (opcode & 0xfff0ffff) == 0x8f60f3bf ||       /* T32 ISB */
           returns_from_exception(isa, opcode);
}

static inline bool condition_holds(unsigned condition, uint32_t psr)
{
    bool n = psr >> 31 & 1, z = psr >> 30 & 1;
    bool c = psr >> 29 & 1, v = psr >> 28 & 1;
    bool even[] = { z, c, n, v, c && !z, n == v, !z && n == v };

    return even[condition / 2] != (condition & 1);
}

/* Where an A64 branch goes shows its outcome, but for one to the next word. */
static inline unsigned a64_condition(uint32_t opcode)
{
    return (opcode & ~0x1f) == 0x54000020 ? opcode & 0xf : CONDITION_ALWAYS;
}

/* The condition that an IT block gives @opcode. Advances ITSTATE. */
static inline unsigned t32_condition(uint32_t opcode, uint8_t *it)
{
    unsigned condition = *it & 0xf ? *it >> 4 : CONDITION_ALWAYS;

    if (opcode >> 8 == 0xbf && (opcode & 0xf)) {
        *it = opcode;
    } else {
        *it = *it & 7 ? (*it & 0xe0) | (*it << 1 & 0x1f) : 0;
    }
    return condition;
}

#endif
