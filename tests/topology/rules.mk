# Tests of reading boards, ours and the vendors'.
# SPDX-License-Identifier: GPL-2.0-or-later

CHECK_PACKAGES += graphviz

TESTS += $(addprefix tests/topology/,import-test.sh errors-test.sh)
