# shellcheck shell=bash
# How ./quickstart finds out what is missing, and installs it on Debian and Ubuntu.

die() {
    echo "quickstart: $1" >&2
    exit 1
}

have() {
    command -v "$1"
}

# compiles COMPILER HEADER
compiles() {
    echo "#include <$2>" | "$1" -E -x c -
}

# need PACKAGE PROBE...: prints the Debian package's name unless the probe succeeds.
need() {
    "${@:2}" >/dev/null 2>&1 || echo "$1"
}

# Prints on one line the packages that the given functions need and do not find.
find_missing() {
    local needs
    for needs; do
        "$needs"
    done | sort -u | paste -s -d ' ' -
}

# provide FUNCTION...: returns once all that the functions need is present.
provide() {
    local missing as_root=()
    read -ra missing < <(find_missing "$@")
    if ((${#missing[@]} == 0)); then
        echo "== all needed packages are present"
        return
    fi

    have apt-get >/dev/null ||
        die "install your system's versions of these Debian packages, then run this again: ${missing[*]}"
    if ((EUID != 0)); then
        have sudo >/dev/null ||
            die "there is no sudo. Run this as root, then try again: apt-get install ${missing[*]}"
        as_root=(sudo)
    fi

    echo "== installing the missing packages: ${missing[*]}"
    local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    # One unreachable source fails the update, yet the others may have all that is needed.
    "${apt[@]}" update || true
    "${apt[@]}" install --no-install-recommends --no-upgrade "${missing[@]}" >/dev/null ||
        die "apt-get could not install: ${missing[*]}"

    read -ra missing < <(find_missing "$@")
    ((${#missing[@]} == 0)) ||
        die "installed but still not found (see PATH and PKG_CONFIG_LIBDIR): ${missing[*]}"
}
