/*
 * One part of a very long test: a recording of two CPUs. The command line gives
 * the part's number, which chooses its paths and its options.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "recording.h"

/* With the costliest options, their trace must fit in the buffer. */
#define ROUNDS 250

int main(void)
{
    unsigned part = 0, options;
    char title[40];

    for (const char *digit = command_line(); *digit; digit++) {
        part = 10 * part + *digit - '0';
    }
    /* Half have none, as that takes the fastest path. */
    options = part % 2 ? part / 2 * 13 % (OPTION_ALL + 1) : 0;
    first_round = part * ROUNDS;

    cs_probe();
    format(title, sizeof(title), "part %u, with options 0x%x", part, options);
    expect("--at-least=irqs=20\n--at-least=cpus=2");
    record(&(Recording) {
        title, BIT(0) | BIT(1), .configure = set_options, .setting = options,
        .run = whole_system, .argument = ROUNDS,
    });
    return finish_recordings();
}
