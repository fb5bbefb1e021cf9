/* Tasks that one file defines and another uses. */
#ifndef TESTS_UNIT_ELSEWHERE_H
#define TESTS_UNIT_ELSEWHERE_H

#include <cadge.h>
#include <stdbool.h>

/* These two call each other, from tasks.c and elsewhere.c. */
CADGE_DECLARE(bool, is_even, unsigned, n);
CADGE_DECLARE(bool, is_odd, unsigned, n);

CADGE_DECLARE(void, store_square, long *, into, long, n);

/* Runs the static task that elsewhere.c calls `namesake`. */
CADGE_DECLARE(int, run_other_namesake);

#endif
