#!/usr/bin/env bash
# perf's own CoreSight tests, as Debian ships them, on each 64-bit board.
# BOARDS names fewer.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=tests/linux/guest.sh
. "$(dirname "$0")/guest.sh"

guest_timeout=${GUEST_TIMEOUT:-7200}

run_perf_tests() {
    # They write large files into the working directory.
    env -C /tmp perf test -v coresight > results 2>&1 || true
}

for board in ${BOARDS:-juno n1 n2}; do
    rm -f results
    check "$board: the tests run" in_guest run_perf_tests --board "$board"
    check "$board: no driver warns" no_kernel_warning
    for name in 'ASM Pure Loop' 'Memcpy 16k 10 Threads' 'Thread Loop 10 Threads' \
        'Thread Loop 2 Threads' 'Unroll Loop Thread 10' 'trace data recording'; do
        check "$board: $name" contains results "CoreSight.* $name.*: Ok\$"
    done
done

finish
