/* One recursion inside another: a mergesort whose merges are parallel too. With serial merges the
 * last one alone would take time in proportion to the input, however many workers there are.
 * To sort in a real program, call cadge_sort. */
#include "serial/keys.h"

#include <cadge.h>

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 300000 };

static CADGE_VOID_TASK(merge_runs, struct merge, runs)
{
    if (runs.a_count + runs.b_count <= SHORT_MERGE) {
        keys_merge(&runs);
        return;
    }
    struct merge halves[2];
    keys_split_merge(&runs, halves);
    CADGE_SPAWN(merge_runs, halves[1]);
    CADGE_CALL(merge_runs, halves[0]);
    CADGE_SYNC(merge_runs);
}

/* Sorts keys into out, by way of spare. One of those two is keys itself. They change places at each
 * level, so that nothing is ever copied back. */
static CADGE_VOID_TASK(sort, const uint32_t *, keys, size_t, count, uint32_t *, out, uint32_t *,
                       spare)
{
    if (count <= FEW_KEYS) {
        keys_sort_few(keys, count, out);
        return;
    }
    size_t half = count / 2;
    CADGE_SPAWN(sort, keys + half, count - half, spare + half, out + half);
    CADGE_CALL(sort, keys, half, spare, out);
    CADGE_SYNC(sort);
    CADGE_CALL(merge_runs, (struct merge){spare, spare + half, half, count - half, out});
}

int main(void)
{
    static uint32_t spare[COUNT];
    uint32_t *keys = keys_create(COUNT);
    uint64_t fingerprint = keys_fingerprint(keys, COUNT);

    CADGE_RUN(sort, keys, COUNT, keys, spare);

    if (!keys_are_sorted(keys, COUNT, fingerprint))
        errx(EXIT_FAILURE, "the result is not the input in order");
    printf("sorted %d keys\n", COUNT);
    free(keys);
    return EXIT_SUCCESS;
}
