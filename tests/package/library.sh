# shellcheck shell=bash disable=SC2154
# What the linker and the loader see of the libraries that ./run installed under $prefix.

# Prints the name in each declaration that the headers mark with CADGE_API.
declared_symbols() {
    cc -E -P -I"$prefix/include" "$prefix/include/cadge.h" | tr '\n;' ' \n' |
        sed -nE 's/.*visibility\("default"\)\)\)//; T
                 s/__attribute__\(\(([^()]|\([^()]*\))*\)\)//g
                 s/[([].*//
                 s/.*\b(\w+) *$/\1/p' | sort -u
}

dynamic_section() {
    readelf --dynamic --wide "$1"
}

exports_are_the_declared_symbols_each_with_a_version() {
    local declared
    declared=$(declared_symbols)
    grep -x cadge_join <<<"$declared"
    diff - <(nm -D --defined-only "$prefix/lib/libcadge.so" |
        awk '$2 != "A" { if (!sub(/@@CADGE_[0-9.]+$/, "", $3)) $3 = $3 " (no version)"; print $3 }' |
        sort) <<<"$declared"
}

# DW.ref names belong to the compiler's unwinding tables, and the linker merges them.
archive_defines_no_global_name_without_the_prefix() {
    nm --extern-only --defined-only "$prefix/lib/libcadge.a" |
        awk 'NF == 3 && $3 !~ /^(cadge_|DW\.ref\.)/ { print; found = 1 } END { exit found }'
}

shared_library_has_its_soname_binds_at_once_and_stays_loaded() {
    local section
    section=$(dynamic_section "$prefix/lib/libcadge.so")
    grep -F 'soname: [libcadge.so.0]' <<<"$section"
    grep -E 'FLAGS_1.* NOW' <<<"$section"
    grep -E 'FLAGS_1.* NODELETE' <<<"$section"
}

shared_library_needs_only_liburcu_hwloc_and_the_system() {
    dynamic_section "$prefix/lib/libcadge.so" |
        awk '/NEEDED/ && !/\[(lib(urcu-(cds|common)|hwloc|m|c|pthread|gcc_s)\.so|ld-)/ {
                 print; found = 1
             } END { exit found }'
}

headers_include_nothing_of_liburcu_or_hwloc() {
    cc -M -I"$prefix/include" "$prefix/include/cadge.h" |
        awk '/urcu|hwloc/ { print; found = 1 } END { exit found }'
}

test_library() {
    it exports_are_the_declared_symbols_each_with_a_version
    it archive_defines_no_global_name_without_the_prefix
    it shared_library_has_its_soname_binds_at_once_and_stays_loaded
    it shared_library_needs_only_liburcu_hwloc_and_the_system
    it headers_include_nothing_of_liburcu_or_hwloc
}
