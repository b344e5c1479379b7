# Turn the benchmark's samples into Markdown tables. The input has these lines:
#
#   mode BOARD MODE TARGET
#   time MODE ROUND WORKLOAD MICROSECONDS-ON MICROSECONDS-OFF
#   memory MODE KIB
#   trace MODE BYTES
#   size MODE WORKLOAD WAYPOINTS PACKET-BYTES ALL-BYTES
#
# SPDX-License-Identifier: GPL-2.0-or-later

$1 == "mode" {
    modes[++mode_count] = $3
    target_of[$3] = $4
    if (!($2 in first_mode)) {
        boards[++board_count] = $2
        first_mode[$2] = $3
    }
}

$1 == "time" && $3 > 0 {
    time[$2, $3, $4, "on"] = $5
    time[$2, $3, $4, "off"] = $6
    rounds_of[$2] = $3
    if (!($4 in seen))
        workloads[++workload_count] = $4
    seen[$4] = 1
}

$1 == "memory" && $3 > memory[$2] {
    memory[$2] = $3
}

$1 == "trace" && (!($2 in trace) || $3 < trace[$2]) {
    trace[$2] = $3
}

$1 == "size" {
    sized_mode = $2
    sizes = sizes size_row($3, $4, $5, $6)
    waypoints += $4
    packet_bytes += $5
    all_bytes += $6
}

function size_row(name, count, packets, all) {
    return sprintf("| %-11s | %11.1f | %7.3f | %11.3f |\n", name, count / 1e6,
                   packets / count, all / count)
}

# Sorts the samples of the rounds, and returns their median.
function median(samples,    i, j, value) {
    for (i = 2; i <= rounds; i++) {
        value = samples[i]
        for (j = i; j > 1 && samples[j - 1] > value; j--)
            samples[j] = samples[j - 1]
        samples[j] = value
    }
    return (samples[int((rounds + 1) / 2)] + samples[int(rounds / 2) + 1]) / 2
}

function spread(samples,    middle) {
    middle = median(samples)
    return sprintf(" %.2f (%.2f-%.2f) |", middle, samples[1], samples[rounds])
}

function header(first, last, last_rule,    w, rule) {
    printf "| %-11s |", first
    rule = "|-------------|"
    for (w = 1; w <= workload_count; w++) {
        printf " %-16s |", workloads[w]
        rule = rule "------------------|"
    }
    print last "\n" rule last_rule
}

function sample(mode, round, workload, state) {
    if (time[mode, round, workload, state] <= 0) {
        printf "error: %s has no time for %s in round %d\n", mode, workload,
               round > "/dev/stderr"
        exit 1
    }
    return time[mode, round, workload, state]
}

function ratio_row(mode,    w, r, ratios, row, log_sum) {
    rounds = mode in rounds_of ? rounds_of[mode] : 1
    for (w = 1; w <= workload_count; w++) {
        for (r = 1; r <= rounds; r++)
            ratios[r] = sample(mode, r, workloads[w], "on") / \
                        sample(mode, r, workloads[w], "off")
        row = row spread(ratios)
        log_sum += log(median(ratios))
    }
    mean[mode] = exp(log_sum / workload_count)
    printf "| %-11s |%s %.2f | %-11s | %3d | %5s |\n", mode, row, mean[mode],
           verdict(mode), memory[mode] / 1024,
           trace[mode] ? int(trace[mode] / 1e6) : "-"
}

function verdict(mode,    parts, limit) {
    if (split(target_of[mode], parts, "*") == 2)
        limit = (parts[1] in mean) ? mean[parts[1]] * parts[2] : 0
    else
        limit = parts[1] + 0
    if (!limit)
        return "-"
    return sprintf("%.2f %s", limit, mean[mode] <= limit ? "met" : "MISSED")
}

function baseline_row(board,    w, r, seconds) {
    rounds = rounds_of[first_mode[board]]
    printf "| %-11s |", board
    for (w = 1; w <= workload_count; w++) {
        for (r = 1; r <= rounds; r++)
            seconds[r] = sample(first_mode[board], r, workloads[w], "off") / 1e6
        printf "%s", spread(seconds)
    }
    print ""
}

END {
    print "Time with each mode on, over time with it off: median (range)\n"
    header("Mode", " Mean | Target      | MiB | Trace |",
           "------|-------------|-----|-------|")
    for (i = 1; i <= mode_count; i++)
        ratio_row(modes[i])

    print "\nSeconds with it off\n"
    header("Board")
    for (i = 1; i <= board_count; i++)
        baseline_row(boards[i])

    if (sizes) {
        print "\nBytes for each waypoint, in mode " sized_mode "\n"
        print "| Workload    | M waypoints | Packets | With frames |"
        print "|-------------|-------------|---------|-------------|"
        printf "%s%s", sizes, size_row("all", waypoints, packet_bytes, all_bytes)
    }
}
