#!/usr/bin/env bash
# A host user who is not root records, and reports on both sides with no -f.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=suite/lib/guest.sh
. "$(dirname "$0")/../../suite/lib/guest.sh"

guest_programs arm64 walk

# Root's checkout and cache may be closed to others, so that user gets a copy.
as_user=()
if [ "$(id -u)" -eq 0 ]; then
    as_user=(setpriv --reuid 65534 --regid 65534 --clear-groups env "HOME=$scratch/home")
    mkdir -p tree/{bin,share/tracebed/linux/arm64/image}
    cp "$build"/bin/{tracebed,qemu-system-aarch64} tree/bin
    for part in boards host-perf efi-virtio.rom linux/arm64/{bin,initrd,kernel,image/root}; do
        from=$(realpath "$build/share/tracebed/$part")
        cp -al "$from" "tree/share/tracebed/$part" 2> /dev/null ||
            cp -aT "$from" "tree/share/tracebed/$part"
    done
    PATH=$scratch/tree/bin:$PATH
    chmod 755 .
fi
user=$("${as_user[@]}" id -u)

# record_and_report FOLDER [WRAPPER...]
record_and_report() {
    install -d -o "$user" "$1"
    cp walk "$1"
    (
        cd "$1" &&
            "${as_user[@]}" "${@:2}" tracebed run --cpus 1 \
                --timeout "$guest_timeout" -- sh -ec '
                perf record -e cs_etm//u --per-thread ./walk 1 1 2000 > /dev/null
                perf report --stdio --sort symbol > guest-report' &&
            "${as_user[@]}" tracebed perf report --stdio --sort symbol > host-report
    )
}

check_user() {
    local how=$1 folder=$2
    check "a user records $how" record_and_report "${@:2}"
    check "... reports in the guest" contains "$folder/guest-report" take_steps
    check "... reports on the host" contains "$folder/host-report" take_steps
    check "... and owns every file" \
        finds_none "$folder" ! -name walk ! -name host-report ! -uid "$user"
}

check_user "on this host" plain
chmod 0 plain/perf.data
env -C plain "${as_user[@]}" tracebed prune 2> err
check "prune stops at a file that it cannot read" contains err "'./perf.data': Permission denied"
cp "$build/tests/guest/no-namespaces" .
check_user "with no user namespace" confined ../no-namespaces

finish
