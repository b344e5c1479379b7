#!/usr/bin/env bash
# usage: refresh-patch.sh PATCH [QEMU-FILE...]
# Rewrite PATCH from the edits in build/qemu-src, for the files that it already
# covers and those named. Its opening text is kept. A file of QEMU's belongs to
# one patch only.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"

[ $# -ge 1 ] || die "usage: $0 PATCH [QEMU-FILE...]"
patch=$1
shift
[ -f "$patch" ] || die "create $patch first, with a line on what it hooks"
pristine=$("$top/scripts/qemu-source.sh")

files=$({ sed -n 's|^+++ b/||p' "$patch"; printf '%s\n' "$@"; } |
    LC_ALL=C sort -u)
for file in $files; do
    [ -f "$pristine/$file" ] || die "QEMU has no file $file"
    for other in "$top"/patches/*.patch; do
        if [ ! "$other" -ef "$patch" ] && grep -qxF "+++ b/$file" "$other"; then
            die "$file belongs to $other"
        fi
    done
done

{
    sed '/^--- a\//,$d' "$patch"
    for file in $files; do
        diff -up --label "a/$file" --label "b/$file" \
            "$pristine/$file" "$build/qemu-src/$file" || [ $? -eq 1 ]
    done
} > "$patch.new"
mv "$patch.new" "$patch"
