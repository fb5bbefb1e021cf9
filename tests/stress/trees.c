/* Random trees give the serial result on any number of workers, under each delivery.
 * STRESS_SEED sets the first seed, to try other trees or to go back to one that failed. */
#include "support/pools.h"
#include "support/process.h"
#include "tree.h"

#include <stdlib.h>

enum { MOST_CALLERS = 4 };

struct caller {
    cadge_pool *pool;
    uint64_t seed;
    size_t trees;
    enum tree_mode mode;
};

static void run_tree(void *tree)
{
    REQUIRE(tree_runs_right(tree));
}

static void run_trees(void *arg)
{
    const struct caller *caller = arg;
    for (uint64_t seed = caller->seed; seed != caller->seed + caller->trees; seed++) {
        /* From 3 nodes, where entering and leaving dominate, to a few thousand. */
        struct tree *tree = tree_create(seed, 3U << (seed % 11), caller->mode);
        cadge_pool_run(caller->pool, run_tree, tree);
        cadge_pool_run(caller->pool, run_tree, tree);
        tree_destroy(tree);
    }
}

/* Shares the trees among some outside threads, and returns how many tasks were stolen. */
static uint64_t stress(cadge_pool_options options, int callers, enum tree_mode mode)
{
    static uint64_t seeds_used;
    const char *first_seed = getenv("STRESS_SEED");
    cadge_pool *pool = create_pool(options);
    struct caller calls[MOST_CALLERS];
    pthread_t threads[MOST_CALLERS];
    for (int i = 0; i < callers; i++) {
        uint64_t seed = (first_seed ? strtoull(first_seed, NULL, 10) : 0) + seeds_used;
        calls[i] = (struct caller){pool, seed, scaled(88 / (size_t)callers), mode};
        seeds_used += calls[i].trees;
        threads[i] = start_thread(run_trees, &calls[i]);
    }
    for (int i = 0; i < callers; i++)
        join_thread(threads[i]);
    uint64_t stolen = stats_of(pool).stolen;
    cadge_pool_destroy(pool);
    return stolen;
}

static void stress_each_size(cadge_pool_options options, int callers, enum tree_mode mode)
{
    static const int sizes[] = {1, 2, 3, 4, 8, 17, 64};
    uint64_t stolen = 0;
    for (int i = 0; i < COUNT_OF(sizes); i++) {
        options.workers = sizes[i];
        stolen += stress(options, callers, mode);
    }
    ck_assert_uint_gt(stolen, 0);
}

START_TEST(trees_from_one_caller_run_right)
{
    stress_each_size((cadge_pool_options){.delivery = (cadge_delivery)_i}, 1, TREE_MIXED);
}
END_TEST

START_TEST(trees_from_several_callers_run_right)
{
    stress_each_size((cadge_pool_options){.delivery = (cadge_delivery)_i}, MOST_CALLERS,
                     TREE_MIXED);
}
END_TEST

START_TEST(trees_run_right_when_thieves_never_wait)
{
    cadge_pool_options options = {
        .delivery = (cadge_delivery)_i, .poll_interval_ns = 1, .rescue_after_ns = 1};
    stress_each_size(options, 2, TREE_MIXED);
}
END_TEST

START_TEST(trees_run_right_when_stores_are_held_back)
{
    cadge_pool_options options = {.delivery = (cadge_delivery)_i, .rescue_after_ns = 1};
    for (options.workers = 2; options.workers <= 3; options.workers++)
        stress(options, 1, TREE_CLOGGED);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("trees");
    TCase *tcase = suite_case(suite, "trees", NULL);
    /* In seconds. Nothing here waits on a latch, so this is the only deadline. */
    tcase_set_timeout(tcase, 60 + (double)scaled(20));
    ADD_FOR_EACH_DELIVERY(tcase, trees_from_one_caller_run_right);
    ADD_FOR_EACH_DELIVERY(tcase, trees_from_several_callers_run_right);
    ADD_FOR_EACH_DELIVERY(tcase, trees_run_right_when_thieves_never_wait);
    ADD_FOR_SIGNAL_AND_RESCUE(tcase, trees_run_right_when_stores_are_held_back);
    return suite;
}
