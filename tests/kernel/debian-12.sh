#!/usr/bin/env bash
# Print the path of Debian 12's stock arm64 kernel, unpacked for --kernel.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=scripts/debian.sh
. "$(dirname "$0")/../../scripts/debian.sh"

unpack() {
    local package
    use_debian bookworm arm64
    for package in $(debian apt-cache pkgnames linux-image-6.1. |
        grep -E '^linux-image-6\.1\.0-[0-9]+-arm64$' | sort -rV); do
        if download_package "$package" "$1"; then
            unpack_downloads "$1"
            PATH=$PATH:/usr/sbin:/sbin depmod -b "$1" "${package#linux-image-}"
            return
        fi
    done
    die "no package linux-image-6.1.0-*-arm64 could be downloaded"
}

cached linux-6.1-debian-arm64 unpack >&2
echo "$cache/linux-6.1-debian-arm64"
