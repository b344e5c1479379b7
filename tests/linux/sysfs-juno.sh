#!/usr/bin/env bash
# The sysfs files of ETMv4, the STM, cross triggers, links and sinks.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=tests/linux/sysfs.sh
. "$(dirname "$0")/sysfs.sh"

sweep_board juno etm4 etm4-running cti juno
finish
