#!/usr/bin/env bash
# The hook patches, on a tiny stand-in for QEMU: no edit in build/qemu-src is lost.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

src=build/qemu-src
unset "${!GIT_@}" XDG_CONFIG_HOME EMAIL

# A user with no identity, whose settings would each break a careless script.
export HOME=$scratch/home
mkdir -p home/{hooks,.config/git}
for hook in pre-commit applypatch-msg pre-rebase post-checkout reference-transaction; do
    printf '#!/bin/sh\nexit 1\n' | install /dev/stdin home/hooks/$hook
done
echo '*.c' > home/.config/git/ignore
echo '* text eol=crlf' > home/.config/git/attributes
printf '%s\n' "[core] hooksPath = $HOME/hooks" '[core] autocrlf = true' \
    '[commit] gpgSign = true' '[gpg] program = false' '[user] useConfigOnly = true' \
    '[diff] noprefix = true' '[diff] context = 1' '[color] ui = always' \
    '[apply] whitespace = error' > home/.gitconfig

# hook_patch NAME FILE LINE: it adds a line "NAME hook" after that one.
hook_patch() {
    printf '%s\n' 'From: tracebed developers <developers@tracebed.invalid>' \
        "Subject: [PATCH] $1: Hook $2" '' --- "diff --git a/$2 b/$2"
    seq 40 | sed "$3a $1 hook" | diff -u --label "a/$2" --label "b/$2" <(seq 40) -
    [ $? -eq 1 ]
}

