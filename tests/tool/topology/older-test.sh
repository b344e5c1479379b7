#!/usr/bin/env bash
# usage: older-test.sh [--store BUILD-FOLDER]
# Release eeadc6b made less of some boards than they have. A machine that it saved so
# loads on the whole board, with its components where they were. --store saves those
# machines, with the emulator in that release's build folder.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=tests/tool/topology/boards.sh
. "$(dirname "$0")/boards.sh"
# shellcheck source=tests/lib/machine.sh
. "$top/tests/lib/machine.sh"

archive=$top/tests/tool/released/eeadc6b/lesser-boards.tar.xz
declare -A cpus=([tpda]='cortex-a53 2' [cp14]='cortex-a7 2' [fifth-cpu]='neoverse-n2 5'
    [guess]='cortex-a53 2')

# start BOARD QEMU-OPTION...
start() {
    start_machine -M "virt-10.0,coresight-topology=$1.dtb" -cpu "${cpus[$1]% *}" \
        -smp "${cpus[$1]#* }" "${@:2}"
}

# save BOARD
save() {
    start "$1" && qmp query-coresight && echo "$answer" > "$1.then" &&
        { [ "$1" != guess ] || read_tmc > guess.ids; } && migrate_to "$1.state"
}

# The TMC's DEVID and its peripheral ID
read_tmc() {
    qmp human-monitor-command "'command-line': 'xp /10wx 0x20010fc8'" && echo "$answer"
}

store() {
    local name
    PATH=$1/bin:$PATH
    board "$(node tpdm@6000000 qcom,coresight-tpdm "$(ports out a)")" \
        "$(node tpda@6001000 qcom,coresight-tpda "$(ports in a) $(ports out b)")" \
        "$(node plain@6004000 arm,primecell 'cpu = <&cpu1>;' "$(ports out e)")" "$(etm 0 c)" \
        "$(node usb dummy-sink "$(ports in e)")" \
        "$(node funnel@6002000 funnel "$(ports in b c) $(ports out d)")" \
        "$(node etr@6003000 tmc "$(ports in d)")" | dtc -q -o tpda.dtb
    cpu=arm,cortex-a7 board "$(node etm@22000000 etm3x 'cpu = <&cpu0>; arm,cp14;')" |
        dtc -q -o cp14.dtb
    board 'iommu { #iommu-cells = <1>; };' "$(etm 0 a)" \
        "$(node funnel@20030000 funnel "$(ports in a) $(ports out b)")" \
        "$(node tmc@20010000 tmc "$(ports in b)")" | dtc -q -o guess.dtb
    cp "$1/share/tracebed/boards/n2.dtb" fifth-cpu.dtb
    for name in "${!cpus[@]}"; do
        check "$name is saved" save "$name"
    done
    check "all is packed" tar -cJf "$archive" --sort=name --owner=0 --group=0 \
        --numeric-owner --mtime=@0 -- *.dtb *.ids *.state *.then
}

# loads BOARD
loads() {
    start "$1" -incoming "file:$1.state" && migration_ends && qmp query-coresight &&
        echo "$answer" > "$1.now" && qmp quit && end_machine && return
    kill_machine
    false
}

# names FILE: of the components that the release had a model of. Each has its address.
names() {
    grep -oE '"[0-9a-f]+\.(et[mr]|funnel)"' "$1" | sort | xargs
}

if [ "${1-}" = --store ]; then
    store "$(cd "$OLDPWD" && realpath -e -- "$2")"
    finish
    exit
fi

tar -xf "$archive"
check "a TPDA takes over from the static funnel" loads tpda
check "... which the release had in its place" lacks tpda.then '000\.tpda"'
check "... and is as open" contains tpda.now '"enabled": true,[^}]*"name": "b00[0-9]000.tpda"'
check "new kinds leave the others' addresses alone" equal "$(names tpda.now)" "$(names tpda.then)"
check "which are moved ones" contains tpda.now '"b002000\.etr"'

# takes_tmc_for DIGITS-OF-DEVID QEMU-OPTION...: it is saved again as "again".
takes_tmc_for() {
    start guess "${@:2}" && { [ $# -eq 1 ] || migration_ends; } && read_tmc > ids &&
        migrate_to again && contains ids "fc8: 0x[0-9a-f]{6}[$1]. " && return
    kill_machine
    false
}
check "a TMC with no clue to its kind is an ETF" takes_tmc_for 89ab
mv again today
check "... also in a machine that is saved today" takes_tmc_for 89ab -incoming file:today
check "... but stays an ETR in the release's" takes_tmc_for 4567 -incoming file:guess.state
# QEMU's releases differ in how they print an address.
check "... with the same IDs" equal "$(grep -o '0x\w*' ids)" "$(grep -o '0x\w*' guess.ids)"
mv again resaved
check "... also when that is saved again" takes_tmc_for 4567 -incoming file:resaved

check "a trace unit gains CP14" loads cp14

check "a CPU beyond the board's gains an ETE and a TRBE" loads fifth-cpu
check "... which it lacked" lacks fifth-cpu.then '"name": "trbe-4"'
check "... and has" contains fifth-cpu.now '"name": "trbe-4"'
finish
