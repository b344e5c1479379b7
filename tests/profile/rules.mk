# Profiles for BOLT, LLVM and GCC.
# SPDX-License-Identifier: GPL-2.0-or-later

CHECK_PACKAGES += autofdo bolt-19 llvm-19
TESTS += tests/profile/program-test.sh
SLOW_TESTS += tests/profile/kernel-test.sh
