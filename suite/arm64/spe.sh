#!/usr/bin/env bash
# usage: spe.sh [options|buffer|kvm|not-taken|discard]...
# SPE under perf: each of its options and beside ETE; with a buffer that fills or aborts;
# with KVM in both modes; with the filter of branches that are not taken, from Linux 6.3;
# and in discard mode, from 6.14.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=suite/lib/steady.sh
. "$(dirname "$0")/../lib/steady.sh"

choose_parts 'options buffer kvm not-taken discard' "$@"

# In the guest, from here to the host's functions.

# record NAME TERMS [PERF-OPTION...]
# At a period of 1,024, every 1,025th is picked: 200 of each of the loop's six.
record() {
    record_into "$1" -e "arm_spe/period=1024,jitter=0$2/u" "${@:3}" taskset -c 0 ./steady 205000
}

# Each CPU has a buffer of its own.
record_snapshot() {
    taskset -c 0 perf record -q -e arm_spe//u -m ,16K --snapshot=e -o snapshot.data \
        ./steady 2000000
}

record_options() {
    perf record -o default.data -e arm_spe// ./steady 2050000
    record plain ,ts_enable=1,pa_enable=1
    record loads ,load_filter=1
    record stores ,store_filter=1
    record branches ,branch_filter=1
    record slow ,min_latency=200
    record jitter ,jitter=1
    record context '' -a
    perf mem record --ldlat 0 -o mem.data ./steady 2050000 > mem.out
    record_snapshot
    record_beside
}

record_plain() {
    record plain ,pa_enable=1
}

# perf is stopped, so nothing empties the buffer.
record_short() {
    # shellcheck disable=SC2016  # The inner shell expands it.
    record_into short -e arm_spe/period=1024,jitter=0/u -m ,16K \
        sh -c 'kill -STOP $PPID; ./steady 2000000; kill -CONT $PPID'
    record_snapshot
    record plain ''
}

record_not_taken() {
    record skips ,event_filter=0x40
}

record_discard() {
    record discard ,discard=1
}

record_beside() {
    perf record -q -o trace.data -e cs_etm//u \
        --filter 'filter steady @./steady' taskset -c 0 \
        perf record -q -o both.data -e arm_spe/period=1024,jitter=0/u \
        --per-thread ./steady 205000
}

# A virtual machine comes and goes as it records.
record_kvm() {
    record_beside
    perf record -q -a -e arm_spe// -o kvm.data ./kvm-loops
}

# The host's functions.

# list NAME: a line for each record, with its packets, in NAME.txt.
list() {
    tracebed perf script -D -i "$1.data" > dump 2> errors || { cat errors && return 1; }
    lacks dump 'Bad packet' || return
    sed -nE 's/^\.  [0-9a-f]{8}:(  [0-9a-f]{2}( [0-9a-f]{2})*) +([A-Z])/\3/p' dump |
        awk '/^PAD/ { next } { line = line $0 "; " } /^(TS|END)/ { print line; line = "" }' \
            > "$1.txt"
}

# picks NAME LOADS STORES SKIPS TURNS: so many of each instruction, give or take SLACK.
picks() {
    local name=$1 label slack=${SLACK:-1}
    list "$name" || return
    for label in load store skip turn; do
        shift
        echo "$label"
        within "$(grep -c "^PC $(address $label) el0" "$name.txt")" \
            $(($1 ? $1 - slack : 0)) $(($1 ? $1 + slack : 0)) || return
    done
}

# all_have NAME LABEL REGEX
all_have() {
    grep "^PC $(address "$2") " "$1.txt" > chosen && only chosen "$3"
}

has_addresses() {
    local virtual physical
    read -r _ virtual physical < plain.out
    all_have plain load "; LD .*; VA $virtual; PA $physical " &&
        all_have plain store "; ST .*; VA $(printf '%#x; PA %#x' $((virtual + 64)) \
            $((physical + 64))) "
}

has_outcomes() {
    all_have plain skip 'B COND; EV RETIRED NOT-TAKEN;' &&
        all_have plain turn "B COND; EV RETIRED;.* TGT $(address load) el0"
}

# Each sample's time falls between the process's start and its end.
is_timed() {
    tracebed perf script -i default.data --itrace=i1i --ns --show-task-events \
        -F time,ip,sym > timed || return
    sed -n 's/.*COMM exec: steady.*/start/p; s/.* steady[_a-z]*$/loop/p; s/.*_EXIT.*/end/p' timed |
        uniq > order
    equal "$(xargs < order)" 'start loop end'
}

is_irregular() {
    SLACK=60 picks jitter 178 178 178 178 && cut -d ';' -f 1 jitter.txt > pcs &&
        test "$(uniq -d pcs | grep -c "$(address load)")" -gt 5
}

