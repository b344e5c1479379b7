# The guest's settings for an interactive bash.
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash

PS1='tracebed:\w\$ '
