# Bare-metal tests on Arm: each NAME-test.sh runs programs that are listed here.
# SPDX-License-Identifier: GPL-2.0-or-later

TESTS += $(wildcard tests/baremetal/*-test.sh)

$(call baremetal-program,a64,runtime,tests/baremetal/runtime.c)
$(call baremetal-program,a32,runtime,tests/baremetal/runtime.c)
