#!/usr/bin/env bash
# What each sink's driver promises of its buffer: which trace is kept, where it is put,
# and how a loss is shown.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=suite/lib/walk.sh
. "$(dirname "$0")/../lib/walk.sh"

guest_programs arm64 walk
walk_range > range
kinds=(etb10 etb etf flat tmc-sg catu)

# In the guest, from here to the first check. Each sink has 64 KiB, which 30,000 steps
# overflow. Until then a TMC's sessions must fit together; see etf-wrap in docs/findings.md.

through_perf() {
    local event="--user --sink $2"
    event_walk "$1-ring" "$event --pages 4" 1000 1000 1000
    event_walk "$1-short" "$event --pages 4" 4000
    event_walk "$1-wrap" "$event --pages 32" 30000
    event_walk "$1-snapshot" "$event --pages 8 --overwrite" 30000
}

# perf itself is on CPU 2, which has no trace unit.
from_two_cpus() {
    taskset -c 2 perf record -q -N -B --synth=no -o "$1-both.data" -e "cs_etm/@$2/u" -C 0,1 \
        ./walk 1 2 100 0 1 > /dev/null
}

through_sysfs() {
    sysfs_start "$1-live" 1 "$2"
    ./walk 1 1 300 1 > "$1-live.steps"
    exec 3< "/dev/$2"
    refusal "$1.second-reader" cat "/dev/$2"
    cat <&3 > "$1-live.first"
    exec 3<&-
    ./walk 2 1 300 1 >> "$1-live.steps"
    sysfs_stop "$1-live" 1 "$2"
    cat "$1-live.raw" >> "$1-live.first"
    mv "$1-live.first" "$1-live.raw"

    sysfs_start "$1-shared" 1 "$2"
    sysfs_start visitor 0 "$2"
    put 0 etm0/enable_source
    ./walk 3 1 300 1 > "$1-shared.steps"
    sysfs_stop "$1-shared" 1 "$2"
}

overflow_sysfs() {
    sysfs_start "$1-sysfs" 1 "$2"
    ./walk 4 1 30000 1 > "$1-sysfs.steps"
    sysfs_stop "$1-sysfs" 1 "$2"
}

intrude_on_sysfs() {
    sysfs_start intruded 1 "$2"
    cs-event --cpu 0 --sink "$2" open map enable disable drain > "$1.after-sysfs"
    sysfs_stop intruded 1 "$2"
}

intrude_on_perf() {
    cs-event --cpu 0 --sink "$2" open map enable disable drain > "$1.after-perf"
    # See etf-double-free in docs/findings.md.
    [[ $1 != et[bf] ]] || return 0
    put 1 "$2/enable_sink"
    refusal "$1.sysfs-after-perf" put 1 etm0/enable_source
    put 0 "$2/enable_sink"
}

use_each_sink() {
    local kind name
    taskset -pc 0 $$
    for kind in etb10 etb etf flat tmc-sg catu; do
        name=$(sink $kind)
        if [[ $name == tmc_etr* ]]; then
            put $kind "$name/buf_mode_preferred"
            put 0x10000 "$name/buffer_size"
        fi
        [[ ! $kind =~ etb10|etf|flat ]] || from_two_cpus $kind "$name"
        through_sysfs $kind "$name"
        through_perf $kind "$name"
        overflow_sysfs $kind "$name"
        # See catu-leak in docs/findings.md.
        [ $kind != catu ] || continue
        intrude_on_sysfs $kind "$name"
        cs-event --cpu 1 --user --sink "$name" open map enable \
            "$(as_step intrude_on_perf $kind "$name")"
    done
}

use_trbe() {
    taskset -pc 0 $$
    event_walk trbe-ring '--user --pages 16' 2000 2000 2000 2000 2000 2000 2000
    event_walk trbe-short '--user --pages 8' 30000
}

BARRIER=ffffff7fffffff7fffffff7fffffff7f

hex() {
    od -An -v -tx1 "$@" | tr -d ' \n'
}

