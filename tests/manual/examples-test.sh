#!/usr/bin/env bash
# Run each "sh" block of the manual's pages for users, in order. PAGES chooses.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

export TRACEBED=$top

# What a user would type to end an example that waits.
keys() {
    case $1 in
    *'perf top'*) until grep -qs trace_cycles ../output; do sleep 1; done; echo q ;;
    *qemu-system-*-semihosting*) ;;
    *qemu-system-*) sleep 3; printf '\001x' ;;
    esac
}

expected_status() {
    case $1 in
    *'echo c > /proc/sysrq-trigger'*) echo 123 ;;
    *'--strict --fault'*) echo 122 ;;
    *) echo 0 ;;
    esac
}

# The programs are built already, and a test must not rebuild them.
make() {
    test -e "$1"
}
export -f make

# run_example FILE
run_example() {
    local text
    text=$(< "$1")
    rm -f ../output
    keys "$text" | timeout "${GUEST_TIMEOUT:-900}" bash -e "$1" > ../output 2>&1
    equal "${PIPESTATUS[1]}" "$(expected_status "$text")" || { tail ../output; false; }
}

for page in ${PAGES:-usage recipes boards imc faults capture}; do
    mkdir "$scratch/$page" && cd "$scratch/$page" || exit
    ln -s "$build" "$top/dts" .
    awk -v page="../$page" '/^```/ { file = "" } file { print > file }
        /^```sh$/ { file = sprintf("%s.%03d", page, NR) }' "$top/docs/$page.md"
    for example in "../$page".*; do
        # IBM's catalog is not ours to ship: one of ours takes its name.
        ! grep -q 81E00612.800200.dts "$example" ||
            dtc -q -O dts -o 81E00612.800200.dts "$build/share/tracebed/imc-power10.dtb"
        check "$page.md, line $((10#${example##*.}))" run_example "$example"
    done
done
finish
