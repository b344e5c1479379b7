#!/usr/bin/env bash
# The sysfs files of ETE and TRBE.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=tests/linux/sysfs.sh
. "$(dirname "$0")/sysfs.sh"

sweep_board n2 etm4 ete
finish
