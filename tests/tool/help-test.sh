#!/usr/bin/env bash
# The man page and the bash completion, both of which follow --help.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=suite/lib/tap.sh
. "$(dirname "$0")/../../suite/lib/tap.sh"
# shellcheck source=packaging/completion.bash
. "$top/packaging/completion.bash"

# completes EXPECTED WORD...: the last word is the one being typed.
completes() {
    local COMP_WORDS=(tracebed "${@:2}") COMP_CWORD=$(($# - 1)) COMPREPLY=()
    _tracebed tracebed "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    equal "${COMPREPLY[*]}" "$1"
}

check "a subcommand completes" completes shell sh
check "an option completes" completes --imc-catalog run --imc
check "only the subcommand's options do" completes --help boards --
check "a board completes" completes 'n1 n2' run --board n
check "also after an equals sign" completes 'juno juno-gated juno-panic' run --board '=' ju
check "a file is left to bash" completes '' run --kernel ju
check "the guest's command is left alone" completes '' run -- ls --b

render() {
    "$top/packaging/manual.sh" > tracebed.1 &&
        LC_ALL=C MANWIDTH=200 man --warnings -l tracebed.1 > page 2> warnings &&
        equal "$(cat warnings)" ''
}

lists_options() {
    local option options
    options=$(tracebed run --help | grep -oE '^  --[a-z-]+') || return
    for option in $options; do
        contains page "^ +$option(=.*| +[A-Z].*)?\$" || return
    done
}

check "the man page renders with no warning" render
check "it has every option of run" lists_options
check "and the other subcommands" contains page '^ +tracebed topology '

check "help is --help" equal "$(tracebed help)" "$(tracebed --help)"
check "also for a subcommand" equal "$(tracebed help record)" "$(tracebed record --help)"
check "which shows every group of options" contains <(tracebed help run) '^  --pc-list'
check "... that it takes" omits --firmware tracebed help record
check "an unknown one is named" contains <(tracebed help nope 2>&1) "subcommand 'nope'"

# version_after COMMAND...: in a clone that has only what the version is made from.
version_after() {
    (cd clone && "$@") >&2 && clone/scripts/version.sh
}
commit() {
    GIT_COMMITTER_DATE="$1 00:00 +0000" git -c user.name=T -c user.email=t@example.org \
        commit -q --allow-empty -m "$1"
}
install -D -t clone/scripts "$top/scripts/version.sh"
echo 1.2 > clone/VERSION
check "with no git, the version is the file's" equal "$(version_after true)" 1.2
git init -q clone && git -C clone add VERSION
first=$(version_after commit 2020-01-02) second=$(version_after commit 2020-01-10)
check "a commit's names it" equal "$second" "1.2+git20200110000000.$(git -C clone log -1 --format=%h)"
check "and is an upgrade" dpkg --compare-versions "$second" gt "$first"
check "an edit shows" contains <(version_after sed -i s/2/3/ VERSION) '^1\.3\+git.*\.dirty$'
check "--version prints it" equal "$(tracebed --version)" "tracebed $(< "$build/share/tracebed/version")"
finish
