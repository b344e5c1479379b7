#!/usr/bin/env bash
# perf's own tests on n1, with a time limit to themselves.
# SPDX-License-Identifier: GPL-2.0-or-later
BOARDS=n1 exec "$(dirname "$0")/perf-tests.sh"
