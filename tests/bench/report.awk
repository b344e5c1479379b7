# Turn the benchmark's samples into Markdown tables. The input has these lines:
#
#   mode BOARD MODE TARGET
#   time BOARD MODE ROUND WORKLOAD MICROSECONDS
#   memory BOARD MODE ROUND KIB
#   size MODE WORKLOAD WAYPOINTS PACKET-BYTES ALL-BYTES
#
# SPDX-License-Identifier: GPL-2.0-or-later

$1 == "mode" {
    modes[++mode_count] = $3
    board_of[$3] = $2
    target_of[$3] = $4
    if ($2 != boards[board_count])
        boards[++board_count] = $2
}

$1 == "time" && $4 > 0 {
    time[$2, $3, $4, $5] = $6
    rounds = $4
    if (!($5 in seen))
        workloads[++workload_count] = $5
    seen[$5] = 1
}

$1 == "memory" && $5 > memory[$2, $3] {
    memory[$2, $3] = $5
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

function ratio_row(mode,    board, w, r, ratios, row, log_sum) {
    board = board_of[mode]
    for (w = 1; w <= workload_count; w++) {
        for (r = 1; r <= rounds; r++)
            ratios[r] = time[board, mode, r, workloads[w]] / \
                        time[board, "untraced", r, workloads[w]]
        row = row spread(ratios)
        log_sum += log(median(ratios))
    }
    mean[mode] = exp(log_sum / workload_count)
    printf "| %-11s |%s %.2f | %-11s | %3d |\n", mode, row, mean[mode],
           verdict(mode), memory[board, mode] / 1024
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
    printf "| %-11s |", board
    for (w = 1; w <= workload_count; w++) {
        for (r = 1; r <= rounds; r++)
            seconds[r] = time[board, "untraced", r, workloads[w]] / 1e6
        printf "%s", spread(seconds)
    }
    printf " %3d |\n", memory[board, "untraced"] / 1024
}

END {
    print "QEMU's CPU time over that of the untraced run: median (range) of " \
          rounds " rounds\n"
    header("Mode", " Mean | Target      | MiB |", "------|-------------|-----|")
    for (i = 1; i <= mode_count; i++)
        ratio_row(modes[i])

    print "\nThe untraced run, in seconds\n"
    header("Board", " MiB |", "-----|")
    for (i = 1; i <= board_count; i++)
        baseline_row(boards[i])

    if (sizes) {
        print "\nBytes for each waypoint, in mode " sized_mode "\n"
        print "| Workload    | M waypoints | Packets | With frames |"
        print "|-------------|-------------|---------|-------------|"
        printf "%s%s", sizes, size_row("all", waypoints, packet_bytes, all_bytes)
    }
}
