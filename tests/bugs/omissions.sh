#!/usr/bin/env bash
# usage: omissions.sh [--list] [FUNCTION:N...]
# Half of "make bugs": leave the Nth register write, barrier or wait out of a
# function of paths.sh, and see whether a test fails. Without names, it does so for
# a sample that SEED picks. It fails unless enough of those that matter are caught.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=tests/bugs/edits.sh
. "$(dirname "$0")/edits.sh"

sample_size=60 least_percent=80
names=()
declare -A calls boards files tests harmless survives

writes='writel_relaxed|etm4x_relaxed_write(32|64)|etm_writel|(tmc|catu)_write_\w+'
writes+='|write_sysreg_s|write_trfcr|cpu_prohibit_trace|set_trbe_\w+_pointer|clr_trbe_irq'
writes+='|CS_(UN)?LOCK|coresight_(dis)?claim_device\w*'
barriers='isb|dsb|mb|tsb_csync'
waits='coresight_timeout\w*|\w+_wait_(status|for_\w+)'
# As Perl sees it: a call in a function's body, up to its closing parenthesis.
call="(?<=[\\s(])(?:$writes|$barriers|$waits)(?<list>\\((?:[^()]|(?&list))*\\))(?!\\n\\{)"

# path BOARD FILE "TEST..." FUNCTION...
path() {
    local function text n name
    build_original "$1"
    for function in "${@:4}"; do
        n=0
        while read -r text; do
            n=$((n + 1)) name=$function:$n
            names+=("$name")
            calls[$name]=$text boards[$name]=$1 files[$name]=$2 tests[$name]=$3
        done < <(in_function "$function" "print STDERR \$& =~ s/\\s+/ /gr, qq(\\n) while /$call/g" \
            < "${trees[$1]}/source/$2" 2>&1 > /dev/null)
        [ $n -gt 0 ] || die "$2 has no $function that reaches the hardware"
    done
}

harmless() {
    harmless[$1]=$2
}

survives() {
    survives[$1]=$2
}

# shellcheck source=tests/bugs/paths.sh
. "$top/tests/bugs/paths.sh"

# By their hashes, so that a new line in one function leaves the rest of it alone.
sample() {
    local name
    for name in "${names[@]}"; do
        echo "$(sha256sum <<< "${SEED:-1} $name") $name"
    done | sort | awk -v size=$sample_size 'NR <= size { print $NF }' | sort -V
}

# Print what became of an omission, and count it.
judge() {
    local results=$folder/${1/:/-}.tap test failure
    printf '%s: %s\n    ' "$1" "${calls[$1]}"
    for test in ${tests[$1]}; do
        if ! passes_unedited "${boards[$1]}" "$test" || [ ! -s "$results" ]; then
            echo "NO VERDICT, as it was not built or $test does not pass without it"
            unjudged=$((unjudged + 1))
            return
        fi
    done
    failure=$(sed -n 's/^not ok [0-9]* - //p' "$results" | sed -n 1p)
    if [ -v "harmless[$1]" ]; then
        echo "does not matter${failure:+, but is caught}: ${harmless[$1]}"
        return
    fi
    mattering=$((mattering + 1))
    if [ -n "$failure" ]; then
        echo "caught by $failure"
        caught=$((caught + 1))
    else
        echo "SURVIVES: ${survives[$1]-paths.sh gives no reason}"
    fi
}

if [ "${1-}" = --list ]; then
    for name in "${names[@]}"; do echo "$name: ${calls[$name]}"; done
    exit
fi
for name in "$@"; do
    [[ " ${names[*]} " == *" $name "* ]] || die "there is no '$name'; see '$0 --list'"
done
chosen=("$@")
[ $# -gt 0 ] || mapfile -t chosen < <(sample)

start_in omissions
for name in "${chosen[@]}"; do
    # shellcheck disable=SC2086  # Several tests.
    start_edit "${name/:/-}" "${boards[$name]}" "${files[$name]}" "${name%:*}" \
        "my \$n; s/$call/++\$n == ${name#*:} ? '({ 0; })' : \$&/ge" ${tests[$name]}
done
wait

caught=0 mattering=0 unjudged=0
for name in "${chosen[@]}"; do
    judge "$name"
done
echo "Of ${#chosen[@]} omissions out of ${#names[@]}, $mattering matter on hardware," \
    "and $caught of those were caught"
[ $unjudged -eq 0 ] || die "$unjudged have no verdict; see $folder"
[ $((100 * caught)) -ge $((least_percent * mattering)) ] || die "that is under $least_percent%"
