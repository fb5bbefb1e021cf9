/* A rope is a sequence of keys, kept as a binary tree with short arrays at its leaves. So it can be
 * halved, and two can be joined, in constant time. NULL is the empty rope. */
#ifndef EXAMPLES_ROPE_H
#define EXAMPLES_ROPE_H

#include "keys.h"

/* A leaf has no children and at most FEW_KEYS keys. Any longer rope has two children. */
struct rope {
    size_t count;
    struct rope *left, *right;
    uint32_t *keys; /* Of a leaf, in the same allocation. */
};

/* The keys that are at least from and less than to. */
struct band {
    uint64_t from, to;
};

enum { BAND_BELOW, BAND_EQUAL, BAND_ABOVE, BAND_COUNT };

struct rope *rope_create(const uint32_t *keys, size_t count);
void rope_free(struct rope *rope);
size_t rope_count(const struct rope *rope);

/* Takes over both. */
struct rope *rope_join(struct rope *left, struct rope *right);

/* A new rope of those keys of a leaf that lie in the band. */
struct rope *rope_filter_leaf(const struct rope *leaf, struct band band);

/* Divides all possible keys at the median of the rope's first, middle and last. */
void rope_choose_bands(const struct rope *rope, struct band bands[BAND_COUNT]);

/* As keys_are_sorted, for a rope that is not empty. */
bool rope_is_sorted(const struct rope *rope, uint64_t fingerprint);

#endif
