# The emulators, as other tools start them.
# SPDX-License-Identifier: GPL-2.0-or-later

CHECK_PACKAGES += e2fsprogs file openssh-client python3-argcomplete \
	python3-requests qemu-utils
TESTS += tests/other-tools/emulators-test.sh
SLOW_TESTS += tests/other-tools/disk-test.sh tests/other-tools/virtme-ng-test.sh
