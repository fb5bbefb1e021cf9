/* The radix sort of one stretch of an array, through a second buffer. */
#ifndef CADGE_ALGORITHM_SORT_RADIX_H
#define CADGE_ALGORITHM_SORT_RADIX_H

#include "algorithm/sort/keys.h"

/* Enough to guess the shape of the input, at 4% of the time for 100 keys. */
enum { SAMPLES = 8 };

/* No span has as many elements, so that no stripe of one can overflow a 32-bit counter. */
#define TOO_MANY_KEYS (UINT64_C(1) << 39U)

struct job {
    struct format format;
    char *base;
    size_t count;
    uint64_t samples[SAMPLES]; /* The ranks at even steps through the input. */
};

/* Elements that belong together in the result, and room for as many in the other buffer. */
struct span {
    const struct job *job;
    char *data, *spare;
    size_t count;
    bool is_home; /* data is in the caller's array, and spare in scratch. */
};

/* The digit for a parallel pass over a span, with no more than most buckets. */
struct digit cadge_radix_wide_digit(struct span span, struct bounds bounds, size_t most);

/* Leaves the span sorted, in the caller's array. */
void cadge_radix_sort(struct span span);

/* The same, for a span that is one bucket of an earlier pass. */
void cadge_radix_sort_bucket(struct span span, const struct digit *digit, size_t bucket);

/* The rank at the ith of so many even steps through count elements. */
static inline uint64_t sample(const struct format *format, const char *from, size_t count, size_t i,
                              size_t samples)
{
    return rank_of(*format, from + i * count / samples * format->size);
}

static inline struct bounds sample_bounds(const struct format *format, const char *from,
                                          size_t count, size_t samples)
{
    struct bounds bounds = NO_BOUNDS;
    for (size_t i = 0; i < samples; i++) {
        uint64_t rank = sample(format, from, count, i, samples);
        bounds = widened(bounds, (struct bounds){rank, rank});
    }
    return bounds;
}

#endif
