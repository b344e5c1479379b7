#!/usr/bin/env bash
# Each protocol traces 10^9 instructions, or $INSTRUCTIONS, with no mismatch.
# They run in parts, and each part's files go before the next is made.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"
# shellcheck source=tests/baremetal/arm.sh
. "$top/tests/baremetal/arm.sh"

wanted=${INSTRUCTIONS:-1000000000}

# at_length PROTOCOL ARCH QEMU-OPTION...
at_length() {
    local judged=0 part failures=$tap_failures
    for ((part = 0; judged < wanted; part++)); do
        judge_recordings "$1" none "$2/billion" -append $part -M coresight=on "${@:3}"
        [ "$tap_failures" -eq "$failures" ] || break
        judged=$((judged + $(total instructions)))
    done
    check "$1: $judged instructions are exact" test $judged -ge "$wanted"
}

at_length ETMv4 a64 -cpu cortex-a57 -M virtualization=on
at_length ETE a64 -cpu max,pauth-impdef=on -M virtualization=on
at_length PTM a32 -cpu cortex-a15 -M highmem=off
at_length ETMv3.5 a32 -cpu cortex-a7 -M highmem=off
finish
