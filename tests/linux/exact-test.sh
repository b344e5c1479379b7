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

# Damage the trace just after its first Trace Info packet's frame.
offset=$(LC_ALL=C grep -m 1 -obUaP '\x00{8}\x80\x01' 1.data | head -n 1 | cut -d: -f1)
check "perf.data has a synchronization point" within "$offset" 1 99999999
for distance in 32 34 36 38; do
    flip 1.data $((offset + distance))
done
check "a corrupted perf.data is a mismatch" \
    mismatches --perf-data=1.data --list=list.1 "${program[@]}"
finish
