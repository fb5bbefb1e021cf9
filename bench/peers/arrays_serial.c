/* One call of cadge's callback, on the whole range. */
#include "../workloads/arrays.h"

static uint64_t reduce(const struct plan *plan)
{
    uint64_t sum = 0;
    sum_range(0, plan->input, &sum, plan->data);
    return sum;
}

static uint64_t scan(const struct plan *plan)
{
    uint64_t sum = 0;
    sweep_range(0, plan->input, &sum, plan->data);
    return sum;
}

static uint64_t filter(const struct plan *plan)
{
    struct arrays *arrays = plan->data;
    return pick_odd(0, arrays->count, arrays->output, arrays);
}

static uint64_t find(const struct plan *plan)
{
    return find_zero(0, plan->input, plan->data);
}

static uint64_t tiles(const struct plan *plan)
{
    const struct arrays *arrays = plan->data;
    transpose(0, arrays->side, 0, arrays->side, arrays);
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
