#!/bin/sh
# The machine code of a task has no fence and no atomic read-modify-write.
# shellcheck source=tests/compile/common.sh
. "${top_srcdir:?}/tests/compile/common.sh"

command -v objdump >/dev/null || skip "objdump is not installed"
case $($CC -dumpmachine) in
# An exchange between registers is only padding.
x86_64-*) costly='[[:space:]](lock|[lms]fence|cpuid|xchg.*\()' ;;
aarch64-*) costly='[[:space:]](dmb|dsb|isb|lda?x[rp]|stl?x[rp]|cas|swp|ld(add|set|clr|eor))|__aarch64_' ;;
*) skip "the instructions of this CPU are not listed here" ;;
esac

# disassemble LANGUAGE SOURCE
disassemble() {
    compile "$1" -O2 -c "$2" -o "$scratch/code.o"
    objdump -dr --no-show-raw-insn "$scratch/code.o" >"$scratch/code"
}

for atomic in '__atomic_thread_fence(5)' '__atomic_exchange_n(p, 1, 5)' '__atomic_fetch_add(p, 1, 0)'; do
    echo "void f(int *p) { $atomic; }" >"$scratch/control.c"
    disassemble c "$scratch/control.c"
    grep -Eq "$costly" "$scratch/code" || fail "the search would miss $atomic"
done

for language in $languages; do
    disassemble "$language" "$here/fib.c"
    grep -q cadge_thread_gate_ "$scratch/code" || fail "the fast path is not inlined in $language"
    ! grep -E "$costly" "$scratch/code" || fail "the fast path synchronises in $language"
done
