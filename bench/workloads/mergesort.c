/* The mergesort of examples/mergesort.c, on any scheduler. Tasks return the keys that they wrote.
 */
#include "../../examples/serial/keys.h"
#include "../runner/basics.h"
#include "fork.h"
#include "workload.h"

#include <string.h>

struct merge_sort {
    uint32_t *input, *keys, *spare;
    uint64_t fingerprint;
};

DEFINE_TASK(merge_runs, const struct merge *, runs)
{
    if (runs->a_count + runs->b_count <= SHORT_MERGE) {
        keys_merge(runs);
        return runs->a_count + runs->b_count;
    }
    struct merge halves[2];
    keys_split_merge(runs, halves);
    return BOTH(merge_runs, (&halves[0]), merge_runs, (&halves[1]));
}

DEFINE_TASK(merge_sort_keys, const uint32_t *, keys, size_t, count, uint32_t *, out, uint32_t *,
            spare)
{
    if (count <= FEW_KEYS) {
        keys_sort_few(keys, count, out);
        return count;
    }
    size_t half = count / 2;
    uint64_t sorted = BOTH(merge_sort_keys, (keys, half, spare, out), merge_sort_keys,
                           (keys + half, count - half, spare + half, out + half));
    const struct merge runs = {spare, spare + half, half, sorted - half, out};
    return CALL_TASK(merge_runs, &runs);
}

static void prepare_mergesort(struct plan *plan)
{
    struct merge_sort *sort = (struct merge_sort *)allocate(1, sizeof *sort);
    sort->input = keys_create(plan->input);
    sort->keys = (uint32_t *)allocate(plan->input, sizeof *sort->keys);
    sort->spare = (uint32_t *)allocate(plan->input, sizeof *sort->spare);
    sort->fingerprint = keys_fingerprint(sort->input, plan->input);
    plan->answer = plan->input;
    plan->data = sort;
}

static void before_mergesort(const struct plan *plan)
{
    const struct merge_sort *sort = (const struct merge_sort *)plan->data;
    memcpy(sort->keys, sort->input, plan->input * sizeof *sort->keys);
}

static uint64_t mergesort_pass(const struct plan *plan)
{
    const struct merge_sort *sort = (const struct merge_sort *)plan->data;
    return RUN_TASK(merge_sort_keys, sort->keys, plan->input, sort->keys, sort->spare);
}

static bool after_mergesort(const struct plan *plan)
{
    const struct merge_sort *sort = (const struct merge_sort *)plan->data;
    return keys_are_sorted(sort->keys, plan->input, sort->fingerprint);
}

const struct workload mergesort_workloads[] = {
    {.name = "mergesort",
     .about = "input random keys of 4 bytes, with parallel merges",
     .unit = "sort",
     .input = {200000, 10000000},
     .prepare = prepare_mergesort,
     .pass = mergesort_pass,
     .before_pass = before_mergesort,
     .after_pass = after_mergesort},
    {0},
};
