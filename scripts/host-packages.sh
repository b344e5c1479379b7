#!/usr/bin/env bash
# Install whichever of the named Debian packages this machine lacks.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"

command -v dpkg-query > /dev/null ||
    die "the set-up needs Debian 12 or 13, or a container of either"

# One apt at a time, also under make -j.
mkdir -p "$cache"
exec 9> "$cache/host-packages.lock"
flock 9

# Provided names count: on an arm64 host, gcc provides gcc-aarch64-linux-gnu.
# shellcheck disable=SC2016  # The dollars are dpkg's.
installed=$(dpkg-query -W -f '${db:Status-Status} ${Package} ${Provides}\n' |
    sed -n 's/^installed //p' | tr -s ', ' '\n')
missing=()
for package in "$@"; do
    grep -qxF "$package" <<< "$installed" || missing+=("$package")
done
[ ${#missing[@]} -gt 0 ] || exit 0

as_root=()
if [ "$(id -u)" -ne 0 ]; then
    command -v sudo > /dev/null ||
        die "there is no sudo; as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
fi

say "Installing host packages${as_root:+ with sudo}: ${missing[*]}"
# One dead third-party source fails the update, and need not stop us.
"${as_root[@]}" apt-get -qq update || true
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get -q -y --no-install-recommends install "${missing[@]}" ||
    die "cannot install these host packages: ${missing[*]}"
