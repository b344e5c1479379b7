# Booting the benchmark's guests, talking to them and timing them. Source it
# after common.sh.
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2154  # common.sh sets $build.

reply_timeout=900
turn_seconds=0.05

declare -A to_guest from_guest to_monitor from_monitor

# boot GUEST TRACEBED-RUN-OPTION...
boot() {
    local guest=$1 to from
    shift
    rm -f "$guest".{in,out,qmp.in,qmp.out}
    mkfifo "$guest".{in,out,qmp.in,qmp.out}
    "$build/bin/tracebed" run "$@" --qemu-arg={-pidfile,"$PWD/$guest.pid"} \
        --qemu-arg={-qmp,"pipe:$PWD/$guest.qmp"} -- bash guest.sh serve \
        < "$guest.in" > "$guest.out" &
    exec {to}> "$guest.in" {from}< "$guest.out"
    to_guest[$guest]=$to from_guest[$guest]=$from
    await finished "$guest"
    exec {to}> "$guest.qmp.in" {from}< "$guest.qmp.out"
    to_monitor[$guest]=$to from_monitor[$guest]=$from
    qmp "$guest" qmp_capabilities
}

shut_down() {
    local fd
    tell exit "${!to_guest[@]}"
    wait
    for fd in "${to_guest[@]}" "${from_guest[@]}" "${to_monitor[@]}" \
        "${from_monitor[@]}"; do
        exec {fd}>&-
    done
    to_guest=() from_guest=() to_monitor=() from_monitor=()
}

# tell LINE GUEST...
tell() {
    local line=$1 guest
    shift
    for guest in "$@"; do
        echo "$line" >&"${to_guest[$guest]}"
    done
}

# await LINE GUEST...
await() {
    local wanted=$1 guest line
    shift
    for guest in "$@"; do
        line=
        while [ "$line" != "$wanted" ]; do
            read -r -t $reply_timeout line <&"${from_guest[$guest]}" ||
                die "the guest '$guest' has failed"
        done
    done
}

# qmp GUEST COMMAND: the answer is left in REPLY.
qmp() {
    echo "{ 'execute': '$2' }" >&"${to_monitor[$1]}"
    REPLY=
    until [[ $REPLY == '{"return"'* || $REPLY == '{"error"'* ]]; do
        read -r -t $reply_timeout <&"${from_monitor[$1]}" ||
            die "the guest '$1' has failed"
    done
}

cpu_time() {
    "$build/tests/cpu-time" "$(< "$1.pid")"
}

# take_turn GUEST: let it run for a moment. Succeeds if its workload has ended.
take_turn() {
    local start status=0 part
    qmp "$1" cont
    start=${EPOCHREALTIME/[.,]/}
    read -r -t $turn_seconds part <&"${from_guest[$1]}" || status=$?
    elapsed[$1]=$((${elapsed[$1]} + ${EPOCHREALTIME/[.,]/} - start))
    qmp "$1" stop
    heard[$1]+=$part
    [[ $status -gt 128 || ${heard[$1]} == stop ]] || die "the guest '$1' has failed"
    ((${elapsed[$1]} < reply_timeout * 1000000)) || die "the guest '$1' hangs"
    [ $status -eq 0 ]
}

# time_by_turns cpu|elapsed GUEST...
# Print the microseconds that each guest takes for its next workload.
#
# A shared host's speed can halve from one second to the next. So the guests run
# by short turns, and see the same host. A guest's clock stands while it waits.
time_by_turns() {
    local clock=$1 guest times=()
    local -A running cpu elapsed heard
    shift
    await start "$@"
    for guest in "$@"; do
        qmp "$guest" stop
        running[$guest]=yes cpu[$guest]=$(cpu_time "$guest") elapsed[$guest]=0
        tell '' "$guest"
    done
    while [ ${#running[@]} -gt 0 ]; do
        for guest in "${!running[@]}"; do
            ! take_turn "$guest" || unset "running[$guest]"
        done
    done
    for guest in "$@"; do
        if [ "$clock" = cpu ]; then
            times+=($(($(cpu_time "$guest") - ${cpu[$guest]})))
        else
            times+=("${elapsed[$guest]}")
        fi
        qmp "$guest" cont
        tell '' "$guest"
    done
    echo "${times[*]}"
}

# own_memory GUEST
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
    qmp "$1" query-coresight
    perl -MJSON::PP -ne '$_->{kind} =~ /^(etm|ete|ptm)/ and $sum += $_->{"bytes-passed"}
        for @{decode_json($_)->{return} // []}; print $sum + 0' <<< "$REPLY"
}
