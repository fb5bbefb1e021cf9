/* This file is compiled once, so every scheduler that takes ranges calls the same loops. */
#include "arrays.h"

#include "../runner/basics.h"
#include "leaf.h"

#include <math.h>
#include <stdlib.h>

/* Spelled out, because gcc does not vectorise a loop of unknown length at -O2. */
typedef uint64_t lanes __attribute__((vector_size(16), aligned(8), may_alias));

static inline void spend(const struct arrays *arrays, size_t elements)
{
    if (arrays->rounds)
        leaf(1, arrays->rounds * elements);
}

static inline uint64_t masked_sum(size_t begin, size_t end, const struct arrays *arrays,
                                  uint64_t mask)
{
    spend(arrays, end - begin);
    const uint64_t *input = arrays->input;
    lanes low = {0};
    lanes high = {0};
    size_t i = begin;
    for (; i + 4 <= end; i += 4) {
        low += *(const lanes *)&input[i] & mask;
        high += *(const lanes *)&input[i + 2] & mask;
    }
    uint64_t sum = (low + high)[0] + (low + high)[1];
    for (; i < end; i++)
        sum += input[i] & mask;
    return sum;
}

SAME_CODE void sum_range(size_t begin, size_t end, void *into, void *arg)
{
    *(uint64_t *)into += masked_sum(begin, end, arg, UINT64_MAX);
}

SAME_CODE size_t count_odd(size_t begin, size_t end, const struct arrays *arrays)
{
    return masked_sum(begin, end, arrays, 1);
}

SAME_CODE void add_sums(void *into, const void *right, void *arg)
{
    (void)arg;
    *(uint64_t *)into += *(const uint64_t *)right;
}

SAME_CODE void sweep_range(size_t begin, size_t end, void *running, void *arg)
{
    spend(arg, end - begin);
    const struct arrays arrays = *(const struct arrays *)arg;
    uint64_t sum = *(uint64_t *)running;
    for (size_t i = begin; i < end; i++)
        arrays.output[i] = sum += arrays.input[i];
    *(uint64_t *)running = sum;
}

SAME_CODE size_t pick_odd(size_t begin, size_t end, void *out, void *arg)
{
    spend(arg, end - begin);
    const uint64_t *input = ((const struct arrays *)arg)->input;
    size_t kept = 0;
    for (size_t i = begin; i < end; i++) {
        uint64_t element = input[i];
        ((uint64_t *)out)[kept] = element;
        kept += element & 1;
    }
    return kept;
}

SAME_CODE size_t find_zero(size_t begin, size_t end, void *arg)
{
    const uint64_t *input = ((const struct arrays *)arg)->input;
    size_t i = begin;
    while (i < end && input[i] != 0)
        i++;
    spend(arg, i - begin);
    return i;
}

SAME_CODE void transpose(size_t row_begin, size_t row_end, size_t column_begin, size_t column_end,
                         const struct arrays *arrays)
{
    spend(arrays, (row_end - row_begin) * (column_end - column_begin));
    const struct arrays copy = *arrays;
    for (size_t row = row_begin; row < row_end; row++)
        for (size_t column = column_begin; column < column_end; column++)
            copy.output[row * copy.side + column] = copy.input[column * copy.side + row];
}

static struct arrays *prepare_arrays(struct plan *plan)
{
    struct arrays *arrays = allocate(1, sizeof *arrays);
    *arrays = (struct arrays){allocate(plan->input, sizeof(uint64_t)),
                              allocate(plan->input, sizeof(uint64_t)), plan->input,
                              (size_t)sqrt((double)plan->input), plan->leaf_ns ? plan->rounds : 0};
    unsigned short seed[3] = {1, 2, 3};
    for (size_t i = 0; i < arrays->count; i++)
        arrays->input[i] = 1 + (uint64_t)nrand48(seed);
    plan->work_ns = plan->input * plan->leaf_ns;
    plan->data = arrays;
    return arrays;
}

static void prepare_sum(struct plan *plan)
{
    const struct arrays *arrays = prepare_arrays(plan);
    for (size_t i = 0; i < arrays->count; i++)
        plan->answer += arrays->input[i];
}

static void prepare_filter(struct plan *plan)
{
    const struct arrays *arrays = prepare_arrays(plan);
    for (size_t i = 0; i < arrays->count; i++)
        plan->answer += arrays->input[i] % 2;
}

static void prepare_find(struct plan *plan)
{
    struct arrays *arrays = prepare_arrays(plan);
    plan->answer = plan->input / 4 * 3;
    plan->work_ns = plan->answer * plan->leaf_ns;
    arrays->input[plan->answer] = 0;
}

static void prepare_tiles(struct plan *plan)
{
    prepare_arrays(plan);
}

static bool check_prefixes(const struct plan *plan, uint64_t passes)
{
    (void)passes;
    const struct arrays *arrays = plan->data;
    for (size_t i = 0; i < arrays->count; i++)
        if (arrays->output[i] != (i ? arrays->output[i - 1] : 0) + arrays->input[i])
            return false;
    return true;
}

static bool check_kept(const struct plan *plan, uint64_t passes)
{
    (void)passes;
    const struct arrays *arrays = plan->data;
    for (size_t i = 0, kept = 0; i < arrays->count; i++)
        if (arrays->input[i] % 2 == 1 && arrays->output[kept++] != arrays->input[i])
            return false;
    return true;
}

static bool check_transposed(const struct plan *plan, uint64_t passes)
{
    (void)passes;
    const struct arrays *arrays = plan->data;
    size_t side = arrays->side;
    for (size_t i = 0; i < side * side; i++)
        if (arrays->output[i] != arrays->input[i % side * side + i / side])
            return false;
    return true;
}

#define ARRAY(title, text, small, large, ...)                                     \
    {                                                                             \
        .name = (title), .about = (text), .unit = "call", .needs = FEATURE_LOOPS, \
        .input = {small, large}, __VA_ARGS__                                      \
    }
#define SIZES(title, text, ...)                                   \
    ARRAY(title "/1e2", text, 100, 100, __VA_ARGS__),             \
        ARRAY(title "/1e4", text, 10000, 10000, __VA_ARGS__),     \
        ARRAY(title "/1e6", text, 1000000, 1000000, __VA_ARGS__), \
        ARRAY(title "/big", text, 10000000, 100000000, __VA_ARGS__)
#define FAMILY(title, text, ...)                                               \
    SIZES(title, text, .algorithm = (title), __VA_ARGS__),                     \
        ARRAY(title "/costly", "the same for 100 elements of 50 us", 100, 100, \
              .leaf_ns = 50 * MICROSECOND, .algorithm = title " by ranges", __VA_ARGS__)

const struct workload array_workloads[] = {
    FAMILY("reduce", "the sum of input 8-byte integers", .prepare = prepare_sum),
    FAMILY("scan", "their prefix sums", .prepare = prepare_sum, .check = check_prefixes),
    FAMILY("filter", "the random half that is odd", .prepare = prepare_filter, .check = check_kept),
    SIZES("filter-tuned", "the same, with cadge's branchless loop for all",
          .algorithm = "tuned filter", .prepare = prepare_filter, .check = check_kept),
    FAMILY("find", "a match three quarters of the way along", .prepare = prepare_find),
    FAMILY("tile", "a square's transpose", .prepare = prepare_tiles, .check = check_transposed),
    {0},
};
