/* What may run at once, and what may not: multiplies matrices by halving them. Halves that write
 * different entries are spawned, and halves that write the same ones take turns. The leaves are
 * plain serial code, and thieves take the pending halves while one runs. */
#include "serial/matrix.h"

#include <cadge.h>

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 301 };

/* A product is larger than the 48 bytes that a task can take, so it goes by pointer. */
static CADGE_VOID_TASK(multiply, const struct product *, product)
{
    struct product halves[2]; /* They outlive the spawn, since its sync comes first. */
    switch (product_split(product, halves)) {
    case SPLIT_NONE:
        product_add(product);
        break;
    case SPLIT_DISJOINT:
        CADGE_SPAWN(multiply, &halves[1]);
        CADGE_CALL(multiply, &halves[0]);
        CADGE_SYNC(multiply);
        break;
    case SPLIT_SHARED:
        CADGE_CALL(multiply, &halves[0]);
        CADGE_CALL(multiply, &halves[1]);
        break;
    }
}

int main(void)
{
    struct product product = product_create(SIDE);

    CADGE_RUN(multiply, &product);

    if (!product_is_right(&product))
        errx(EXIT_FAILURE, "the product is wrong");
    printf("multiplied two matrices of %d by %d\n", SIDE, SIDE);
    product_free(&product);
    return EXIT_SUCCESS;
}
