# shellcheck shell=bash disable=SC2154,SC2046
# How ./quickstart gets its packages, on a pretend machine whose apt-get only makes empty commands.

pretend_needs() {
    need present-package have sort
    need first-package have first
    need second-package have second
}

# Leaves on the PATH only what the set-up itself uses, and a sudo that changes nothing.
enter_pretend_machine() {
    machine=$(mktemp -d -p "$PWD")
    ln -s $(command -v sort paste env ln) "$machine"
    ln -s "$machine/env" "$machine/sudo"
    source "$here/../../scripts/provide.sh"
}

# pretend_apt-get COMMAND: an apt-get that logs its arguments and runs COMMAND to install.
pretend_apt-get() {
    printf '%s\n' '#!/bin/sh' "cd '$machine'" 'echo "$*" >>log' \
        "case \$* in *install*) $1 ;; esac" >"$machine/apt-get"
    chmod +x "$machine/apt-get"
}

# setup_fails_saying TEXT
setup_fails_saying() {
    local output
    if output=$(PATH=$machine provide pretend_needs 2>&1); then
        return 1
    fi
    grep "$1" <<<"$output"
}

setup_names_and_installs_only_what_is_missing_and_only_once() {
    enter_pretend_machine
    pretend_apt-get 'ln -s env first; ln -s env second'
    PATH=$machine provide pretend_needs | grep 'missing packages: first-package second-package$'
    PATH=$machine provide pretend_needs | grep 'all needed packages are present'
    grep install "$machine/log" | sed 's/.* --[a-z-]* //' | diff - <(echo first-package second-package)
}

setup_names_what_is_missing_where_there_is_no_apt() {
    enter_pretend_machine
    setup_fails_saying 'run this again: first-package second-package$'
}

setup_stops_when_apt_fails() {
    enter_pretend_machine
    pretend_apt-get false
    setup_fails_saying 'could not install: first-package second-package$'
}

setup_stops_when_a_package_does_not_help() {
    enter_pretend_machine
    pretend_apt-get 'ln -s env first'
    setup_fails_saying 'still not found.*: second-package$'
}

test_setup() {
    it setup_names_and_installs_only_what_is_missing_and_only_once
    it setup_names_what_is_missing_where_there_is_no_apt
    it setup_stops_when_apt_fails
    it setup_stops_when_a_package_does_not_help
}
