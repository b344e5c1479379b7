#!/usr/bin/env bash
# usage: initrd.sh FOLDER INIT
# Make FOLDER/initrd, the guest's root, from FOLDER/image, FOLDER/bin and INIT.
# SPDX-License-Identifier: GPL-2.0-or-later
set -euo pipefail

folder=$1 init=$2
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT

mkdir -p "$root"/{root,run,tracebed,var/tmp} "$folder/bin"
cp -r "$(dirname "$0")/etc" "$root"
cp "$init" "$root/init"
cp -r "$folder/image/boot" "$root/tracebed/modules"
cp -r "$folder/bin" "$root/tracebed"
for name in bin sbin lib lib64; do
    ln -s "usr/$name" "$root/$name"
done
chmod -R a+rX "$root"

(cd "$root" && find . | sort | cpio --quiet -o -H newc -R 0:0) > "$folder/initrd.new"
mv "$folder/initrd.new" "$folder/initrd"
