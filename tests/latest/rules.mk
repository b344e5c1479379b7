# "make check-latest": the tests, on Debian's newest backported Linux, perf and QEMU.
# SPDX-License-Identifier: GPL-2.0-or-later

TESTS += tests/latest/short-test.sh
# The shortest come last, so that no core idles for long.
LATEST_TESTS := $(addprefix tests/latest/,qemu-test.sh checkers-arm64-test.sh \
	perf-tests-n2.sh checkers-ppc64el-test.sh own-kernel-test.sh \
	packages-test.sh suite-arm64-test.sh perf-tests-juno.sh \
	acpi-boards-test.sh acpi-exact-test.sh profiling-test.sh \
	suite-ppc64el-test.sh boards-test.sh vendor-test.sh suite-armhf-test.sh)

.PHONY: check-latest
check-latest: check-needs
	@scripts/host-packages.sh debhelper rsync
	@bash -c '. scripts/debian.sh && say "latest is Linux $$(latest_version 0)"'
	@tests/run.sh --jobs $$(nproc) $(LATEST_TESTS)
