#!/usr/bin/env bash
# Each 64-bit board under ACPI, and one with every kind of component.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=tests/acpi/boards.sh
. "$(dirname "$0")/boards.sh"

test_acpi juno 7
test_acpi n1 0
test_acpi n2 0
test_acpi v9 0 --cpus 1
test_tables describe_graph "$build/tests/boards/components.dtb" 4
test_acpi juno-gated 2 --cpus 1
check "one warning is of the clocks" equal "$(grep -c 'ACPI.*clock gates' warnings)" 1
test_acpi juno-panic 2 --cpus 1
check "one warning is of each sink's reserved memory" \
    equal "$(sed -n 's/.*ACPI.*reserved memory of .*\.//p' warnings | sort | xargs)" 'etf etr'
finish
