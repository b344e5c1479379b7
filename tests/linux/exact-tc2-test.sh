#!/usr/bin/env bash
# What perf records is exactly what ran, with PTM and ETMv3.5.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=tests/linux/exact.sh
. "$(dirname "$0")/exact.sh"

# One round of the workload would overflow TC2's own 8 KiB.
echo '&{/etb@20010000} { qemu,ram-size = <0x20000>; };' |
    cat "$top/dts/tc2.dts" - > roomy.dts

plan "a task that moves between PTM and ETMv3.5" \
    -e cs_etm//u --per-thread -m ,16M ./armhf migrating 30 1 :: \
    "${program[@]}" --at-least={instructions=400000,cpus=3}
plan "the same with cycle counts" \
    -e cs_etm/cycacc/u --per-thread -m ,16M ./armhf migrating 12 1 :: \
    "${program[@]}" --threshold=1 --at-least={cycles=100000,cpus=3}
run_plan tc2 --board "$scratch/roomy.dts" --cpus 3
finish
