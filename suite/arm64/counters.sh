#!/usr/bin/env bash
# The PMU's counts are exact, for a program and for a KVM guest.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=suite/lib/guest.sh
. "$(dirname "$0")/../lib/guest.sh"
# shellcheck source=suite/lib/counters.sh
. "$top/suite/lib/counters.sh"

guest_programs arm64 laps self-count
cp "$build/guest/arm64/guest-driver/linux/demo/kvm-loops" . || exit

count() {
    local allowed pmu
    count_all instructions:u,cycles:u,branches:u,r06:u,r07:u
    for allowed in 1 0; do
        echo $allowed > /proc/sys/kernel/perf_user_access
        ./self-count
    done > own

    # Before PMUv3.5, two counters make a long one.
    pmu=$(basename /sys/bus/event_source/devices/armv*)
    perf record -q -N --no-bpf-event -e "$pmu/br_retired,long/u" -c 10007 -o long.data ./laps
}

count_guest() {
    perf stat -x , -o counts -e r21:uG,r08:uG,r0e:kG ./kvm-loops
}

choose_parts 'juno n1 n2 kvm' "$@"
for part in "${parts[@]}"; do
    if [ "$part" = kvm ]; then
        for mode in vhe nvhe; do
            check "$mode: the virtual machine runs" \
                in_guest count_guest --board n1 --cpus 1 --append "kvm-arm.mode=$mode"
            check "$mode: its counts are exact" \
                equal "$(grep -o '^[0-9]*' counts | xargs)" '6003 9004 1'
        done
    else
        check "$part: the guest counts" in_guest count --board "$part" --cpus 2
        check "$part: no driver warns" no_kernel_warning
        judge_counts "$part"
        check "$part: a program reads its own counters, while it may" \
            equal "$(xargs < own)" '2001 2001 closed closed'
        tracebed perf script -i long.data -F ip,sym > samples
        check "$part: a long counter overflows at each period" \
            within "$(grep -c ' _start$' samples)" 98 100
    fi
done
finish
