#!/usr/bin/env bash
# "make check" on Debian's newest backported QEMU, in a clone of the last commit.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

cache='' mirror='' security_mirror='' qemu_cc=''
# shellcheck source=/dev/null
. "$build/config.sh"

configure_clone() {
    git clone -q "file://$top" clone &&
        clone/configure --qemu latest --cache-dir "$cache" --cc "$qemu_cc" \
            ${mirror:+--mirror "$mirror"} ${security_mirror:+--security-mirror "$security_mirror"}
}

make_clone() {
    make -C clone "$1" > "$1.log" 2>&1 || { tail -n 60 "$1.log" && return 1; }
}

check "a clone is configured for it" configure_clone
check "it builds" make_clone check-needs
check "its emulator is not 10.0" omits 'version 10\.0' clone/build/bin/qemu-system-aarch64 --version
check "its tests pass" make_clone check
finish
