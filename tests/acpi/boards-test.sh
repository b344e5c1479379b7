#!/usr/bin/env bash
# Each 64-bit board under ACPI, and one with every kind of component.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=tests/acpi/boards.sh
. "$(dirname "$0")/boards.sh"

for board in juno n1 n2 "$build/tests/boards/"{components,all-sinks}.dtb; do
    test_acpi "$board"
done
test_acpi juno-gated --cpus 1
check "one warning is of the clocks" equal "$(grep -c 'ACPI.*clock gates' warnings)" 1
test_acpi juno-panic --cpus 1
check "one warning is of each sink's reserved memory" \
    equal "$(sed -n 's/.*ACPI.*reserved memory of .*\.//p' warnings | sort | xargs)" 'etf etr'
finish
