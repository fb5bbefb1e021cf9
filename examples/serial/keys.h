/* Arrays of keys: the serial steps of the two sorts, and how their results are checked. */
#ifndef EXAMPLES_KEYS_H
#define EXAMPLES_KEYS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    /* So many keys are sorted serially, in about 10 us and within the first-level cache. */
    FEW_KEYS = 512,
    /* So many are merged serially, which takes far longer than the search that would split them. */
    SHORT_MERGE = 2048
};

/* Two sorted runs, and room for both. */
struct merge {
    const uint32_t *a, *b;
    size_t a_count, b_count;
    uint32_t *out;
};

/* count random keys, which the caller frees. */
uint32_t *keys_create(size_t count);

/* Sorts at most FEW_KEYS into out, which may be keys. */
void keys_sort_few(const uint32_t *keys, size_t count, uint32_t *out);

void keys_merge(const struct merge *merge);

/* Cuts a merge of 3 or more keys into two smaller ones that do not depend on each other. */
void keys_split_merge(const struct merge *whole, struct merge halves[2]);

/* A sum that tells which keys there are, whatever their order. */
uint64_t keys_fingerprint(const uint32_t *keys, size_t count);

/* Whether the keys are in order, and are those that had this fingerprint. */
bool keys_are_sorted(const uint32_t *keys, size_t count, uint64_t fingerprint);

#endif
