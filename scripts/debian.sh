# Signature-checked downloads from Debian, through an apt configuration that is
# private to the cache and changes nothing on the system. Source it from bash.
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash

# shellcheck source=scripts/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

debian_keyring=/usr/share/keyrings/debian-archive-keyring.gpg

# system_mirror SUFFIX: the archive that this machine takes RELEASE$SUFFIX from.
system_mirror() {
    # shellcheck disable=SC2016  # The dollars are apt's.
    apt-get indextargets --no-release-info \
        --format '$(REPO_URI) $(RELEASE) $(COMPONENT)' |
        awk -v suite="^(bookworm|trixie|(old)*stable)$1\$" \
            '$2 ~ suite && $3 == "main" && !found++ { print $1 }'
}

# write_apt_config SUITE ARCH DIR
write_apt_config() {
    local suite=$1 arch=$2 dir=$3
    local options="[arch=$arch signed-by=$debian_keyring]"
    local main=${mirror:-$(system_mirror '')}
    local security=${security_mirror:-$(system_mirror -security)}

    [ -n "$main" ] ||
        die "apt's settings name no Debian mirror; run ./configure --mirror URL"
    mkdir -p "$dir"/{lists/partial,archives/partial,empty}
    : > "$dir/status"
    {
        echo "deb $options $main $suite main"
        echo "deb-src $options $main $suite main"
        [ -z "$security" ] ||
            echo "deb $options $security $suite-security main"
    } > "$dir/sources.list"
    cat > "$dir/apt.conf" <<EOF
Dir::Etc::sourcelist "$dir/sources.list";
Dir::Etc::sourceparts "$dir/empty";
Dir::Etc::preferences "$dir/preferences";
Dir::Etc::preferencesparts "$dir/empty";
Dir::State "$dir";
Dir::State::status "$dir/status";
Dir::Cache "$dir";
APT::Architecture "$arch";
APT::Architectures { "$arch"; };
APT::Install-Recommends "false";
APT::Sandbox::User "$(id -un)";
Acquire::Languages "none";
Acquire::Retries "2";
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
EOF
}

# use_debian SUITE ARCH
# Point the functions below at one Debian release and architecture. Point
# releases remove files, so an index is renewed once it is a day old.
use_debian() {
    apt_dir=$cache/apt/$1-$2
    mkdir -p "$apt_dir"
    (
        flock 9
        if [ -z "$(find "$apt_dir" -maxdepth 1 -name updated -mtime -1 \
            -newer "$build/config.sh")" ]; then
            say "Reading Debian's package index ($1, $2)"
            write_apt_config "$1" "$2" "$apt_dir"
            debian apt-get -qq --error-on=any update ||
                die "cannot read the package index from:" \
                    "$(cut -d' ' -f4 "$apt_dir/sources.list" | sort -u | xargs)"
            touch "$apt_dir/updated"
        fi
    ) 9> "$apt_dir.lock"
}

# debian APT-COMMAND ARG...
debian() {
    APT_CONFIG=$apt_dir/apt.conf "$1" -c "$apt_dir/apt.conf" "${@:2}"
}

# debian_versions PACKAGE Packages|Sources: newest first.
debian_versions() {
    debian apt-cache madison "$1" |
        awk -v kind="$2" '$NF == kind && !seen[$3]++ { print $3 }'
}

# unpack_package PACKAGE DIR
# Unpack the newest version that downloads, and note it in DIR/packages.txt.
unpack_package() {
    local package=$1 dir=$2 version
    for version in $(debian_versions "$package" Packages); do
        say "Downloading $package $version"
        if (cd "$dir" && debian apt-get -qq download "$package=$version"); then
            dpkg-deb -x "$dir/$package"_*.deb "$dir"
            rm "$dir/$package"_*.deb
            echo "$package $version" >> "$dir/packages.txt"
            return
        fi
    done
    die "no version of Debian's package $package could be downloaded"
}
