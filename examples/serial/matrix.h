/* Products of matrices: how to halve one, and how to work out a small one. */
#ifndef EXAMPLES_MATRIX_H
#define EXAMPLES_MATRIX_H

#include <stdbool.h>
#include <stddef.h>

/* Stands for c += a b, where a has rows by inner entries, and b has inner by columns. */
struct product {
    double *a, *b, *c;
    size_t rows, inner, columns;
    size_t stride; /* From an entry to the one below it, in all three. */
};

enum split {
    SPLIT_NONE,     /* It is small enough for product_add. */
    SPLIT_DISJOINT, /* The halves add to different parts of c. */
    SPLIT_SHARED    /* They add to the same entries, so one must follow the other. */
};

/* Square matrices. a and b hold small random integers, so that sums are exact, and c is zero. */
struct product product_create(size_t side);
void product_free(struct product *whole);

/* Halves the longest dimension. */
enum split product_split(const struct product *whole, struct product halves[2]);

void product_add(const struct product *product);

/* Whether c is a b, for a product from product_create. */
bool product_is_right(const struct product *whole);

#endif
