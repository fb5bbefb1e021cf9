#!/bin/sh
# A program built with ThreadSanitizer, against the library as it is shipped, gets no false report
# and still gets a true one.
# shellcheck source=tests/compile/common.sh
. "${top_srcdir:?}/tests/compile/common.sh"

echo 'int main(void) { return 0; }' | compile c -fsanitize=thread - -o "$scratch/probe" &&
    "$scratch/probe" || skip "ThreadSanitizer does not work here"

compile c -O1 -g -fsanitize=thread -c "$here/sanitized.c" -o "$scratch/program.o"
link_program "$scratch/program" -fsanitize=thread "$scratch/program.o"

export CADGE_WORKERS=3 CADGE_DELIVERY TSAN_OPTIONS='halt_on_error=1 atexit_sleep_ms=0'
for CADGE_DELIVERY in poll signal rescue; do
    timeout 60 "$scratch/program" || fail "a correct program is reported under $CADGE_DELIVERY"
    ! timeout 60 "$scratch/program" race 2>"$scratch/report" &&
        grep -q 'data race.* in meet_and_write' "$scratch/report" ||
        fail "a race goes unreported under $CADGE_DELIVERY: $(cat "$scratch/report")"
done
