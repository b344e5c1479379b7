#!/usr/bin/env bash
# usage: bugs.sh [COMMIT...]
# The work of "make bugs": put each bug of mistakes.sh back into a copy of a small
# kernel. Its test must fail there with the message given, and pass on the original.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=scripts/common.sh
. "$(dirname "$0")/../../scripts/common.sh"

# A bug may hang its guest.
export GUEST_TIMEOUT=${GUEST_TIMEOUT:-300}
folder=$build/bugs
commits=()
declare -A tests files functions edits messages boards trees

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

# put_back COMMIT TREE: Kbuild prefers a file in the tree to the source's.
put_back() {
    local original=$2/source/${files[$1]} edited=$2/${files[$1]}
    perl -0777 -spe '
        s/^\w[^\n;]*\b(?:$function)\([^;]*?^\{.*?^\}/
            local $_ = $&; eval $edit; die if $@; $_/msge
        ' -- -function="${functions[$1]}" -edit="${edits[$1]}" "$original" > "$edited"
    ! diff -u "$original" "$edited" > "$folder/$1.diff" ||
        die "$1: the edit no longer applies to ${files[$1]}"
}

# run_test COMMIT TREE RESULTS
run_test() {
    "$build/bin/tracebed" test --board "${boards[$1]}" --kernel "$2" "${tests[$1]}" > "$3" 2>&1
}

try_original() {
    run_test "$1" "${trees[${boards[$1]}]}" "$folder/${tests[$1]}.tap" || true
}

try_bug() {
    local tree=$folder/$1
    cp -a "${trees[${boards[$1]}]}" "$tree"
    put_back "$1" "$tree"
    COPY=$tree JOBS=1 "$top/tests/coverage/kernel.sh" "${boards[$1]}"
    run_test "$1" "$tree" "$folder/$1.tap" || true
    rm -rf "$tree"
}

# A job that fails leaves no results, which judge() reports.
start() {
    while [ "$(jobs -rp | wc -l)" -ge "$(nproc)" ]; do
        wait -n || true
    done
    "$@" &
}

judge() {
    local test=${tests[$1]} evidence
    if ! grep -qsE '^# [1-9][0-9]* passed, 0 failed, 0 skipped' "$folder/$test.tap"; then
        echo "$1: NO VERDICT, as $test does not pass without it; see $folder/$test.tap"
    elif grep -qs '^not ok' "$folder/$1.tap" &&
        evidence=$(grep -av '^ok' "$folder/$1.tap" | grep -aE -m 1 "${messages[$1]}"); then
        echo "$1: caught by $test: $evidence"
        return
    else
        echo "$1: MISSED by $test; see $folder/$1.tap"
    fi
    false
}

rm -rf "$folder"
mkdir -p "$folder"
for commit in "${commits[@]}"; do
    board=${boards[$commit]}
    [ -v "trees[$board]" ] || trees[$board]=$("$top/tests/coverage/kernel.sh" "$board")
done

declare -A tried
for commit in "${commits[@]}"; do
    say "Trying $commit"
    [ -v "tried[${tests[$commit]}]" ] || start try_original "$commit"
    tried[${tests[$commit]}]=yes
    start try_bug "$commit"
done
wait

caught=0
for commit in "${commits[@]}"; do
    if judge "$commit"; then caught=$((caught + 1)); fi
done
echo "$caught of ${#commits[@]} bugs were caught"
[ $caught -eq ${#commits[@]} ]
