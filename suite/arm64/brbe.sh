#!/usr/bin/env bash
# usage: brbe.sh [filters|kvm]...
# BRBE under perf: each filter and beside SPE and ETE; and with KVM in both modes.
# This needs Linux 6.17 or later.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=suite/lib/steady.sh
. "$(dirname "$0")/../lib/steady.sh"

choose_parts 'filters kvm' "$@"

# The types of branch that each filter is to find, in user code.
declare -A user_types=(
    [any]='CALL COND IND IND_CALL RET UNCOND'
    [any_call]='CALL IND_CALL'
    [any_ret]=RET
    [call]=CALL
    [ind_call]=IND_CALL
    [ind_jmp]=IND
    [cond]=COND
)

# By the host's clock, a sampled tick of a kernel with checkers lasts until the next.
machine=(--board v9 --perf latest --qemu-arg={-icount,shift=0})

# In the guest, from here to the host's functions.

# Linux drops samples once their interrupts seem slow to it.
unthrottle() {
    echo 100000 > /proc/sys/kernel/perf_event_max_sample_rate
    echo 0 > /proc/sys/kernel/perf_cpu_time_max_percent
}

# record NAME PERF-OPTION...
# With lockdep, a much shorter period would end before its interrupt had returned.
record() {
    record_into "$1" -c 10007 "${@:2}"
}

record_filters() {
    local filter job=(ls -l /usr)
    perf record -b -o default.data ./steady 5000000
    unthrottle
    for filter in any any_call any_ret call ind_call ind_jmp cond; do
        record $filter -j "$filter,save_type,u" "${job[@]}"
    done
    record kernel -j any_call,any_ret,save_type,k "${job[@]}"
    record hypervisor -j any,save_type,hv "${job[@]}"
    record whole -j any_call,save_type,u,k,priv "${job[@]}"
    record bare -j any,u,no_flags,no_cycles "${job[@]}"
    for filter in steady steady32; do
        perf stat -x , -e instructions:u -o $filter.short ./$filter 1000000
        perf stat -x , -e instructions:u -o $filter.long ./$filter 3000000
    done
    record_beside
}

record_kvm() {
    unthrottle
    record_beside
    # perf samples itself too. With KASAN, storing a sample takes about 10,000 cycles.
    record kvm -j any_call,save_type,u,k -c 100003 -a \
        sh -c './kvm-loops && dd if=/dev/zero of=/dev/null bs=1 count=2000 status=none'
}

record_beside() {
    perf record -q -o trace.data -e cs_etm//u \
        --filter 'filter steady @./steady' taskset -c 0 \
        perf record -q -o samples.data -e arm_spe/period=1024,jitter=0/u \
        perf record -q -o stacks.data -e instructions:u -c 12301 -j any,u --per-thread \
        ./steady 205000
}

# The host's functions.

# list NAME: each record's "SOURCE TARGET PREDICTED CYCLES TYPE", in NAME.txt.
list() {
    tracebed perf script -i "$1.data" -F brstack | tr -s ' ' '\n' |
        awk -F / 'NF > 6 { print $1, $2, $3, $6, $7 }' > "$1.txt" && test -s "$1.txt"
}

# has_types NAME TYPES
has_types() {
    list "$1" && equal "$(cut -d ' ' -f 5 "$1.txt" | sort -u | xargs)" "$2"
}

kernel='0xffff[0-9a-f]{12}'
user='0x[0-9a-f]{2,12}'

keeps_to_kernel() {
    list "$1" && only "$1.txt" "^($kernel|0x0) ($kernel|0x0) "
}

# gains PROGRAM: its 2,000,000 more rounds are counted. Its start-up varies a little.
gains() {
    within $(($(grep -o '^[0-9]*' "$1.long") - $(grep -o '^[0-9]*' "$1.short"))) \
        11999000 12001000
}

# 1,230,000 instructions make 100 stacks, of 32 turns at six cycles each.
check_beside() {
    list stacks
    check "$1: beside SPE and ETE, each period has its stack" within \
        "$(grep -c "^$(address turn) $(address load) P 6 " stacks.txt)" 3150 3250
    tracebed perf script -i samples.data -D > dump 2> /dev/null
    check "$1: ... SPE has its samples" within "$(grep -c "PC $(address load) " dump)" 199 201
    check "$1: ... and the trace has every turn" has_every_turn
    check "$1: no driver warns" no_kernel_warning
    check "$1: ... nor the PMU's" lacks dmesg.txt '^<[0-4]>.*(branch|brbe|perfevents)'
    rm -f {trace,samples,stacks}.data
}

test_filters() {
    local filter
    check "the guest records" in_guest record_filters "${machine[@]}" --cpus 2
    tracebed perf report -i default.data --stdio > profile 2>&1
    check "perf report finds the loop" contains profile ' \[\.\] steady[_a-z]* +\[\.\] steady'
    for filter in "${!user_types[@]}"; do
        check "$filter,u has its types" has_types "$filter" "${user_types[$filter]}"
        check "... and user addresses only" only "$filter.txt" "^$user $user "
    done
    check "k has no user address" keeps_to_kernel kernel
    check "... so a system call has no source" contains kernel.txt "^0x0 $kernel .* SYSCALL"
    check "... and its return no target" contains kernel.txt "^$kernel 0x0 .* ERET"
    check "hv is the same under VHE" keeps_to_kernel hypervisor
    check "u,k has both ends of a system call" \
        eval "list whole && contains whole.txt '^$user $kernel .* SYSCALL'"
    check "... and of a page fault" contains whole.txt "^$user $kernel .* FAULT_DATA"
    check "no_flags and no_cycles have neither" eval 'list bare && only bare.txt " - 0 "'
    check "perf stat counts instructions" gains steady
    check "... of a 32-bit program too" gains steady32
    tracebed profile --for bolt -i default.data steady 2> errors
    check "tracebed profile reads the stacks" contains steady.fdata '^1 steady.* 1 steady.* [1-9][0-9]*$'
    check_beside v9
}

test_kvm() {
    local mode options=("${machine[@]}" --cpus 1)
    for mode in VHE nVHE; do
        rm -f kvm.data
        [ $mode = VHE ] || options+=(--append kvm-arm.mode=nvhe)
        check "$mode: the guest records" in_guest record_kvm "${options[@]}"
        check "$mode: with a virtual machine, it records the host" \
            eval "list kvm && contains kvm.txt '^$user $kernel .* SYSCALL'"
        check_beside $mode
    done
}

for part in "${parts[@]}"; do
    "test_$part"
done
finish
