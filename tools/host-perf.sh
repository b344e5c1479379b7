#!/usr/bin/env bash
# Print the path of Debian 13's perf for this machine, unpacked with its
# libraries, getting it if need be. Debian 12's own is older than the guest's.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=scripts/debian.sh
. "$(dirname "$0")/../scripts/debian.sh"

unpack_perf() {
    local root=$1 loader
    exec >&2
    say "Getting perf for the host"
    use_debian trixie "$(dpkg --print-architecture)"
    download_system "$root" linux-perf ||
        die "the host's perf could not be downloaded"
    unpack_downloads "$root"
    rm -rf "$root"/usr/share/{doc,info,locale}

    # Names that are the same on every architecture.
    loader=$(cd "$root" && echo usr/lib/*-linux-*/ld-linux*.so.*)
    ln -s "$loader" "$root/loader"
    ln -s "${loader%/*}" "$root/libraries"
}

cached host-perf unpack_perf
echo "$cache/host-perf"
