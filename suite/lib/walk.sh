# Judging a trace of programs/walk.c by the steps that the program printed.
# Source it from bash, in place of guest.sh.
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# A case NAME has the program's output in NAME.steps, and its trace in NAME.data
# (from perf) or NAME.raw (from a sink's device file).

# shellcheck source=suite/lib/guest.sh
. "$(dirname "${BASH_SOURCE[0]}")/guest.sh"
# shellcheck source=suite/lib/frames.sh
. "$top/suite/lib/frames.sh"

# walk_range: the addresses of walk's steps and of the loop that calls them.
walk_range() {
    local start size
    read -r start size < <(readelf -SW walk |
        sed -n 's/.* walk_code *PROGBITS *\([^ ]*\) [^ ]* \([^ ]*\).*/\1 \2/p')
    printf '%#x %#x\n' "0x$start" $((0x$start + 0x$size))
}

# In the guest. record_walk NAME "PERF-RECORD-OPTIONS" WALK-ARGUMENT...
record_walk() {
    local name=$1 options=$2
    shift 2
    # In /tmp, perf never waits for the host while the program runs on.
    # shellcheck disable=SC2086  # Several options.
    perf record -o /tmp/walk.data $options -- ./walk "$@" > "$name.steps"
    mv /tmp/walk.data "$name.data"
}

# In the guest. record_on_cpu1 NAME SEED [SINK]: all that runs there, idle time included.
# perf starts there too; see cpu-list-maps in docs/findings.md.
record_on_cpu1() (
    taskset -pc 1 $BASHPID
    record_walk "$1" "-e cs_etm/${3:+@$3}/u -C 1" "$2" 3 1000 1
)

# In the guest. put VALUE DEVICE/FILE
put() {
    echo "$1" > "/sys/bus/coresight/devices/$2"
}

# In the guest. refusal FILE COMMAND...: keep the message of a command that must fail.
refusal() {
    if "${@:2}" 2> "$1"; then echo "it worked" > "$1"; fi
}

# In the guest. try_sysfs [SINK]: start and stop etm1, and fail if it does not start.
# It prints the replicator's filters, if there is one.
try_sysfs() {
    local status=0 sink=${1:-tmc_etr0}
    put 1 "$sink/enable_sink"
    put 1 etm1/enable_source || status=1
    cat /sys/bus/coresight/devices/replicator0/mgmt/idfilter[01] 2> /dev/null | xargs
    put 0 etm1/enable_source
    put 0 "$sink/enable_sink"
    return $status
}

# In the guest. sink_at ADDRESS: the name that Linux gave to that sink.
sink_at() {
    local device
    for device in /sys/bus/coresight/devices/*; do
        [[ $(readlink "$device") != */$1.* ]] || echo "${device##*/}"
    done
}

# In the guest. sink KIND: likewise, on the board all-sinks.
sink() {
    local -A address=([etb10]=20010000 [etb]=20020000 [etf]=20030000
        [flat]=20040000 [tmc-sg]=20050000 [catu]=20060000)
    sink_at "${address[$1]}"
}

# In the guest. save_registers NAME CPU: what raw_steps needs of the trace unit.
save_registers() {
    local unit register
    unit=$(echo /sys/bus/coresight/devices/et[me]"$2")
    for register in "$unit"/trcidr/trcidr{0,1,2,8,9,10,11,12,13} \
        "$unit"/mgmt/trc{config,traceid,authstatus,devarch}; do
        [ ! -e "$register" ] || echo "${register##*/}=$(< "$register")"
    done > "$1.registers"
}

# In the guest. as_step COMMAND...: a step of cs-event that may call the test's functions.
as_step() {
    declare -f > /tmp/functions
    echo "sh=bash -ec '. /tmp/functions; $*'"
}

# In the guest. event_walk NAME "CS-EVENT-OPTIONS" STEPS...
# Trace CPU 1 through one event, with a session for each walk. This is far quicker than
# perf. The records are in NAME.aux. The caller keeps off that CPU.
event_walk() {
    local name=$1 options=$2 seed=0 steps=() count
    shift 2
    for count; do
        steps+=(enable)
        # Not after the walk, which a slow kernel's ticks would then push out of the sink.
        [ $seed -gt 0 ] || steps+=("$(as_step save_registers "$name" 1)")
        steps+=("sh=./walk $((++seed)) 1 $count 1 >> $name.steps" disable drain)
    done
    # shellcheck disable=SC2086  # Several options.
    cs-event --cpu 1 --output "$name.raw" $options open map "${steps[@]}" > "$name.aux"
}

# In the guest. sysfs_start NAME CPU SINK
# Trace the addresses in the file "range" through sysfs, which knows no process.
sysfs_start() {
    local devices=/sys/bus/coresight/devices
    local etm=$devices/etm$2
    echo 0 > "$etm/addr_idx"
    cat range > "$etm/addr_range"
    echo 1 > "$devices/$3/enable_sink"
    echo 1 > "$etm/enable_source"
    save_registers "$1" "$2"
}

# In the guest. sysfs_stop NAME CPU SINK
sysfs_stop() {
    local devices=/sys/bus/coresight/devices
    echo 0 > "$devices/etm$2/enable_source"
    echo 0 > "$devices/$3/enable_sink"
    cat "/dev/$3" > "$1.raw"
}

