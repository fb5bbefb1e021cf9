/* The sum of a binary tree: the fast path with loads in it. */
#include "../runner/basics.h"
#include "fork.h"
#include "workload.h"

#include <stddef.h>

/* Sums in a pass, so that entering the scheduler is a negligible part of it. */
enum { TREE_SUMS = 8 };

struct node {
    const struct node *left, *right;
    uint64_t value;
};

DEFINE_TASK(tree_sum, const struct node *, node)
{
    if (!node)
        return 0;
    return BOTH(tree_sum, (node->left), tree_sum, (node->right)) + node->value;
}

DEFINE_TASK(tree_sums, const struct node *, root)
{
    return SUM_OF(TREE_SUMS, CALL_TASK(tree_sum, root));
}

/* Links count nodes in the order in which one worker visits them. */
static const struct node *link_balanced(struct node *nodes, size_t count)
{
    if (count == 0)
        return NULL;
    size_t left = count / 2;
    nodes->left = link_balanced(nodes + 1, left);
    nodes->right = link_balanced(nodes + 1 + left, count - 1 - left);
    return nodes;
}

static struct node *prepare_nodes(struct plan *plan)
{
    struct node *nodes = (struct node *)allocate(plan->input, sizeof *nodes);
    for (size_t i = 0; i < plan->input; i++) {
        nodes[i].value = i + 1;
        plan->answer += TREE_SUMS * nodes[i].value;
    }
    plan->units = TREE_SUMS * plan->input;
    plan->data = nodes;
    return nodes;
}

static void prepare_balanced_tree(struct plan *plan)
{
    link_balanced(prepare_nodes(plan), plan->input);
}

static void prepare_chain_tree(struct plan *plan)
{
    struct node *nodes = prepare_nodes(plan);
    for (size_t i = 1; i < plan->input; i++)
        nodes[i - 1].left = &nodes[i];
    plan->pending = plan->input;
}

static uint64_t tree_pass(const struct plan *plan)
{
    return RUN_TASK(tree_sums, (const struct node *)plan->data);
}

const struct workload tree_workloads[] = {
    {.name = "tree/balanced",
     .about = "the sum of a balanced tree of input nodes",
     .unit = "node",
     .input = {300000, 10000000},
     .reduced_input = {20000, 300000},
     .prepare = prepare_balanced_tree,
     .pass = tree_pass},
    {.name = "tree/chain",
     .about = "the sum of a tree with only left children",
     .unit = "node",
     .input = {20000, 200000},
     .reduced_input = {5000, 20000},
     .prepare = prepare_chain_tree,
     .pass = tree_pass},
    {0},
};
