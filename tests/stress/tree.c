#include "tree.h"

#include "clog.h"
#include "support/deadline.h"
#include "support/random.h"

#include <cadge.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

/* What a node does with its children. */
enum kind {
    PAIR,     /* Spawns one and calls the other. */
    DROP,     /* The same, but drops the spawn. */
    JOIN,     /* Gives the two to cadge_join. */
    SERIES,   /* Spawns each and syncs it before the next, with a little work between. */
    SIBLINGS, /* Spawns all, then syncs all. */
    FOR,
    FOR_MIN,
    FOR_EACH,
    NESTED_RUN, /* Passes its only child to CADGE_RUN. */
    NESTED_POOL_RUN,
    PARENT_KINDS,
    LEAF = PARENT_KINDS, /* Has no safe point. */
    POLLING_LEAF,
    SLEEPING_LEAF, /* Frees its CPU, so that thieves get a turn even where CPUs are few. */
};

struct node {
    struct tree *tree;
    struct node *children;
    uint32_t child_count;
    enum kind kind;
    uint32_t work_ns;
    uint64_t label;

    /* Written by whoever runs the node. The value is plain, so that a sanitizer checks the order
     * between a task and its sync. */
    atomic_uint runs;
    uint64_t value;
};

struct tree {
    uint64_t seed;
    enum tree_mode mode;
    uint64_t serial_value;
    uint32_t used;
    struct node nodes[];
};

/* ---- Growing a tree ---- */

/* Mostly nothing, sometimes about the cost of a steal, and rarely enough for a rescue. */
static uint32_t choose_work_ns(uint64_t *state, enum tree_mode mode)
{
    if (mode == TREE_CLOGGED)
        return random_below(state, 500);
    uint32_t draw = random_below(state, 256);
    if (draw < 160)
        return 0;
    return random_below(state, draw < 254 ? 2000 : 100000);
}

static uint32_t choose_child_count(uint64_t *state, enum kind kind, uint32_t descendants)
{
    if (kind == NESTED_RUN || kind == NESTED_POOL_RUN)
        return 1;
    if (kind == PAIR || kind == DROP || kind == JOIN)
        return 2;
    uint32_t most = 2U << random_below(state, 9);
    return 1 + random_below(state, most < descendants ? most : descendants);
}

static void grow(struct tree *tree, struct node *node, uint32_t descendants, uint64_t *state)
{
    node->tree = tree;
    node->label = random_next(state);
    node->work_ns = choose_work_ns(state, tree->mode);
    if (descendants == 0) {
        node->kind = random_below(state, 4) ? LEAF : POLLING_LEAF;
        if (tree->mode == TREE_MIXED && random_below(state, 200) == 0)
            node->kind = SLEEPING_LEAF;
        return;
    }
    node->kind = descendants == 1 ? SERIES : (enum kind)random_below(state, PARENT_KINDS);
    node->child_count = choose_child_count(state, node->kind, descendants);
    node->children = &tree->nodes[tree->used];
    tree->used += node->child_count;

    /* Half of the wide nodes keep all their depth under one child, so the rest are tiny. */
    uint32_t left = descendants - node->child_count;
    bool lopsided = node->child_count > 2 && random_below(state, 2);
    uint32_t start = random_below(state, node->child_count);
    for (uint32_t others = node->child_count; others-- > 0;) {
        uint32_t share = left;
        if (others > 0)
            share = lopsided ? 0 : random_below(state, 2 * left / (others + 1) + 1);
        left -= share;
        grow(tree, &node->children[(start + others) % node->child_count], share, state);
    }
}

/* Depends on the order, so results that change places are noticed. */
static uint64_t mix(uint64_t value, uint64_t child_value)
{
    uint64_t state = value * 3 + child_value;
    return random_next(&state);
}

static bool is_dropped(const struct node *parent, uint32_t child)
{
    return parent->kind == DROP && child == 0;
}

static uint64_t serial_value(const struct node *node)
{
    uint64_t value = node->label;
    for (uint32_t i = 0; i < node->child_count; i++)
        if (!is_dropped(node, i))
            value = mix(value, serial_value(&node->children[i]));
    return value;
}

struct tree *tree_create(uint64_t seed, uint32_t nodes, enum tree_mode mode)
{
    struct tree *tree = calloc(1, sizeof *tree + nodes * sizeof(struct node));
    REQUIRE(tree && nodes > 0);
    tree->seed = seed;
    tree->mode = mode;
    tree->used = 1;
    grow(tree, tree->nodes, nodes - 1, &seed);
    REQUIRE(tree->used == nodes);
    tree->serial_value = serial_value(tree->nodes);
    return tree;
}

void tree_destroy(struct tree *tree)
{
    free(tree);
}

