#!/usr/bin/env bash
# What the stock drivers do about each fault, and that they trace again after it.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=suite/lib/walk.sh
. "$(dirname "$0")/../lib/walk.sh"
# shellcheck source=suite/lib/qmp.sh
. "$top/suite/lib/qmp.sh"

guest_programs arm64 walk
walk_range > range
# Only the steps are traced, so a fault falls among them.
readelf -SW walk | awk 'sub(/.* walk_code/, "") {
    print "filter 0x" $3 "/0x" $4 "@./walk" }' > filter

# In the guest, from here to the first check.

# record NAME [STEPS]: through sysfs, as perf is slow to start. TRBE needs perf.
record() {
    if [ -e /sys/bus/coresight/devices/trbe1 ]; then
        # In /tmp, perf never waits for the host while the program runs on.
        perf record -o /tmp/walk.data -e cs_etm//u --filter "$(< filter)" --per-thread \
            --realtime 1 ./walk 1 3 "${2:-1000}" > "$1.steps"
        mv /tmp/walk.data "$1.data"
    else
        sysfs_start "$1" 1 tmc_etr0
        taskset -c 1 ./walk 1 3 "${2:-1000}" > "$1.steps"
        sysfs_stop "$1" 1 tmc_etr0
    fi
}

# recording_with CASE FAULT DEVICE [JSON-MEMBERS [STEPS]]
recording_with() {
    with_fault "$1" "$2" "$3" "${4-}" record "$1" "${5-}"
    record "$1-after"
}

try_sysfs_twice() {
    try_sysfs "$@" && try_sysfs "$@"
}

sysfs_with() {
    with_fault "$1" "$2" "$3" '' try_sysfs
    record "$1-after"
}

reload_tmc() {
    modprobe -r coresight-catu coresight-tmc
    modprobe coresight-tmc
}

sinks_and_links() {
    recording_with slow-flush stuck-flush etr "'polls': 50"
    recording_with stuck-flush stuck-flush etr
    recording_with slow-ready stuck-ready etr "'polls': 50"
    with_fault stuck-ready stuck-ready etr '' try_sysfs_twice
    with_fault stuck-link stuck-ready etf '' try_sysfs_twice
    with_fault stuck-buffer stuck-ready etf '' try_sysfs_twice tmc_etf0
    record stuck-ready-after
    recording_with bus-error bus-error etr
    sysfs_with external-claim external-claim funnel
    sysfs_with stale-claim stale-claim etr
    sysfs_with claimed-etm external-claim etm4
    try_sysfs > filters.out
    sysfs_with lost-filters lost-filters replicator

    with_fault forbidden-etr not-authorized etr '' reload_tmc
    reload_tmc
    record forbidden-etr-after
}

trace_units() {
    recording_with overflow fifo-overflow etm4 "'one-in': 4, 'seed': 1" 30000
    recording_with slow-idle stuck-idle etm4 "'polls': 50"
    recording_with stuck-idle stuck-idle etm4
    recording_with forbidden-etm not-authorized etm4
}

on_juno() {
    qmp_open
    sinks_and_links
    trace_units
}

translator() {
    qmp_open
    with_fault stuck-catu stuck-ready catu '' try_sysfs_twice
}

# perf cannot decode a thread's trace from two TRBEs, so all stays on CPU 1. With
# its priority, perf restarts a stopped event before walk's next round.
trace_buffers() {
    qmp_open
    taskset -pc 1 $$
    grep trbe /proc/interrupts > interrupts.before
    recording_with spurious spurious-irq trbe "'after': 10, 'count': 1" 30000
    grep trbe /proc/interrupts > interrupts.after
    recording_with abort buffer-abort trbe "'after': 10, 'count': 1" 30000
}

refused_as_busy() {
    equal "$(< "$1.status")" 1 && contains "$1.out" 'Device or resource busy'
}

# truncations CASE: the AUX records whose flags are "raw" and "truncated". A file
# with no raw record at all gives no number.
truncations() {
    perl -0777 -ne '/\x0b\0{3}.{21}\x01\0{6}/s or die "no AUX record\n";
        print scalar(() = /\x0b\0{3}.{20}\x01\x01\0{6}/gs)' "$1.data"
}

