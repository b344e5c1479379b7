#!/usr/bin/env bash
# Orders of events that are rare in use, and that drivers have got wrong.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=suite/lib/walk.sh
. "$(dirname "$0")/../lib/walk.sh"

guest_programs arm64 walk
walk_range > range

# In the guest, from here to the first check.

get() {
    cat "/sys/bus/coresight/devices/$1"
}

# visited NAME SINK COMMAND...: CPU 0 joins CPU 1's session after COMMAND, and leaves.
visited() {
    sysfs_start "$1" 1 "$2"
    ./walk 1 1 1000 1 > "$1.steps"
    "${@:3}"
    sysfs_start visitor 0 "$2"
    put 0 etm0/enable_source
    ./walk 2 1 1000 1 >> "$1.steps"
    sysfs_stop "$1" 1 "$2"
}

resize() {
    local etr
    etr=$(sink_at 20040000)
    visited resized "$etr" put 0x200000 "$etr/buffer_size"
}

share_catu() {
    local etr
    etr=$(sink_at 20060000)
    put catu "$etr/buf_mode_preferred"
    visited catu "$etr" true
}

# orphan SINK-ADDRESS
orphan() {
    cs-event --cpu 1 --user --sink "$(sink_at "$1")" open map orphan enable \
        'sh=taskset -c 1 ./walk 1 1 1 > steps' disable drain > "orphan-$1"
}

orphan_etb10() {
    orphan 20010000
}

orphan_etf() {
    orphan 20030000
}

on_juno() {
    local online=/sys/devices/system/cpu/cpu1/online
    put 1 tmc_etf0/enable_sink

    put 1 etm1/enable_source
    get cti_cpu1/enable > helper
    put 0 etm1/enable_source
    get cti_cpu1/enable >> helper

    for value in 1 1 0 0; do
        put $value stm0/enable_source
        get stm0/enable_source
    done > stm

    get cti_sys0/channels/trigout_filtered > filtered

    echo 0 > $online
    echo 1 > $online
}

sinks=(--board "$build/boards/all-sinks.dtb" "${no_cma[@]}")

check "an ETR is given a new size while it runs" in_guest resize "${sinks[@]}"
check "... and keeps the buffer that it is using" decodes_exactly resized

check "a second source joins a CATU's path, and leaves" in_guest share_catu "${sinks[@]}"
check "... and the CATU stays on for the first" decodes_exactly catu

for sink in etb10:20010000 etf:20030000; do
    check "${sink%:*}: an event starts after its owner has exited" \
        in_guest "orphan_${sink%:*}" "${sinks[@]}"
    check "... and records" contains "orphan-${sink#*:}" '^aux 0 [0-9]{3,} complete'
done

check "a CPU whose CTI is off can go offline" \
    in_guest on_juno --board "$build/boards/juno-filtered.dtb" --cpus 2
check "a trace unit's CTI is enabled and disabled with it" equal "$(xargs < helper)" '1 0'
check "an STM stays on until its last user leaves" equal "$(xargs < stm)" '1 1 1 0'
check "a CTI filters the triggers that its node lists" equal "$(xargs < filtered)" 3
finish
