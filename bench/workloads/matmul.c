/* The product of examples/matmul.c, on any scheduler. Tasks return their multiplications. */
#include "../../examples/serial/matrix.h"
#include "../runner/basics.h"
#include "fork.h"
#include "workload.h"

#include <string.h>

DEFINE_TASK(multiply_blocks, const struct product *, product)
{
    struct product halves[2];
    enum split split = product_split(product, halves);
    if (split == SPLIT_NONE) {
        product_add(product);
        return product->rows * product->inner * product->columns;
    }
    if (split == SPLIT_DISJOINT)
        return BOTH(multiply_blocks, (&halves[0]), multiply_blocks, (&halves[1]));
    uint64_t first = CALL_TASK(multiply_blocks, &halves[0]);
    return first + CALL_TASK(multiply_blocks, &halves[1]);
}

static void prepare_matmul(struct plan *plan)
{
    struct product *product = (struct product *)allocate(1, sizeof *product);
    *product = product_create(plan->input);
    plan->answer = plan->input * plan->input * plan->input;
    plan->data = product;
}

static void before_matmul(const struct plan *plan)
{
    memset(((const struct product *)plan->data)->c, 0, plan->input * plan->input * sizeof(double));
}

static uint64_t matmul_pass(const struct plan *plan)
{
    return RUN_TASK(multiply_blocks, (const struct product *)plan->data);
}

static bool after_matmul(const struct plan *plan)
{
    return product_is_right((const struct product *)plan->data);
}

const struct workload matmul_workloads[] = {
    {.name = "matmul",
     .about = "square matrices of input rows of doubles, by recursive blocks",
     .unit = "product",
     .input = {320, 1536},
     .prepare = prepare_matmul,
     .pass = matmul_pass,
     .before_pass = before_matmul,
     .after_pass = after_matmul},
    {0},
};
