#!/usr/bin/env bash
# What perf records on juno is exactly what ran.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=tests/linux/exact.sh
. "$(dirname "$0")/exact.sh"

plan "a task that moves between CPUs" \
    -e cs_etm/@tmc_etr0/u --per-thread -m ,16M ./arm64 migrating 20 25 :: \
    "${program[@]}" --at-least={instructions=10000000,cpus=2,irqs=1}
plan "a whole CPU, kernel included" \
    -e cs_etm/@tmc_etr0/ -C 1 -m ,32M ./arm64 pinned 10 3 :: \
    --edges=anywhere --at-least={instructions=1000000,irqs=10,contexts=10}
plan "an AArch32 program" \
    -e cs_etm/@tmc_etr0/u --per-thread -m ,16M ./armhf migrating 10 10 :: \
    "${program[@]}" --at-least=instructions=1000000
run_plan juno --cpus 2

# Nearly all of the file is trace. Damage a frame's worth in the middle.
middle=$(($(stat -c %s 1.data) / 2))
for ((offset = middle; offset < middle + 16; offset++)); do
    flip 1.data $offset
done
check "a corrupted perf.data is a mismatch" \
    mismatches --perf-data=1.data --list=list.1 "${program[@]}"
finish
