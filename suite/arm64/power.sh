#!/usr/bin/env bash
# CPUs that power down when idle, and the drivers' saving of what goes with them.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=suite/lib/walk.sh
. "$(dirname "$0")/../lib/walk.sh"
# shellcheck source=suite/lib/qmp.sh
. "$top/suite/lib/qmp.sh"

guest_programs arm64 walk
walk_range > range

# In the guest, from here to the first check. CPU 1 idles between walk's rounds.

save_idle_counts() {
    cat /sys/devices/system/cpu/cpu1/cpuidle/state1/{usage,rejected} > "$1.idle"
}

through_sysfs() {
    dmesg -C
    sysfs_start "$1" 1 tmc_etr0
    ./walk 1 3 1000 1 > "$1.steps"
    sysfs_stop "$1" 1 tmc_etr0
    save_log "$1"
}

# CPU 1's CTI holds channel 2 active, and the system's CTI sees it.
hold_channel() {
    local devices=/sys/bus/coresight/devices
    echo 1 | tee $devices/cti_{cpu1,sys0}/enable
    echo 2 > $devices/cti_cpu1/channels/chan_set
    sleep 0.1
    taskset -c 1 cat $devices/cti_sys0/regs/chinstatus > channels
    echo 0 | tee $devices/cti_{cpu1,sys0}/enable
}

reload_etm() {
    modprobe -r coresight-etm4x
    modprobe coresight-etm4x "$@"
}

on_juno() {
    qmp_open
    taskset -pc 0 $$
    # A driver with no such notifier takes the CTI to be always on.
    grep -qw cti_cpu_pm_notify /proc/kallsyms ||
        qmp trace-fault-clear "'fault': 'context-loss', 'device': 'cti'"
    hold_channel
    through_sysfs juno
    save_idle_counts juno
    qmp query-trace-faults > faults.json
    qmp query-coresight-misuse > misuse.json

    reload_etm pm_save_enable=1
    through_sysfs not-saved
    qmp trace-fault-clear
    reload_etm
    through_sysfs afterwards
}

# Into the ETR, as Linux 6.12 loses a TRBE: trbe-power-down in docs/findings.md.
on_n1() {
    record_on_cpu1 n1 1 tmc_etr0
    save_idle_counts n1
}

on_n2() {
    record_on_cpu1 n2 1 tmc_etr0
    save_idle_counts n2
    taskset -pc 1 $$
    record_walk thread '-e cs_etm//u --per-thread' 2 3 1000
}

# Linux counts a power-down that returns to its caller as rejected.
powered_down() {
    local used rejected
    { read -r used && read -r rejected; } < "$1.idle" &&
        within "$used" 20 100000000 && within "$rejected" 0 "$used"
}

losing=(--cpus 2 --fault context-loss)

check "juno: the guest records" in_guest_with_qmp on_juno "${losing[@]}"
check "juno: the drivers break only the rule that they do at each boot" \
    equal "$(grep -o '"rule": "[^"]*' misuse.json | sort -u)" '"rule": "early-os-unlock'
check "juno: cpuidle counts its power-downs as used" powered_down juno
check "juno: the trace unit lost its state" \
    contains faults.json '"22140000.etm", [^}]*"context-loss", "fired": [1-9]'
check "juno: the driver restores it after each power-down" decodes_exactly juno
check "juno: and does not warn" lacks juno.log 'WARNING:|coresight'
check "juno: a CTI's channel is active after a power-down" equal "$(< channels)" 0x4
check "with pm_save_enable=1, the trace is lost" decodes_nothing not-saved
check "... and the driver warns that its claim is gone" \
    contains not-saved.log 'WARNING: .*coresight_disclaim_device'
check "... but tracing works afterwards" decodes_exactly afterwards

for board in n1 n2; do
    check "$board: the trace unit keeps its claim tag across power-downs" \
        in_guest on_$board --board $board "${losing[@]}" "${no_cma[@]}"
    check "$board: cpuidle counts them as used" powered_down $board
    check "$board: the trace unit and TRFCR are restored after each" decodes_exactly $board
done
check "n2: a thread's TRBE is set up again after each" decodes_exactly thread
finish
