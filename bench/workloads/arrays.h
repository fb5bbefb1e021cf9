/* Reduce, scan, filter, find and a tiled loop, which each scheduler does its own way.
 *
 * A version of "reduce" may be written in any way. One of "reduce by ranges" must use the functions
 * here, since only they spend a workload's leaf time on each element. */
#ifndef BENCH_ARRAYS_H
#define BENCH_ARRAYS_H

#include "workload.h"

#include <stddef.h>

/* The plan's data. A reduction's pass returns the sum, an inclusive scan's the same, a filter's how
 * many elements are odd, a search's the index of the first zero, and a transposition's 0. */
struct arrays {
    uint64_t *input, *output;
    size_t count;
    size_t side; /* Of the square that is transposed. */
    uint64_t rounds;
};

/* arg is the struct arrays. */
void sum_range(size_t begin, size_t end, void *into, void *arg);
void add_sums(void *into, const void *right, void *arg);
void sweep_range(size_t begin, size_t end, void *running, void *arg);
size_t count_odd(size_t begin, size_t end, const struct arrays *arrays);
/* Has no branch, and so may write one element more than it keeps. */
size_t pick_odd(size_t begin, size_t end, void *out, void *arg);
size_t find_zero(size_t begin, size_t end, void *arg);
void transpose(size_t row_begin, size_t row_end, size_t column_begin, size_t column_end,
               const struct arrays *arrays);

/* The two entries of a table of versions for a pass that uses those functions. */
#define BY_RANGES(algorithm, pass)   \
    {algorithm, pass},               \
    {                                \
        algorithm " by ranges", pass \
    }

#endif
