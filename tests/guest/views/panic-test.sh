#!/usr/bin/env bash
# usage: panic-test.sh [PART...]
# A panic leaves a trace for "last", and one's own kernel has lines and coverage.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=tests/guest/views/views.sh
. "$(dirname "$0")/views.sh"

choose_parts 'panic lines' "$@"

part_panic() {
    check "the kernel panics" record 123 --with-kernel sh -c 'echo c > /proc/sysrq-trigger'
    check "... and record points to last" contains errors 'tracebed last$'
    tracebed last > last.txt
    check "last marks the panic" contains last.txt '^  End: kernel panic$'
    check "... and its caller" equal "$(grep -B 21 'End: kernel panic' last.txt |
        grep -A 2 Stack: | xargs)" 'Stack: panic sysrq_handle_crash'

    # A header with no size of data is unfinished.
    dd if=/dev/zero of=perf.data bs=8 seek=6 count=1 conv=notrunc status=none
    cp perf.data earlier.data
    check "a kernel panics as it boots" record 123 --with-kernel --append rdinit=/none true
    check "... which leaves an earlier recording alone" cmp earlier.data perf.data
}

part_lines() {
    local tree
    tree=$(needed linux-arm64) || exit
    check "one's own kernel is recorded" record 0 --with-kernel --kernel "$tree" \
        perl -e 'getppid for 1 .. 900'
    check "it has coverage" tracebed coverage
    check "... with each call" contains coverage.info '^FNDA:900,__arm64_sys_getppid$'
    check "... and what never ran" contains coverage.info '^FNDA:0,__arm64_sys_sethostname$'
    check "... and a module's" contains coverage.info '^FNDA:[1-9][0-9]*,etm_event_(del|stop)$'
    tracebed coverage --symbols "$tree/vmlinux"
    check "a file that is given too counts once" \
        contains coverage.info '^FNDA:900,__arm64_sys_getppid$'
}

for part in "${parts[@]}"; do
    "part_$part"
done
finish
