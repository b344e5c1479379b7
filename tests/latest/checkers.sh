#!/usr/bin/env bash
# usage: checkers.sh BOARD
# The guest tests on the newest Linux, built with KASAN and lockdep. A check may
# fail only by showing a bug of docs/findings.md that needs those to be seen.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

# catu-sleep, and lockdep's reports of it
catu='sleeping function called .* include/linux/sched/mm.h|Invalid wait context'
catu+='|possible circular locking'
replay_lockdep='WARNING: at lockdep_hardirqs_on_prepare'

tree=$("$top/tests/coverage/kernel.sh" "$1" debug 2> build.log) ||
    { tail -n 20 build.log && exit 1; }

# Print each failure that has any other cause. "No driver warns" shows only the
# reports' first lines, so an earlier check of that test must have named the culprit.
only_known_failures() {
    perl -0777 -sne '
        for (grep /^not ok/, split /^(?=(?:not )?ok )/m) {
            my ($test) = /^not ok \d+ - ([^:]*):/;
            my @reports = /^#.*(?:BUG:|WARNING:|Oops).*/gm;
            $has_catu{$test} = 1 if /catu_enable/;
            next if @reports && !grep(!/$replay/, @reports);
            next if @reports && !grep(!/$catu/, @reports) &&
                (/catu_enable/ || $has_catu{$test} && /no driver warns$/m);
            print;
            $failed = 1;
        }
        exit $failed' -- -catu="$catu" -replay="$replay_lockdep" "$1"
}

for option in KASAN PROVE_LOCKING DEBUG_ATOMIC_SLEEP; do
    check "the kernel has $option" contains "$tree/.config" "^CONFIG_$option=y"
done
tracebed test --kernel "$tree" --perf latest > results
tail -n 1 results
check "every test runs" contains results '^# [1-9][0-9]* passed, [0-9]+ failed, 0 skipped'
check "none fails but by a known bug" only_known_failures results
finish
