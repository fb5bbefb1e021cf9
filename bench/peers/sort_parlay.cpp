extern "C" {
#include "../workloads/sort.h"
}

#include "parlay_headers.h"

static auto slice_of(const struct sort_batch *batch, void *array)
{
    auto *first = static_cast<uint64_t *>(array);
    return parlay::make_slice(first, first + batch->count);
}

DEFINE_SORT(keys)
{
    parlay::sort_inplace(slice_of(batch, array));
    return 0;
}

DEFINE_SORT(radix)
{
    parlay::integer_sort_inplace(slice_of(batch, array));
    return 0;
}

const struct version sort_versions[] = {{"sort-u64", keys_pass}, {"sort-radix", radix_pass}, {}};
