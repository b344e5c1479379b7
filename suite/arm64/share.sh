#!/usr/bin/env bash
# The shared folder: perf can record into it, no write is lost to a stat(), and
# each side sees what the other does, and each one's locks.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=suite/lib/guest.sh
. "$(dirname "$0")/../lib/guest.sh"

use_the_share() {
    perf record -q -e cpu-clock -c 100000 -o ring.data seq 50000 > /dev/null
    perf script -i ring.data -F comm > commands

    : > written
    : > appended
    perl -e 'stat "written", stat "appended" while 1' &
    perl -e 'open F, ">written"; syswrite F, "$_\n" for 1 .. 3000;
        for (1 .. 3000) { open A, ">>appended"; print A "$_\n"; close A }'
    kill $!

    seq 100000 > /tmp/original
    chmod a-w /tmp/original
    cp /tmp/original read-only

    cat replaced > seen
    exec 3< grown 4> open
    cat <&3 >> seen
    echo 'not closed' >&4
    await answer yes
    cat replaced - <&3 >> seen
    stat -c %s replaced grown >> seen
}

use_names() {
    umask 0
    mkdir -p tree/empty many
    echo text > tree/file
    ln tree/file tree/hard
    ln -s ../../../../../etc/hostname tree/outward
    mkfifo tree/fifo
    touch -d @1000000000.5 tree/file
    truncate -s 1G tree/sparse
    rmdir tree/empty
    (cd many && seq -f %0100g 1000 | xargs touch && find . -type f | wc -l > ../count)
    mknod tree/device c 1 3 2> refusal || true
}

use_a_program() {
    cp /usr/bin/perl running
    # shellcheck disable=SC2016  # perl expands it.
    ./running -e 'chmod 0700, "running"; print open(F, ">>", "running") ? "writable" : $!' > busy
}

use_locks() {
    flock -n held true || echo $? >> refusals
    flock -w 0.1 held true || echo $? >> refusals
    timeout -s KILL 0.1 flock held true || echo $? >> refusals
    exec 5> ours
    flock 5
    echo locked > state
    flock held echo granted >> refusals
}

use_everything() {
    use_the_share
    use_names
    use_a_program
    use_locks
}

echo short > replaced
echo first > grown
exec 9> held
flock 9
{
    await open 'not closed' && echo 'much longer' > replaced && echo second >> grown
    echo yes > answer
    await state locked && { flock -n ours true; echo $? > ours-status; }
    flock -u 9
} &
check "the guest runs" in_guest use_everything --cpus 2
kill $! 2> /dev/null

check "perf's ring reaches its file" contains commands '^ *seq *$'
check "a file is whole, though stat() races with its writes" cmp written <(seq 3000)
check "so is one that is appended to" cmp appended <(seq 3000)
check "so is one that is created read-only" cmp read-only <(seq 100000)
check "an open file's writes reach the host, and the host's reach the guest" \
    equal "$(paste -sd, seen)" 'short,first,much longer,second,12,13'
check "a lock of the host's refuses, times out, lets a kill through and comes free" \
    equal "$(xargs < refusals)" '1 1 137 granted'
check "one of the guest's holds the host off" equal "$(< ours-status)" 1
check "names, modes and times arrive as they were made" equal \
    "$(cd tree && stat -c '%n %F %a %h' -- * | paste -sd,) $(stat -c %.1Y tree/hard)" \
    'fifo fifo 666 1,file regular file 666 2,hard regular file 666 2,outward symbolic link 777 1,sparse regular file 666 1 1000000000.5'
check "a program that runs is the same file after a chmod" contains busy 'Text file busy'
check "a long folder is listed whole" equal "$(< count)" 1000
check "the guest can make no device on the host" contains refusal 'not permitted'
check "the kernel does not complain" no_kernel_warning

finish
