#!/usr/bin/env bash
# A billion instructions through TRBE, across many buffer-full interrupts.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=tests/linux/walk.sh
. "$(dirname "$0")/walk.sh"

guest_programs arm64 walk

interrupts() {
    awk '/trbe/ { print $2 + $3 }' /proc/interrupts
}

# perf has CPU 0 to itself, and so keeps up with the buffer.
record() {
    export WALK_SLOWLY=1
    taskset -pc 0 $$
    record_walk roomy '-e cs_etm//u --per-thread -m ,16M' 1 10 10000 1 0
    interrupts > roomy.interrupts
    record_walk billion '-e cs_etm//u --per-thread -m ,128K' 2 1 1000000 1
    interrupts > billion.interrupts
}

check "the guest records" in_guest record --board n2 --cpus 2
check "no driver warns" no_kernel_warning
check "a buffer that never fills raises no interrupt" equal "$(cat roomy.interrupts)" 0
check "... and has no gap" decodes_exactly roomy

aux_records billion > records
stops=$(grep -c '\[[TC]' records)
check "a small one fills many times" within "$(cat billion.interrupts)" 20 1000
check "... and the driver flags each stop" equal "$stops" "$(cat billion.interrupts)"
check "each decoded step did happen, in order" find_parts billion
read -r parts steps < billion.parts
echo "# $steps of 1000000 steps in $parts parts; $stops stops"
check "there is no gap without a stop" within "$parts" 1 $((stops + 1))
# A step is under 8 bytes. A record that failed to decode would hold thousands.
bytes=$(($(awk '{ printf "%s+", $1 }' records)0))
check "all that was recorded decodes" within $((bytes / steps)) 1 8
check "... to the end" ends_with_last_steps billion

finish