# in_checkout COMMAND...: in a new git checkout, whose QEMU is in ../qemu.
in_checkout() (
    folder=$(mktemp -d -p "$scratch") && cd "$folder" || return
    mkdir -p checkout/{patches,scripts} qemu/{accel/tcg,hw,qapi,roms,target/{arm,ppc},tests/qtest} \
        qemu/configs/devices/{aarch64,ppc64}-softmmu
    echo 10.0.0 > qemu/VERSION
    seq 40 | tee qemu/{cpu,virt,other}.c > qemu/roms/big
    find qemu -type d -empty -exec touch {}/Kconfig \;
    find qemu -exec touch -d yesterday {} +
    cd checkout || return
    cp "$top"/{configure,Makefile,VERSION} . && cp "$top"/scripts/*.sh scripts || return
    hook_patch cpu cpu.c 10 > patches/0001-cpu.patch
    hook_patch virt virt.c 10 > patches/0002-virt.patch
    HOME=/ git init -q && ./configure --qemu-src ../qemu && "$@"
)

# grafted COMMAND...
grafted() {
    in_checkout after_graft "$@"
}

after_graft() {
    graft && "$@"
}

graft() {
    scripts/graft.sh
}

# As the user runs it.
src_git() {
    git -C $src -c color.ui=never "$@"
}

# stops_in am|rebase: and stays so.
stops_in() {
    local _
    for _ in 1 2; do
        ! graft 2> err && contains err "git -C $src $1 --continue" || return
    done
}

# has FILE WORDS: its lines that are not numbers.
has() {
    equal "$(grep -v '^[0-9]*$' "$src/$1" | xargs)" "$2"
}

status_is() {
    local status
    status=$(src_git status --porcelain | paste -sd,) && equal "$status" "$1"
}

move_virt_hook() {
    hook_patch virt virt.c 20 > patches/0002-virt.patch
}

virt_hook_has_moved() {
    equal "$(sed -n 21p $src/virt.c)" 'virt hook'
}

first_graft() {
    has cpu.c 'cpu hook' && equal "$(wc -c < $src/cpu.c)" 120 && status_is '' &&
        equal "$(src_git log --format=%s | paste -sd,)" \
            'virt: Hook virt.c,cpu: Hook cpu.c,QEMU 10.0.0' &&
        equal "$(readlink $src/hw/imc)" "$PWD/hw/imc" && test ! -e $src/roms &&
        equal "$(git rev-list --all --count)" 0
}
check "the patches become commits" grafted first_graft

under_another_git() {
    GIT_DIR=$PWD/.git GIT_INDEX_FILE=$PWD/.git/index graft && first_graft &&
        test ! -e .git/index
}
check "also when the checkout's git runs the build" in_checkout under_another_git

touches_little() {
    echo edit >> $src/other.c && echo new > $src/new.c
    touch -d '1 hour ago' $src/*.c && touch -d '1 minute ago' mark
    graft && finds_none $src -newer mark -name '*.c' && move_virt_hook &&
        graft && equal "$(find $src -newer mark -name '*.c')" $src/virt.c
}
check "only a file that changes is touched" grafted touches_little

make_edits() {
    echo committed >> $src/cpu.c && src_git commit -qam 'My work' &&
        echo staged >> $src/virt.c && src_git add virt.c &&
        echo unstaged >> $src/virt.c && echo new > $src/new.c
}

has_edits() {
    has cpu.c 'cpu hook committed' && has virt.c 'virt hook staged unstaged' &&
        has new.c new && status_is 'MM virt.c,?? new.c' &&
        equal "$(src_git log -1 --format=%s)" 'My work'
}

patch_changes() {
    make_edits && move_virt_hook && graft && has_edits && virt_hook_has_moved
}
check "edits of every kind outlast a change of a patch" grafted patch_changes

qemu_changes() {
    make_edits && cp -r ../qemu ../newer && sed -i '1i 0' ../newer/cpu.c &&
        rm ../newer/other.c && ./configure --qemu-src ../newer && graft && has_edits &&
        equal "$(head -n 1 $src/cpu.c)" 0 && test ! -e $src/other.c
}
check "and another QEMU" grafted qemu_changes

cleaning() {
    make_edits && mkdir build/bin && make clean && test ! -e build/bin && graft && has_edits
}
check "and make clean" grafted cleaning

own_series() {
    src_git branch series && move_virt_hook && ! graft 2> err &&
        contains err 'branch -m series' && src_git branch -m series mine && graft &&
        virt_hook_has_moved
}
check "a branch of the user's is not taken for the update's" grafted own_series

patch_goes() {
    echo edit >> $src/virt.c && rm patches/0002-* && graft && has virt.c edit
}
check "a patch that goes takes only its hooks" grafted patch_goes

amended() {
    echo amended >> $src/virt.c && src_git commit -qa --amend -m 'virt: New words' &&
        move_virt_hook && graft && has virt.c 'virt hook amended' && virt_hook_has_moved &&
        src_git log --branches --format=%s | grep 'New words'
}
check "an amended patch is kept" grafted amended

conflicting_edit() {
    sed -i 's/virt hook/my hook/' $src/virt.c && echo new > $src/new.c &&
        cp patches/0002-virt.patch old.patch && move_virt_hook && stops_in rebase &&
        contains $src/virt.c '^<<<<<<<' && contains $src/virt.c '^my hook'
}

resolved() {
    conflicting_edit && sed -i '/^[<=>]/d' $src/virt.c && src_git add -u &&
        GIT_EDITOR=true src_git rebase --continue && graft &&
        has virt.c 'my hook virt hook' && status_is ' M virt.c,?? new.c'
}
check "a conflict stops, and goes on as git says" grafted resolved

aborted() {
    conflicting_edit && src_git rebase --abort && stops_in rebase &&
        src_git rebase --abort && cp old.patch patches/0002-virt.patch && graft &&
        has virt.c 'my hook' && status_is ' M virt.c,?? new.c'
}
check "or is backed out of" grafted aborted

no_fuzz() {
    sed -i 's/^8$/eight/' ../qemu/cpu.c && stops_in am && has cpu.c eight
}
check "a patch that needs fuzz stops git am" in_checkout no_fuzz

broken_patch() {
    make_edits && sed -i 's/^ 9$/ nine/' patches/0002-virt.patch && stops_in am &&
        src_git am --abort && stops_in am && src_git am --abort && move_virt_hook &&
        graft && has_edits && virt_hook_has_moved
}
check "edits outlast a broken patch" grafted broken_patch

bare_diff() {
    make_edits && sed -i 1,4d patches/0002-virt.patch && ! graft 2> err &&
        contains err '0002-virt.patch must start with From' && has_edits
}
check "a diff with no header is named" grafted bare_diff

porting() {
    make_edits && sed -i 's/^10$/ten/' ../qemu/cpu.c && stops_in am &&
        contains $src/cpu.c '^<<<<<<<' && sed -i '/^[<=>]/d; /^10$/d' $src/cpu.c &&
        src_git add -u && src_git am --continue && graft 2> err &&
        contains err refresh-patch && scripts/refresh-patch.sh &&
        has virt.c 'virt hook staged unstaged' && rm -rf $src && graft &&
        has cpu.c 'ten cpu hook committed' && has virt.c 'virt hook'
}
check "a port to a newer QEMU marks its conflicts, and exports" grafted porting

stable_export() {
    cp -r patches before && scripts/refresh-patch.sh && diff -r before patches
}
check "an export has no date, hash or version" grafted stable_export

exporting() {
    echo one >> $src/cpu.c && echo two >> $src/other.c && echo three >> $src/virt.c &&
        scripts/refresh-patch.sh patches/0001-cpu.patch other.c 2> err &&
        contains err 'M virt.c' && printf '\0\1' > $src/blob && src_git add blob &&
        src_git commit -qam 'more: Add more' -m 'With a reason.' \
            --author 'A User <user@example.org>' &&
        scripts/refresh-patch.sh && equal "$(cd patches && echo *)" \
            '0001-cpu.patch 0002-virt.patch 0003-more.patch' &&
        contains patches/0001-cpu.patch '^\+two' && lacks patches/0003-more.patch User &&
        contains patches/0003-more.patch '^With a reason' && mv $src was && graft &&
        diff -r --no-dereference -x .git was $src && stable_export
}
check "edits and new commits are exported" grafted exporting

export_after_pull() {
    move_virt_hook && stable_export
}
check "an export does not undo a patch that has just changed" grafted export_after_pull

# The released scripts patched a plain copy.
old_tree() {
    cp -a ../qemu $src && rm -r $src/roms && cat patches/* | patch -p1 -d $src &&
        echo "$(realpath ../qemu) 10.0.0" > $src/.origin &&
        printf '%s\n' cpu.c virt.c > $src/.patched && ln -s "$PWD/hw/imc" $src/hw &&
        touch -d '1 hour ago' $src/{cpu.c,virt.c,.patches}
}

old_unedited() {
    old_tree && move_virt_hook && graft && first_graft && virt_hook_has_moved &&
        equal "$(find $src/cpu.c -mmin +30)" $src/cpu.c
}
check "a tree of the released scripts is taken over" in_checkout old_unedited

old_edited() {
    old_tree && echo edit | tee -a $src/{cpu,other}.c > $src/new.c && move_virt_hook &&
        graft && has cpu.c 'cpu hook edit' && has other.c edit && has new.c edit &&
        has virt.c 'virt hook' && virt_hook_has_moved &&
        status_is ' M cpu.c, M other.c,?? new.c' &&
        equal "$(src_git show before-git:virt.c | sed -n 11p)" 'virt hook'
}
check "with its edits" in_checkout old_edited

finish
