#!/usr/bin/env bash
# Saved boots of a user's kernel: edited modules, runs at once, and bugs at boot.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=tests/linux/saved-boot-checks.sh
. "$(dirname "$0")/saved-boot-checks.sh"

built=${KERNEL_TREE:-$("$top/tests/coverage/kernel.sh" juno)} || exit
mkdir tree
(cd "$built" && find . -name '*.ko' -exec cp --parents -t "$scratch/tree" .config \
    modules.{order,builtin*} include/config/kernel.release arch/arm64/boot/Image {} +)
run+=(--kernel tree)

# report FILE [OPTION...]: of the boot, and of what the TMC's driver calls itself.
report() {
    "${run[@]}" "${@:2}" -- bash -ec "$(declare -f boot_times); boot_times
        ls /sys/bus/amba/drivers; modinfo -n coresight-tmc" > "$1"
}

report one &
check "of two first runs at once, one succeeds" report two
wait $!
check "... and so does the other" equal $? 0
boot=$(saved_boots)
check "... and they leave one boot" equal "$(ls "$saved")" "${boot% *}"
check "the module is as it was built" contains one '^coresight-tmc$'

LC_ALL=C sed -i 's/\x00coresight-tmc\x00/\x00coresight-new\x00/' \
    tree/drivers/hwtracing/coresight/coresight-tmc.ko
check "a run with an edited module" report edited
check "... has the edit" contains edited '^coresight-new$'
check "... and the same boot" contains <(cat one two) "^$(head -n 1 edited)"
check "... which is not saved again" equal "$(saved_boots)" "$boot"
check "a fresh boot" report fresh --fresh-boot
check "... is another" omits "^$(head -n 1 fresh)" cat one two
check "... with the same result" cmp <(tail -n +2 edited) <(tail -n +2 fresh)

printf changed >> tree/arch/arm64/boot/Image
check "a run with a changed image" report changed
check "... saves a second boot" equal "$(saved_boots | wc -l)" 2

# The kernel prints its command line, and so this, as if it were a report.
boots=$(saved_boots)
for time in first second; do
    check "--strict sees a warning at boot the $time time" fails 122 'WARNING: at boot' \
        "${run[@]}" --strict --append $'loglevel=7 x="\nWARNING: at boot"' -- true
done
check "... and such a boot is not saved" equal "$(saved_boots)" "$boots"

mv cache full-cache
touch cache
check "a run needs no cache that it can write" report uncached
check "... for the same result" cmp <(tail -n +2 edited) <(tail -n +2 uncached)

finish
