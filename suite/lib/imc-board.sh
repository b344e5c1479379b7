# All that a user does with IMC. Source it, and call test_board.
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash

# shellcheck source=suite/lib/imc.sh
. "$(dirname "${BASH_SOURCE[0]}")/imc.sh"

# In the guest

pmi_count() {
    awk '$1 == "PMI:" { print $2 + $3 }' /proc/interrupts
}

take_profiles() {
    pmi_count > pmi-before
    profile period -c 1 sh splits
    profile frequency ./split 4000000

    ./split 1000000000 &
    # shellcheck disable=SC2094  # It watches the output, to know when to quit.
    {
        until grep -qs ' twenty$' top.txt || [[ $(grep -acs PerfTop top.txt) -gt 600 ]]; do
            sleep 1
        done
        echo q
    } | perf top --stdio -d 1 -e trace_imc/trace_cycles/ > top.txt
    kill $!
    pmi_count > pmi-after-imc

    perf record -q -N --no-bpf-event -F 500 -o ordinary.data ./split 4000000
    pmi_count > pmi-after-ordinary
}

take_counts() {
    local thread=(-e "thread_imc/$user_insns/")

    declare -p user_insns clock nest_clock | sed 's/^declare --//' > events.sh
    count alone "${thread[@]}" -e thread_imc/CPM_NON_IDLE_PCYC/ \
        -e "thread_imc/$clock/" ./counted 200
    count hopping "${thread[@]}" ./counted 200 hop

    # A third task, which nobody counts, makes sure that they take turns.
    taskset 1 ./counted 1000000 &
    local bystander=$!
    count first "${thread[@]}" taskset 1 ./counted 300 &
    count second "${thread[@]}" taskset 1 ./counted 500
    wait $!
    kill $bystander

    if [ "$clock" = CPM_32MHZ_CYC ]; then
        count branches -e thread_imc/CPM_CS_BRU_CMPL_USER/ ./counted 400
    fi
}

take_rates() {
    name_events
    local per_cpu=(-e "core_imc/$user_insns/" -e "core_imc/$clock/"
                   -e "$nest_pmu/$nest_clock/")
    count intervals -e "thread_imc/$user_insns/" -I 50 ./counted 800
    count busy-core "${per_cpu[@]}" -C 1 taskset 2 sh -c './counted 2000; sleep 1'
    count core-intervals "${per_cpu[@]}" -C 0 -I 300 sleep 1.5
}

take_cpu_offline() {
    local name online=/sys/devices/system/cpu/cpu1/online
    for name in before during after; do
        cp split $name
    done
    profile hotplug -a --synth=no taskset 1 sh -c "
        ./before 500000; echo 0 > $online
        ./during 500000; echo 1 > $online
        ./after 500000"
    profile returned -c 1 taskset 2 sh splits
}

try_refusals() {
    local pmu
    echo 2 > /proc/sys/kernel/perf_event_paranoid
    ./open-events 1000 {trace,thread,core}_imc "$nest_pmu" > as-user
    # Now only the driver stands in the way.
    echo -1 > /proc/sys/kernel/perf_event_paranoid
    ./open-events 1000 software {trace,thread}_imc > as-trusted-user

    for pmu in thread core; do
        ./open-events 0 ${pmu}_imc trace_imc > $pmu-then-trace
    done
    ./open-events 0 trace_imc thread_imc > trace-then-thread

    # The driver leaks a reference here, so this comes last.
    ./open-events 0 trace_imc core_imc > trace-then-core
}

everything() {
    name_events
    take_profiles
    take_counts
    take_cpu_offline
    try_refusals
}

# On the host

says() {
    test -n "$2" && equal "$(cat "$1")" "$2"
}

# Samples lie where their privilege says. Firmware has no names.
has_right_privilege() {
    tracebed perf script -i period.data -F misc,ip > addresses.txt &&
        contains period.txt '^split K [a-z_]+' &&
        lacks period.txt ' K (fifty|thirty|twenty)$' &&
        contains addresses.txt '^ *K +c[0-9a-f]{15}' &&
        lacks addresses.txt '^ *U +c[0-9a-f]{15}'
}

top_is_right() {
    equal "$(grep -aE '^ +[0-9.]+% +split +\[\.\] ' top.txt |
        awk '$NF != "main" { print $NF }' | tail -n 3 | xargs)" \
        'fifty thirty twenty' &&
        contains top.txt '\[kernel\] +\[k\] [a-z_]+'
}

kept_cpu0_samples() {
    local name
    samples hotplug || return
    for name in before during after; do
        within "$(matching hotplug "^$name U fifty")" 10 100000 || return
    done
}

# check_counts BOARD, after take_counts
# shellcheck disable=SC2154  # events.sh names the events.
check_counts() {
    check "it takes rates by a clock that counts instructions" \
        in_guest take_rates --board "$1" --qemu-arg={-icount,'shift=0,sleep=off'}
    check "... and warns of nothing" no_kernel_warning

    # shellcheck source=/dev/null
    . ./events.sh
    check "thread_imc counts a task's instructions" counts alone "$user_insns" 200
    check "its cycles include the kernel's" \
        within "$(total alone CPM_NON_IDLE_PCYC)" 200100000 2000000000
    check "thread_imc follows a task that migrates" counts hopping "$user_insns" 200
    check "thread_imc counts one task of a shared CPU" counts first "$user_insns" 300
    check "and the other" counts second "$user_insns" 500
    check "thread_imc -I moves" has_intervals intervals "$user_insns"
    check "and adds up" counts intervals "$user_insns" 800
    [ "$1" != power9 ] ||
        check "thread_imc counts branches" counts branches CPM_CS_BRU_CMPL_USER 100

    check "core_imc counts its CPU's instructions" \
        within "$(total busy-core "$user_insns")" 2000000000 2020000000
    check "core_imc's clock is 32 MHz" runs_at busy-core "$clock" 32
    check "the nest clock is 1 GHz" runs_at busy-core "$nest_clock" 1000
    check "core_imc -I moves" has_intervals core-intervals "$clock"
    check "at 32 MHz on an idle CPU" runs_at core-intervals "$clock" 32
    check "nest -I moves" has_intervals core-intervals "$nest_clock"
    check "at 1 GHz" runs_at core-intervals "$nest_clock" 1000
}

test_board() {
    check "the guest runs everything" in_guest everything --board "$1"
    check "the kernel warns of nothing" no_kernel_warning

    check "perf record -c: the profile is 50/30/20" splits_right period
    check "perf record: the profile is 50/30/20" splits_right frequency
    check "samples have the right privilege" has_right_privilege
    check "perf top ranks the functions, and names the kernel's" top_is_right
    check "trace-IMC takes no PMI" says pmi-after-imc "$(cat pmi-before)"
    check "ordinary perf record takes PMIs" \
        within $(($(cat pmi-after-ordinary) - $(cat pmi-after-imc))) 10 1000000

    check_counts "$1"

    check "CPU 0 keeps its samples as CPU 1 goes and returns" kept_cpu0_samples
    check "CPU 1 profiles again" splits_right returned

    check "a user is refused" says as-user 'EACCES EACCES EACCES EACCES'
    check "trace and thread IMC refuse even a user whom perf trusts" \
        says as-trusted-user 'ok EACCES EACCES'
    for order in {thread,core}-then-trace trace-then-{thread,core}; do
        check "${order//-/ } is EBUSY" says "$order" 'ok EBUSY'
    done
}
