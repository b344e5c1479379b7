# Signature-checked downloads from Debian, through an apt configuration that is
# private to the cache and changes nothing on the system. Source it from bash.
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash

# shellcheck source=scripts/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

debian_keyring=/usr/share/keyrings/debian-archive-keyring.gpg
latest_suite=trixie-backports

# system_mirror SUFFIX: the archive that this machine takes RELEASE$SUFFIX from.
system_mirror() {
    # shellcheck disable=SC2016  # The dollars are apt's.
    apt-get indextargets --no-release-info \
        --format '$(REPO_URI) $(RELEASE) $(COMPONENT)' |
        awk -v suite="^(bookworm|trixie|(old)*stable)$1\$" \
            '$2 ~ suite && $3 == "main" && !found++ { print $1 }'
}

# write_apt_config SUITE ARCH DIR
# The suite RELEASE-backports stands for RELEASE with its backported perf.
write_apt_config() {
    local suite=${1%-backports} arch=$2 dir=$3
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
        [ "$1" = "$suite" ] || printf "%s %s %s %s main\n" \
            deb "$options" "$main" "$1" deb-src "$options" "$main" "$1"
    } > "$dir/sources.list"
    printf 'Package: linux-perf\nPin: release n=%s\nPin-Priority: 500\n' \
        "$suite-backports" > "$dir/preferences"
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
            -newer "$build/config.sh" -newer "${BASH_SOURCE[0]}")" ]; then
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

# backported_version NAME PACKAGE CACHE-FILE [DAYS]
# Debian is asked again once the answer is DAYS old; if it cannot be, the old
# answer stands.
backported_version() {
    local file=$cache/$3 version
    if [ -z "$(find "$file" -mmin "-$((${4:-7} * 24 * 60))" 2> /dev/null)" ]; then
        if version=$(use_debian $latest_suite "$(dpkg --print-architecture)" &&
            debian_versions "$2" Packages | grep -m 1 bpo); then
            version=${version#*:}
            echo "${version%%[-~+]*}" > "$file.$$"
            mv "$file.$$" "$file"
        elif [ -f "$file" ]; then
            say "Cannot look for a newer $1; staying with $(cat "$file")"
        else
            die "Debian's $latest_suite names no $1"
        fi
    fi
    cat "$file"
}

# latest_version [DAYS]: of the Linux and perf that "latest" stands for.
# shellcheck disable=SC2120  # DAYS is optional.
latest_version() {
    backported_version Linux linux-perf latest-version "$@"
}

# choose_qemu [DAYS]: set qemu_suite and qemu_series as ./configure asks.
# shellcheck disable=SC2120,SC2034  # DAYS is optional; the callers use the rest.
choose_qemu() {
    qemu_suite=trixie qemu_series=10.0
    if [ "$qemu" = latest ]; then
        qemu_suite=$latest_suite
        qemu_series=$(backported_version QEMU qemu-system-data latest-qemu-version "$@")
        qemu_series=${qemu_series%.*}
    fi
}

# download DIR PACKAGE[=VERSION]...: with apt's progress bar, on a terminal.
download() {
    local quiet=2
    [ ! -t 2 ] || quiet=0
    (cd "$1" && debian apt-get -q=$quiet download "${@:2}" >&2)
}

# download_package PACKAGE DIR: the newest version that downloads.
download_package() {
    local package=$1 dir=$2 version
    for version in $(debian_versions "$package" Packages); do
        say "Downloading $package $version"
        if download "$dir" "$package=$version"; then
            return
        fi
        rm -f "$dir/$package"_*.deb
    done
    return 1
}

# unpack_downloads DIR
# Replace the .deb files in DIR with their contents and a line each in
# DIR/packages.txt. No maintainer script runs.
unpack_downloads() {
    local deb
    for deb in "$1"/*.deb; do
        dpkg-deb --fsys-tarfile "$deb" |
            tar -x -C "$1" --keep-directory-symlink --no-same-owner \
                --no-same-permissions
        # shellcheck disable=SC2016  # The dollars are dpkg's.
        dpkg-deb -W --showformat '${Package} ${Version}\n' "$deb" \
            >> "$1/packages.txt"
        rm "$deb"
    done
}

# unpack_package PACKAGE DIR
unpack_package() {
    download_package "$1" "$2" ||
        die "no version of Debian's package $1 could be downloaded"
    unpack_downloads "$2"
}

# download_system DIR PACKAGE...
# Download the packages and all that they depend on, and prepare DIR for them
# with a merged /usr. Fails if one has no version that downloads.
download_system() {
    local dir=$1 wanted package folder
    shift
    wanted=$(debian apt-get -qq --simulate install "$@" |
        awk '$1 == "Inst" { print $2 }') || return
    say "Downloading $(wc -l <<< "$wanted") packages"
    # One call is much quicker than many, and keeps the files that it got.
    # shellcheck disable=SC2086  # One word per package.
    if ! download "$dir" $wanted; then
        for package in $wanted; do
            dpkg-deb --fsys-tarfile "$dir/$package"_*.deb &> /dev/null && continue
            rm -f "$dir/$package"_*.deb
            download_package "$package" "$dir" ||
                { say "No version of $package could be downloaded"; return 1; }
        done
    fi
    for folder in bin sbin lib lib64; do
        mkdir -p "$dir/usr/$folder"
        ln -sfn "usr/$folder" "$dir/$folder"
    done
}

# unpack_kernel RELEASE-REGEX DIR
# Each revision is a package of its own, or several that one depends on. Take
# the newest that downloads.
unpack_kernel() {
    local dir=$2 package parts
    for package in $(debian apt-cache pkgnames linux-image- |
        grep -xE "linux-image-$1" | sort -rV); do
        mapfile -t parts < <(debian apt-cache depends --important "$package" |
            awk -v release="${package#linux-image-}" 'index($NF, release) { print $NF }')
        say "Downloading ${parts[*]}"
        if download "$dir" "${parts[@]}"; then
            unpack_downloads "$dir"
            return
        fi
        rm -f "$dir"/*.deb
    done
    die "no package linux-image-$1 could be downloaded"
}

# unpack_linux_source VERSION DIR [MEMBER-PATTERN...]
unpack_linux_source() {
    local name dir=$2
    name=linux-source-$(cut -d. -f1,2 <<< "$1")
    shift 2
    download_package "$name" "$dir" ||
        die "no version of Debian's package $name could be downloaded"
    say "Unpacking $name"
    dpkg-deb --fsys-tarfile "$dir/$name"_*.deb | tar -xO "./usr/src/$name.tar.xz" |
        xz -d -T0 | tar -x -C "$dir" --strip-components=1 --no-same-owner \
            --wildcards --no-wildcards-match-slash "${@/#/$name/}"
    rm "$dir/$name"_*.deb
}
