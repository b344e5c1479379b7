# TAP output for the shell tests. Source it from bash, and end with "finish".
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# shellcheck disable=SC2034  # The variables are for the tests.

set -uo pipefail

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
build=$top/build
PATH=$build/bin:$PATH

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit

tap_count=0
tap_failures=0

# check DESCRIPTION COMMAND...
# One test, which passes if COMMAND does. Its output is shown if it fails.
check() {
    local description=$1 output=$scratch/.tap-output
    shift
    tap_count=$((tap_count + 1))
    if "$@" > "$output" 2>&1; then
        echo "ok $tap_count - $description"
    else
        echo "not ok $tap_count - $description"
        tail -n 30 "$output" | sed 's/^/#   /'
        tap_failures=$((tap_failures + 1))
    fi
}

# equal ACTUAL EXPECTED
equal() {
    [ "$1" = "$2" ] || { echo "got '$1', expected '$2'"; false; }
}

# within ACTUAL LOW HIGH, for integers.
within() {
    if ! { [ "$1" -ge "$2" ] && [ "$1" -le "$3" ]; }; then
        echo "got '$1', expected $2 to $3"
        false
    fi
}

# contains FILE REGEX
contains() {
    grep -aqE -- "$2" "$1" || { tail -n 20 "$1"; echo "no '$2' in $1"; false; }
}

# lacks FILE REGEX
lacks() {
    grep -aE -m 20 -- "$2" "$1"
    [ $? -eq 1 ]
}

finish() {
    echo "1..$tap_count"
    [ "$tap_failures" -eq 0 ]
}
