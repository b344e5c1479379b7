#!/usr/bin/env bash
# tier.sh keeps each result and goes on from there, in a tree of made-up tests.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=suite/lib/tap.sh
. "$(dirname "$0")/../../suite/lib/tap.sh"

mkdir -p tree/{build,docs,scripts,tests/lib}
(cd "$top" && cp --parents scripts/common.sh tests/run.sh tests/lib/{tier,results}.sh \
    "$scratch/tree")
touch tree/{README.md,VERSION,configure,docs/page.md}
echo "cache=${scratch@Q}/cache" > tree/build/config.sh
printf 'check-needs:\nneed-kernel:\n\ttest ! -e ../no-kernel\n' > tree/Makefile
printf '%s\n' 'small 1 - tests/a.sh' 'small 3 docs tests/b.sh' 'small 2 kernel tests/c.sh' \
    'other 1 - tests/d.sh *' > tree/tests/table.txt
for name in a b c d; do
    cat > tree/tests/$name.sh <<END
#!/bin/sh
[ "\$1" != --list ] || exec printf '%s\n' one two
cd ${scratch@Q} && echo $name\$1 >> ran && echo kept > "\$TEST_OUTPUT/file"
[ -e $name.does ] && . ./$name.does || printf 'ok 1\n1..1\n'
END
    chmod +x tree/tests/$name.sh
done

# tier ACTION TIER: on one core, so that the order shows.
tier() {
    : > ran
    OMP_NUM_THREADS=1 env -u TIER_DEADLINE -u MAKEFLAGS "${settings[@]}" setsid -w \
        tree/tests/lib/tier.sh "$@" > out 2>&1
}
settings=()

# resumes STATUS TESTS
resumes() {
    tier resume small
    equal "$? $(xargs < ran)" "$1 $2" || { cat out && false; }
}

# ran_at TIME TEST...
ran_at() {
    local file
    for file in $(cd cache/results && find "${@:2}" -name verdict); do
        file=cache/results/$file
        sed "s/ [0-9]* / $1 /" "$file" > changed && touch -r "$file" changed && mv changed "$file"
    done
}

stand() {
    tier status small && equal "$(awk '$1 == "small" { print $2 }' out | xargs)" "$1"
}

check "at first nothing has run" stand 'never never never'
check "the longest run first" resumes 0 'b c a'
check "... and have passed" stand 'passed passed passed'
check "a second call runs nothing" resumes 0 ''
tier outputs small
check "their files are kept" test -s "$(head -n 1 out)/file"
tier run small
check "a plain run takes all again" equal "$(xargs < ran)" 'b c a'
tier run other
check "each part is a test" equal "$(xargs < ran)" 'done dtwo'
TEST_OUTPUT=$scratch tier --bare 'tests/d.sh file.c'
check "... even one that is named like a program in C" equal "$(< ran)" dfile.c

echo '# edited' >> tree/tests/a.sh
check "an edit to a test makes only that stale" stand 'stale passed passed'
echo edited >> tree/docs/page.md
check "one to the manual, those that read it" stand 'stale stale passed'
check "... and then there is no report" eval '! tier outputs small && grep "no report" out'
check "they run again" resumes 0 'b a'

for way in 'echo "not ok 1"; echo 1..1' 'echo "ok 1 # SKIP"; echo 1..1' 'echo "ok 1"' \
    'echo "ok 1"; echo 1..1; exit 1' 'echo "1..0 # SKIP"'; do
    echo "$way" > a.does
    echo edited >> tree/tests/a.sh.note
    tier resume small
    check "this is a failure: ${way//#/}" eval "equal $? 1 && stand 'failed passed passed'"
done
rm a.does

sed -i '1i small 0 - tests/d.sh' tree/tests/table.txt
echo 2 > tree/VERSION
ran_at 1 tests_c.sh
ran_at 2 tests_b.sh
check "failures come first, then what never ran, then the stalest" resumes 0 'a d c b'

echo 3 > tree/VERSION
ran_at 1 tests_{a,b,c,d}.sh
echo 'kill -TERM 0' > c.does
tier resume small 2> /dev/null
check "an interrupted run keeps what it had" stand 'stale stale passed stale'
rm c.does
touch no-kernel
check "a need that fails holds up only its tests" resumes 1 'a d'
check "... and is named" contains out 'could not be built: kernel'
rm no-kernel

settings=(TIER_DEADLINE=1)
check "nothing starts when the time is up" resumes 0 ''
check "... as it says" contains out 'time is up'
settings=(MINUTES=1x)
check "MINUTES is a number" eval "resumes 1 '' && contains out 'MINUTES takes a whole number'"
settings=(MINUTES=600)
check "the next call goes on" resumes 0 c
finish
