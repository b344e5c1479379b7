#!/bin/sh
# tracebed's emulator, under one of QEMU's names and with the trace hardware on.
# SPDX-License-Identifier: GPL-2.0-or-later

self=$(readlink -f "$0")
case $self in
*-ppc64 | *-ppc64le) target=ppc64 ;;
*) target=aarch64 ;;
esac
TRACEBED_HARDWARE=on exec "${self%/*/*}/bin/qemu-system-$target" "$@"
