#!/usr/bin/env bash
# What perf records is exactly what ran, on n2 and n1.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=tests/linux/exact.sh
. "$(dirname "$0")/exact.sh"

for board in n2 n1; do
    plan "a task that moves between CPUs" \
        -e cs_etm//u --per-thread -m ,16M ./arm64 migrating 10 10 :: \
        "${program[@]}" --at-least={instructions=2000000,cpus=2}
    plan "every option" \
        -e cs_etm/cycacc,retstack,timestamp,contextid/u -m ,16M \
        ./arm64 migrating 10 3 :: \
        "${program[@]}" --at-least={cycles=100000,timestamps=100,contexts=1}
    plan "a whole CPU, kernel at EL2 included" \
        -e cs_etm// -C 1 -m ,32M ./arm64 pinned 10 3 :: \
        --edges=anywhere --at-least={instructions=1000000,irqs=10,contexts=10}
    run_plan $board --board $board --cpus 2
done
finish
