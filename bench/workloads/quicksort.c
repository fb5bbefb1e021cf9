/* The quicksort of examples/quicksort.c, on any scheduler. A task leaves its rope where its last
 * argument points, and returns that rope's length. Those pointers are variables, because an OpenMP
 * task gets a copy of each local that it names. */
#include "../../examples/serial/rope.h"
#include "../runner/basics.h"
#include "fork.h"
#include "workload.h"

struct quick_sort {
    uint32_t *input;
    uint64_t fingerprint;
    struct rope *rope;
};

DEFINE_TASK(filter_rope, const struct rope *, rope, const struct band *, band, struct rope **, kept)
{
    if (!rope->left) {
        *kept = rope_filter_leaf(rope, *band);
        return rope_count(*kept);
    }
    struct rope *left, *right, **to_right = &right;
    uint64_t count =
        BOTH(filter_rope, (rope->left, band, &left), filter_rope, (rope->right, band, to_right));
    *kept = rope_join(left, right);
    return count;
}

DEFINE_TASK(filter_twice, const struct rope *, rope, const struct band *, bands, struct rope **,
            parts)
{
    return BOTH(filter_rope, (rope, bands, parts), filter_rope, (rope, bands + 1, parts + 1));
}

DEFINE_TASK(quick_sort_rope, struct rope **, place)
{
    struct rope *rope = *place;
    if (rope_count(rope) <= FEW_KEYS) {
        if (rope)
            keys_sort_few(rope->keys, rope->count, rope->keys);
        return rope_count(rope);
    }
    struct band bands[BAND_COUNT];
    rope_choose_bands(rope, bands);
    struct rope *parts[BAND_COUNT], **above = &parts[BAND_ABOVE];
    (void)BOTH(filter_twice, (rope, bands, parts), filter_rope, (rope, &bands[BAND_ABOVE], above));
    rope_free(rope);
    uint64_t count = BOTH(quick_sort_rope, (&parts[BAND_BELOW]), quick_sort_rope, (above));
    count += rope_count(parts[BAND_EQUAL]);
    *place = rope_join(rope_join(parts[BAND_BELOW], parts[BAND_EQUAL]), *above);
    return count;
}

static void prepare_quicksort(struct plan *plan)
{
    struct quick_sort *sort = (struct quick_sort *)allocate(1, sizeof *sort);
    sort->input = keys_create(plan->input);
    sort->fingerprint = keys_fingerprint(sort->input, plan->input);
    plan->answer = plan->input;
    plan->data = sort;
}

static void before_quicksort(const struct plan *plan)
{
    struct quick_sort *sort = (struct quick_sort *)plan->data;
    rope_free(sort->rope);
    sort->rope = rope_create(sort->input, plan->input);
}

static uint64_t quicksort_pass(const struct plan *plan)
{
    return RUN_TASK(quick_sort_rope, &((struct quick_sort *)plan->data)->rope);
}

static bool after_quicksort(const struct plan *plan)
{
    const struct quick_sort *sort = (const struct quick_sort *)plan->data;
    return sort->rope && rope_is_sorted(sort->rope, sort->fingerprint);
}

const struct workload quicksort_workloads[] = {
    {.name = "quicksort",
     .about = "a tree of input random keys, by parallel filters that allocate",
     .unit = "sort",
     .input = {200000, 10000000},
     .prepare = prepare_quicksort,
     .pass = quicksort_pass,
     .before_pass = before_quicksort,
     .after_pass = after_quicksort},
    {0},
};
