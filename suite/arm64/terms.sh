#!/usr/bin/env bash
# What each term and filter of a cs_etm event promises, on ETMv4 and ETE.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=suite/lib/walk.sh
. "$(dirname "$0")/../lib/walk.sh"

guest_programs arm64 walk

# In the guest, from here to the first check.

# with NAME CS-EVENT-OPTION...
with() {
    event_walk "$1" "--sink tmc_etr0 ${*:2}" 2000
}

# identified NAME TERM: NAME.pid has the walker's.
identified() {
    cs-event --cpu 1 --user --sink tmc_etr0 --term "$2" --output "$1.raw" open map enable \
        "$(as_step save_registers "$1" 1)" \
        "sh=printf %x \$\$ > $1.pid; exec ./walk 1 1 10 1 > $1.steps" disable drain > "$1.aux"
}

use_terms() {
    local term
    taskset -pc 0 $$
    with plain --user
    # A kernel with checkers makes ten times the trace.
    with kernel --kernel --pages 2048
    with both --pages 2048
    for term in cycacc timestamp retstack branch_broadcast; do
        with $term --user --term $term
    done
    for term in 1 100 1500; do
        with threshold-$term --user --term cycacc --term cc_threshold=$term
    done
    with threshold-alone --user --term cc_threshold=100
    for term in contextid{,1,2}; do
        identified "$term" "$term"
    done
}

# filtered NAME FILTER COMMAND...
filtered() {
    perf record -o /tmp/walk.data -e cs_etm/@tmc_etr0/u --filter "$2" "${@:3}" > "$1.steps" &&
        mv /tmp/walk.data "$1.data"
}

# ranges LETTER...: each stops short of the next step; see filter-end in docs/findings.md.
ranges() {
    printf 'filter step_%s / 3 @ ./walk ' "$@"
}

use_filters() {
    local walk=(./walk 1 4 100)
    filtered four "$(ranges a c e g)" --per-thread "${walk[@]}" 0 1
    filtered child "$(ranges b)" bash -c "${walk[*]}; exit"
    filtered started 'start main @ ./walk stop fwrite @ ./walk' --per-thread "${walk[@]}" 0 1
    filtered stopped 'start step_a @ ./walk stop step_b @ ./walk' --per-thread "${walk[@]}" 0 1
    filtered five "$(ranges a b c d e)" --per-thread "${walk[@]}"
    filtered eight "$(printf 'start main @ ./walk %.0s' {1..8})" --per-thread "${walk[@]}"
    refusal mixed filtered refused "$(ranges a) start main @ ./walk" --per-thread true
    refusal sized filtered refused 'start main / step_a @ ./walk' --per-thread true
}

on_juno() {
    use_terms
    use_filters
}

# count NAME REGEX: of its packets.
count() {
    [ -e "$1.packets" ] || list_raw "$1" > "$1.packets"
    grep -cE "$2" "$1.packets"
}

# has_none NAME REGEX
has_none() {
    within "$(count "$1" I_ATOM)" 1 10000000 && equal "$(count "$1" "$2")" 0
}

# counts_from NAME THRESHOLD: no count is less, and most are under a block more.
counts_from() {
    local counts
    mapfile -t counts < <(list_raw "$1" -decode -decode_only |
        sed -n 's/.*CYCLE_COUNT.*CC=\([0-9]*\).*/\1/p' | sort -n)
    within "${counts[0]-}" "$2" $(($2 + 16)) &&
        within "${counts[${#counts[@]} / 2]}" "$2" $(($2 + 16))
}

# names_task NAME FIELD
names_task() {
    within "$(count "$1" "$2=0x0*$(< "$1.pid");")" 1 1000
}

# shows NAME PERL: its decoded steps are what that leaves of those that ran.
shows() {
    perl -pe "$2" "$1.steps" > expected && test -s expected &&
        tracebed perf script -i "$1.data" --itrace=i1i -F ip,sym |
        sed -n 's/.* step_//p' | tr -d '\n' | cmp - expected
}

KERNEL='Addr=0xFFFF'

# judge_terms BOARD
judge_terms() {
    local name addresses
    for name in plain both cycacc timestamp retstack branch_broadcast threshold-{1,1500}; do
        check "$1: $name decodes exactly" decodes_exactly "$name"
    done
    check "$1: with no term, there is no count, timestamp or ID" \
        has_none plain 'I_CCNT|I_TIMESTAMP|CID=|VMID='
    check "$1: a user's trace has nothing of the kernel" has_none plain "$KERNEL"
    check "$1: the kernel's has no step" decodes_nothing kernel
    for name in kernel both; do
        check "$1: $name: the kernel is traced" within "$(count $name "$KERNEL")" 1 10000000
    done

    check "$1: cycacc counts from 256" counts_from cycacc 256
    check "$1: cc_threshold lowers that" counts_from threshold-100 100
    check "$1: ... or raises it" counts_from threshold-1500 1500
    check "$1: ... but not below the unit's least" counts_from threshold-1 4
    check "$1: ... and needs cycacc" has_none threshold-alone I_CCNT

    # Each full flow log has one, and 4,000 indirect branches fill 31.
    check "$1: timestamps come between exceptions too" within \
        $(($(count timestamp I_TIMESTAMP) - 2 * $(count timestamp I_EXCEPT))) 25 10000
    addresses=$(count plain I_ADDR)
    check "$1: retstack saves each step's return" \
        within $((addresses - $(count retstack I_ADDR))) 1900 2500
    check "$1: branch_broadcast adds each turn of the loop" \
        within $(($(count branch_broadcast I_ADDR) - addresses)) 1900 6000
}

mkdir juno n2
cp walk juno && cp walk n2 && cd juno || exit
check "juno: the guest records" in_guest on_juno --cpus 2
check "juno: no driver warns" no_kernel_warning
judge_terms juno
for name in contextid{,1}; do
    check "juno: $name names the task" names_task "$name" CID
done
check "juno: contextid2 needs a kernel at EL2" got_nothing contextid2.aux

check "each of four ranges is traced, and nothing else" shows four 'tr/aceg//cd'
check "a fifth is refused as the event starts" equal "$(aux_records five | sort -u)" '0 [T] 0x1'
check "a child keeps the filter" shows child 'tr/b//cd'
check "trace stays started while its task sleeps and moves" decodes_exactly started
check "each of eight comparators takes an address" decodes_exactly eight
# shellcheck disable=SC2016  # Perl expands it.
check "it runs from each start to the next stop" shows stopped '$_ = join "", /a[^b]*b?/g'
check "a range and a start cannot be mixed" contains mixed 'not supported'
check "a start has no size" contains sized 'not supported'

cd ../n2 || exit
check "n2: the guest records" in_guest use_terms --board n2 --cpus 2
check "n2: no driver warns" no_kernel_warning
judge_terms n2
for name in contextid{,2}; do
    check "n2: $name names the task by its VMID" names_task "$name" VMID
done
check "n2: contextid1 gives the other register" within "$(count contextid1 ' CID=')" 1 1000
finish
