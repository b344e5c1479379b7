# Tests that boot Linux on the Arm boards, and the programs that they trace.
# SPDX-License-Identifier: GPL-2.0-or-later

LINUX_TEST_PROGRAMS := $(basename $(wildcard tests/linux/programs/*.c))

CHECK_NEEDS += $(addprefix build/guest/arm64/,$(LINUX_TEST_PROGRAMS)) \
	$(addprefix build/guest/armhf/,$(LINUX_TEST_PROGRAMS))
CHECK_NEEDS += build/tests/linux/no-namespaces
CHECK_PACKAGES += binutils bsdutils libopencsd-bin util-linux

TESTS += $(addprefix tests/linux/,command.sh demo.sh host-perf.sh network.sh \
	recordings.sh)
SLOW_TESTS += $(addprefix tests/linux/,juno.sh non-root.sh sessions.sh share.sh sinks.sh \
	hotplug.sh spe.sh strobing.sh tc2.sh trbe.sh \
	perf-tests-juno.sh perf-tests-n1.sh perf-tests-n2.sh)

build/tests/linux/no-namespaces: tests/linux/no-namespaces.c | build-packages
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(WARNINGS) -o $@ $<

TESTS += tests/linux/saved-boot.sh
SLOW_TESTS += tests/linux/saved-boot-kernel.sh

TESTS += tests/linux/triggers.sh
SLOW_TESTS += $(addprefix tests/linux/,faults.sh every-fault.sh strict.sh known.sh reboots.sh \
	panic.sh sysfs-juno.sh sysfs-n2.sh sysfs-tc2.sh hotplug-n2.sh \
	power.sh clocks.sh corners.sh errata.sh leftovers-test.sh leftovers-tc2-test.sh \
	soak.sh cold-cache.sh exact-n1-test.sh exact-n2-test.sh exact-tc2-test.sh \
	many-cpus.sh)
