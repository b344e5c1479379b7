#!/usr/bin/env bash
# A CPU that powers down loses its state, and its trace hardware's.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"
# shellcheck source=tests/baremetal/arm.sh
. "$top/tests/baremetal/arm.sh"

loss=(-device 'trace-fault,fault=context-loss' -chardev 'file,id=log,path=log'
    -device 'coresight-misuse-log,chardev=log')

relay juno run_arm juno a64/power "${loss[@]}" -append zero
check "the one access without power is reported" \
    equal "$(cut -d : -f 1-3 log)" '22140000.etm: unpowered: TRCIDR at 0x1e0'
relay 'juno with aborts' run_arm juno a64/power "${loss[@]}" -append abort \
    -device trace-fault,fault=error-response
relay n2 run_arm n2 a64/power "${loss[@]}" -append zero
relay 'n2 with -icount' run_arm n2 a64/power "${loss[@]}" -append zero -icount shift=0

printf '{"execute": "%s", "arguments": {%s}}\n' qmp_capabilities '' \
    trace-fault-arm '"fault": "context-loss"' cont '' > commands
relay 'n2 with the fault armed late' run_arm n2 a64/power -append zero -S \
    -chardev file,id=qmp,path=answers,input-path=commands -qmp chardev:qmp
finish
