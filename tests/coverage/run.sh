#!/usr/bin/env bash
# The work of "make coverage": build a kernel for each guest, run the guest tests
# on it, and report which lines of the trace drivers ran.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=scripts/common.sh
. "$(dirname "$0")/../../scripts/common.sh"

folder=$build/coverage
export COVERAGE_COUNTS=$folder/counts
rm -rf "$folder"
mkdir -p "$COVERAGE_COUNTS"

trees=() failed=()
for board in juno tc2 power10; do
    tree=$("$top/tests/coverage/kernel.sh" $board)
    trees+=("$tree")
    results=$folder/${tree##*-}.tap
    say "Running the guest tests into $results"
    "$build/bin/tracebed" test --kernel "$tree" > "$results" || failed+=("$results")
    grep -E '^not ok|# SKIP|^# [0-9]+ passed' "$results" >&2
done

"$top/tests/coverage/report.sh" "$folder" "${trees[@]}"
[ ${#failed[@]} -eq 0 ] || die "tests failed; see ${failed[*]}"
