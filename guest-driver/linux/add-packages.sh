#!/usr/bin/env bash
# usage: add-packages.sh ARCH IMAGE PACKAGE...
# Print the path of a copy of IMAGE/root that also has these Debian packages and
# all that they depend on, making it first if the cache lacks it.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=scripts/debian.sh
. "$(dirname "$0")/../../scripts/debian.sh"

arch=$1
image=$(readlink -f "$2")
mapfile -t packages < <(printf '%s\n' "${@:3}" | sort -u)

userland_suites=(trixie)
# shellcheck source=/dev/null
. "$top/guest-driver/linux/arch/$arch.sh"

# The image came from whichever suite has its series of the C library.
use_suite_of_image() {
    local suite series
    series=$(sed -n 's/^libc6 \([0-9.]*\)-.*/\1/p' "$image/root/packages.txt")
    for suite in "${userland_suites[@]}"; do
        use_debian "$suite" "$arch"
        [[ $(debian_versions libc6 Packages) != "$series"-* ]] || return 0
    done
    die "no suite has the guest's C library, $series"
}

make_root() {
    local root=$1 package missing
    exec >&2
    use_suite_of_image
    for package in "${packages[@]}"; do
        # apt would take an unknown name for a pattern.
        debian apt-cache madison "$package" |
            awk -v name="$package" '$1 == name && $NF == "Packages" { found = 1 }
                END { exit !found }' ||
            die "Debian has no package '$package' for $arch"
    done
    missing=$(debian apt-get -qq --simulate install "${packages[@]}" |
        awk 'NR == FNR { has[$1]; next } $1 == "Inst" && !($2 in has) { print $2 }' \
            "$image/root/packages.txt" -)

    # The two share their files, so none may be written in place.
    cp -al "$image/root/." "$root"
    cp --remove-destination "$image/root/packages.txt" "$root"
    for package in $missing; do
        unpack_package "$package" "$root"
    done
}

name=${image##*/}-with-$(echo "${packages[@]}" | sha1sum | cut -c -8)
cached "$name" make_root
echo "$cache/$name"
