#!/usr/bin/env bash
# The benchmark's arithmetic, on samples whose answers are known.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

# samples MODE WORKLOAD ON/OFF...: from round 0.
samples() {
    local mode=$1 workload=$2 round=0 times
    shift 2
    for times in "$@"; do
        echo "time $mode $((round++)) $workload ${times/\// }"
    done
}

{
    echo 'mode b first 4.5'
    echo 'mode b second first*1.1'
    samples first x 9/9 9000000/1000000 4000000/2000000 1500000/1000000
    samples first y 9/9 800/100 800/100 800/100
    samples second x 9/9 15000000/3000000 10000000/2000000
    samples second y 9/9 500/100 500/100
    echo 'memory first 20480'
    echo 'memory first 10240'
    echo 'trace first 7000000'
    echo 'trace first 9000000'
    echo 'size first x 1000000 500000 600000'
    echo 'size first y 3000000 300000 400000'
} > times.txt
awk -f "$top/tests/bench/report.awk" times.txt | tr -s ' |' ' ' > report

check "ratios are medians of paired rounds, and their mean is geometric" \
    contains report '^ first 2.00 \(1.50-9.00\) 8.00 \(8.00-8.00\) 4.00 4.50 met 20 7 '
check "a target may follow another mode" \
    contains report '^ second .* 5.00 4.40 MISSED'
check "the warm-up round does not count" contains report '^ b 1.00 \(1.00-2.00\)'
check "sizes add up over the workloads" contains report '^ all 4.0 0.200 0.250'

grep -v 'second 1 y' times.txt | awk -f "$top/tests/bench/report.awk" &> report
check "a missing sample gives no verdict" \
    equal "$? $(grep second report)" '1 error: second has no time for y in round 1'

"$top/tests/bench/bench.sh" etm5 2> error
check "an unknown mode is refused" contains error "no mode or board 'etm5'"
finish
