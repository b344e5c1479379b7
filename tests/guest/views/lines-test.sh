#!/usr/bin/env bash
# Coverage agrees with gcov, "last" finds a crash, and names stay text.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=tests/guest/views/views.sh
. "$(dirname "$0")/views.sh"

mkdir "it's <my> src"
source="it's <my> src/covered.c"
cp "$here/covered.c" "$source"
aarch64-linux-gnu-gcc -O0 -g -o covered "$source"
aarch64-linux-gnu-gcc -O0 --coverage -o counted "$source"
odd=$'a<b>&"c;d,\n\xff]]>'
aarch64-linux-gnu-objcopy --redefine-sym "classify=$odd" covered renamed

line_of() {
    grep -n -m 1 -F "$1" "$source" | cut -d : -f 1
}

check "the programs are recorded" record 0 sh -c './covered; ./counted'
check "coverage is counted" view coverage
# A label has no instruction.
aarch64-linux-gnu-gcov -t counted-covered.gcda |
    awk -F : '$1 !~ /-/ && !/:$/ { printf "DA:%d,%d\n", $2, $1 }' | sort > by-gcov
sort coverage.info > ours
check "each of gcov's lines has its count" has_lines_of ours by-gcov
check "a function that never ran is there" contains coverage.info '^FNDA:0,never$'
check "... and one that did" contains coverage.info '^FNDA:100,classify$'
check "a branch has both its ways" equal \
    "$(grep "^BRDA:$(line_of 'i < 100')," coverage.info | cut -d , -f 4 | xargs)" '1 100'
check "the C library is left out" equal "$(grep ^SF: coverage.info)" "SF:$PWD/$source"
check "genhtml renders it" genhtml -q --branch-coverage -o html coverage.info
check "... with the lines that never ran" grep -rqE 'lineNoCov|tlaUNC' html --include='*.gcov.html'

tracebed coverage --symbols renamed --symbols "$build/baremetal/a64/firmware.elf" 2> errors
check "symbols of other code are named" equal "$(grep -o '[a-z.]*. fits none' errors)" \
    "firmware.elf' fits none"

check "a crash is recorded" record 139 -o crash.data ./renamed crash
check "... and record points to last" contains errors "tracebed last -i 'crash.data'"
tracebed last -i crash.data -n 3 > last.txt
check "last marks the fault" contains last.txt \
    "End: data fault \\(SIGSEGV or SIGBUS\\) in poke at covered.c:$(line_of '*place = 1'),"
check "... and the call before it" contains last.txt "poke, from covered.c:$(line_of 'poke(argc')\$"
check "... and the lines" equal "$(grep -A 3 'Last lines' last.txt | tail -n 3 | xargs)" "main at \
covered.c:$(line_of 'poke(argc') poke at covered.c:$(($(line_of '*place = 1') - 1)) poke at \
covered.c:$(line_of '*place = 1')"
check "... and the stack" equal "$(grep -A 2 Stack: last.txt | xargs)" 'Stack: poke main'

shown=$'a<b>&"c;d,\xef\xbf\xbd\xef\xbf\xbd]]>'
tracebed flame -i crash.data 2> /dev/null
check "a name stays text in the SVG" equal "$(xmllint --xpath \
    'substring-before(//*[local-name() = "title"][starts-with(., "a<b")], " (")' flame.svg)" "$shown"
tracebed timeline -i crash.data 2> /dev/null
check "... in the JSON" equal "$(jq -r '.traceEvents[].name' timeline.json | grep -cF "$shown")" 100
tracebed flame -i crash.data -o crash.folded 2> /dev/null
check "... in folded stacks" grep -qF ";main;${shown/;/,} " crash.folded
tracebed coverage -i crash.data 2> /dev/null
check "... and for lcov" grep -qxF "FNDA:100,${shown/,/;}" coverage.info

head -c -100 crash.data > short.data
check "a recording that is cut short is refused" refuses 'cut short' flame -i short.data
check "so is a file that is none" refuses 'not a recording or a capture' last -i covered
check "or a missing one" refuses "cannot read 'absent'" timeline -i absent
check "the input is not overwritten" refuses 'would replace' flame -o perf.data
check "an output that cannot be made is refused first" refuses 'cannot write' flame -o no/such.svg
finish
