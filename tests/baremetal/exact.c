/*
 * Recordings of a whole system, for any board
 *
 * The command line names the two CPUs that trace, such as "0 1". A third
 * word, "short", leaves out the long recording.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "recording.h"

#define LONG_ROUNDS     200
#define SHORT_ROUNDS    12
#define TURNS           20

static const struct {
    const char *title;
    uintptr_t options;
    const char *minimum;
} option_sets[] = {
    { "cycle counts", OPTION_CYCLES, "cycles=100000" },
    { "timestamps", OPTION_TIMESTAMPS, "timestamps=100" },
    { "context IDs", OPTION_CONTEXT, "contexts=10" },
    { "the return stack", OPTION_RETURN_STACK, "instructions=100000" },
    { "branch broadcast", OPTION_BROADCAST, "instructions=100000" },
    { "all but branch broadcast", OPTION_ALL & ~OPTION_BROADCAST, "cycles=1" },
    { "every option", OPTION_ALL, "cycles=1" },
};

static unsigned lock_holder, other_cpu[MAX_CPUS];

/* Each ISB brings a timestamp, inside the lock. */
static void take_turns(uintptr_t turns)
{
    unsigned self = cpu_number();

    while (turns--) {
        while (__atomic_load_n(&lock_holder, __ATOMIC_ACQUIRE) != self) {
            nap();
        }
        /* The decoder must not take one CPU's list for the other's code. */
        if (self < other_cpu[self]) {
            isb();
            dsb();
        }
        isb();
        MARK(MARK_ORDER);
        isb();
        compute(turns);
        __atomic_store_n(&lock_holder, other_cpu[self], __ATOMIC_RELEASE);
    }
}

static void record_handover(unsigned a, unsigned b)
{
    other_cpu[a] = b;
    other_cpu[b] = lock_holder = a;
    expect("--at-least=handovers=%u", 2 * TURNS - 1);
    record(&(Recording) {
        "timestamps order two CPUs' turns at a lock", BIT(a) | BIT(b),
        .configure = set_options, .setting = OPTION_TIMESTAMPS,
        .run = take_turns, .argument = TURNS,
    });
}

int main(void)
{
    const char *line = command_line();
    unsigned first = BIT(line[0] - '0'), both = first | BIT(line[2] - '0');

    cs_probe();

    /* exact-etm4-test.sh corrupts this one, which is the same every time. */
    expect("--at-least=exceptions=50");
    record(&(Recording) {
        "one CPU with no interrupts", first, .run = quiet_system, .argument = 4,
    });

    if (strcmp(line + 3, " short")) {
        expect("--at-least=instructions=10000000");
        expect("--at-least=irqs=20\n--at-least=cpus=2");
        record(&(Recording) {
            "two CPUs at once", both,
            .run = whole_system, .argument = LONG_ROUNDS,
        });
    }

    for (size_t i = 0; i < ARRAY_SIZE(option_sets); i++) {
        expect("--at-least=%s", option_sets[i].minimum);
        record(&(Recording) {
            option_sets[i].title, both,
            .configure = set_options, .setting = option_sets[i].options,
            .run = whole_system, .argument = SHORT_ROUNDS,
        });
    }
    record_handover(line[0] - '0', line[2] - '0');
    return finish_recordings();
}
