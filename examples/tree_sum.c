/* Spawn, call and sync: sums a lopsided binary tree. There is a spawn at every node and no cutoff,
 * and nothing knows the sizes of the subtrees: idle workers steal to even out the load. */
#include <cadge.h>

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

enum { NODES = 500000 };

struct node {
    const struct node *left, *right;
    long value;
};

static CADGE_TASK(long, sum, const struct node *, tree)
{
    if (!tree)
        return 0;
    CADGE_SPAWN(sum, tree->right);           /* Another worker may take this, */
    long left = CADGE_CALL(sum, tree->left); /* while this one goes on. */
    return left + tree->value + CADGE_SYNC(sum);
}

/* A search tree of the values from first up to end, with each root chosen at random. */
static const struct node *grow(long first, long end)
{
    static struct node nodes[NODES];
    if (first == end)
        return NULL;
    long root = first + lrand48() % (end - first);
    nodes[root] = (struct node){grow(first, root), grow(root + 1, end), root};
    return &nodes[root];
}

int main(void)
{
    long total = CADGE_RUN(sum, grow(0, NODES));
    if (total != (long)NODES * (NODES - 1) / 2)
        errx(EXIT_FAILURE, "the sum is wrong: %ld", total);
    printf("%d nodes add up to %ld\n", NODES, total);
    return EXIT_SUCCESS;
}
