#!/usr/bin/env bash
# SPE, BRBE and the caches on bare metal: registers, traps, limits, faults and snapshots.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=suite/lib/tap.sh
. "$(dirname "$0")/../../../suite/lib/tap.sh"
# shellcheck source=tests/baremetal/arm.sh
. "$top/tests/baremetal/arm.sh"
# shellcheck source=tests/lib/machine.sh
. "$top/tests/lib/machine.sh"

# reported LINE...: each is "DEVICE: RULE: REGISTER".
reported() {
    misuses device rule register | diff - <(printf '%s\n' "$@")
}

relay "SPE on n1" run_arm n1 a64/spe -append 1
relay "SPE on n2, under -icount" run_arm n2 a64/spe -append 2 -icount shift=0
relay "SPE on v9" run_arm v9 a64/spe -append 3 "${misuse_log[@]}"
check "only its bad buffers are misuse" reported 'spe0: stale-buffer: an unmapped page' \
    'spe0: stale-buffer: a record with no room'
relay "buffer-abort" run_arm n2 a64/spe -append abort \
    -device trace-fault,fault=buffer-abort,device=spe0,after=1
relay "misuse" run_arm n2 a64/spe -append misuse "${misuse_log[@]}"
check "each is reported" reported 'spe0: misaligned-buffer: PMBPTR_EL1' \
    'spe0: missing-psb: '{PMBPTR,PMBPTR,PMBLIMITR}_EL1 'spe0: stale-buffer: an unmapped page'

relay "BRBE" run_arm v9 a64/brbe -global arm-brbe.records=64 "${misuse_log[@]}"
check "its missing ISB is reported" reported 'brbe0: missing-isb: BRBINF0_EL1'
relay "EL3" run_arm none a64/profiling-firmware -M secure=on,spe=on,brbe=on -cpu max -smp 1

relay "caches on n1" run_arm n1 a64/caches -append n1
relay "caches on v9" run_arm v9 a64/caches -append v9 -icount shift=0
relay "false sharing" run_arm n1 a64/caches -append sharing -icount shift=0
relay "caches=off" run_arm n1 a64/caches -append off -M caches=off

program=$build/baremetal/a64/profiling-saved.elf
# A machine that is loaded has empty caches.
machine=(-M 'virt,spe=on,brbe=on,caches=off' -cpu max -kernel "$program")

# run_to_symbol NAME
run_to_symbol() {
    run_to "$(address_of "$program" "$1")"
}

move() {
    run_to_symbol compute && run_to_symbol stop_here && migrate_to state &&
        start_machine "${machine[@]}" -incoming file:state && migration_ends
}

move_often() {
    start_machine "${machine[@]}" && run_to_symbol second_run || return
    for _ in 1 2 3; do
        move || { kill_machine; return 1; }
    done
    run_to_end
}

check "a machine is saved and loaded three times as both record" move_often
check "... and they record what they did without that" cmp first second
finish