/* ---- Running it ---- */

static CADGE_DECLARE(uint64_t, visit, struct node *, node);

static void work(uint32_t nanoseconds)
{
    if (nanoseconds)
        spin_ns(nanoseconds);
}

static void clog_if_wanted(const struct node *node)
{
    if (node->tree->mode == TREE_CLOGGED)
        clog_store_buffer();
}

static void visit_node(void *arg)
{
    struct node *node = arg;
    node->value = CADGE_RUN(visit, node);
}

static void visit_index(size_t index, void *nodes)
{
    visit_node((struct node *)nodes + index);
}

static void visit_chunk(size_t begin, size_t end, void *nodes)
{
    for (size_t index = begin; index < end; index++)
        visit_index(index, nodes);
}

/* The kinds that need no task of their own to fork from. */
static void run_from_plain_code(struct node *node)
{
    struct node *children = node->children;
    switch (node->kind) {
    case JOIN:
        cadge_join(visit_node, &children[0], visit_node, &children[1]);
        break;
    case FOR:
        cadge_for(0, node->child_count, visit_chunk, children);
        break;
    case FOR_MIN:
        cadge_for_min(0, node->child_count, 1 + node->label % 8, visit_chunk, children);
        break;
    case FOR_EACH:
        cadge_for_each(0, node->child_count, visit_index, children);
        break;
    case NESTED_RUN:
        visit_node(children);
        break;
    case NESTED_POOL_RUN:
        cadge_pool_run(cadge_pool_current(), visit_node, children);
        break;
    case POLLING_LEAF:
        for (int step = 0; step < 4; step++) {
            work(node->work_ns / 4);
            cadge_poll();
        }
        break;
    case SLEEPING_LEAF:
        nap_ns(10 * MICROSECOND);
        break;
    default:
        work(node->work_ns);
    }
}

static CADGE_VOID_TASK(run_pair, struct node *, node)
{
    struct node *children = node->children;
    clog_if_wanted(node);
    CADGE_SPAWN(visit, &children[0]);
    children[1].value = CADGE_CALL(visit, &children[1]);
    clog_if_wanted(node);
    if (node->kind == DROP)
        CADGE_DROP(visit);
    else
        children[0].value = CADGE_SYNC(visit);
}

/* Has up to `width` spawns pending at a time. */
static CADGE_VOID_TASK(run_siblings, struct node *, node, uint32_t, width)
{
    for (uint32_t first = 0; first < node->child_count; first += width) {
        struct node *children = &node->children[first];
        clog_if_wanted(node);
        for (uint32_t i = 0; i < width; i++)
            CADGE_SPAWN(visit, &children[i]);
        work(children->work_ns);
        for (uint32_t i = width; i-- > 0;) {
            clog_if_wanted(node);
            children[i].value = CADGE_SYNC(visit);
        }
    }
}

static CADGE_TASK(uint64_t, visit, struct node *, node)
{
    /* Relaxed, or it would supply the very order that is being tested. */
    atomic_fetch_add_explicit(&node->runs, 1, memory_order_relaxed);
    if (node->kind == PAIR || node->kind == DROP)
        CADGE_CALL(run_pair, node);
    else if (node->kind == SERIES || node->kind == SIBLINGS)
        CADGE_CALL(run_siblings, node, node->kind == SERIES ? 1 : node->child_count);
    else
        run_from_plain_code(node);

    uint64_t value = node->label;
    for (uint32_t i = 0; i < node->child_count; i++)
        if (!is_dropped(node, i))
            value = mix(value, node->children[i].value);
    return value;
}

/* ---- Checking the run, and clearing its traces for the next ---- */

static bool ran_as_often_as(struct node *node, unsigned expected)
{
    unsigned runs = atomic_exchange_explicit(&node->runs, 0, memory_order_relaxed);
    node->value = 0;
    if (runs != expected) {
        (void)fprintf(stderr, "tree %" PRIu64 ": node %td ran %u times, not %u\n", node->tree->seed,
                      node - node->tree->nodes, runs, expected);
        return false;
    }
    for (uint32_t i = 0; i < node->child_count; i++) {
        struct node *child = &node->children[i];
        bool discarded = is_dropped(node, i) && child->runs == 0;
        if (!ran_as_often_as(child, discarded ? 0 : expected))
            return false;
    }
    return true;
}

bool tree_runs_right(struct tree *tree)
{
    uint64_t value = CADGE_RUN(visit, tree->nodes);
    if (value != tree->serial_value)
        (void)fprintf(stderr, "tree %" PRIu64 ": the result is not the serial one\n", tree->seed);
    return ran_as_often_as(tree->nodes, 1) && value == tree->serial_value;
}
