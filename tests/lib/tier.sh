#!/usr/bin/env bash
# usage: tier.sh run|resume|list|status|outputs TIER...
# The tests of tests/table.txt, under prove, on every core.
#
#   run       Build what they need, and run them all
#   resume    Likewise, but only those that have not passed on these inputs
#   list      Name them
#   status    Show where each stands
#   outputs   Print the folder of each one's files. It fails unless all have passed
#
# With $MINUTES set, no build or test starts after that long.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=tests/lib/results.sh
. "$(dirname "$0")/results.sh"

has_time() {
    [ -z "${TIER_DEADLINE-}" ] || [ "$EPOCHSECONDS" -lt "$TIER_DEADLINE" ]
}

# run_bare NAME: print its TAP.
run_bare() {
    local command=()
    read -r -a command <<< "$top/$1"
    case ${1%% *} in
    tests/qtest/*.c) command=("$build/qemu-build/tests/qtest/tracebed/$(basename "$1" .c)") ;;
    *.c) command=("$build/${1%.c}") ;;
    esac
    "$top/tests/run.sh" --one "${command[@]}"
}

# run_one NAME: prove calls this. $TIER_WORK/plan has each test's inputs.
run_one() {
    local name=$1 work inputs user system status=0 verdict=failed TIMEFORMAT='%0U %0S'
    has_time || { echo '1..0 # SKIP there is no time left' && return; }
    inputs=$(awk -F '\t' -v name="$name" '$1 == name { print $2 }' "$TIER_WORK/plan")
    work=$(mktemp -d "$TIER_WORK/XXXXXX")
    mkdir "$work/files"

    # An interrupted test has no verdict.
    trap exit INT TERM HUP
    { time { TEST_OUTPUT=$work/files run_bare "$name" 2>&1 | tee "$work/log"; }; } \
        2> "$work/time" || status=$?
    [ $status -ne 0 ] || ! prove --norc --exec cat "$work/log" > /dev/null || verdict=passed
    read -r user system < "$work/time"
    keep_result "$name" "$inputs" "$work" $verdict $((user + system))
    return $status
}

# A need that cannot be built holds up only the tests that have it.
declare -A unbuilt=()
build_needs() {
    local need make=(make -C "$top" --no-print-directory -j "$(nproc)")
    "${make[@]}" check-needs
    for need in $(needs_to_build); do
        has_time || return 0
        "${make[@]}" "need-$need" || unbuilt[$need]=yes
    done
}

can_run() {
    local need
    for need in ${needs_of[$1]}; do
        [ ! -v "unbuilt[$need]" ] || return
    done
}

# plan run|resume: failures, then what has never run, then the stalest. Among equals
# the longest is first, so that no core idles for long at the end.
plan() {
    local name state when
    local -A rank=([failed]=1 [never]=2 [stale]=3)
    for name in "${names[@]}"; do
        can_run "$name" || continue
        state=never
        [ "$1" = run ] || look_up "$name"
        [ "$state" != passed ] || continue
        [ "$state" = stale ] || when=0
        printf '%s\t' "${rank[$state]}" "$when" "${seconds_of[$name]}" "$name"
        echo "${inputs_of[$name]}"
    done > "$TIER_WORK/unsorted"
    sort -s -t $'\t' -k 1,1n -k 2,2n -k 3,3nr "$TIER_WORK/unsorted" | cut -f 4-
}

# show_status: a line for each test, and then one for each tier.
show_status() {
    local name
    for name in "${names[@]}"; do
        look_up "$name"
        printf '%s\t' "${tier_of[$name]}" "$state" "$spent" "$name"
        [ "$state" != failed ] || printf '%s' "$result/log"
        echo
    done | awk -F '\t' '
        {
            printf "%-8s %-6s %6s  %s%s\n", $1, $2, $2 == "never" ? "" : $3 " s", $4,
                $5 ? "  (" $5 ")" : ""
            if (!($1 in spent)) tiers[++count] = $1
            spent[$1] += $3
            total[$1, $2]++
        }
        END {
            for (i = 1; i <= count; i++) {
                tier = tiers[i]
                printf "%s: %d passed, %d stale, %d failed, %d never run; %.1f core-minutes\n",
                    tier, total[tier, "passed"], total[tier, "stale"], total[tier, "failed"],
                    total[tier, "never"], spent[tier] / 60
            }
        }'
}

# run_tests run|resume
run_tests() {
    local planned=() status=0
    if [ -n "${MINUTES-}" ]; then
        [[ $MINUTES =~ ^[1-9][0-9]{0,5}$ ]] ||
            die "MINUTES takes a whole number from 1 to 999999, not '$MINUTES'"
        export TIER_DEADLINE=$((EPOCHSECONDS + 60 * MINUTES))
    fi
    unset MAKEFLAGS MINUTES
    build_needs
    hash_inputs
    TIER_WORK=$(mktemp -d)
    export TIER_WORK
    trap 'rm -rf "$TIER_WORK"' EXIT
    plan "$1" > "$TIER_WORK/plan"
    mapfile -t planned < <(cut -f 1 "$TIER_WORK/plan")
    if [ ${#planned[@]} -gt 0 ] && has_time; then
        (cd "$TIER_WORK" && prove --norc --jobs "$(nproc)" --timer --failures --comments \
            ${V:+--verbose} --exec "$top/tests/lib/tier.sh --one" "${planned[@]}") || status=1
    fi
    show_status > "$TIER_WORK/status"
    grep -E '^[a-z]+(:| +failed )' "$TIER_WORK/status"
    [ ${#unbuilt[@]} -eq 0 ] || die "these could not be built: ${!unbuilt[*]}"
    has_time || say "The time is up. The same command goes on from here"
    [ $status -eq 0 ] && ! grep -qE '^[a-z]+ +failed ' "$TIER_WORK/status"
}

print_outputs() {
    local name
    for name in "${names[@]}"; do
        look_up "$name"
        [ "$state" = passed ] || die "there is no report until '$name' and the rest have passed"
        echo "$result/files"
    done
}

action=${1-}
case $action in
--one) run_one "$2"; exit ;;
--bare) run_bare "$2"; exit ;;
run | resume | list | status | outputs) read_table "${@:2}" ;;
*) die "usage: tier.sh run|resume|list|status|outputs TIER..." ;;
esac
case $action in
list) printf '%s\n' "${names[@]}" ;;
status) hash_inputs; show_status ;;
outputs) hash_inputs; print_outputs ;;
*) run_tests "$action" ;;
esac
