# Comparing what Linux makes of a board's ACPI tables and of its device tree.
# Source it from bash.
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash

# shellcheck source=tests/linux/guest.sh
. "$(dirname "${BASH_SOURCE[0]}")/../linux/guest.sh"

# identity FOLDER: its kind, then its CPU or address, as numbers follow the probes.
identity() {
    local device parent place
    device=$(realpath "$1") parent=${device%/*} parent=${parent##*/}
    if [ -e "$1/cpu" ]; then
        place=cpu$(< "$1/cpu")
    else
        place=$(sed -n "s/^ *\([0-9a-f]*\)-.* : $parent\( .*\)\?$/\1/p" /proc/iomem)
    fi
    device=${device##*/}
    echo "${device%%[0-9]*}@${place%%$'\n'*}"
}

describe_graph() {
    local device link name
    for device in /sys/bus/coresight/devices/*; do
        name=$(identity "$device")
        echo "$name"
        for link in "$device"/connections/{in,out}:*; do
            [ ! -e "$link" ] || echo "$name ${link##*/} $(identity "$link")"
        done
    done > graph
    [ ! -d /sys/firmware/acpi ] || cp /sys/firmware/acpi/tables/{APIC,DSDT} .
    cat /sys/kernel/debug/devices_deferred > deferred
}

record_on_acpi() {
    describe_graph
    perf record -e cs_etm//u -o ls.data ls
}

# warned_once_of COUNT: that many CTIs and ETB10s, and nothing else that has no ID.
warned_once_of() {
    sed -n 's/.*ACPI has no ID.*them: //p' warnings | tr ' ' '\n' > hidden
    only hidden '^[0-9a-f]{8}\.(cti|etb10)$' &&
        equal "$(wc -l < hidden) $(sort -u hidden | wc -l)" "$1 $1"
}

to_warnings() {
    "$@" 2> warnings || { cat warnings; false; }
}

# test_tables FUNCTION BOARD HIDDEN-COUNT [TRACEBED-RUN-OPTION...]
# FUNCTION runs under ACPI, and calls describe_graph.
test_tables() {
    local function=$1 board=$2 name=${2##*/} hidden=$3
    shift 3
    rm -f APIC DSDT
    check "$name: boots by device tree" in_guest describe_graph --board "$board" "$@"
    grep -vE '\b(cti_[a-z]+|etb)@' graph | sort > expected
    check "$name: ... and finds a graph" contains expected ' out:0 tmc_et[fr]@[0-9a-f]+$'

    check "$name: runs under ACPI" to_warnings in_guest "$function" --board "$board" --acpi "$@"
    check "$name: ... with no device tree" contains dmesg.txt 'ACPI: DSDT'
    check "$name: ... and no driver's warning" no_kernel_warning
    check "$name: ... the same graph" diff expected <(sort graph)
    check "$name: ... and no probe left waiting" guest_omits deferred ARMHC
    check "$name: ... and one warning of each part that it lacks" warned_once_of "$hidden"

    check "$name: iasl disassembles the tables without complaint" \
        omits '[Ww]arning|[Ee]rror|Invalid|Incorrect' sh -c 'iasl -d APIC DSDT 2>&1'
    check "$name: ... and marks nothing in them" omits '\*\*\*\*' cat APIC.dsl DSDT.dsl
    check "$name: ... and compiles them again" sh -c 'iasl DSDT.dsl | grep " 0 Errors"'
}

# test_acpi BOARD HIDDEN-COUNT [TRACEBED-RUN-OPTION...]
test_acpi() {
    rm -f ls.data
    test_tables record_on_acpi "$@"
    tracebed perf report -i ls.data --stdio > profile 2>&1
    check "${1##*/}: the trace decodes" contains profile ' ls +libc.so.6 +\[\.\] __libc_start_main'
}
