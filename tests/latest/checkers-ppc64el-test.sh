#!/usr/bin/env bash
# The ppc64el guest's tests under KASAN and lockdep.
# SPDX-License-Identifier: GPL-2.0-or-later
exec "$(dirname "$0")/checkers.sh" power10
