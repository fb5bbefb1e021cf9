/* A reduction: sums an array of doubles with cadge_reduce. Rounding depends on the order of the
 * additions, yet the sum has the same bits on every run and for any number of workers. */
#include <cadge.h>

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT = 1000000 };

static double values[COUNT];

static void add_range(size_t begin, size_t end, void *into, void *arg)
{
    const double *array = arg;
    double sum = 0;
    for (size_t i = begin; i < end; i++)
        sum += array[i];
    *(double *)into += sum;
}

static void add_sums(void *into, const void *right, void *arg)
{
    (void)arg;
    *(double *)into += *(const double *)right;
}

static double sum_values(void)
{
    double sum = 0; /* The identity. */
    int error = cadge_reduce(0, COUNT, &sum, sizeof sum, add_range, add_sums, values);
    if (error)
        errx(EXIT_FAILURE, "cannot reduce: %s", strerror(error));
    return sum;
}

int main(void)
{
    /* 1/(n(n+1)) is 1/n - 1/(n+1), so all but two terms of the sum cancel. */
    for (size_t n = 1; n <= COUNT; n++)
        values[n - 1] = 1 / ((double)n * (double)(n + 1));

    double sum = sum_values();
    if (!(fabs(sum - (1 - 1.0 / (COUNT + 1))) < 1e-12))
        errx(EXIT_FAILURE, "the sum is wrong: %.17g", sum);

    if (cadge_pool_resize(cadge_pool_default(), 1) != 0 || sum_values() != sum)
        errx(EXIT_FAILURE, "one worker does not give the same bits");
    printf("%d values add up to %.17g, as they do on one worker\n", COUNT, sum);
    return EXIT_SUCCESS;
}
