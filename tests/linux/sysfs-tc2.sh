#!/usr/bin/env bash
# The sysfs files of PTM, ETMv3.5 and ETB.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=tests/linux/sysfs.sh
. "$(dirname "$0")/sysfs.sh"

sweep_board tc2 etm3
finish
