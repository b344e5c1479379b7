#!/usr/bin/env bash
# Each rule of misuse is reported, with the instruction that broke it.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"
# shellcheck source=tests/baremetal/arm.sh
. "$top/tests/baremetal/arm.sh"

# reports BOARD COUNT
reports() {
    run_arm "$1" a64/misuse -chardev file,id=log,path=log \
        -device coresight-misuse-log,chardev=log &&
        cat log && equal "$(wc -l < expected)" "$2" &&
        sed 's/^[^ ]* \([^:]*\):.*(CPU 0, PC \(.*\))$/\1 \2/' log | diff expected -
}

check "juno: all seven rules, at their instructions" reports juno 7
check "with the device and the register" \
    contains log '^22040000.etm: unit-not-idle: TRCSYNCPR at 0x034: '
check "n1: a system register, at its instruction" reports n1 1
finish
