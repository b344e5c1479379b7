#!/usr/bin/env bash
# Each fuzzer for a set number of inputs from a set seed, and what they have found.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=suite/lib/tap.sh
. "$(dirname "$0")/../../../suite/lib/tap.sh"
# shellcheck source=tests/baremetal/arm.sh
. "$top/tests/baremetal/arm.sh"

# survives FUZZER INPUTS
# Findings outlive the test, and the corpus does not.
survives() {
    mkdir -p "$build/fuzz/runs/$1"
    FUZZ_DIR=$scratch "$top/tests/campaigns/fuzz/run.sh" "$1" -seed="${SEED:-1}" -runs="$2" -reload=0 \
        -print_coverage=1 "-artifact_prefix=$build/fuzz/runs/$1/" \
        > "$1.log" 2>&1 || { grep -vE '^(#[0-9]+\s|\s*(UN)?COVERED_)' "$1.log" | head -n 30; false; }
}

# reaches FUZZER FUNCTION...
reaches() {
    local function
    for function in "${@:2}"; do
        contains "$1.log" "^COVERED_FUNC: .* $function " > /dev/null ||
            { echo "$function never ran"; return 1; }
    done
}

# replays FUZZER SCRIPT TIMES FUNCTION...
replays() {
    rm -rf "${scratch:?}/$1"
    FUZZ_SCRIPT=$top/tests/campaigns/fuzz/scripts/$2.steps survives "$1" "$3" && reaches "$1" "${@:4}"
}

# fuzz FUZZER INPUTS FUNCTION...
fuzz() {
    check "$1: $2 inputs do no harm" survives "$1" "$2"
    check "$1: they reach ${*:3}" reaches "$1" "${@:3}"
}

fuzz topology 3000 topology_import topology_limit_cpus

# Version 2 names nodes by path, and this root's name is empty.
mutates_old_blob() {
    mkdir old && perl -0777 -pe 'substr($_, 20, 8) = pack "NN", 2, 2' \
        "$build/fuzz/arm32.dtb" > old/blob &&
        "$build/fuzz/topology" -seed=1 -runs=100 old 2>&1 | grep '^Done 100 runs'
}
check "topology: the mutator bears a blob that libfdt does not" mutates_old_blob

fuzz arm64 3000 etm4_flow etm4_events trbe_receive catu_access etr_enter_page \
    stm_stimulus_write tpiu_store rom_table_read \
    spe_buffer_put brbe_branch arm_pmu_count
fuzz arm32 3000 ptm_flow etm3_flow catu_access etr_enter_page
fuzz power9 1000 imc_sampler_advance imc_counters_post imc_nest_obey
fuzz power10 1000 imc_sampler_advance imc_counters_post imc_nest_obey
check "the guest comes back from any event-based branch" \
    replays power10 event-branch 3 ppc_pmu_interrupt

# The seed fixes the first inputs of these, but the host decides how threads meet.
fuzz arm64-races 30 etm4_flow sink_receive
fuzz arm32-races 20 ptm_flow etm3_flow
fuzz power9-races 60 imc_thread_completed imc_counters_post
fuzz power10-races 60 imc_thread_completed imc_counters_post

check "no race in a flush, savevm or loadvm" replays arm64-races snapshot 3 \
    cpu_hold_run trbe_receive trace_unit_pre_save trace_unit_post_load
check "nor with SPE and BRBE" replays arm64-races profiling 3 \
    spe_buffer_put helper_profile_branch arm_pmu_count brbe_post_load
check "nor in the caches" replays arm64-races caches 5 \
    turns_pass core_invalidate_line core_invalidate_instructions hierarchy_invalidate_tlbs
check "no race in a pause on POWER" replays power9-races pause 10 imc_nest_obey imc_counters_post
check "no race on a running unit's state" replays arm64-races unit-state 20 etm4_save_state
check "no race on a unit's status" replays arm64-races unit-status 20 trace_unit_poll_idle
check "no race on an armed fault" replays arm64-races authorization 60 trace_unit_recheck
check "no race on PDBAR" replays power10-races pdbar 300 imc_counters_post
check "no race on a shared ring" replays power9-races shared-ring 20 imc_sampler_advance

# campaign SECONDS FUZZER...
campaign() {
    FUZZ_DIR=$scratch/campaign "$top/tests/campaigns/fuzz/campaign.sh" "$@" > table.md
}

cannot_start() {
    ! FUZZ_SCRIPT=missing campaign 1 power9-races && contains table.md '^\| .power9-races. .* See '
}

check "a campaign ends by CPU time" campaign 1 power9
check "it prints a table" contains table.md '^\| .power9. \| [1-9].* min \| [1-9].* Nothing \|$'
check "it fails if a fuzzer does" cannot_start

board=(-cpu neoverse-n2 -smp 4 -M "virtualization=on,coresight-topology=$build/fuzz/arm64.dtb")
relay "mixed CPUs" run_arm none a64/mixed-cpus "${board[@]}"
relay "remote counter" run_arm none a64/remote-counter "${board[@]}" -accel tcg,thread=multi

finish
