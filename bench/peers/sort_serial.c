#include "../workloads/sort.h"

#include <stdlib.h>
#include <string.h>

DEFINE_SORT(by_function)
{
    qsort_r(array, batch->count, batch->size, batch->compare, NULL);
    return 0;
}

/* The plain loop, which has the advantage of knowing the size of an element. */
DEFINE_SORT(merge)
{
    struct runs runs = runs_for(batch, array);
    const uint64_t *left = (const void *)runs.left;
    const uint64_t *middle = (const void *)runs.right;
    const uint64_t *right = middle;
    const uint64_t *end = (const void *)runs.end;
    uint64_t *out = array;
    while (left < middle && right < end)
        *out++ = batch->compare(left, right, NULL) > 0 ? *right++ : *left++;
    memcpy(out, left, (size_t)(middle - left) * sizeof *out);
    memcpy(out + (middle - left), right, (size_t)(end - right) * sizeof *out);
    return 0;
}

const struct version sort_versions[] = {
    {"sort-keyed", by_function_pass},
    {"sort-compare", by_function_pass},
    {"merge", merge_pass},
    {0},
};
