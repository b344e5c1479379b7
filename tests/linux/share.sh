#!/usr/bin/env bash
# The shared folder: perf can record into it, no write is lost to a stat(), and
# each side sees what the other does. Newer kernels mount it in another way.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=tests/linux/guest.sh
. "$(dirname "$0")/guest.sh"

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

echo short > replaced
echo first > grown
{
    await open 'not closed' && echo 'much longer' > replaced && echo second >> grown
    echo yes > answer
} &
check "the guest runs" in_guest use_the_share --cpus 2
kill $! 2> /dev/null

check "perf's ring reaches its file" contains commands '^ *seq *$'
check "a file is whole, though stat() races with its writes" cmp written <(seq 3000)
check "so is one that is appended to" cmp appended <(seq 3000)
check "so is one that is created read-only" cmp read-only <(seq 100000)
check "an open file's writes reach the host, and the host's reach the guest" \
    equal "$(paste -sd, seen)" 'short,first,much longer,second,12,13'
check "the kernel does not complain" no_kernel_warning

finish
