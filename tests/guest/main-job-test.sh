#!/usr/bin/env bash
# The main job on "latest", on every board; its perf; and mixing it with stable's.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=tests/guest/main-job.sh
. "$(dirname "$0")/main-job.sh"

for board in juno n1 n2; do
    main_job $board
done
# perf refuses its own defaults on a PTM: see etm3-defaults in docs/findings.md.
check "tc2: records" tracebed run --timeout "$guest_timeout" --kernel latest \
    --board tc2 -- perf record -e cs_etm//u --per-thread ls
tracebed perf report --stdio > profile 2>&1
check "tc2: reports" contains profile ' ls +libc.so.6 +\[\.\] [_a-z]+ *$'
check "tc2: ... with no error in the trace" lacks profile OCSD_ERR
for board in juno n1 n2; do
    check "$board: records the kernel" on_latest --board $board --cpus 1 \
        -- perf record -e cs_etm//k -m ,16M true
    check "$board: ... which decodes" reports ' \[k\] do_exit$'
done

cp "$build/guest/ppc64el/guest-driver/linux/demo/split" .
for board in power9 power10; do
    check "$board: records trace-IMC" on_latest --board $board --cpus 1 \
        -- perf record -e trace_imc/trace_cycles/ -c 1 ./split 80000
    # The kernel's share depends on the host's speed.
    check "$board: ... with the right profile" \
        reports '^ +(4[6-9]|5[0-3])\.[0-9]+% +\[\.\] fifty' --sort symbol \
        --dsos split --percentage relative
done

# newest_perf ARCH: the version of the newest that the mirror really has.
newest_perf() (
    # shellcheck source=scripts/debian.sh
    . "$top/scripts/debian.sh"
    use_debian "$latest_suite" "$1"
    mkdir "$1"
    download_package linux-perf "$1"
    dpkg-deb -f "$1"/*.deb Version | sed 's/^/perf version /; s/-.*//'
)

tracebed perf --perf latest --version > newest.juno
newest_perf armhf > newest.tc2 2> err
for board in juno tc2; do
    check "$board: has perf and objdump" \
        on_latest --board $board --cpus 1 -- sh -ec '
        perf --version; objdump -h /usr/bin/perf
        perf test list 2>&1 | grep CoreSight'
    check "$board: ... the newest" equal "$(head -n 1 out)" "$(< newest.$board)"
    ! cmp -s newest.juno newest.$board ||
        check "$board: ... and its own tests" contains out 'CoreSight deterministic'
done

check "its perf records on the stable kernel" quietly tracebed run --cpus 1 \
    --timeout "$guest_timeout" --perf latest -- perf record -e cs_etm//u ls
check "... and that decodes" reports ' ls +libc.so.6 +\[\.\] __libc_start_main'

finish
