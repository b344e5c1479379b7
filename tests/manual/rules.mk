# The manual's examples, run as they are written.
# SPDX-License-Identifier: GPL-2.0-or-later

SLOW_TESTS += tests/manual/examples-test.sh
