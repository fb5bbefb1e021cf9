#!/bin/sh
# A debugger knows a task by its name, and shows its arguments.
# shellcheck source=tests/compile/common.sh
. "${top_srcdir:?}/tests/compile/common.sh"

debug() {
    gdb -batch -nx -iex 'set debuginfod enabled off' "$@" 2>&1
}

command -v gdb >/dev/null || skip "gdb is not installed"
debug -ex run /bin/true | grep -q 'exited normally' || skip "gdb may not trace programs here"

for level in -O0 -O2; do
    compile c "$level" -g -c "$here/fib.c" -o "$scratch/fib.o"
    link_program "$scratch/fib" "$scratch/fib.o"
    debug -ex 'break fib' -ex run -ex backtrace -ex delete -ex continue "$scratch/fib" |
        tee "$scratch/session"
    grep -Eq 'Breakpoint 1[.0-9]*, .*fib \(' "$scratch/session" || fail "no stop in fib at $level"
    grep -q ' main ()' "$scratch/session" || fail "the backtrace misses main at $level"
    grep -q 'exited normally' "$scratch/session" || fail "the program did not finish at $level"
    [ "$level" != -O0 ] || grep -q 'fib (.*n=20' "$scratch/session" || fail "the argument is hidden"
done
