#!/usr/bin/env bash
# Every kind of sink, through perf and sysfs; lost data; snapshots.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=suite/lib/walk.sh
. "$(dirname "$0")/../lib/walk.sh"

guest_programs arm64 walk
walk_range > range

# Every sink gets the same walk. The two must fit in a TMC's RAM together; see
# etf-wrap in docs/findings.md.
record_each_sink() {
    local devices=/sys/bus/coresight/devices kind sink
    for kind in etb10 etb etf flat tmc-sg catu; do
        sink=$(sink $kind)
        [[ $sink != tmc_etr* ]] || echo $kind > "$devices/$sink/buf_mode_preferred"
        record_walk "perf-$kind" "-e cs_etm/@$sink/u --per-thread" 1 4 1000 0 1

        sysfs_start "sysfs-$kind" 1 "$sink"
        [[ $sink != tmc_etr* ]] || echo "$(($(< "$devices/$sink/mgmt/axictl") >> 7 & 1))" \
            "$(($(< $devices/catu0/mgmt/control) & $(< $devices/catu0/mgmt/mode)))" > "$kind.mode"
        ./walk 1 4 1000 1 > "sysfs-$kind.steps"
        sysfs_stop "sysfs-$kind" 1 "$sink"
    done
}

# Each round overflows the sink: 64 KiB, or 1 MiB for an ETR with -m ,1M. A loss
# stops the event until perf has run, so perf comes first on the same CPU.
record_losses() {
    local kind mode='--per-thread --realtime 2'
    taskset -pc 0 $$
    for kind in etb10 etf; do
        record_walk "wrap-$kind" "-e cs_etm/@$(sink $kind)/u $mode" 2 6 30000
    done
    for kind in flat tmc-sg catu; do
        # A kernel thread that cut in would have the sink emptied before it wraps.
        (
            chrt --fifo --pid 1 $BASHPID
            record_walk "wrap-$kind" "-e cs_etm/@$(sink $kind)/u $mode -m ,1M" 3 1 300000
        )
    done
    record_walk full-aux "-e cs_etm/@$(sink flat)/u $mode -m ,32K" 4 6 30000

    # With no reader the buffer fills, and the event stops until it is enabled.
    cs-event --cpu 1 --user --sink "$(sink flat)" --pages 8 open map \
        enable 'sh=./walk 5 1 100000 1 > /dev/null' disable \
        enable 'sh=./walk 5 1 100000 1 > /dev/null' disable drain \
        enable 'sh=./walk 5 1 100 1 > /dev/null' disable drain > unread
}

# perf has written the snapshot once its file has grown.
take_snapshot() {
    taskset -c 1 ./walk 6 1 300000 1 > snapshot.steps
    local size=$(($(stat -c %s snapshot.data) + 256 * 1024))
    kill -USR2 $PPID
    until [ "$(stat -c %s snapshot.data)" -ge $size ]; do sleep 0.1; done
    taskset -c 1 ./walk 7 1 100000 1 > /dev/null
}

record() {
    record_each_sink
    record_losses
    export -f take_snapshot
    taskset -c 0 perf record -o snapshot.data -e "cs_etm/@$(sink flat)/u" -C 1 \
        -S -m ,256K -- bash -ec take_snapshot
}

truncated() {
    contains <(aux_records "$1") '\[T'
}

check "the guest records" in_guest record --board "$build/boards/all-sinks.dtb" "${no_cma[@]}"
check "no driver warns" no_kernel_warning

for kind in etb10 etb etf flat tmc-sg catu; do
    check "$kind: perf's recording decodes exactly" decodes_exactly "perf-$kind"
    check "$kind: ... with nothing flagged" \
        equal "$(aux_records "perf-$kind" | cut -d' ' -f2 | sort -u)" '[]'
    check "$kind: its device file decodes exactly" decodes_exactly "sysfs-$kind"
done
check "the ETRs were flat, scatter-gather and translated" \
    equal "$(cat flat.mode tmc-sg.mode catu.mode | xargs)" "0 0 1 0 0 1"

for kind in etb10 etf flat tmc-sg catu; do
    check "$kind: a wrap is flagged" truncated "wrap-$kind"
done
for kind in etb10 etf; do
    check "$kind: decoding resumes after each barrier, inventing nothing" \
        decodes_in_part "wrap-$kind" 2 20000
done
for kind in flat tmc-sg catu; do
    check "$kind: the tail decodes, inventing nothing" \
        decodes_in_part "wrap-$kind" 1 100000
done
check "a full AUX buffer is flagged" truncated full-aux
check "... and decoding resumes, inventing nothing" decodes_in_part full-aux 2 10000
check "an unread buffer fills" contains <(head -n 1 unread) '^aux 0 327.. truncated'
check "... and takes trace again once read" contains <(tail -n 1 unread) ' complete$'

check "a snapshot holds steps from before its signal only" \
    decodes_in_part snapshot 1 20000
check "... up to the last of them" ends_with_last_steps snapshot

finish