has_no_barrier() {
    hex "$1.raw" > bytes && lacks bytes $BARRIER
}

# keeps_newest NAME LEAST-BYTES MOST-BYTES: a step takes less than 8 bytes.
keeps_newest() {
    within "$(wc -c < "$1.raw")" "$2" "$3" &&
        decodes_in_part "$1" 1 $((($2 - 8192) / 8)) && ends_with_last_steps "$1"
}

# is_marked NAME: one record, flagged, whose trace starts with a barrier.
is_marked() {
    equal "$(cut -d ' ' -f 4 "$1.aux")" truncated && equal "$(hex -N 16 "$1.raw")" $BARRIER
}

# goes_round NAME BYTES: the records are whole, follow on, and pass the buffer's end.
goes_round() {
    cat "$1.aux"
    awk -v size="$2" '$2 != end || $4 != "complete" { exit 1 } { end += $3 }
        END { if (end <= size) exit 1 }' end=0 "$1.aux"
}

check "the guest uses each sink" \
    in_guest use_each_sink --board "$build/boards/all-sinks.dtb" --cpus 3 "${no_cma[@]}"
check "no driver warns" no_kernel_warning
# It starts within a frame; see etb10-short in docs/findings.md.
tail -c 16368 etb10-short.raw > etb10-frames.raw
cp etb10-{short,frames}.steps && cp etb10-{short,frames}.registers
for kind in "${kinds[@]}"; do
    short=$kind-short
    check "$kind: sessions go round perf's buffer" goes_round "$kind-ring" 16384
    check "$kind: ... and decode exactly" decodes_exactly "$kind-ring"
    check "$kind: ... with no barrier" has_no_barrier "$kind-ring"
    check "$kind: a short buffer gets the newest trace" \
        keeps_newest "${short/etb10-short/etb10-frames}" 16368 16368
    check "$kind: ... marked as a loss" is_marked "$short"
    check "$kind: so does a sink that wraps" keeps_newest "$kind-wrap" 65536 131071
    check "$kind: ... likewise" is_marked "$kind-wrap"
    check "$kind: a snapshot has the newest trace" keeps_newest "$kind-snapshot" 32768 32768

    check "$kind: a read during a session loses nothing" decodes_exactly "$kind-live"
    check "$kind: ... and there is one reader at a time" contains "$kind.second-reader" busy
    check "$kind: it stays on until its last source leaves" decodes_exactly "$kind-shared"
    check "$kind: its file has the newest trace" keeps_newest "$kind-sysfs" 65536 65536
    check "$kind: ... after a barrier" equal "$(hex -N 16 "$kind-sysfs.raw")" $BARRIER

    [ "$kind" != catu ] || continue
    check "$kind: perf cannot take it from sysfs" got_nothing "$kind.after-sysfs"
    check "$kind: ... nor from another process" got_nothing "$kind.after-perf"
    [[ $kind != et[bf] ]] || continue
    check "$kind: sysfs cannot take it from perf" contains "$kind.sysfs-after-perf" busy
done
for kind in etb10 etf flat; do
    check "$kind: of two CPUs, the last to stop hands over all" \
        equal "$(aux_records $kind-both | sed 's/^0x[0-9a-f]\{2,\}0 /frames /')" 'frames [] 0'
done

check "a guest uses a TRBE" in_guest use_trbe --board n2 --cpus 2
check "no driver warns" no_kernel_warning
check "trbe: sessions go round perf's buffer" contains trbe-ring.aux '^aux [7-9][0-9]{4} '
check "trbe: ... with no loss flagged" lacks trbe-ring.aux truncated
check "trbe: ... and invent nothing" find_parts trbe-ring
check "trbe: a full buffer is flagged" contains trbe-short.aux truncated
check "trbe: ... and has the oldest trace" decodes_in_part trbe-short 1 2000
check "trbe: ... from the first step" \
    cmp -n 1000 trbe-short.steps <(tr -d '\n' < trbe-short.decoded)
finish
