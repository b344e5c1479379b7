#!/usr/bin/env bash
# The trace that led to a panic outlives the reboot, from the ETR and the ETF.
# Linux 6.12 has no panic capture, so this needs a newer kernel.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=suite/lib/guest.sh
. "$(dirname "$0")/../lib/guest.sh"

export TRACEBED_KERNEL_ARM64=${TRACEBED_KERNEL_ARM64:-latest}

# crash SINK CTI-OUTPUT: panic on CPU 1, with both CPUs traced.
crash() {
    local devices=/sys/bus/coresight/devices cpu
    echo 1 > /sys/kernel/config/cs-syscfg/configurations/panicstop/enable
    echo 0 "$2" > $devices/cti_sys0/channels/trigout_attach
    echo 1 > $devices/cti_sys0/enable
    echo 1 > "$devices/$1/stop_on_flush"
    echo 1 > "$devices/$1/enable_sink"
    for cpu in 0 1; do
        echo 0 4 > $devices/cti_cpu$cpu/channels/trigin_attach
        echo 1 > $devices/etm$cpu/ns_exlevel_vinst
        echo 1 > $devices/etm$cpu/enable_source
    done
    cs-wrap describe "$1.setup"
    # One process, as on a debug kernel an exit's trace would push uname()'s out.
    perl -e '
        my ($sched_setaffinity, $uname, $names) = (122, 160, "\0" x 512);
        sub move_to { syscall $sched_setaffinity, 0, 8, my $mask = pack "Q", 1 << shift }
        open my $trigger, ">", "/proc/sysrq-trigger" or die;
        move_to 0;
        syscall $uname, $names;
        move_to 1;
        syswrite $trigger, "c"'
}

refuse() {
    cs-wrap "$@" 2>> refusals || echo $? >> statuses
}

crash_twice() {
    case $TRACEBED_BOOT in
    1)
        refuse describe bad.data
        echo resrv > /sys/bus/coresight/devices/tmc_etr0/buf_mode_preferred
        crash tmc_etr0 0
        ;;
    2)
        cs-wrap fill tmc_etr0.setup /dev/crash_tmc_etr0 etr.data
        crash tmc_etf0 7
        ;;
    3)
        cs-wrap fill tmc_etf0.setup /dev/crash_tmc_etf0 etf.data
        refuse fill etf.data /dev/crash_tmc_etf0 bad.data
        refuse fill tmc_etf0.setup <(head -c 100 /dev/crash_tmc_etf0) bad.data
        refuse fill tmc_etf0.setup /dev/null bad.data
        ;;
    esac
}

# branches RECORDING CPU
branches() {
    tracebed perf script -i "$1" --itrace=b -C "$2" -F ip,addr,sym,symoff 2> /dev/null
}

# An interrupt may come between the call and panic(), and perf then gives its vector as the
# call's target. That can also fill the ETF's 64 KiB, so only the ETR is asked.
handler_calls_panic() {
    local call=' sysrq_handle_crash\+0x[0-9a-f]+ => [0-9a-f]+'
    contains etr.txt "$call panic\+0x0\$" || {
        contains <(grep -E "$call" etr.txt | tail -n 1) ' vectors\+0x280$' &&
            contains <(tail -n 3 etr.txt) ' ret_to_kernel\+.* panic\+0x0$'
    }
}

check "the guest panics twice, and reads both dumps" \
    in_guest crash_twice --board juno-panic --cpus 2 --reboots 2
check "no driver warns" no_kernel_warning

for sink in etr etf; do
    branches $sink.data 1 > $sink.txt
    # Had the trigger not stopped the sink, all of the panic's printing would follow.
    check "$sink: the decode ends at panic()" contains <(tail -n 3 $sink.txt) ' panic\+0x0$'
done
check "the ETR shows the crash handler call it" handler_calls_panic
check "the ETR holds the write that began it" contains etr.txt ' write_sysrq_trigger\+0x0$'
branches etr.data 0 > other.txt
check "the other CPU's trace is there too" contains other.txt 'sys_newuname'
check "... and apart" lacks other.txt sysrq_handle_crash

check "cs-wrap refuses bad input" equal "$(xargs < statuses)" "1 1 1 1"
for reason in 'no trace unit is enabled' 'etf.data was not written by' \
    'has 100 bytes' 'has 0 bytes'; do
    check "... $reason" contains refusals "$reason"
done
check "... and writes nothing" test ! -e bad.data
finish
