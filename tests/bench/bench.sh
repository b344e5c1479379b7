#!/usr/bin/env bash
# usage: bench.sh [MODE|BOARD]...
# Time the workloads with and without each mode in tests/bench/modes, by turns,
# and print the ratios. ROUNDS sets the number of turns.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=scripts/common.sh
. "$(dirname "$0")/../../scripts/common.sh"

here=$top/tests/bench
rounds=${ROUNDS:-5}
workloads=(xz_compress sha1 bash_loop start_up tight_loop)
# The mode whose trace is also measured for size.
sized_mode=etm4
reply_timeout=900

[[ $rounds =~ ^[1-9][0-9]*$ ]] || die "ROUNDS must be a positive number"

modes=() boards=()
declare -A board_of cpu_of target_of command_of to_guest from_guest

read_modes() {
    local name board cpu target command word known=' '
    while read -r name board cpu target command; do
        known+="${name#+} $board "
        [[ " $* " == *" ${name#+} "* ||
            ($name != +* && ($# -eq 0 || " $* " == *" $board "*)) ]] || continue
        name=${name#+}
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

# boot GUEST TRACEBED-RUN-OPTION...
boot() {
    local guest=$1 to from
    shift
    mkfifo "$guest.in" "$guest.out"
    "$build/bin/tracebed" run "$@" --qemu-arg=-pidfile \
        "--qemu-arg=$PWD/$guest.pid" -- bash guest.sh serve \
        < "$guest.in" > "$guest.out" &
    exec {to}> "$guest.in" {from}< "$guest.out"
    to_guest[$guest]=$to from_guest[$guest]=$from
    follow "$guest"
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

# follow GUEST [LABEL]
# Until the guest has finished its line, print LABEL and each workload's time.
follow() {
    local guest=$1 event workload repeats now start=0
    while read -r -t $reply_timeout event workload repeats \
        <&"${from_guest[$guest]}"; do
        case $event in
        finished) return ;;
        start | stop) ;;
        *) continue ;;
        esac
        now=$("$build/tests/cpu-time" "$(< "$guest.pid")")
        [ "$event" = start ] || echo "$2 $workload $(((now - start) / repeats))"
        start=$now
        echo >&"${to_guest[$guest]}"
    done
    die "the guest '$guest' has failed"
}

# tell GUEST LABEL LINE
tell() {
    echo "$3" >&"${to_guest[$1]}"
    follow "$1" "$2"
}

is_plugin() {
    [[ ${command_of[$1]} == plugin\ * ]]
}

# In KiB, less the guest's RAM, which is a gigabyte or more, and translated code.
own_memory() {
    awk '/^[0-9a-f]+-/ { code = $2 ~ /x/ }
         $1 == "Size:" { size = $2 }
         $1 == "Anonymous:" && !code && size < 1048576 { total += $2 }
         END { print total }' "/proc/$(< "$1.pid")/smaps"
}

# run_pass BOARD MODE ROUND
run_pass() {
    local guest=$1 mode=$2 line="bash guest.sh ${workloads[*]}"
    if [ "$mode" != untraced ]; then
        if is_plugin "$mode"; then
            guest=$mode
        else
            line="${command_of[$mode]} -- $line"
        fi
    fi
    tell "$guest" "time $1 $mode $3" "on_cpu ${cpu_of[$mode]}; $line"
    echo "memory $1 $mode $3 $(own_memory "$guest")"
}

# Each workload gets a recording of its own, in a buffer that holds it all.
measure_size() {
    local mode=$1 workload line size
    for workload in "${workloads[@]}"; do
        line="on_cpu ${cpu_of[$mode]}; ${command_of[$mode]} -m ,64M"
        line+=" -- bash guest.sh $workload; mv /tmp/bench.data ."
        tell "${board_of[$mode]}" - "$line" > /dev/null
        size=$("$build/tests/trace-size" bench.data)
        echo "size $mode $workload $size"
    done
}

measure_board() {
    local board=$1 mode cpus=1 last round passes=() plugin i
    for mode in "${modes[@]}"; do
        [ "${board_of[$mode]}" = "$board" ] || continue
        passes+=("$mode")
        cpu_of[untraced]=${cpu_of[$mode]}
        last=${cpu_of[$mode]##*,}
        [ "$last" -lt $cpus ] || cpus=$((last + 1))
        echo "mode $board $mode ${target_of[$mode]}"
    done
    say "$board: booting"
    boot "$board" --board "${board%:*}" --cpus $cpus
    for mode in "${passes[@]}"; do
        is_plugin "$mode" || continue
        plugin=$build/qemu-build/contrib/plugins/lib${command_of[$mode]#plugin }.so
        boot "$mode" --board "${board%:*}" --cpus $cpus --qemu-arg=-plugin \
            "--qemu-arg=$plugin"
    done

    # Round 0 only fills the caches. The order turns, so that no drift in the
    # host's speed favours one mode.
    passes+=(untraced)
    for ((round = 0; round <= rounds; round++)); do
        say "$board: round $round of $rounds"
        for ((i = 0; i < ${#passes[@]}; i++)); do
            run_pass "$board" "${passes[(i + round) % ${#passes[@]}]}" $round
        done
    done
    if [[ " ${passes[*]} " == *" $sized_mode "* ]]; then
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
