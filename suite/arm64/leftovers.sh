#!/usr/bin/env bash
# Leftovers in the registers of ETMv4, funnels, TMCs and a CATU.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=suite/lib/leftovers.sh
. "$(dirname "$0")/../lib/leftovers.sh"

guest_programs arm64 walk poke
walk_range > range

start_session() {
    sysfs_start "$1" 1 "$2"
}

on_juno() {
    twice to-etf tmc_etf0
    twice to-etr tmc_etr0
}

on_n1() {
    put catu tmc_etr0/buf_mode_preferred
    twice translated tmc_etr0
    put flat tmc_etr0/buf_mode_preferred
    twice flat tmc_etr0
}

plan to-etf etm4@22140000 funnel@220c0000 etb@20010000
plan to-etr etf@20010000 etr@20070000
plan translated etr-600@20010000 catu@20020000
plan flat etr-600@20010000 catu-passing@20020000

options=(--cpus 2 --append iomem=relaxed)
check "juno: the guest records" \
    in_guest on_juno --board "$build/boards/juno-el2.dtb" "${options[@]}"
check "juno: no driver warns" no_kernel_warning
check "n1: the guest records" in_guest on_n1 --board n1 "${options[@]}" "${no_cma[@]}"
check "n1: no driver warns" no_kernel_warning
for name in to-etf to-etr translated flat; do
    judge $name
    for session in $name-{a,b}; do
        check "$session: the trace is exact" decodes_exactly "$session"
    done
done
finish
