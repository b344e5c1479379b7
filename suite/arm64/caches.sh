#!/usr/bin/env bash
# usage: caches.sh [n1|n2]...
# The caches as Linux shows them: in sysfs, perf stat, perf mem and perf c2c.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=suite/lib/guest.sh
. "$(dirname "$0")/../lib/guest.sh"

choose_parts 'n1 n2' "$@"
guest_programs arm64 memory

measure() {
    local size gap
    (cd /sys/devices/system/cpu/cpu1/cache &&
        cat index?/{size,ways_of_associativity,shared_cpu_list}) > geometry
    perf stat -d -x , -o detailed ./memory chase $((1 << 18)) 1000000
    perf stat -x , -o metrics -M l1d_cache_miss_ratio,l2_cache_mpki,dtlb_mpki \
        -M branch_misprediction_ratio ./memory chase $((1 << 24)) 1000000
    for size in 14 18 28; do
        perf mem record --ldlat 0 -q -o $size.data taskset -c 0 \
            ./memory chase $((1 << size)) 500000
    done
    perf mem record -q -o slow.data taskset -c 0 ./memory chase $((1 << 14)) 500000
    # perf itself could keep one thread off its CPU until the other has finished.
    # By default, each 1,025th instruction is the same one of the loop's five.
    for gap in 8 64; do
        perf c2c record -q -c 1536 -o $gap.data \
            chrt --fifo 1 ./memory share $gap 1000000 > address
    done
}

# levels FILE: where each of the chase's samples found its data, in "levels".
levels() {
    tracebed perf mem report -i "$1" --stdio -n --sort mem,sym > report.txt 2>&1 &&
        awk '/^# Samples:/ { is_memory = /.memory./ } is_memory && /\] chase/' report.txt > levels
    contains report.txt '^# Samples:'
}

# mostly FILE REGEX
mostly() {
    levels "$1" && cat levels &&
        awk -v level="$2" '{ all += $2; some += $0 ~ level ? $2 : 0 }
            END { exit all < 100 || some < all * 0.95 }' levels
}

# shared_rows FILE: the rows of perf c2c's table that are of the program's words.
shared_rows() {
    tracebed perf c2c report -i "$1" --stdio > report.txt 2>&1 && contains report.txt 'Total records' &&
        awk -v line="$(< address)" '$2 == line && NF > 10 { print $6 }' report.txt > peers
}

# counted FILE EVENT
counted() {
    awk -F , -v event="$2" '$3 == event { print $1; exit }' "$1"
}

for board in "${parts[@]}"; do
    # n1 may get a kernel with checkers. By the host's clock, one of its ticks can
    # last as long as the other CPU's whole loop.
    case $board in
    n1) l2=1024K options=(--qemu-arg={-icount,shift=0}) ;;
    n2) l2=512K options=() ;;
    esac
    check "$board: the guest measures" in_guest measure --board "$board" --cpus 2 "${options[@]}"
    check "$board: no driver warns" no_kernel_warning
    check "$board: sysfs has the geometry" \
        equal "$(xargs < geometry)" "64K 64K $l2 8192K 4 4 8 16 1 1 1 0-1"
    check "$board: perf stat -d counts the misses" \
        within "$(counted detailed L1-dcache-load-misses)" 900000 1150000
    check "$board: ... and all else" lacks detailed '<not supported>.*(L1|LLC|branch)'
    for metric in l1d_cache_miss_ratio l2_cache_mpki dtlb_mpki branch_misprediction_ratio; do
        check "$board: $metric has a figure" contains metrics ",[0-9.]+,[^,]*$metric"
    done
    check "$board: 16 KiB are in the L1" mostly 14.data 'L1 hit'
    check "$board: 256 KiB are in the L2" mostly 18.data 'L2 hit'
    check "$board: 256 MiB are in memory" mostly 28.data 'RAM hit'
    check "$board: the latency filter drops hits" eval 'levels slow.data && test ! -s levels'
    check "$board: perf c2c names a line that is shared" \
        eval 'shared_rows 8.data && contains peers "^[1-9][0-9]+$"'
    check "$board: ... and none once it is padded" eval 'shared_rows 64.data && test ! -s peers'
done
finish
