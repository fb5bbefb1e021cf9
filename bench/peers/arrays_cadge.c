#include "../runner/basics.h"
#include "../workloads/arrays.h"

#include <cadge.h>
#include <string.h>

static void require_success(int error)
{
    if (error)
        die("an algorithm failed: %s", strerror(error));
}

static uint64_t reduce(const struct plan *plan)
{
    uint64_t sum = 0;
    require_success(
        cadge_reduce(0, plan->input, &sum, sizeof sum, sum_range, add_sums, plan->data));
    return sum;
}

static uint64_t scan(const struct plan *plan)
{
    uint64_t sum = 0;
    require_success(
        cadge_scan(0, plan->input, &sum, sizeof sum, sum_range, add_sums, sweep_range, plan->data));
    return sum;
}

static uint64_t filter(const struct plan *plan)
{
    struct arrays *arrays = plan->data;
    size_t kept = 0;
    require_success(
        cadge_filter(0, arrays->count, arrays->output, &kept, sizeof(uint64_t), pick_odd, arrays));
    return kept;
}

static uint64_t find(const struct plan *plan)
{
    return cadge_find(0, plan->input, find_zero, plan->data);
}

static void transpose_tile(const cadge_tile *tile, void *arrays)
{
    transpose(tile->row_begin, tile->row_end, tile->column_begin, tile->column_end, arrays);
}

static uint64_t tiles(const struct plan *plan)
{
    struct arrays *arrays = plan->data;
    require_success(cadge_for_2d(arrays->side, arrays->side, transpose_tile, arrays));
    return 0;
}

const struct version array_versions[] = {
    BY_RANGES("reduce", reduce),
    BY_RANGES("scan", scan),
    BY_RANGES("filter", filter),
    {"tuned filter", filter},
    BY_RANGES("find", find),
    BY_RANGES("tile", tiles),
    {0},
};
