# Settings and helpers for the set-up scripts. Source it from bash.
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# shellcheck disable=SC2034  # The variables are for the scripts that source it.

set -euo pipefail
shopt -s inherit_errexit

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
build=$top/build

cache='' mirror='' security_mirror='' qemu=stable qemu_src='' qemu_cc='' qemu_options=()
[ -f "$build/config.sh" ] || "$top/configure" >&2
# shellcheck source=/dev/null
. "$build/config.sh"

say() {
    echo "==> $*" >&2
}

die() {
    echo "error: $*" >&2
    exit 1
}

# cached NAME COMMAND...
# Make sure that the folder $cache/NAME exists, by running "COMMAND... FOLDER"
# to fill it. The folder appears whole or not at all, and a second caller waits
# for the first.
cached() {
    local dir=$cache/$1
    shift
    [ ! -d "$dir" ] || return 0
    mkdir -p "$(dirname "$dir")"
    (
        flock 9
        [ ! -d "$dir" ] || exit 0
        rm -rf "$dir.partial"
        mkdir "$dir.partial"
        "$@" "$dir.partial"
        mv "$dir.partial" "$dir"
    ) 9> "$dir.lock"
}

# update_file SOURCE DEST
# Copy only on a change, to spare rebuilds, and by renaming, to spare a running
# program.
update_file() {
    if ! cmp -s "$1" "$2"; then
        mkdir -p "$(dirname "$2")"
        cp "$1" "$2.new"
        mv "$2.new" "$2"
    fi
}
