#include "../workloads/sort.h"

/* In rayon/sort.rs. */
void rayon_sort_u64(uint64_t *keys, size_t count);

DEFINE_SORT(keys)
{
    rayon_sort_u64(array, batch->count);
    return 0;
}

const struct version sort_versions[] = {{"sort-u64", keys_pass}, {0}};
