#include "uts_tree.h"

#include "../runner/basics.h"

#include <arpa/inet.h>
#include <math.h>
#include <nettle/sha1.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <string.h>

enum { MOST_CHILDREN = 100, ROOT_ZEROS = 16 };

static const struct uts_tree trees[] = {
    {19, 4, 0, 0, UTS_T1, 10, 3305118},
    {42, 2000, 8, 0.124875, UTS_T3, 1572, 3599034},
    {29, 4, 0, 0, UTS_T1L, 13, 81746377},
    {7, 2000, 5, 0.200014, UTS_T3L, 17844, 89076904},
};

/* Raised by any worker, at most once a level, and read after they have joined. */
static alignas(64) atomic_uint deepest;

const struct uts_tree *uts_find(uint64_t nodes)
{
    for (size_t i = 0; i < COUNT_OF(trees); i++)
        if (trees[i].nodes == nodes)
            return &trees[i];
    die("no published tree has that many nodes");
}

static void hash(struct uts_node *node, const uint8_t *prefix, size_t size, uint32_t number)
{
    uint32_t big_endian = htonl(number);
    struct sha1_ctx sha1;
    sha1_init(&sha1);
    sha1_update(&sha1, size, prefix);
    sha1_update(&sha1, sizeof big_endian, (const uint8_t *)&big_endian);
    sha1_digest(&sha1, sizeof node->digest, node->digest);
}

static uint32_t count_children(const struct uts_node *node, const struct uts_tree *tree)
{
    uint32_t last;
    memcpy(&last, node->digest + sizeof node->digest - sizeof last, sizeof last);
    double random = (ntohl(last) & INT32_MAX) / 0x1p31;
    if (tree->children) {
        if (node->depth == 0)
            return tree->branching;
        return random < tree->chance ? tree->children : 0;
    }
    if (node->depth >= tree->depth)
        return 0;
    double children = log(1 - random) / log(1 - 1.0 / (1 + tree->branching));
    return children < MOST_CHILDREN ? (uint32_t)children : MOST_CHILDREN;
}

SAME_CODE uint32_t uts_make(struct uts_node *node, const struct uts_tree *tree,
                            const struct uts_node *parent, uint32_t index)
{
    static const uint8_t zeros[ROOT_ZEROS];
    if (parent)
        hash(node, parent->digest, sizeof parent->digest, index);
    else
        hash(node, zeros, sizeof zeros, tree->seed);
    node->depth = parent ? parent->depth + 1 : 0;

    unsigned seen = uts_deepest();
    while (seen < node->depth && !atomic_compare_exchange_weak(&deepest, &seen, node->depth))
        continue;
    return count_children(node, tree);
}

uint32_t uts_deepest(void)
{
    return atomic_load_explicit(&deepest, memory_order_relaxed);
}
