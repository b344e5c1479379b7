#!/usr/bin/env bash
# "tracebed perf": finding a recording's guest and boot, and pruning old boots.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=suite/lib/guest.sh
. "$(dirname "$0")/../../suite/lib/guest.sh"

# header HOSTNAME MACHINE: the start of a recording in perf's pipe form.
header() {
    perl -e 'print pack "a8 Q<", "PERFILE2", 16;
        print pack "L< S< S< Q< L< a68", 80, 0, 88, $_, 68, shift for 3, 6' "$@"
}

old_boot() {
    printf 'tracebed-202001%02d-000000-00000000' "$1"
}

for day in {1..12}; do
    mkdir -p ".tracebed/$(old_boot "$day")"
done
mkdir -p .tracebed/notes deep/down
header "$(old_boot 3)" aarch64 > .tracebed/notes/unseen
ln -s .tracebed/notes/unseen linked
header "$(old_boot 2)" aarch64 > deep/down/old

record() {
    local options=(-e cs_etm/contextid=1/ --per-thread -m ',8M')
    perf record -o deep/file.data "${options[@]}" date
    perf record -o anonymous.data -B "${options[@]}" date
    # perf 6.12 cannot read trace back from a pipe.
    perf record -o - -e cpu-clock ls > piped.data
    perf record -o folder.data --kcore "${options[@]}" true
}

# shows REGEX PERF-SCRIPT-OPTION...
shows() {
    tracebed perf script --itrace=b -F ip,sym,dso "${@:2}" > out && contains out "$1"
}

check "the guest records" in_guest record --cpus 1
check "a driver's code decodes" shows ' etm_event_stop ' -i deep/file.data
check "the image's programs decode" contains out ' __libc_start_main.*/libc.so.6'
check "the vDSO decodes" contains out ' __kernel_clock_gettime .*vdso'
cp anonymous.data before
check "... also with no build IDs in the header" \
    shows ' __kernel_clock_gettime .*vdso' -ianonymous.data
check "... which the file does not gain" cmp before anonymous.data
for option in -ideep/file.data --input=deep/file.data '--input deep/file.data' \
    '-fi deep/file.data'; do
    # shellcheck disable=SC2086  # One or two words.
    check "'$option' names the recording" shows ' el0_svc ' $option
done
check "a recording in the pipe form has its kernel" \
    shows ' [a-z_]+ \(\[kernel.kallsyms\]\)' -i piped.data
check "so has one in the folder form" shows ' el0_svc ' -i folder.data

check "no run removes a boot" equal "$(find .tracebed -name 'tracebed-2020*' | wc -l)" 12
check "prune does" equal "$(tracebed prune)" 'Removed 10 boots, and kept 3.'
check "... but for one that a recording names" test -d ".tracebed/$(old_boot 2)"
check "... or one behind a link" test -d ".tracebed/$(old_boot 3)"
check "... and whatever else is there" test -d .tracebed/notes

mv deep/file.data renamed
check "a renamed recording keeps its kernel" shows ' el0_svc ' -i renamed
rm -r .tracebed
shows ' __libc_start_main' -i renamed 2> err
check "user space decodes without the boot's code" equal $? 0
check "... with a warning" contains err "kernel's part of renamed will not decode"

tracebed perf --board tc2 report -i renamed 2> err
check "the wrong board is refused" contains err "on arm64, but the board 'tc2' is armhf"
header workstation x86_64 > foreign
tracebed perf report -i foreign 2> err
check "so is the host's own recording" contains err "recorded on x86_64, not in a guest"

# shellcheck disable=SC2016  # The program expands it.
printf '#!/bin/sh\necho "mine: ${PERF_EXEC_PATH-} $3 $4"\n' > 'my perf'
chmod +x 'my perf'
check "the user's own perf gets the guest's files, and none of ours" \
    equal "$(tracebed perf --perf 'my perf' report -i renamed)" 'mine:  report --symfs'
tracebed perf --perf renamed report 2> err
check "... and must be a program" contains err "takes the path of a program, or latest"
# shellcheck disable=SC2016  # The program expands it.
printf '#!/bin/sh\necho "$*"\n' > parrot
chmod +x parrot
check "perf diff takes no option's value for a recording" \
    contains <(tracebed perf --perf ./parrot diff -d renamed) ' perf.data.old perf.data -d renamed$'
check "--version is perf's" contains <(tracebed perf --version) '^perf version 6\.12'

# Each word of the header in turn is made huge. perf itself reads none of it.
survives_damage() {
    for ((offset = 8; offset < 104; offset += 8)); do
        cp renamed perf.data
        printf '\xf0\xff\xff\xff\xff\xff\xff\xff' |
            dd of=perf.data bs=1 seek=$offset conv=notrunc status=none
        timeout 60 tracebed perf version > answer 2>&1
        [[ $? == @(0|125) ]] && contains answer '^(perf version|tracebed: )' || return
    done
}
check "a damaged header does no harm" survives_damage

finish
