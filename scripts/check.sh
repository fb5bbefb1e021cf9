# shellcheck shell=bash
# How a test script reports its results, in the lines that ./quickstart counts.

failures=0

# check NAME COMMAND...: runs the command in a subshell that stops at its first error. Prints its
# output only if it fails, and in one piece, so that checks may run side by side.
check() {
    local - output status
    # An `if` or `||` around the subshell would switch its `set -e` off.
    set +e
    output=$(
        exec 2>&1
        set -eo pipefail
        shopt -s inherit_errexit
        "${@:2}"
    )
    status=$?
    if ((status == 0)); then
        echo "PASS: $1"
    else
        printf '%s\nFAIL: %s\n' "$output" "$1"
        failures=$((failures + 1))
    fi
}

# Ends the script, with failure if any check has failed.
finish() {
    exit $((failures > 0))
}
