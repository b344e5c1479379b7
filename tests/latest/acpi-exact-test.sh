#!/usr/bin/env bash
# tests/acpi/exact-test.sh, on the newest Linux and perf.
# SPDX-License-Identifier: GPL-2.0-or-later

TRACEBED_KERNEL_ARM64=latest exec "$(dirname "$0")/../acpi/exact-test.sh"