# A busy host makes the timers complain.
silent() {
    equal "$(grep -v 'hrtimer: interrupt took' "$1.log" | sed 's/^[^]]*] //')" "end of $1"
}

unnoticed() {
    decodes_exactly "$1" && silent "$1"
}

recover() {
    local case
    for case in "$@"; do
        check "$case: tracing works afterwards" decodes_exactly "$case-after"
    done
}

check "a guest suffers Juno's faults" in_guest_with_qmp on_juno --cpus 2
check "the drivers break no rule meanwhile" lacks on_juno.errors misuse:
check "slow-flush: the driver waits" unnoticed slow-flush
check "stuck-flush: the driver times out" \
    contains stuck-flush.log 'timeout while waiting for completion of Manual Flush'
check "stuck-flush: and keeps the trace" decodes_exactly stuck-flush
check "slow-ready: the driver waits" unnoticed slow-ready
check "stuck-ready: the driver times out" \
    contains stuck-ready.log 'timeout while waiting for TMC to be Ready'
check "stuck-ready: and cannot enable the sink again" \
    contains stuck-ready.log 'Failed to enable : TMC not ready'
for case in stuck-link stuck-buffer; do
    check "$case: nor an ETF" contains $case.log 'Failed to enable ?: TMC (is )?not ready'
done
check "bus-error: the driver warns" \
    contains bus-error.log 'WARNING: .*tmc_sync_etr_buf'
check "bus-error: and keeps no trace" decodes_nothing bus-error
for case in external-claim stale-claim claimed-etm; do
    check "$case: the path is refused as busy" refused_as_busy $case
done
check "the driver blocks the replicator's unused output" \
    equal "$(< filters.out)" '0xff 0x0'
check "lost-filters: it leaves that output open" \
    equal "$(< lost-filters.out)" '0x0 0x0'
check "forbidden-etr: the probe fails" \
    contains forbidden-etr.log '20070000.etr: probe .* failed with error -13'
recover {slow,stuck}-{flush,ready} bus-error {external,stale}-claim claimed-etm \
    lost-filters forbidden-etr

etm4_packets overflow.raw "$(sed -n 's/trctraceid=//p' overflow.registers)" \
    > overflow.packets
check "overflow: the trace says so" contains overflow.packets I_OVERFLOW
check "overflow: decoding resumes, and invents nothing" \
    decodes_in_part overflow 3 10000
check "slow-idle: the driver waits" unnoticed slow-idle
check "stuck-idle: the driver times out" \
    contains stuck-idle.log 'timeout while waiting for (PM stable|Idle) Trace Status'
check "forbidden-etm: there is no trace" decodes_nothing forbidden-etm
check "forbidden-etm: and the driver says nothing" silent forbidden-etm
recover overflow {slow,stuck}-idle forbidden-etm

check "a guest's CATU is stuck" in_guest_with_qmp translator --board n1 --cpus 2 "${no_cma[@]}"
check "the driver times out at two disables, and the enable between them" \
    equal "$(grep -c 'Timeout while waiting for READY' stuck-catu.log)" 3

check "a guest suffers the trace buffers' faults" \
    in_guest_with_qmp trace_buffers --board n2 --cpus 2
check "the drivers break no rule meanwhile" lacks trace_buffers.errors misuse:
check "spurious: the interrupt arrives" \
    equal "$(awk '{ print $3 }' interrupts.before interrupts.after | xargs)" '0 1'
check "spurious: the driver warns" \
    contains spurious.log 'WARNING: .*trbe_get_fault_act'
check "spurious: and truncates nothing" equal "$(truncations spurious)" 0
check "abort: the driver flags a record as truncated" \
    within "$(truncations abort)" 1 2
check "spurious: nor loses a step" decodes_exactly spurious
check "abort: at most a round is lost, and nothing invented" \
    decodes_in_part abort 1 60000
recover spurious abort
finish
