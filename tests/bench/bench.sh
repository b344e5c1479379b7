#!/usr/bin/env bash
# usage: bench.sh [MODE|BOARD]...
# Time the workloads with and without each mode in tests/bench/modes, and print
# the ratios. ROUNDS sets how often.
#
# A shared host's speed can halve from one second to the next. So two guests run
# each workload at once, one with the mode on, and take turns on one host CPU.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=scripts/common.sh
. "$(dirname "$0")/../../scripts/common.sh"

here=$top/tests/bench
rounds=${ROUNDS:-5}
workloads=(xz_compress sha1 bash_loop start_up tight_loop)
# The mode whose trace is also measured for size.
sized_mode=etm4
reply_timeout=900
host_cpu=$(taskset -pc $$ | sed -E 's/.*: ([0-9]+).*/\1/')

[[ $rounds =~ ^[1-9][0-9]*$ ]] || die "ROUNDS must be a positive number"

modes=() boards=()
declare -A board_of cpu_of target_of command_of to_guest from_guest

read_modes() {
    local name board cpu target command word known=' '
    while read -r name board cpu target command; do
        known+="$name $board "
        [[ $# -eq 0 || " $* " == *" $name "* || " $* " == *" $board "* ]] || continue
        [[ $cpu != *,* ]] || board+=:${cpu//,/+}
        modes+=("$name")
        [[ " ${boards[*]} " == *" $board "* ]] || boards+=("$board")
        board_of[$name]=$board cpu_of[$name]=$cpu
        target_of[$name]=$target command_of[$name]=$command
    done < <(grep -v '^#' "$here/modes")
    for word in "$@"; do
        [[ $known == *" $word "* ]] ||
            die "tests/bench/modes has no mode or board '$word'"
    done
}

is_plugin() {
    [[ ${command_of[$1]} == plugin\ * ]]
}

# Whether the board's workloads run on several CPUs.
is_parallel() {
    [[ $1 == *+* ]]
}

# boot GUEST BOARD TRACEBED-RUN-OPTION...
# Pointer authentication would take much of the time, and hide the trace's share.
boot() {
    local guest=$1 board=$2 pin=(taskset -c "$host_cpu") to from
    shift 2
    ! is_parallel "$board" || pin=()
    rm -f "$guest".{in,out,qmp.in,qmp.out}
    mkfifo "$guest".{in,out,qmp.in,qmp.out}
    "${pin[@]}" "$build/bin/tracebed" run --board "${board%:*}" "$@" \
        --append arm64.nopauth --qemu-arg=-pidfile "--qemu-arg=$PWD/$guest.pid" \
        --qemu-arg=-qmp "--qemu-arg=pipe:$PWD/$guest.qmp" \
        -- bash guest.sh serve < "$guest.in" > "$guest.out" &
    exec {to}> "$guest.in" {from}< "$guest.out"
    to_guest[$guest]=$to from_guest[$guest]=$from
    await finished "$guest"
    echo '{ "execute": "qmp_capabilities" }' > "$guest.qmp.in"
}

shut_down() {
    local guest to from
    for guest in "${!to_guest[@]}"; do
        to=${to_guest[$guest]} from=${from_guest[$guest]}
        echo exit >&"$to"
        cat <&"$from"
        exec {to}>&- {from}<&-
    done
    to_guest=() from_guest=()
    wait
}

# await WORD GUEST...
await() {
    local word=$1 guest line
    shift
    for guest in "$@"; do
        line=
        while [ "$line" != "$word" ]; do
            read -r -t $reply_timeout line <&"${from_guest[$guest]}" ||
                die "the guest '$guest' has failed"
        done
    done
}

# tell LINE GUEST...
tell() {
    local line=$1 guest
    shift
    for guest in "$@"; do
        echo "$line" >&"${to_guest[$guest]}"
    done
}

cpu_time() {
    "$build/tests/cpu-time" "$(< "$1.pid")"
}

# time_together GUEST GUEST: the CPU time of each one's next workload.
time_together() {
    local first second
    await start "$@"
    first=$(cpu_time "$1") second=$(cpu_time "$2")
    tell '' "$@"
    await stop "$@"
    echo $(($(cpu_time "$1") - first)) $(($(cpu_time "$2") - second))
    tell '' "$@"
}

# time_apart GUEST...: likewise in elapsed time, which has the waits for locks.
time_apart() {
    local guest start times=()
    await start "$@"
    for guest in "$@"; do
        start=${EPOCHREALTIME/[.,]/}
        tell '' "$guest"
        await stop "$guest"
        times+=($((${EPOCHREALTIME/[.,]/} - start)))
    done
    echo "${times[*]}"
    tell '' "$@"
}

# In KiB, less the guest's RAM, which is a gigabyte or more, and translated code.
own_memory() {
    awk '/^[0-9a-f]+-/ { code = $2 ~ /x/ }
         $1 == "Size:" { size = $2 }
         $1 == "Anonymous:" && !code && size < 1048576 { total += $2 }
         END { print total }' "/proc/$(< "$1.pid")/smaps"
}

# trace_bytes GUEST: all that its trace units have sent, which shows that a mode
# did not gain by stopping early.
trace_bytes() {
    echo '{ "execute": "query-coresight", "id": "bytes" }' > "$1.qmp.in"
    perl -MJSON::PP -ne 'next unless /"id": "bytes"/;
        $_->{kind} =~ /^(etm|ete|ptm)/ and $sum += $_->{"bytes-passed"}
            for @{decode_json($_)->{return} // []};
        print $sum + 0; exit' "$1.qmp.out"
}

# run_round MODE ROUND
# The guests swap parts, in case one of them is quicker by chance.
run_round() {
    local mode=$1 round=$2 on=left off=right timer=time_together
    local workload times bytes
    local setup="on_cpu ${cpu_of[$mode]};" line="bash guest.sh ${workloads[*]}"
    ((round % 2)) || on=right off=left
    ! is_parallel "${board_of[$mode]}" || timer=time_apart
    [[ ${command_of[$mode]} != REPEAT=* ]] || setup+=" ${command_of[$mode]%% *}"

    bytes=$(trace_bytes $on)
    tell "$setup $line" $off
    if is_plugin "$mode"; then
        on=$mode bytes=0
        tell "$setup $line" "$on"
    else
        tell "$setup ${command_of[$mode]} -- $line" $on
    fi
    for workload in "${workloads[@]}"; do
        times=$($timer "$on" $off)
        echo "time $mode $round $workload $times"
    done
    await finished "$on" $off
    echo "memory $mode $(own_memory "$on")"
    echo "trace $mode $(($(trace_bytes "$on") - bytes))"
}

# Each workload gets a recording of its own, in a buffer that holds it all.
measure_size() {
    local mode=$1 workload line size
    for workload in "${workloads[@]}"; do
        line="on_cpu ${cpu_of[$mode]}; ${command_of[$mode]} -m ,64M"
        tell "$line -- bash guest.sh $workload; mv /tmp/bench.data ." left
        time_apart left > /dev/null
        await finished left
        size=$("$build/tests/trace-size" bench.data)
        echo "size $mode $workload $size"
    done
}

measure_board() {
    local board=$1 mode cpus=1 last round own=() plugin
    for mode in "${modes[@]}"; do
        [ "${board_of[$mode]}" = "$board" ] || continue
        own+=("$mode")
        last=${cpu_of[$mode]##*,}
        [ "$last" -lt $cpus ] || cpus=$((last + 1))
        echo "mode $board $mode ${target_of[$mode]}"
    done
    say "$board: booting"
    boot left "$board" --cpus $cpus
    boot right "$board" --cpus $cpus
    for mode in "${own[@]}"; do
        is_plugin "$mode" || continue
        plugin=$build/qemu-build/contrib/plugins/lib${command_of[$mode]#plugin }.so
        boot "$mode" "$board" --cpus $cpus --qemu-arg=-plugin "--qemu-arg=$plugin"
    done

    for mode in "${own[@]}"; do
        say "$board: $mode"
        # Up to round 0, each guest only fills its caches.
        round=-1 last=$rounds
        [[ ${command_of[$mode]} != REPEAT=* ]] || round=1 last=$(((rounds + 2) / 3))
        for ((; round <= last; round++)); do
            run_round "$mode" $round
        done
    done
    if [[ " ${own[*]} " == *" $sized_mode "* ]]; then
        say "$board: trace size"
        measure_size $sized_mode
    fi
    shut_down
}

read_modes "$@"

scratch=$(mktemp -d)
# shellcheck disable=SC2046  # Process IDs.
trap 'kill $(jobs -p) 2> /dev/null || true; rm -rf "$scratch"' EXIT
cd "$scratch"
cp "$here/guest.sh" .
for program in "$build"/guest/*/tests/bench/tight-loop; do
    arch=${program#"$build/guest/"}
    cp "$program" "tight-loop-${arch%%/*}"
done

for board in "${boards[@]}"; do
    measure_board "$board"
done > "$build/bench-samples.txt"
awk -f "$here/report.awk" "$build/bench-samples.txt"
