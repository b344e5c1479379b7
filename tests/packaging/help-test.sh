#!/usr/bin/env bash
# The man page and the bash completion, both of which follow --help.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"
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
finish