# perf_steps NAME
# The decoded steps, with a new line wherever the trace starts afresh.
perf_steps() {
    tracebed perf script -i "$1.data" --itrace=b -F ip,sym | awk '
        $1 == 0 { print "" }
        $2 ~ /^step_/ { printf "%s", substr($2, 6) }
        END { exit !NR }'
}

# list_raw NAME LISTER-OPTION...: by OpenCSD's own lister. A TRBE's trace has no frames.
list_raw() {
    local folder=$1.snapshot start offset type=ETM4 format=coresight
    ! grep -q '^trcdevarch=0x477.5a13' "$1.registers" || type=ETE
    [[ $1 != trbe-* ]] || format=source_data
    mkdir -p "$folder"
    read -r start offset < <(readelf -lW walk |
        awk '$1 == "LOAD" && / E / { print $3, $2 }')
    printf '%s\n' '[snapshot]' version=1.0 '[device_list]' device0=cpu.ini \
        device1=etm.ini '[trace]' metadata=trace.ini > "$folder/snapshot.ini"
    printf '%s\n' '[trace_buffers]' buffers=buffer '[buffer]' name=sink \
        "file=../$1.raw" "format=$format" '[source_buffers]' etm=sink \
        '[core_trace_sources]' cpu=etm > "$folder/trace.ini"
    printf '%s\n' '[device]' name=cpu class=core type=Cortex-A57 '[dump]' \
        file=../walk "address=$start" "offset=$offset" > "$folder/cpu.ini"
    {
        printf '%s\n' '[device]' name=etm class=trace_source "type=$type" '[regs]'
        sed -E 's/^(trcconfig|trctraceid)=/\1r=/; s/^[^=]*/\U&/' "$1.registers"
    } > "$folder/etm.ini"
    (cd "$folder" && lister -ss_dir . "${@:2}")
}

# raw_steps NAME: as perf_steps.
raw_steps() {
    list_raw "$1" -decode -decode_only |
        awk 'NR == FNR { step["0x" $1] = $2; next }
            /TRACE_ON|NO_SYNC/ { print "" }
            match($0, /exec range=0x[0-9a-f]+/) {
                printf "%s", step[substr($0, RSTART + 11, RLENGTH - 11)]
            }' <(readelf -sW walk |
                sed -n 's/.*: 0*\([0-9a-f]*\) .* step_\(.\)$/\1 \2/p') -
}

decoded_steps() {
    if [ -e "$1.raw" ]; then raw_steps "$1"; else perf_steps "$1"; fi
}

# decodes_exactly NAME: every step, and no other.
decodes_exactly() {
    decoded_steps "$1" | tr -d '\n' > "$1.decoded" &&
        wc -c "$1.steps" "$1.decoded" &&
        test -s "$1.steps" && cmp "$1.steps" "$1.decoded"
}

decodes_nothing() {
    test -s "$1.steps" && decoded_steps "$1" > "$1.decoded" && only "$1.decoded" '^$'
}

# find_parts NAME
# Fail unless each run of decoded steps did happen, in that order. Write to
# NAME.parts the number of parts with losses between them, and of steps in all.
find_parts() {
    decoded_steps "$1" > "$1.decoded" || return
    perl -e '
        my $truth = `cat $ARGV[0].steps`;
        my ($end, $parts, $steps) = (0, 0, 0);
        for my $run (split " ", `cat $ARGV[0].decoded`) {
            my $start = index $truth, $run, $end;
            die "invented after step $end: ", substr($run, 0, 60), "\n"
                if $start < 0;
            # A short run could match by chance.
            $parts++ if length $run > 20 && ($start > $end || !$parts);
            $end = $start + length $run;
            $steps += length $run;
        }
        die "no step is decoded\n" unless $steps;
        print "$parts $steps\n";' "$1" > "$1.parts"
}

# decodes_in_part NAME MIN-PARTS MIN-STEPS: steps were lost, and none invented.
decodes_in_part() {
    local parts steps all
    all=$(wc -c < "$1.steps")
    find_parts "$1" && read -r parts steps < "$1.parts" &&
        within "$parts" "$2" "$all" && within "$steps" "$3" $((all - 1))
}

# ends_with_last_steps NAME, after find_parts. The last loss may be close to the end.
ends_with_last_steps() {
    local last
    last=$(awk 'NF { run = $NF } END { printf "%s", run }' "$1.decoded" | tail -c 40)
    test -n "$last" && equal "$last" "$(tail -c ${#last} "$1.steps")"
}

# got_nothing FILE: no trace, and a flag that says so. The driver cannot fail the ioctl.
got_nothing() {
    equal "$(sort -u "$1")" 'aux 0 0 truncated'
}

# aux_records NAME: a line for each AUX record, as "SIZE [LETTERS] FLAGS".
aux_records() {
    tracebed perf script -i "$1.data" --no-itrace -D 2> "$1.log" |
        sed -nE 's/.*PERF_RECORD_AUX offset: .* size: (\S+) flags: (\S+) (.*)/\1 \3 \2/p'
}

# packets NAME: perf's dump of the trace packets.
packets() {
    tracebed perf report -i "$1.data" --stdio -D 2> "$1.log" | grep -a 'Idx:'
}
