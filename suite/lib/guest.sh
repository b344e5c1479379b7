# Helpers for tests that boot Linux. Source it from bash, in place of tap.sh.
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# A boot is slow, so a test runs one function in the guest that leaves files in
# the shared scratch folder, and then makes its many checks on the host:
#
#     record() { perf record -e cs_etm//u -o ls.data ls; }
#     check "the guest records" in_guest record --cpus 2
#     check "no driver warns" no_kernel_warning
#     check "it decodes" ... tracebed perf script -i ls.data ...

# shellcheck source=suite/lib/tap.sh
. "$(dirname "${BASH_SOURCE[0]}")/tap.sh"
# shellcheck source=suite/lib/counts.sh
. "$top/suite/lib/counts.sh"

guest_timeout=${GUEST_TIMEOUT:-900}

# For sysfs sessions through a CATU, which would now and then hang as CMA sleeps: see
# catu-sleep in docs/findings.md.
# shellcheck disable=SC2034  # It is for the tests.
no_cma=(--append cma=0)

# guest_programs ARCH NAME...
# Bring programs of suite/programs into the scratch folder. suite/rules.mk lists them.
guest_programs() {
    local arch=$1 name
    shift
    for name in "$@"; do
        cp "$build/guest/$arch/suite/programs/$name" . || exit
    done
}

# in_guest FUNCTION [TRACEBED-RUN-OPTION...]
# Run FUNCTION in a guest under "set -e", with all the test's other functions
# defined. The kernel's log is left in dmesg.txt. The hardware is slow and the run
# is strict, so a missing wait or other misuse fails it.
in_guest() {
    local function=$1 status=0
    shift
    rm -f dmesg.txt
    {
        declare -f
        echo 'trap "dmesg --raw > dmesg.txt; save_counts" EXIT'
        # shellcheck disable=SC2016  # The guest expands it.
        echo 'trap '\''echo "failed: $BASH_COMMAND" >&2'\'' ERR'
        echo "set -eE; $function"
    } > "$function.sh"
    # A busy host stalls the guest's CPUs, which is no fault of the guest's.
    with_counts once tracebed run --strict --slow --timeout "$guest_timeout" \
        --append "nosoftlockup rcupdate.rcu_cpu_stall_suppress=1 ${GUEST_APPEND-}" "$@" \
        -- bash "$function.sh" 2> "$scratch/.errors" || status=$?
    cat "$scratch/.errors" >&2
    # That status says that the function succeeded.
    if [[ $status == 122 && ${KNOWN_REPORTS-} ]]; then
        lacks "$scratch/.errors" '^tracebed: misuse' && drop_known_reports && status=0
    fi
    return $status
}

# Take the reports that the file $KNOWN_REPORTS lists out of dmesg.txt, each to the
# end of its call trace. It fails if there was none, or if another is left.
drop_known_reports() {
    perl -0777 -i -spe '
        BEGIN {
            local $/ = "\n";
            open my $file, "<", $list or die "$list: $!\n";
            @known = map { /^(\w+) +(.*)/ ? [$1, $2] : () } <$file>;
            $start = qr/WARNING:|BUG:|UBSAN:|Oops/;
        }
        s{^(.*$start.*)\n(?:(?!.*$start).*\n)*?.*Call [Tt]race:\n(?:(?!.*$start).*\+0x\w+/0x.*\n)*}{
            my ($report, $first) = ($&, $1);
            my $is_known = grep { $first =~ /$_->[1]/ && $report =~ /\b$_->[0]\b/ } @known;
            $dropped ||= $is_known;
            $is_known ? "" : $report
        }mge;
        $left = /$start/;
        END { $? ||= !$dropped || $left }' -- -list="$KNOWN_REPORTS" dmesg.txt
}

# exits_with STATUS TRACEBED-RUN-ARGUMENT...: it leaves "output" and "errors".
exits_with() {
    local expected=$1 status=0
    shift
    tracebed run --timeout "$guest_timeout" --cpus 1 "$@" > output 2> errors ||
        status=$?
    cat output errors
    equal $status "$expected"
}

# linux_is_at_least SERIES, in the guest.
linux_is_at_least() {
    printf '%s\n' "$1" "$(uname -r)" | sort -VC
}

# await FILE REGEX: wait until the file has it, on the host or in the guest.
await() {
    local deadline=$((SECONDS + ${guest_timeout:-900}))
    until grep -qsE "$2" "$1"; do
        [ $SECONDS -lt $deadline ] || return
        sleep 0.1
    done
}

# passed_all FILE: it holds the TAP of a "tracebed test" that skipped nothing.
passed_all() {
    grep -A 30 '^not ok' "$1"
    contains "$1" '^# [1-9][0-9]* passed, 0 failed, 0 skipped'
}

# guest_omits FILE REGEX: for a log that may be empty, of a guest that ran to its end.
guest_omits() {
    contains dmesg.txt 'Linux version' && test -f "$1" &&
        { [ ! -s "$1" ] || lacks "$@"; }
}

# The last guest logged no WARN or oops, and no warning about trace hardware.
no_kernel_warning() {
    local drivers='coresight|amba|etm|ete|trbe|tmc|etb|catu|tpiu|funnel'
    drivers+='|replicator|stm|cti|imc'
    contains dmesg.txt 'Linux version' &&
        lacks dmesg.txt 'WARNING:|BUG:|Oops|Call trace|Call Trace' &&
        lacks dmesg.txt "^<[0-4]>.*[^a-z]($drivers)[^a-z]"
}
