#!/usr/bin/env bash
# Profile a small program on power10 with no interrupts, and count it. It works
# in the current directory, and leaves the recording there.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=scripts/common.sh
. "$(dirname "$0")/../../../scripts/common.sh"

PATH=$build/bin:$PATH

cp "$build/guest/ppc64el/guest-driver/linux/demo/split" .

say "On power10: a program that spends 50, 30 and 20% in three functions"
tracebed run --board power10 --cpus 1 --timeout 600 -- sh -exc '
    grep PMI /proc/interrupts
    perf record -e trace_imc/trace_cycles/ -c 1 -o imc.data ./split 80000
    grep PMI /proc/interrupts
    perf stat -e thread_imc/CPM_ADJUNCT_INST/ ./split 80000' < /dev/null

say "Its profile, taken without one performance monitoring interrupt"
tracebed perf report -i imc.data --stdio --sort symbol --percent-limit 0.3 |
    awk '/^ +[0-9]/ { print $1 "\t" $2, $3 }'

say "The recording is $PWD/imc.data"
