extern "C" {
#include "../workloads/sort.h"
}

#include <oneapi/tbb/parallel_sort.h>

DEFINE_SORT(keys)
{
    auto *first = static_cast<uint64_t *>(array);
    tbb::parallel_sort(first, first + batch->count);
    return 0;
}

const struct version sort_versions[] = {{"sort-u64", keys_pass}, {}};
