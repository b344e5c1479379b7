#!/usr/bin/env bash
# usage: kernel.sh BOARD
# Build a small kernel for a board, from Debian's source and "tracebed kconfig",
# with gcov on the trace drivers, and print the path of its tree. JOBS is the
# number of compilers to run at once.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=scripts/debian.sh
. "$(dirname "$0")/../../scripts/debian.sh"

board=$1
source=$cache/linux-6.12
guest=$("$build/bin/tracebed" boards | awk -v name="$board" '$1 == name { print $2 }')
tree=$source-$guest

case $guest in
arm64) arch=arm64 triple=aarch64-linux-gnu goals=(Image modules) ;;
armhf) arch=arm triple=arm-linux-gnueabihf goals=(zImage modules) ;;
ppc64el) arch=powerpc triple=powerpc64le-linux-gnu goals=(vmlinux modules) ;;
*) die "unknown board '$board'; see 'tracebed boards'" ;;
esac

unpack_source() {
    use_debian trixie amd64
    mkdir "$1/package"
    unpack_package linux-source-6.12 "$1/package"
    tar -xf "$1/package/usr/src/linux-source-6.12.tar.xz" -C "$1" \
        --strip-components=1 --no-same-owner
    rm -r "$1/package"
}

# Kbuild takes a gcov switch for each object, so the source stays as it is.
kbuild() {
    local file profiled=()
    for file in "$source"/drivers/hwtracing/coresight/*.c imc-pmu.c; do
        profiled+=("GCOV_PROFILE_$(basename "$file" .c).o=y")
    done
    MAKEFLAGS='' nice -n 10 make -s -j "${JOBS:-$(nproc)}" -C "$source" O="$tree" \
        ARCH=$arch CROSS_COMPILE=$triple- "${profiled[@]}" "$@" >&2
}

cached linux-6.12 unpack_source
mkdir -p "$tree"
exec 9> "$tree.lock"
flock 9

say "Building the $guest kernel in $tree"
"$build/bin/tracebed" kconfig --board "$board" |
    cat - "$top/tests/coverage/small.config" > "$tree/wanted.config"
kbuild KCONFIG_ALLCONFIG="$tree/wanted.config" allnoconfig
kbuild "${goals[@]}"
echo "$tree"
