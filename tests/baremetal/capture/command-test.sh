#!/usr/bin/env bash
# "tracebed run --firmware" as a command: output, status, signals and refusals.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=tests/baremetal/capture/capture.sh
. "$(dirname "$0")/capture.sh"

# refuses REGEX COMMAND...
refuses() {
    exits 125 "${@:2}" && contains err "$1"
}

check "the exit status is the program's" exits 7 firmware juno -- exit 7 a,b
check "and so is the output, in order" equal "$(cat out err)" "[exit 7 a,b]U"
check "also status 1, on a 32-bit board" exits 1 firmware tc2 -- exit 1

folder='a b,c/ü'
check "a folder may have any name" firmware juno --capture "$folder" --pc-list -- quiet 1
echo mine > "$folder/notes"
before=$(cd "$folder" && cksum -- *)
unchanged() {
    equal "$(cd "$folder" && cksum -- *)" "$before"
}
check "a capture is not overwritten unasked" refuses "give --overwrite" \
    firmware juno --capture "$folder" -- quiet 2
check "it is as it was" unchanged

# To a writer, a limit on file size is a disk that fills up.
with_little_room() {
    (ulimit -f 200 && "$@")
}
check "trace that does not fit is an error" refuses "cannot write the capture" \
    with_little_room firmware juno --capture "$folder" --overwrite -- jumps 5
check "and loses nothing of the old capture" unchanged
check "so is a list that does not fit" refuses "cannot write the capture" \
    with_little_room firmware juno --capture new --pc-list -- quiet 4
check "which leaves no folder" test ! -e new

check "--overwrite replaces a capture" \
    firmware juno --cpus 1 --capture "$folder" --overwrite -- quiet 2
check "all of it, and nothing else" equal "$(cd "$folder" && echo *)" \
    "cpu0.ini memory0.bin memory1.bin notes snapshot.ini symbols.elf trace.bin trace.ini unit0.ini"

# spinner FOLDER [OPTION...]: start a capture that does not end by itself.
spinner() {
    : > spin.out
    tracebed run --firmware "$a64" --timeout 600 --capture "$@" -- spin > spin.out &
    while kill -0 $! && ! grep -q spinning spin.out; do
        sleep 0.1
    done
}
spinner busy
check "two runs cannot capture into one folder" refuses "another run is capturing" \
    firmware juno --capture busy --overwrite -- quiet 1
{ kill -KILL $! && wait $!; } 2> /dev/null
check "a killed run leaves its files" test -e busy/unfinished-*/trace.bin
mkdir busy/unfinished-mine
check "the next run captures there" firmware juno --capture busy -- quiet 1
check "and removes them, but nothing of the user's" \
    equal "$(echo busy/unfinished-*)" busy/unfinished-mine

aarch64-linux-gnu-gcc -static -nostdlib -Wl,-Ttext-segment=0x40200000 -x assembler \
    -o bss.elf - <<< '.globl _start; _start: ldr x0, =0x84000008; hvc 0; .lcomm zero, 8'
check "firmware may have .bss and no .data" tracebed run --timeout 600 --firmware bss.elf

# interrupted SIGNAL FOLDER
interrupted() {
    spinner "$2" --pc-list
    kill "-$1" $!
    wait $!
}
check "a signal ends the run" exits 143 interrupted TERM stopped
check "and completes the capture" agrees stopped 0 40000
# This is the timeout's own signal, with no need to guess how long a start takes.
check "so does a timeout" exits 124 interrupted ALRM late
check "with its cause" contains err "timed out after 600 s"
check "and a whole capture" agrees late 0 40000
check "a timeout comes by itself" exits 124 tracebed run --firmware "$a64" --timeout 1 -- spin

crossed() {
    spinner crossed 2> err
    echo mine > crossed/memory7.bin
    kill -TERM $!
    wait $!
    equal $? 125 && contains err 'gained a memory7.bin during the run'
}
check "a file that appears meanwhile stops the capture from moving in" crossed
check "... and is kept" contains crossed/memory7.bin mine
check "... as is the capture" test -s crossed/unfinished-*/snapshot.ini

run() {
    tracebed run --timeout 60 "$@"
}
head -c 2000 "$a64" > short.elf
aarch64-linux-gnu-objcopy --change-addresses -0x20000000 "$a64" low.elf
check "a missing file" refuses "No such file" run --firmware missing.elf
check "a file that is no ELF" refuses "not an ELF" run --firmware "$top/LICENSE"
check "a truncated file" refuses "is truncated" run --firmware short.elf
check "the wrong word size" refuses "not for .* 64-bit Arm" run --firmware "$a32"
check "an address with no memory" refuses "loads at 0x20.*no memory" \
    run --firmware low.elf
aarch64-linux-gnu-objcopy --change-addresses 0x40000000 "$a64" high.elf
check "... also past --memory" refuses "loads at 0x80.*no memory" \
    run --firmware high.elf --memory 512M
check "a POWER board" refuses "needs an Arm board" \
    run --board power9 --firmware "$a64"
check "an option for Linux" refuses "--append is for Linux" \
    run --firmware "$a64" --append quiet
check "a capture of Linux" refuses "--capture needs --firmware" run --capture c true
check "a list with no capture" refuses "--pc-list needs --capture" \
    run --firmware "$a64" --pc-list
check "an unknown trace option" refuses "no option 'fast'; there are: .*cycacc" \
    run --firmware "$a64" --capture c --trace fast
check "a folder that cannot be made" refuses "Not a directory" \
    run --firmware "$a64" --capture short.elf/c
check "QEMU's failure is not the program's" refuses "QEMU failed" \
    run --firmware "$a64" --capture c --qemu-arg=-device --qemu-arg=nothing
dtc -q -o stm.dtb "$top/dts/test/components.dts"
check "a board with no trace unit" refuses "no trace unit" \
    run --board stm.dtb --firmware "$a64" --capture c
check "none of these leaves a folder" test ! -e c

finish
