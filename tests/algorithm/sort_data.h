/* Seeded inputs for the sorts and the merge, and the serial reference that they must match. */
#ifndef TESTS_ALGORITHM_SORT_DATA_H
#define TESTS_ALGORITHM_SORT_DATA_H

#include "support/pools.h"
#include "support/random.h"

enum shape {
    RANDOM,
    SORTED,
    REVERSED,
    REVERSED_WITH_TIES,
    NEARLY_SORTED,
    SORTED_BUT_THE_LAST,
    TWO_RUNS,
    SWAPPED_STRETCHES,
    SAWTOOTH,
    ALL_EQUAL,
    FEW_VALUES,
    NARROW,
    SKEWED,
    CLUSTERED,
    OUTLIERS,
    SHAPES
};

/* Elements with a key at an offset, and random bytes elsewhere, which show any loss of stability.
 */
struct data {
    size_t count, size, offset;
    cadge_key_type type; /* Elements too small for it have a key of one byte instead. */
    char *base;
};

size_t key_width(const struct data *data);

/* Allocates exactly the elements, so that a sanitizer sees any access beyond them. */
struct data make_data(struct data layout, enum shape shape, uint64_t *seed);

struct data copy_data(const struct data *data);

/* Compares keys with C's own operators. Its argument is the data. */
int compare_keys(const void *a, const void *b, void *data);

/* The stable sort by compare_keys, done serially. */
void sort_reference(struct data *data);

/* These two free both arrays. */
void assert_same_data(struct data *actual, struct data *expected, int shape);
void assert_same_elements(struct data *actual, struct data *expected);

/* Mostly small, but as likely to have any number of digits as another. */
size_t random_count(uint64_t *seed, unsigned most_bits);

/* Answers at random, after reading both elements in full. Its argument is the data. */
int compare_at_random(const void *a, const void *b, void *data);

#endif
