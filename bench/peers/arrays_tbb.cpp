/* oneTBB takes ranges too, so it gets cadge's callbacks. It has no filter but by parallel_scan. */
#include "tbb.h"

#include <functional>
#include <oneapi/tbb/blocked_range2d.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_reduce.h>
#include <oneapi/tbb/parallel_scan.h>

extern "C" {
#include "../workloads/arrays.h"
}

using range = tbb::blocked_range<size_t>;

static uint64_t reduce(const struct plan *plan)
{
    auto fold = [=](const range &part, uint64_t sum) {
        sum_range(part.begin(), part.end(), &sum, plan->data);
        return sum;
    };
    return tbb::parallel_reduce(range(0, plan->input), uint64_t{0}, fold, std::plus<>(),
                                *shared_context);
}

static uint64_t scan(const struct plan *plan)
{
    auto pass = [=](const range &part, uint64_t sum, bool is_final) {
        (is_final ? sweep_range : sum_range)(part.begin(), part.end(), &sum, plan->data);
        return sum;
    };
    return tbb::parallel_scan(range(0, plan->input), uint64_t{0}, pass, std::plus<>());
}

static size_t copy_odd(size_t begin, size_t end, uint64_t *out, struct arrays *arrays)
{
    auto is_odd = [](uint64_t element) { return (element & 1) != 0; };
    return static_cast<size_t>(
        std::copy_if(arrays->input + begin, arrays->input + end, out, is_odd) - out);
}

/* Ends at an element that is kept, since one store more would land in the next part's output. */
static size_t pick_exactly(size_t begin, size_t end, uint64_t *out, struct arrays *arrays)
{
    while (end > begin && arrays->input[end - 1] % 2 == 0)
        end--;
    return pick_odd(begin, end, out, arrays);
}

template <size_t write(size_t, size_t, uint64_t *, struct arrays *)>
static uint64_t filter(const struct plan *plan)
{
    auto *arrays = static_cast<struct arrays *>(plan->data);
    auto pass = [=](const range &part, size_t kept, bool is_final) {
        return kept + (is_final ? write(part.begin(), part.end(), arrays->output + kept, arrays)
                                : count_odd(part.begin(), part.end(), arrays));
    };
    return tbb::parallel_scan(range(0, arrays->count), size_t{0}, pass, std::plus<>());
}

static uint64_t tiles(const struct plan *plan)
{
    const auto *arrays = static_cast<struct arrays *>(plan->data);
    auto body = [=](const tbb::blocked_range2d<size_t> &tile) {
        transpose(tile.rows().begin(), tile.rows().end(), tile.cols().begin(), tile.cols().end(),
                  arrays);
    };
    tbb::parallel_for(tbb::blocked_range2d<size_t>(0, arrays->side, 0, arrays->side), body,
                      *shared_context);
    return 0;
}

const struct version array_versions[] = {
    BY_RANGES("reduce", reduce),  BY_RANGES("scan", scan),
    {"filter", filter<copy_odd>}, {"tuned filter", filter<pick_exactly>},
    BY_RANGES("tile", tiles),     {},
};
