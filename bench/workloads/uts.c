/* Unbalanced Tree Search, with a spawn for each node. */
#include "fork.h"
#include "uts_tree.h"
#include "workload.h"

#include <stddef.h>

/* A result counts leaves in its high half, and nodes in its low half. */
#define UTS_COUNTS(nodes, leaves) ((uint64_t)(leaves) << 32 | (nodes))

DEFINE_TASK(uts, const struct uts_tree *, tree, const struct uts_node *, parent, uint32_t, index)
{
    struct uts_node node;
    const struct uts_node *self = &node;
    uint32_t children = uts_make(&node, tree, parent, index);
    if (children == 0)
        return UTS_COUNTS(1, 1);
    GROUP(children);
    for (uint32_t child = 0; child < children; child++)
        SPAWN_TASK(uts, tree, self, child);
    return SYNC_TASKS(uts, children) + UTS_COUNTS(1, 0);
}

static void prepare_uts(struct plan *plan)
{
    const struct uts_tree *tree = uts_find(plan->input);
    plan->answer = UTS_COUNTS(tree->nodes, tree->leaves);
    plan->units = tree->nodes;
    plan->pending = (uint64_t)tree->depth * tree->children;
}

/* A whole pass is too long to spend on warming up, so this walks the top of T1. */
static void warm_up_uts(const struct plan *plan)
{
    (void)plan;
    struct uts_tree top = *uts_find(UTS_T1);
    const struct uts_tree *tree = &top;
    top.depth = 8;
    RUN_TASK(uts, tree, NULL, 0);
}

static uint64_t uts_pass(const struct plan *plan)
{
    return RUN_TASK(uts, uts_find(plan->input), NULL, 0);
}

static bool check_uts_depth(const struct plan *plan, uint64_t passes)
{
    (void)passes;
    return uts_deepest() == uts_find(plan->input)->depth;
}

const struct workload uts_workloads[] = {
    {.name = "uts/t1",
     .about = "the geometric tree T1, or T1L if large",
     .unit = "node",
     .input = {UTS_T1, UTS_T1L},
     .prepare = prepare_uts,
     .warm_up = warm_up_uts,
     .pass = uts_pass,
     .check = check_uts_depth},
    {.name = "uts/t3",
     .about = "the binomial tree T3, or T3L if large",
     .unit = "node",
     .input = {UTS_T3, UTS_T3L},
     .prepare = prepare_uts,
     .warm_up = warm_up_uts,
     .pass = uts_pass,
     .check = check_uts_depth},
    {0},
};
