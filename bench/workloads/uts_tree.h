/* The trees of Unbalanced Tree Search (Olivier and others, 2006). Each node's SHA-1 digest decides
 * how many children it has, so nobody can tell the size of a subtree without walking it. */
#ifndef BENCH_UTS_TREE_H
#define BENCH_UTS_TREE_H

#include <stdint.h>

struct uts_tree {
    uint32_t seed;
    uint32_t branching; /* The mean if geometric, and otherwise the root's. */
    uint32_t children;  /* Zero if geometric. Otherwise any other node has so many or none, */
    double chance;      /* with this chance of having them. */
    /* The published counts. A geometric tree is cut off at its depth. */
    uint32_t nodes, depth, leaves;
};

struct uts_node {
    uint8_t digest[20];
    uint32_t depth;
};

/* The published tree with so many nodes. */
const struct uts_tree *uts_find(uint64_t nodes);

/* Makes a child of parent, or the root if that is NULL. Returns how many children it has. */
uint32_t uts_make(struct uts_node *node, const struct uts_tree *tree, const struct uts_node *parent,
                  uint32_t index);

/* The greatest depth of any node made so far. */
uint32_t uts_deepest(void);

#define UTS_T1 4130071
#define UTS_T3 4112897
#define UTS_T1L 102181082
#define UTS_T3L 111345631

#endif
