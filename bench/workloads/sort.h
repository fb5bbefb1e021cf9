/* What a scheduler's version of a sort needs from the workloads. */
#ifndef BENCH_SORT_H
#define BENCH_SORT_H

#include "workload.h"

#include <stddef.h>

/* Arrays that lie one after another. An element starts with an unsigned key of up to 8 bytes. */
struct sort_batch {
    size_t arrays, count, size;
    int (*compare)(const void *a, const void *b, void *unused);
    char *input; /* Never changed. For a merge, each half of each array is sorted. */
    char *work;  /* A copy to sort, or the place for a merge. */
    uint64_t checksum;
};

/* Returns 0 on success. */
typedef int sort_fn(const struct sort_batch *batch, void *array);

/* A pass: calls sort on each array of work. */
uint64_t sort_each(const struct plan *plan, sort_fn *sort);

/* Defines name_pass, and starts the definition of the function that it calls. */
#define DEFINE_SORT(name)                                \
    static sort_fn name;                                 \
    static uint64_t name##_pass(const struct plan *plan) \
    {                                                    \
        return sort_each(plan, name);                    \
    }                                                    \
    static int name(const struct sort_batch *batch, void *array)

/* The two runs that are to be merged into an array of work. */
struct runs {
    const char *left, *right, *end;
};

static inline struct runs runs_for(const struct sort_batch *batch, const void *array)
{
    const char *left = batch->input + ((const char *)array - batch->work);
    struct runs runs = {left, left + batch->count / 2 * batch->size,
                        left + batch->count * batch->size};
    return runs;
}

#endif
