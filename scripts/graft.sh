#!/usr/bin/env bash
# usage: graft.sh [--stock]
# Make build/qemu-src: a copy of QEMU with our folders linked in and the hook
# patches applied. Only files whose content changes are touched. --stock makes
# build/stock/qemu-src, which gets only the lists of QEMU's own devices.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"

pristine=$("$top/scripts/qemu-source.sh")
[ "${1-}" != --stock ] || build=$build/stock
tree=$build/qemu-src

# Our path, and its place in QEMU's tree.
links='
hw/coresight        hw/coresight
hw/coresight/coresight.json qapi/coresight.json
hw/imc              hw/imc
target-arm          target/arm/hwtrace
target-ppc          target/ppc/imc
tests/qtest         tests/qtest/tracebed
configs/aarch64.mak configs/devices/aarch64-softmmu/tracebed.mak
configs/ppc64.mak   configs/devices/ppc64-softmmu/tracebed.mak
'

origin="$pristine $(cat "$pristine/VERSION")"
if [ "$(cat "$tree/.origin" 2> /dev/null)" != "$origin" ]; then
    say "Copying QEMU's source"
    rm -rf "$tree" "$build/qemu-build"
    mkdir -p "$tree"
    tar -C "$pristine" -c --anchored --exclude={./.git,./.pc,./build,./roms} . |
        tar -C "$tree" -x --no-same-owner
    chmod -R u+w "$tree"
    : > "$tree/.patched"
    echo "$origin" > "$tree/.origin"
fi

if [ "${1-}" = --stock ]; then
    for target in aarch64 ppc64; do
        grep -vE 'CORESIGHT|IMC' "$top/configs/$target.mak" > "$tree/.devices"
        update_file "$tree/.devices" \
            "$tree/configs/devices/$target-softmmu/tracebed.mak"
    done
    exit
fi

while read -r ours theirs; do
    [ -z "$ours" ] || [ "$(readlink "$tree/$theirs")" = "$top/$ours" ] ||
        ln -sfn "$top/$ours" "$tree/$theirs"
done <<< "$links"

# Leave edits made for scripts/refresh-patch.sh alone until a patch changes.
checksum=$(cat "$top"/patches/*.patch | sha256sum)
[ "$(cat "$tree/.patches" 2> /dev/null)" != "$checksum" ] || exit 0

say "Applying the hook patches"
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
# A file that no patch names any longer goes back to its original.
sed -n 's|^+++ b/||p' "$top"/patches/*.patch | sort -u - "$tree/.patched" \
    > "$stage/files"
(cd "$pristine" && xargs cp --no-preserve=mode --parents -t "$stage") \
    < "$stage/files"
for patch in "$top"/patches/*.patch; do
    patch -s -p1 -d "$stage" < "$patch" ||
        die "${patch#"$top/"} does not apply to the QEMU in $pristine"
done
cp "$stage/files" "$tree/.patched"
while read -r file; do
    update_file "$stage/$file" "$tree/$file"
done < "$stage/files"
echo "$checksum" > "$tree/.patches"
