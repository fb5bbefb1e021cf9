#include "../workloads/sort.h"

#include <cadge.h>

DEFINE_SORT(keys)
{
    return cadge_sort_u64(array, batch->count);
}

DEFINE_SORT(by_key)
{
    return cadge_sort_by_key(array, batch->count, batch->size, 0,
                             batch->size == sizeof(uint32_t) ? CADGE_KEY_U32 : CADGE_KEY_U64);
}

DEFINE_SORT(by_function)
{
    return cadge_sort(array, batch->count, batch->size, batch->compare, NULL);
}

DEFINE_SORT(merge)
{
    struct runs runs = runs_for(batch, array);
    return cadge_merge(array, runs.left, batch->count / 2, runs.right,
                       batch->count - batch->count / 2, batch->size, batch->compare, NULL);
}

const struct version sort_versions[] = {
    {"sort-u64", keys_pass},     {"sort-radix", keys_pass},
    {"sort-keyed", by_key_pass}, {"sort-compare", by_function_pass},
    {"merge", merge_pass},       {0},
};
