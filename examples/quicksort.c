/* Tasks that allocate and return data: quicksort on trees, in the style of a functional language.
 * Three parallel filters take the place of the partition, so even the first level is parallel. */
#include "serial/rope.h"

#include <cadge.h>

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 300000 };

/* A new rope of the keys that lie in the band. */
static CADGE_TASK(struct rope *, filter, const struct rope *, rope, struct band, band)
{
    if (!rope->left)
        return rope_filter_leaf(rope, band);
    CADGE_SPAWN(filter, rope->right, band);
    struct rope *left = CADGE_CALL(filter, rope->left, band);
    return rope_join(left, CADGE_SYNC(filter));
}

/* Takes over the rope, and returns its keys in order. */
static CADGE_TASK(struct rope *, sort, struct rope *, rope)
{
    if (rope_count(rope) <= FEW_KEYS) {
        if (rope)
            keys_sort_few(rope->keys, rope->count, rope->keys);
        return rope;
    }
    struct band bands[BAND_COUNT];
    rope_choose_bands(rope, bands);

    /* Syncs come in the reverse order of their spawns. */
    CADGE_SPAWN(filter, rope, bands[BAND_ABOVE]);
    CADGE_SPAWN(filter, rope, bands[BAND_EQUAL]);
    struct rope *below = CADGE_CALL(filter, rope, bands[BAND_BELOW]);
    struct rope *equal = CADGE_SYNC(filter);
    struct rope *above = CADGE_SYNC(filter);
    rope_free(rope);

    CADGE_SPAWN(sort, above);
    below = CADGE_CALL(sort, below);
    above = CADGE_SYNC(sort);
    return rope_join(rope_join(below, equal), above);
}

int main(void)
{
    uint32_t *keys = keys_create(COUNT);

    struct rope *sorted = CADGE_RUN(sort, rope_create(keys, COUNT));

    if (!sorted || !rope_is_sorted(sorted, keys_fingerprint(keys, COUNT)))
        errx(EXIT_FAILURE, "the result is not the input in order");
    printf("sorted %zu keys\n", sorted->count);
    rope_free(sorted);
    free(keys);
    return EXIT_SUCCESS;
}
