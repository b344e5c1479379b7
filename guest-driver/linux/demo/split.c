/*
 * A POWER program whose profile is known: 50, 30 and 20 per cent
 *
 * usage: split LAPS
 *
 * A lap calls each function once, and is about 1255 instructions, which divides
 * the sampling period that skiboot sets.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <stdlib.h>

#define FUNCTION(name, percent)                                 \
    static __attribute__((noipa)) void name(void)               \
    {                                                           \
        asm volatile(".rept " #percent " * 25 / 2 - 1\n"        \
                     "addi 9, 9, 1\n"                           \
                     ".endr" : : : "r9");                       \
    }

FUNCTION(fifty, 50)
FUNCTION(thirty, 30)
FUNCTION(twenty, 20)

int main(int argc, char **argv)
{
#pragma GCC unroll 1
    for (long laps = argc > 1 ? atol(argv[1]) : 0; laps > 0; laps--) {
        fifty();
        thirty();
        twenty();
    }
    return 0;
}
