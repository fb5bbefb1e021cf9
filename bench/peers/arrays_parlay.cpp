/* ParlayLib takes elements, so its inner loops are its own. */

/* gcc does not vectorise them at -O2, and the other schedulers' sums are vectorised by hand. */
#ifndef __clang__
#pragma GCC optimize("O3")
#endif
#include "parlay_headers.h"

extern "C" {
#include "../workloads/arrays.h"
}

static auto input_of(const struct plan *plan)
{
    const uint64_t *input = static_cast<struct arrays *>(plan->data)->input;
    return parlay::make_slice(input, input + plan->input);
}

static auto output_of(const struct plan *plan)
{
    uint64_t *output = static_cast<struct arrays *>(plan->data)->output;
    return parlay::make_slice(output, output + plan->input);
}

static uint64_t reduce(const struct plan *plan)
{
    return parlay::reduce(input_of(plan), parlay::plus<uint64_t>());
}

/* This is what scan_inclusive calls, once it has allocated an output that no other version does. */
static uint64_t scan(const struct plan *plan)
{
    return parlay::internal::scan_(input_of(plan), output_of(plan), parlay::plus<uint64_t>(),
                                   parlay::internal::fl_scan_inclusive);
}

static uint64_t filter(const struct plan *plan)
{
    auto output = output_of(plan);
    return parlay::filter_into_uninitialized(input_of(plan), output,
                                             [](uint64_t element) { return (element & 1) != 0; });
}

static uint64_t find(const struct plan *plan)
{
    auto input = input_of(plan);
    return static_cast<uint64_t>(parlay::find(input, uint64_t{0}) - input.begin());
}

const struct version array_versions[] = {
    {"reduce", reduce}, {"scan", scan}, {"filter", filter}, {"find", find}, {},
};
