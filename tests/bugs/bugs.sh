#!/usr/bin/env bash
# usage: bugs.sh [COMMIT...]
# Half of "make bugs": put each bug of mistakes.sh back into a copy of a small
# kernel. Its test must fail there with the message given, and pass on the original.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=tests/bugs/edits.sh
. "$(dirname "$0")/edits.sh"

commits=()
declare -A tests files functions edits messages boards

bug() {
    commits+=("$1")
    tests[$1]=$2 files[$1]=$3 functions[$1]=$4 edits[$1]=$5 messages[$1]=$6
    boards[$1]=juno
    [[ $3 != arch/powerpc/* ]] || boards[$1]=power10
}

# shellcheck source=tests/bugs/mistakes.sh
. "$top/tests/bugs/mistakes.sh"

for commit in "$@"; do
    [[ " ${commits[*]} " == *" $commit "* ]] ||
        die "there is no bug '$commit'; there are: ${commits[*]}"
done
[ $# -eq 0 ] || commits=("$@")

judge() {
    local test=${tests[$1]} evidence
    if ! passes_unedited "${boards[$1]}" "$test"; then
        echo "$1: NO VERDICT, as $test does not pass without it; see $folder"
    elif grep -qs '^not ok' "$folder/$1.tap" &&
        evidence=$(grep -av '^ok' "$folder/$1.tap" | grep -aE -m 1 "${messages[$1]}"); then
        echo "$1: caught by $test: $evidence"
        return
    else
        echo "$1: MISSED by $test; see $folder/$1.tap"
    fi
    false
}

start_in bugs
for commit in "${commits[@]}"; do
    build_original "${boards[$commit]}"
done
for commit in "${commits[@]}"; do
    start_edit "$commit" "${boards[$commit]}" "${files[$commit]}" \
        "${functions[$commit]}" "${edits[$commit]}" "${tests[$commit]}"
done
wait

caught=0
for commit in "${commits[@]}"; do
    if judge "$commit"; then caught=$((caught + 1)); fi
done
echo "$caught of ${#commits[@]} bugs were caught"
[ $caught -eq ${#commits[@]} ]
