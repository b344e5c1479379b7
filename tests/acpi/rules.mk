# The boards under UEFI and ACPI.
# SPDX-License-Identifier: GPL-2.0-or-later

CHECK_PACKAGES += acpica-tools
TESTS += tests/acpi/short-test.sh
SLOW_TESTS += $(addprefix tests/acpi/,boards-test.sh emulator-test.sh exact-test.sh)
