# shellcheck shell=bash disable=SC2154
# The man pages that ./run installed under $prefix.

# Prints each name in the headers' code that has the prefix, but for include guards and the
# internal names, which end in an underscore.
public_names() {
    cat "$prefix"/include/cadge/*.h | cc -w -fpreprocessed -dD -E -P -x c - |
        grep -owE '(cadge|CADGE)_\w*[[:alnum:]]' | grep -v '_H$' | sort -u
}

every_public_name_has_a_page_that_describes_it() {
    local name names status=0
    names=$(public_names)
    grep -x CADGE_SPAWN <<<"$names"
    for name in $names; do
        sed -n '/^\.SH DESCRIPTION/,$p' "$prefix/share/man/man3/$name.3" | grep -w "$name" >/dev/null ||
            { echo "$name is not described" && status=1; }
    done
    return $status
}

every_page_is_for_a_public_name() {
    diff <(public_names) <(basename -s .3 "$prefix"/share/man/man3/*.3 | sort)
}

every_page_states_thread_safety_and_progress() {
    diff /dev/null <(grep -L '^\.SH THREAD SAFETY$' "$prefix"/share/man/man3/*.3)
    diff /dev/null <(grep -L '^\.SH PROGRESS$' "$prefix"/share/man/man3/*.3)
}

overview_describes_every_setting_that_the_library_reads() {
    local setting settings status=0
    settings=$(grep -rhoE --include='*.c' '"CADGE_[A-Z_]+"' source/runtime | tr -d '"')
    for setting in $settings; do
        grep -qx "\.B $setting" "$prefix/share/man/man7/cadge.7" ||
            { echo "$setting is not described" && status=1; }
    done
    return $status
}

pages_format_without_a_warning() {
    diff /dev/null <(find "$prefix/share/man" -type f -exec groff -t -man -Tutf8 -ww -z {} \; 2>&1)
}

test_manual() {
    it every_public_name_has_a_page_that_describes_it
    it every_page_is_for_a_public_name
    it every_page_states_thread_safety_and_progress
    it overview_describes_every_setting_that_the_library_reads
    it pages_format_without_a_warning
}
