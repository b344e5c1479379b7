#!/usr/bin/env bash
# The code that decodes is the code that ran, whatever became of it and of its recording
# while the guest ran; and "tracebed perf" gets round what stock perf cannot read.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=tests/guest/command-checks.sh
. "$(dirname "$0")/command-checks.sh"

# compile OUTPUT NAME NOPS [GCC-OPTION...]: NAME runs 1 + 1000 * (NOPS + 2) + 3 instructions.
compile() {
    aarch64-linux-gnu-gcc -nostdlib -static -x assembler -e "$2" -o "$1" "${@:4}" - <<END
        .globl $2; .type $2, %function
$2:     mov x19, 1000
1:      .rept $3; nop; .endr
        subs x19, x19, 1
        b.ne 1b
        mov x0, 0; mov x8, 93; svc 0
        .size $2, . - $2
END
}

# counts 'COUNT NAME...' PERF-SCRIPT-OPTION...
counts() {
    tracebed perf script --itrace=i1i -F ip,sym "${@:2}" > out 2> err &&
        equal "$(grep -woE 'first|second' out | sort | uniq -c | xargs)" "$1" &&
        equal "$(grep -cE 'warning|timestamps' err)" 0
}

trace() {
    perf record -q -e cs_etm//u -o "$@"
}

change_programs() {
    cp first program
    trace rewritten.data sh -c './program; cp second program; ./program'
    trace older.data ./program
    cp bare-first next && mv next program
    trace newer.data ./program
    trace bare.data sh -c './program; cp bare-second program; ./program'
    cp first removed && trace removed.data ./removed && rm removed
    cp second /tmp/removed && trace tmp.data /tmp/removed && rm /tmp/removed
    cp first copy && trace copies.data sh -c './first; ./copy'
    trace private.data private/secret
    perf record -q -e cs_etm//k --per-thread -m ,64K -o kernel.data ./first
    perf record -q -e cpu-clock:u -c 100000 -o jit.data ./jit
}

# No program in it is a module.
mkdir j.kowalski && cd j.kowalski || exit
mkdir -m 700 private
compile first first 3
compile second second 5
compile bare-first first 3 -Wl,--build-id=none
compile bare-second second 5 -Wl,--build-id=none
cp first private/secret
guest_programs arm64 walk
cp "$build/guest/arm64/tests/guest/programs/jit" . || exit
check "the guest records" in_guest change_programs --cpus 1
rm program copy
check "a program that is rewritten as it is recorded" counts '5004 first 7004 second' -i rewritten.data
check "... also with no build ID" counts '5004 first 7004 second' -i bare.data
check "one that is replaced between recordings" counts '7004 second' -i older.data
check "... and its successor" counts '5004 first' -i newer.data
check "one that is removed" counts '5004 first' -i removed.data
check "... from the guest's /tmp" counts '7004 second' -i tmp.data
tracebed profile --for bolt --counts -i copies.data first 2> err
check "a profile counts a program under each of its paths" contains first.counts '^B .* 1998 0$'
check "no one else can read a copy" finds_none .tracebed -path '*/tracebed-*' \
    ! -type l -perm /077
tracebed perf script -i jit.data -F ip,sym,dso > out
check "a JIT's map names its code" contains out ' made at run time \(.*JIT'
tracebed perf script -i kernel.data --itrace=b -F ip,sym > out 2> err
check "a kernel at EL1 decodes with no context IDs" contains out ' do_exit$'
tracebed perf annotate -i kernel.data --stdio --itrace=i10i > out 2> err
check "... and is annotated" contains out '^ +[0-9.]+ +: +ffff[0-9a-f]+:.*ldr'

# elsewhere FOLDER SCRIPT: it records, and the program is rebuilt. "stdout" has its output.
elsewhere() {
    mkdir "$scratch/$1" && cd "$scratch/$1" && cp ../j.kowalski/first program &&
        tracebed run --cpus 1 --timeout "$guest_timeout" -- sh -ec "$2" > stdout &&
        cp ../j.kowalski/second program
}

record='perf record -q -e cs_etm//u'
check "a recording is compressed in the guest" elsewhere packed "$record ./program; xz -1 perf.data"
check "... and decodes as it is" counts '5004 first' -i perf.data.xz
mkdir .tracebed/tracebed-20200101-000000-0000000{0,1}.partial
check "prune keeps its code, and that of a run that goes on" equal \
    "$(flock -s .tracebed/*1.partial tracebed prune)" 'Removed 1 boots, and kept 1.'
check "one leaves through stdout" elsewhere piped "$record -o - ./program"
check "... and decodes from a file" counts '5004 first' -i stdout
check "... or a pipe" counts '5004 first' < <(cat stdout)
head -c -20 stdout > cut.data
tracebed flame -i cut.data 2> err
check "... but says if it is cut short" contains err 'cut.data is cut short or damaged'
check "one is made in /tmp, and leaves compressed" \
    elsewhere both "$record -o /tmp/data ./program; gzip < /tmp/data"
check "... and decodes" counts '5004 first' -i - < stdout
check "one is followed by a panic" \
    eval "! elsewhere panic '$record ./program; echo c > /proc/sysrq-trigger' 2> err"
cp "$scratch/j.kowalski/second" "$scratch/panic/program" && cd "$scratch/panic" || exit
tracebed perf script --itrace=i1i -F ip,sym > out 2> err
check "... and its program is kept" equal "$(grep -cw first out)" 5004

cd "$scratch/j.kowalski" || exit
check "one beside the working directory fails the run" fails 125 'recording .*/lost is lost' \
    tracebed run --cpus 1 --timeout "$guest_timeout" -- perf record -q -o ../lost true

move_between_trbes() {
    taskset -c 0 perf record -q -e cs_etm//u --per-thread -o moved.data ./walk 1 2 500 0 1 > steps
    perf record -q -e cpu-clock:u -c 100000 -o before.data ./jit
    cp walk jit
}
check "a thread moves between TRBEs" in_guest move_between_trbes --board n2 --cpus 2
tracebed perf script -i moved.data --itrace=b -F ip,sym > out 2> err
check "... and decodes" equal "$(sed -n 's/.* step_//p' out | tr -d '\n')" "$(< steps)"
tracebed perf diff jit.data before.data > out 2> err
check "perf diff has the code of both its inputs" contains out '^ +[0-9.]+% .* made at run time'

for command in stat list 'sched record' 'mem record' 'script record' 'kvm top'; do
    # shellcheck disable=SC2086  # One or two words.
    check "perf $command belongs in the guest" refused "'perf .*' belongs in the guest" perf $command
done
tracebed perf script report stackcollapse -i newer.data > out 2> err
check "perf's own scripts find the code too" contains out '^program 1000$'

finish