has_context() {
    list context && all_have context load "CONTEXT $(cut -d ' ' -f 1 context.out) el2"
}

reports() {
    tracebed perf "${@:2}" --stdio > report 2>&1 && contains report "$1"
}

# The buffer has room for 256 of some 10,000 records.
keeps_last() {
    list snapshot && within "$(wc -l < snapshot.txt)" 100 256 &&
        contains snapshot.txt "^PC $(address load) "
}

discards() {
    tracebed perf report -i discard.data --stats > stats &&
        contains stats 'EXIT events' && lacks stats 'AUX(TRACE)? events'
}

# check_beside PREFIX
check_beside() {
    check "$1: beside ETE, the samples are the same" picks both 200 200 200 200
    check "$1: ... and the trace has every turn" has_every_turn
    check "$1: no driver warns" no_kernel_warning
    check "$1: ... nor SPE's" lacks dmesg.txt '^<[0-4]>.*arm_spe'
    rm -f {trace,both}.data
}

test_options() {
    local board
    check "the guest records" in_guest record_options --board v9 --cpus 2
    check "perf report finds the loop" reports ' steady +\[\.\] steady' report -i default.data
    check "each instruction has its share" picks plain 200 200 200 200
    check "... with its data addresses" has_addresses
    check "... or its outcome and target" has_outcomes
    check "perf script has the samples in their time" is_timed
    check "the load filter" picks loads 200 0 0 0
    check "the store filter" picks stores 0 200 0 0
    check "the branch filter" picks branches 0 0 200 200
    check "the latency filter" eval 'picks slow 0 0 0 0 && contains dump AUXTRACE_INFO'
    check "jitter" is_irregular
    check "context" has_context
    check "perf mem finds the address" reports \
        "\[\.\] steady.* 0x0*$(cut -d ' ' -f 2 mem.out | cut -c 3-) " mem report -i mem.data
    check "a snapshot has the last records" keeps_last
    tracebed profile --for bolt -i default.data steady 2> errors
    check "tracebed profile refuses samples" contains errors 'SPE.s samples'
    check_beside v9

    for board in n1 n2; do
        rm plain.*
        check "$board: the guest records" in_guest record_plain --board $board --cpus 1
        check "$board: each instruction has its share" picks plain 200 200 200 200
        check "$board: ... with its data addresses" has_addresses
    done
}

# is_truncated NAME
is_truncated() {
    list "$1" && contains dump 'PERF_RECORD_AUX .*flags: 0x[159d] '
}

# The oldest may be partly overwritten, and then need not even parse.
fills_snapshot() {
    tracebed perf script -i snapshot.data --itrace=i1i -F ip,sym > samples &&
        within "$(grep -c ' steady' samples)" 200 1000
}

# Records of any length meet the buffer's end at any place.
test_buffer() {
    local unpadded=(--board n2 --cpus 1 --qemu-arg={-global,arm-spe.alignment=2})
    check "the guest records into small buffers" in_guest record_short "${unpadded[@]}"
    check "no driver warns" no_kernel_warning
    check "one that fills is marked, and has only whole records" is_truncated short
    check "... as many as fit" within "$(wc -l < short.txt)" 200 1000
    check "a snapshot is full of the loop's records" fills_snapshot
    check "the next recording is whole" picks plain 200 200 200 200

    check "the guest records as a write aborts" \
        in_guest record_plain --board n2 --cpus 1 --fault buffer-abort,device=spe0,count=1
    check "... which the driver names" contains dmesg.txt 'arm_spe.*Unexpected buffer fault'
    check "... and marks" is_truncated plain
}

# with_kvm MODE HOST-LEVEL TRACEBED-RUN-OPTION...
with_kvm() {
    rm -f kvm.data
    check "$1: the guest records" in_guest record_kvm --board v9 --cpus 1 "${@:3}"
    check "$1: with a virtual machine, it samples the host's kernel" \
        eval "list kvm && contains kvm.txt '^PC 0xff[0-9a-f]+ el$2 '"
    check "$1: ... and no other level" only kvm.txt "^PC [^ ]+ el[0$2] "
    check_beside "$1"
}

test_kvm() {
    with_kvm VHE 2
    with_kvm nVHE 1 --append kvm-arm.mode=nvhe
}

test_not_taken() {
    check "the guest records with an event filter" in_guest record_not_taken --board v9 --cpus 1
    check "... which keeps only those branches" picks skips 0 0 200 0
}

test_discard() {
    check "the guest records in discard mode" in_guest record_discard --board v9 --cpus 1
    check "... which leaves no data" discards
    check "... and no driver warns" no_kernel_warning
}

for part in "${parts[@]}"; do
    "test_${part//-/_}"
done
finish
