/* Inputs for the sorts and the merge, and the check of what each scheduler's version made of them.
 */
#include "sort.h"

#include "../runner/basics.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* A pass sorts at least this many elements, in different arrays, so that a branch predictor
     * cannot learn a small input by heart. */
    BATCH_COUNT = 100000,
    FEW = 16,
    /* A nearly sorted array has one exchange of two elements for this many. */
    EXCHANGE_EVERY = 100
};

enum shape { RANDOM, SORTED, REVERSED, NEARLY_SORTED, FEW_VALUES, SKEWED, TWO_RUNS };

/* SplitMix64's output for this state. */
static uint64_t mix(uint64_t state)
{
    uint64_t bits = (state + 1) * UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ (bits >> 30U)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27U)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31U);
}

static uint64_t key_at(const char *element, size_t size)
{
    uint32_t narrow = 0;
    uint64_t wide = 0;
    if (size == sizeof narrow)
        memcpy(&narrow, element, sizeof narrow);
    else
        memcpy(&wide, element, sizeof wide);
    return narrow | wide;
}

static inline int order_of(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static SAME_CODE int compare_narrow(const void *a, const void *b, void *unused)
{
    (void)unused;
    return order_of(key_at(a, 4), key_at(b, 4));
}

static SAME_CODE int compare_wide(const void *a, const void *b, void *unused)
{
    (void)unused;
    return order_of(key_at(a, 8), key_at(b, 8));
}

static uint64_t shaped_key(enum shape shape, size_t array, size_t i, size_t count)
{
    uint64_t any = mix(array * count + i);
    uint64_t step = UINT64_MAX / count;
    switch (shape) {
    case RANDOM:
    case TWO_RUNS:
        return any;
    case REVERSED:
        return (count - 1 - i) * step + any % step;
    case FEW_VALUES:
        return mix(array * FEW + any % FEW);
    case SKEWED:
        return any >> mix(any) % 64;
    default:
        return i * step + any % step;
    }
}

static void fill_array(const struct sort_batch *batch, size_t array, enum shape shape)
{
    size_t count = batch->count;
    size_t size = batch->size;
    char *base = batch->input + array * count * size;
    for (size_t i = 0; i < count; i++) {
        uint64_t key = shaped_key(shape, array, i, count);
        if (size == sizeof(uint32_t))
            memcpy(base + i * size, &(uint32_t){(uint32_t)(key >> 32U)}, size);
        else
            memcpy(base + i * size, &key, sizeof key);
    }
    for (size_t i = 0; shape == NEARLY_SORTED && i < count; i += EXCHANGE_EVERY) {
        uint64_t any = mix(~(array * count + i));
        char *a = base + any % count * size;
        char *b = base + mix(any) % count * size;
        memcpy(batch->work, a, size);
        memmove(a, b, size);
        memcpy(b, batch->work, size);
    }
    if (shape == TWO_RUNS) {
        qsort_r(base, count / 2, size, batch->compare, NULL);
        qsort_r(base + count / 2 * size, count - count / 2, size, batch->compare, NULL);
    }
}

/* The same for any order within each array. */
static uint64_t checksum_of(const struct sort_batch *batch, const char *element)
{
    uint64_t sum = 0;
    for (size_t array = 0; array < batch->arrays; array++)
        for (size_t i = 0; i < batch->count; i++, element += batch->size)
            sum += mix(key_at(element, batch->size) + array);
    return sum;
}

static void prepare_batch(struct plan *plan, size_t size, enum shape shape)
{
    struct sort_batch *batch = allocate(1, sizeof *batch);
    batch->count = plan->input;
    batch->arrays = (BATCH_COUNT - 1) / batch->count + 1;
    batch->size = size;
    batch->compare = size == sizeof(uint32_t) ? compare_narrow : compare_wide;
    batch->input = allocate(batch->arrays * batch->count, size);
    batch->work = allocate(batch->arrays * batch->count, size);
    for (size_t array = 0; array < batch->arrays; array++)
        fill_array(batch, array, shape);
    batch->checksum = checksum_of(batch, batch->input);
    plan->units = batch->arrays;
    plan->data = batch;
}

static void restore_work(const struct plan *plan)
{
    const struct sort_batch *batch = plan->data;
    memcpy(batch->work, batch->input, batch->arrays * batch->count * batch->size);
}

uint64_t sort_each(const struct plan *plan, sort_fn *sort)
{
    const struct sort_batch *batch = plan->data;
    uint64_t failures = 0;
    for (size_t array = 0; array < batch->arrays; array++)
        failures += sort(batch, batch->work + array * batch->count * batch->size) != 0;
    return failures;
}

static bool work_is_sorted(const struct plan *plan)
{
    const struct sort_batch *batch = plan->data;
    size_t size = batch->size;
    for (size_t array = 0; array < batch->arrays; array++) {
        const char *element = batch->work + array * batch->count * size;
        for (size_t i = 1; i < batch->count; i++, element += size)
            if (key_at(element, size) > key_at(element + size, size))
                return false;
    }
    return checksum_of(batch, batch->work) == batch->checksum;
}

#define DEFINE_INPUT(name, size, shape)           \
    static void prepare_##name(struct plan *plan) \
    {                                             \
        prepare_batch(plan, size, shape);         \
    }

DEFINE_INPUT(random, 8, RANDOM)
DEFINE_INPUT(sorted, 8, SORTED)
DEFINE_INPUT(reversed, 8, REVERSED)
DEFINE_INPUT(nearly, 8, NEARLY_SORTED)
DEFINE_INPUT(few, 8, FEW_VALUES)
DEFINE_INPUT(skewed, 8, SKEWED)
DEFINE_INPUT(runs, 8, TWO_RUNS)
DEFINE_INPUT(4, 4, RANDOM)
DEFINE_INPUT(16, 16, RANDOM)
DEFINE_INPUT(32, 32, RANDOM)
DEFINE_INPUT(100, 100, RANDOM)

#define SORT(title, text, version, small, large, input_name)                              \
    {                                                                                     \
        .name = "sort/" title, .about = (text), .unit = "array",                          \
        .input = {(uint64_t)(small), (uint64_t)(large)}, .prepare = prepare_##input_name, \
        .algorithm = (version), .before_pass = restore_work, .after_pass = work_is_sorted \
    }
#define SHAPES(title, text, version, small, large)                                           \
    SORT(title "-random", text ", random", version, small, large, random),                   \
        SORT(title "-sorted", text ", sorted", version, small, large, sorted),               \
        SORT(title "-reversed", text ", reversed", version, small, large, reversed),         \
        SORT(title "-nearly", text ", with 2% out of place", version, small, large, nearly), \
        SORT(title "-few", text ", of 16 values", version, small, large, few),               \
        SORT(title "-skewed", text ", with any number of digits", version, small, large, skewed)
#define EVERY_COUNT(title, text, version)                                                         \
    SHAPES(title "-1e2", text, version, 1e2, 1e2), SHAPES(title "-1e4", text, version, 1e4, 1e4), \
        SHAPES(title "-1e6", text, version, 1e6, 1e6),                                            \
        SHAPES(title "-big", text, version, 1e7, 1e8)
#define THREE_COUNTS(title, text, version, input_name)           \
    SORT(title "-1e2", text, version, 1e2, 1e2, input_name),     \
        SORT(title "-1e4", text, version, 1e4, 1e4, input_name), \
        SORT(title "-1e6", text, version, 1e6, 1e6, input_name)
#define ELEMENTS(title, size, text, version) \
    THREE_COUNTS(title #size, "random elements of " #size " bytes, " text, version, size)
#define BY_FUNCTION(size) ELEMENTS("compare", size, "by a function", "sort-compare")
#define BY_KEY(size) ELEMENTS("keyed", size, "by their key", "sort-keyed")

const struct workload sort_workloads[] = {
    EVERY_COUNT("u64", "64-bit keys", "sort-u64"),
    SHAPES("radix-big", "64-bit keys by a radix sort", "sort-radix", 1e7, 1e8),
    EVERY_COUNT("compare8", "8-byte elements by a function", "sort-compare"),
    BY_FUNCTION(4),
    BY_FUNCTION(16),
    BY_FUNCTION(32),
    BY_FUNCTION(100),
    BY_KEY(4),
    BY_KEY(16),
    BY_KEY(100),
    THREE_COUNTS("merge", "two runs of 8-byte elements by a function", "merge", runs),
    {0},
};
