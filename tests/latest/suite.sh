#!/usr/bin/env bash
# usage: suite.sh BOARD
# The guest tests, exactness among them, for a board's guest on "latest".
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

suite=(tracebed test --kernel latest --board "$1")

# Debian does not build the modules for two; own-kernel-test.sh runs those.
"${suite[@]}" --list > names && test -s names || exit
# shellcheck disable=SC2046  # One word per test.
"${suite[@]}" $(grep -vxE 'syscfg|qualcomm' names)
