#!/usr/bin/env bash
# What perf records is exactly what ran, on n1.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=tests/linux/exact.sh
. "$(dirname "$0")/exact.sh"

test_neoverse n1
finish
