/* Keys of every type as unsigned numbers in the same order, and the radix sort's passes over them.
 */
#ifndef CADGE_ALGORITHM_SORT_KEYS_H
#define CADGE_ALGORITHM_SORT_KEYS_H

#include "algorithm/sort/elements.h"

#include <cadge/sort.h>
#include <stdint.h>

enum {
    /* The most buckets in a parallel pass. A line of each fits in a core's second cache, and most
     * of their pages in its TLB. */
    WIDE_BUCKETS = 1024,
    /* The most elements, and buckets, in a leaf. Its counters then fit in the first cache. */
    LEAF_COUNT = 16384,
    /* Inserting fewer elements than this beats another pass over them. A power of two. */
    CROWD = 16,
    /* A bucket is a position times a fraction. These leave the fraction precise to 1 in 8,000. */
    POSITION_BITS = 24,
    SCALE_BITS = 32
};

/* How a key's bits become its rank. */
struct coding {
    size_t width;           /* 4 or 8 bytes. */
    uint64_t flip;          /* These bits are inverted, */
    uint64_t negative_flip; /* and these too if the sign is set. */
    uint64_t rotation;      /* Then this is taken off, so the lowest ranks wrap to the top. */
};

struct format {
    size_t size, offset; /* Of an element, and of the key in it. */
    struct coding coding;
    const struct key_kernels *kernels;
};

/* The least and the greatest rank. */
struct bounds {
    uint64_t low, high;
};

/* Cuts the ranks within some bounds into buckets. */
struct digit {
    uint64_t low;
    bool logarithmic; /* Buckets widen with their distance from low. Otherwise all are as wide. */
    unsigned shift;
    uint64_t scale;
    size_t buckets;
    bool exact; /* Each bucket has a single rank. */
};

/* Serial passes over count elements, all stable. */
struct key_kernels {
    order_test *ascends, *descends; /* Their argument is the format. */
    struct bounds (*bounds)(const struct format *format, const char *from, size_t count);
    /* Adds each element to its bucket's count. */
    void (*count)(const struct format *format, const char *from, size_t count,
                  const struct digit *digit, uint32_t *counts);
    /* Appends each element at its bucket's cursor. */
    void (*scatter)(const struct format *format, const char *from, size_t count,
                    const struct digit *digit, char **cursors);
    /* Both of those, for a leaf. Returns whether any bucket holds a crowd. */
    bool (*spread)(const struct format *format, const char *from, size_t count,
                   const struct digit *digit, char *to);
    /* Insertion sort of one or more elements into to, which is either from or spare. Returns false
     * if it gave up after so many moves, which in place leaves the elements in a stable order. */
    bool (*insert)(const struct format *format, const char *from, size_t count, char *to,
                   char *spare, ptrdiff_t moves);
};

/* Returns false if there is no such type, or the key is not inside the element. */
bool cadge_format_init(struct format *format, size_t size, size_t offset, cadge_key_type type);

/* ones if the top bit of a key is set, and otherwise 0. */
SPECIALISED uint64_t if_top_bit(size_t width, uint64_t bits, uint64_t ones)
{
    return -(bits >> (8 * width - 1) & 1) & ones;
}

SPECIALISED uint64_t rank_of(struct format format, const char *element)
{
    struct coding coding = format.coding;
    uint32_t narrow = 0;
    uint64_t bits = 0;
    if (coding.width == sizeof narrow) {
        memcpy(&narrow, element + format.offset, sizeof narrow);
        bits = narrow;
    } else {
        memcpy(&bits, element + format.offset, sizeof bits);
    }
    bits ^= coding.flip ^ if_top_bit(coding.width, bits, coding.negative_flip);
    bits -= coding.rotation;
    return coding.width == sizeof narrow ? (uint32_t)bits : bits;
}

/* Never falls as rank rises. A logarithm is the place of the top bit, and then the bits after it.
 */
SPECIALISED uint64_t position_of(struct digit digit, uint64_t rank)
{
    enum { FRACTION_BITS = POSITION_BITS - 6 };
    uint64_t distance = rank - digit.low;
    if (!digit.logarithmic)
        return distance >> digit.shift;
    unsigned top = 63 - (unsigned)__builtin_clzll(distance | 1U);
    return ((uint64_t)top << FRACTION_BITS) + (distance << (63 - top) >> (63 - FRACTION_BITS));
}

SPECIALISED size_t bucket_of(struct format format, struct digit digit, const char *element)
{
    return (size_t)(position_of(digit, rank_of(format, element)) * digit.scale >> SCALE_BITS);
}

#endif
