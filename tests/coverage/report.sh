#!/usr/bin/env bash
# usage: report.sh FOLDER...
# Print a table of the lines that ran, from the counts that the tests have left in
# those folders, and list in build/coverage/missed.txt those that did not. A line
# counts once, however many of the kernels have it. It fails below the goal, or if
# CoreSight or IMC is below the floor.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=scripts/common.sh
. "$(dirname "$0")/../../scripts/common.sh"

folder=$build/coverage
rm -rf "$folder"
mkdir -p "$folder/counts"
find "$@" -mindepth 1 -maxdepth 1 -exec cp -R -t "$folder/counts" {} +

# annotate TREE: gcov's listing for each boot, and for none, so that a driver
# that never loaded is counted too.
annotate() {
    local tree=$1 gcov boot note notes copies
    gcov=$(sed -n 's/^CONFIG_CC_VERSION_TEXT="\([^ ]*\)gcc.*/\1gcov/p' "$tree/.config")
    mapfile -t notes < <(find "$tree" -name '*.gcno')
    for boot in "$folder"/counts/*"$tree" "$folder/unbooted$tree"; do
        [[ -d $boot || $boot == "$folder/unbooted$tree" ]] || continue
        copies=()
        for note in "${notes[@]}"; do
            copies+=("$boot${note#"$tree"}")
            mkdir -p "$(dirname "${copies[-1]}")"
            ln -sf "$note" "${copies[-1]}"
        done
        (cd "$tree" && "$gcov" --stdout "${copies[@]}") 2>&1
    done
}

for kernel in packaged-arm64 small-armhf small-ppc64el; do
    annotate "$(realpath -e "$build/needs/$kernel")"
done | perl -sne '
    BEGIN { $goal = 85; $floor = 75 }
    die $_ if /stamp mismatch/;
    $file = m{((?:coresight[^/]*|imc-pmu|arm_(?:spe_pmu|brbe|pmuv3))\.c)$} ? $1 : "" if /^ *-: *0:Source:/;
    if ($file && /^ *(#####|\d+)\*?: *(\d+):(.*)/) {
        $ran{$file}{$2} ||= $1 ne "#####";
        $text{$file}{$2} = $3;
    }

    sub row {
        my ($name, @files) = @_;
        my @lines = map { values %{$ran{$_}} } @files or return 0;
        my $hit = grep { $_ } @lines;
        printf "| %s | %d | %d | %.1f%% |\n", $name, scalar @lines, $hit,
            100 * $hit / @lines;
        return 100 * $hit / @lines;
    }

    END {
        exit $? if $?;
        open MISSED, ">", $missed or die "$missed: $!\n";
        for $file (sort keys %ran) {
            $ran{$file}{$_} or print MISSED "$file:$_:$text{$file}{$_}\n"
                for sort { $a <=> $b } keys %{$ran{$file}};
        }
        print "| File | Lines | Run | Coverage |\n|---|--:|--:|--:|\n";
        row("`$_`", $_) for sort keys %ran;
        for (row("**CoreSight**", grep /^coresight/, keys %ran), row("**IMC**", "imc-pmu.c")) {
            $? = 1 if $_ < $floor;
        }
        $? = 1 if row("**All**", keys %ran) < $goal;
        warn "error: coverage is below $goal%, or a group is below $floor%; see $missed\n" if $?;
    }' -- -missed="$folder/missed.txt"
