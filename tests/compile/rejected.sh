#!/bin/sh
# A type that cannot travel in a task fails one static assertion, which says to pass a pointer.
# shellcheck source=tests/compile/common.sh
. "${top_srcdir:?}/tests/compile/common.sh"

# check LANGUAGE CODE: compiles the code after the header, and keeps the errors in a file.
check() {
    printf '#include <cadge.h>\n%s\n' "$2" >"$scratch/source"
    compile "$1" -fsyntax-only "$scratch/source" >"$scratch/output" 2>&1 && status=0 || status=$?
    grep 'error:' "$scratch/output" >"$scratch/errors" || true
    return "$status"
}

accepted() {
    check "$@" || fail "$1 rejects: $2: $(cat "$scratch/errors")"
}

rejected() {
    ! check "$@" || fail "$1 accepts: $2"
}

needs_pointer() {
    rejected "$@"
    [ "$(wc -l <"$scratch/errors")" -eq 1 ] && grep -q 'static.assert.*pass a pointer' "$scratch/errors" ||
        fail "$1 does not give just the one assertion for: $2: $(cat "$scratch/errors")"
}

for language in $languages; do
    accepted "$language" 'struct s { char c[48]; }; CADGE_TASK(struct s, f, struct s, a) { return a; }'
    needs_pointer "$language" 'struct s { char c[49]; }; CADGE_VOID_TASK(f, struct s, a) {}'
    needs_pointer "$language" 'struct s { char c[48]; }; CADGE_VOID_TASK(f, struct s, a, char, b) {}'
    needs_pointer "$language" 'struct s { char c[49]; } g; CADGE_TASK(struct s, f) { return g; }'
    needs_pointer "$language" 'struct s { char c[99]; }; CADGE_TASK(struct s, f, struct s, a, struct s, b) { return a; }'
    needs_pointer "$language" 'typedef int row[2]; CADGE_VOID_TASK(f, row, a) {}'
    needs_pointer "$language" 'CADGE_VOID_TASK(f, int, a, const char[4], b) {}'

    rejected "$language" 'CADGE_VOID_TASK(f, int, a, int, b, int, c, int, d, int, e, int, g, int, h) {}'
    grep -q 'up_to_6_arguments' "$scratch/errors" || fail "a seventh argument is not explained"
    rejected "$language" 'CADGE_VOID_TASK(f, int a) {}'
    grep -q 'a_type_and_a_name' "$scratch/errors" || fail "a missing comma is not explained"
    rejected "$language" 'CADGE_VOID_TASK(f, int, *p) {}'
    grep -q 'a_star_belongs_to_the_type' "$scratch/errors" || fail "a misplaced star is not explained"
    rejected "$language" 'CADGE_VOID_TASK(f) {} void g(void) { CADGE_SPAWN(f); }'
    grep -q 'inside_a_task' "$scratch/errors" || fail "a spawn outside a task is not explained"
    rejected "$language" 'CADGE_VOID_TASK(f, int, a) { CADGE_CALL(f); }'
    rejected "$language" 'CADGE_VOID_TASK(f, int, a) {} void g(void) { CADGE_RUN(f, 1, 2); }'
done

if [ -n "$CXX" ]; then
    accepted c++ 'CADGE_VOID_TASK(f) { [&] { CADGE_RUN(f); }(); }'
    rejected c++ 'CADGE_VOID_TASK(f) { [&] { CADGE_CALL(f); }(); }'
    grep -q 'lambda cannot' "$scratch/errors" || fail "a call from a lambda is not explained"
    rejected c++ 'CADGE_VOID_TASK(f) { [&](auto) { CADGE_SPAWN(f); }(1); CADGE_SYNC(f); }'
    needs_pointer c++ 'CADGE_VOID_TASK(f, int &, a) {}'
    needs_pointer c++ 'CADGE_VOID_TASK(f, const int &, a) {}'
    needs_pointer c++ 'int g; CADGE_TASK(int &, f) { return g; }'
    needs_pointer c++ 'struct s { s(const s &); }; CADGE_VOID_TASK(f, s, a) {}'
    needs_pointer c++ 'struct s { ~s(); }; CADGE_TASK(s, f) { return s(); }'
    needs_pointer c++ '#include <string>
        CADGE_TASK(std::string, f, std::string, a) { return a; }'
fi
