# The boards under UEFI and ACPI.
# SPDX-License-Identifier: GPL-2.0-or-later

CHECK_PACKAGES += acpica-tools
TESTS += tests/acpi/short-test.sh
SLOW_TESTS += tests/acpi/boards-test.sh tests/acpi/exact-test.sh
