# Editing a driver in a copy of a small kernel, and testing that. Source it from bash.
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash

# shellcheck source=scripts/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../scripts/common.sh"

# A bug may hang its guest.
export GUEST_TIMEOUT=${GUEST_TIMEOUT:-300}
declare -A trees

# start_in FOLDER, which then has NAME.diff and NAME.tap for each edit.
start_in() {
    folder=$build/$1
    rm -rf "$folder"
    mkdir -p "$folder"
}

build_original() {
    [ -v "trees[$1]" ] || trees[$1]=$("$top/tests/coverage/kernel.sh" "$1")
}

# in_function FUNCTION EDIT < FILE: EDIT is Perl, for the function's text.
in_function() {
    perl -0777 -spe '
        s/^\w[^\n;]*\b(?:$function)\([^;]*?^\{.*?^\}/
            local $_ = $&; eval $edit; die if $@; $_/msge
        ' -- -function="$1" -edit="$2"
}

# run_test BOARD TREE TEST
run_test() {
    "$build/bin/tracebed" test --board "$1" --kernel "$2" "$3" 2>&1
}

# try_original BOARD TEST
try_original() {
    run_test "$1" "${trees[$1]}" "$2" > "$folder/$1-$2.tap" || true
}

passes_unedited() {
    grep -qsE '^# [1-9][0-9]* passed, 0 failed, 0 skipped' "$folder/$1-$2.tap"
}

# try_edit NAME BOARD FILE FUNCTION EDIT TEST...: stop at the first test that fails.
try_edit() {
    local tree=$folder/$1.tree original=${trees[$2]}/source/$3 test
    cp -a "${trees[$2]}" "$tree"
    # Kbuild prefers a file in the tree to the source's.
    in_function "$4" "$5" < "$original" > "$tree/$3"
    ! diff -u "$original" "$tree/$3" > "$folder/$1.diff" ||
        die "$1: the edit no longer applies to $3"
    COPY=$tree JOBS=1 "$top/tests/coverage/kernel.sh" "$2" 2> "$folder/$1.log" ||
        die "$1: the edited kernel does not build; see $folder/$1.log"
    for test in "${@:6}"; do
        run_test "$2" "$tree" "$test" || break
    done > "$folder/$1.tap"
    rm -rf "$tree"
}

# A job that fails leaves no results, which its judge reports.
start() {
    while [ "$(jobs -rp | wc -l)" -ge "$(nproc)" ]; do
        wait -n || true
    done
    "$@" &
}

declare -A started_originals

# start_edit, with the arguments of try_edit: each test runs without it too, once.
start_edit() {
    local test
    say "Trying $1"
    for test in "${@:6}"; do
        [ -v "started_originals[$2-$test]" ] || start try_original "$2" "$test"
        started_originals[$2-$test]=yes
    done
    start try_edit "$@"
}
