#!/usr/bin/env bash
# usage: record-test.sh [basics|volume]...
# "tracebed record" loses nothing, with no option.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=tests/guest/command-checks.sh
. "$(dirname "$0")/command-checks.sh"

choose_parts 'basics volume' "$@"

mkdir work && cd work || exit
cp "$build/guest/arm64/tests/guest/programs/brood" .. || exit

record() {
    tracebed record --timeout "$guest_timeout" "$@"
}

# calls EXPECTED [PERF-OPTION...]: "THREADS CALLS" of mark().
calls() {
    tracebed perf script --itrace=c -F tid,ip,addr,sym "${@:2}" > calls 2> err && only err '^$' &&
        equal "$(awk '$NF == "mark" { threads += !seen[$1]++; calls++ }
            END { print threads, calls }' calls)" "$1"
}

ends_by_signal() {
    mkdir below
    tracebed record -o below/cut.data sh -c 'sleep 1; touch started; sleep 600' &
    while kill -0 $! && [ ! -e started ]; do sleep 0.1; done
    kill $!
    wait $!
    equal $? 143 && test -s below/cut.data && finds_none . -name 'perf-*.data'
}

test_basics() {
    check "a program outside the working directory is recorded" record ../brood 20 4 1000
    check "... with every thread and child" calls '25 25'
    check "... and no kernel" lacks calls ffff
    check "it takes the kernel too, and run's options" \
        record --with-kernel --cpus 3 -o ../kernel.data ../brood 2 2 0
    check "... into a file that may be elsewhere" calls '5 5' -i ../kernel.data
    check "... which has the system calls" contains calls ' __arm64_sys_clone3?$'
    check "another board serves" record --board juno ../brood 20 4 1000
    check "... as well" calls '25 25'
    check "the status is the program's" fails 7 oops record sh -c 'echo oops >&2; exit 7'
    check "one that is not found is named" fails 127 'nope: command not found' record nope
    cp "$build/guest/ppc64el/tests/guest/programs/remap" .
    check "... as is one for another CPU" fails 126 "no program for this guest's" record ./remap
    # shellcheck disable=SC2016  # The guest expands it.
    check "a perf that is told to end waits for no frozen program" fails 143 last record \
        sh -c 'trap "sleep 1; echo last >&2; exit" TERM; kill $PPID; while :; do :; done'
    check "a signal ends a run" ends_by_signal
    ln -s work ../link && cd ../link && cp ../brood . || return
    check "the working directory may be reached by a link" record sh -c "$PWD/brood 1 0 0"
    check "... and decodes" calls '2 2'
    check "a board with no ETR is refused" refused 'a whole trace needs' record --board tc2 ls
    check "so is an output that cannot be written" refused "cannot write 'a/b'" record -o a/b ls
}

# One sample stands for a million instructions.
millions() {
    tracebed perf script --itrace=i1000000i -F ip,sym > samples &&
        within "$(grep -c ' churn$' samples)" $(($1 - 1)) $(($1 + 1))
}

test_volume() {
    check "1,000 children are recorded" record ../brood 1000 0 0
    check "... each with its call" calls '1001 1001'
    # The rings are then a fraction of the trace.
    check "10^9 instructions are" record --memory 512M ../brood 0 0 $((10 ** 9 / 50))
    check "... and decode whole" millions 1000
    check "... from more than a ring holds" within "$(stat -c %s perf.data)" 70000000 1000000000
}

for part in "${parts[@]}"; do
    "test_$part"
done
finish
