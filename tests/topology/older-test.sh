#!/usr/bin/env bash
# Release 0.1.0 made less of some boards than they have. A machine that it saved so
# loads on the whole board, with its components where they were.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=tests/topology/boards.sh
. "$(dirname "$0")/boards.sh"
# shellcheck source=tests/remote/machine.sh
. "$top/tests/remote/machine.sh"

# addresses BLOB: of the components that the release had a model of.
addresses() {
    tracebed topology "$1" | grep -oE '^[0-9a-f]+\.(et[mr]|funnel):'
}

# loads QEMU-OPTION...: what is saved on then.dtb does on now.dtb.
loads() {
    rm -f state
    start_machine -M virt,coresight-topology=then.dtb "$@" && migrate_to state &&
        start_machine -M virt,coresight-topology=now.dtb "$@" -incoming file:state &&
        migration_ends && qmp query-coresight && echo "$answer" > components &&
        qmp quit && end_machine && return
    kill_machine
    false
}

sinks=("$(node funnel@6002000 funnel "$(ports in b c) $(ports out d)")"
    "$(node etr@6003000 tmc "$(ports in d)")")
board "$(node tpda static-funnel "$(ports out b)")" "$(etm 0 c)" "${sinks[@]}" |
    dtc -q -o then.dtb
board "$(node tpdm@6000000 qcom,coresight-tpdm "$(ports out a)")" \
    "$(node tpda@6001000 qcom,coresight-tpda "$(ports in a) $(ports out b)")" \
    "$(node plain@6004000 arm,primecell 'cpu = <&cpu1>;' "$(ports out e)")" "$(etm 0 c)" \
    "$(node usb dummy-sink "$(ports in e)")" "${sinks[@]}" | dtc -q -o now.dtb
check "new kinds leave the others' addresses alone" \
    equal "$(addresses now.dtb | xargs)" "$(addresses then.dtb | xargs)"
check "which are moved ones" contains <(addresses now.dtb) '^b002000\.etr'
check "a TPDA takes over from the static funnel" loads -cpu cortex-a53 -smp 2
check "... and is as open" contains components '"enabled": true,[^}]*"name": "b00[0-9]000.tpda"'

for units in then: 'now:arm,cp14;'; do
    cpu=arm,cortex-a7 board "$(node etm@22000000 etm3x "cpu = <&cpu0>; ${units#*:}")" |
        dtc -q -o "${units%:*}.dtb"
done
check "a trace unit gains CP14" loads -cpu cortex-a7 -smp 2

cp "$build/share/tracebed/boards/n2.dtb" now.dtb
echo '&{/cpus} { cpu@4 { reg = <4>; }; };' | cat "$top/dts/n2.dts" - | dtc -q -o then.dtb
check "a CPU beyond the board's gains an ETE and a TRBE" loads -cpu neoverse-n2 -smp 5
check "... which it has" contains components '"name": "trbe-4"'
finish
