#include "matrix.h"

#include "memory.h"

enum {
    /* The longest side of a block, in entries. A block of b then fits the first-level cache. */
    BLOCK_SIDE = 64,
    /* Entries in a step of the inner loop. gcc vectorises only fixed lengths at -O2. */
    STEP = 4,
    /* Random entries are below this, which keeps the sums of the check exact too. */
    ENTRY_BOUND = 16
};

static double *zeros(size_t count)
{
    return obtained(calloc(count, sizeof(double)));
}

static double *random_entries(size_t count)
{
    double *entries = zeros(count);
    for (size_t i = 0; i < count; i++)
        entries[i] = (double)(1 + lrand48() % (ENTRY_BOUND - 1));
    return entries;
}

struct product product_create(size_t side)
{
    double *a = random_entries(side * side);
    double *b = random_entries(side * side);
    return (struct product){a, b, zeros(side * side), side, side, side, side};
}

void product_free(struct product *whole)
{
    free(whole->a);
    free(whole->b);
    free(whole->c);
}

/* Returns the first part's share of a dimension. */
static size_t halve(size_t *first, size_t *second)
{
    *first /= 2;
    *second -= *first;
    return *first;
}

enum split product_split(const struct product *whole, struct product halves[2])
{
    size_t outer = whole->rows > whole->columns ? whole->rows : whole->columns;
    if (outer <= BLOCK_SIDE && whole->inner <= BLOCK_SIDE)
        return SPLIT_NONE;
    halves[0] = halves[1] = *whole;
    if (whole->inner > outer) {
        size_t inner = halve(&halves[0].inner, &halves[1].inner);
        halves[1].a += inner;
        halves[1].b += inner * whole->stride;
        return SPLIT_SHARED;
    }
    if (whole->rows == outer) {
        size_t rows = halve(&halves[0].rows, &halves[1].rows);
        halves[1].a += rows * whole->stride;
        halves[1].c += rows * whole->stride;
    } else {
        size_t columns = halve(&halves[0].columns, &halves[1].columns);
        halves[1].b += columns;
        halves[1].c += columns;
    }
    return SPLIT_DISJOINT;
}

static void add_multiple(double *restrict to, double factor, const double *restrict from,
                         size_t count)
{
    for (; count >= STEP; count -= STEP, to += STEP, from += STEP)
        for (size_t i = 0; i < STEP; i++)
            to[i] += factor * from[i];
    for (size_t i = 0; i < count; i++)
        to[i] += factor * from[i];
}

void product_add(const struct product *product)
{
    size_t stride = product->stride;
    for (size_t i = 0; i < product->rows; i++)
        for (size_t k = 0; k < product->inner; k++)
            add_multiple(product->c + i * stride, product->a[i * stride + k],
                         product->b + k * stride, product->columns);
}

static double dot(const double *row, const double *vector, size_t side)
{
    double sum = 0;
    for (size_t i = 0; i < side; i++)
        sum += row[i] * vector[i];
    return sum;
}

/* Freivalds' test: for a random vector x, c x must equal a (b x). That takes quadratic time. */
bool product_is_right(const struct product *whole)
{
    size_t side = whole->stride;
    double *x = random_entries(side), *bx = zeros(side);
    for (size_t i = 0; i < side; i++)
        bx[i] = dot(whole->b + i * side, x, side);
    bool right = true;
    for (size_t i = 0; i < side && right; i++)
        right = dot(whole->c + i * side, x, side) == dot(whole->a + i * side, bx, side);
    free(x);
    free(bx);
    return right;
}
