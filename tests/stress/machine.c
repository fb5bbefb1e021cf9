/* Real threads on a pretend machine of 4 sockets and 512 CPUs. There many workers search at once,
 * a sleeping pool wakes as a tree, and the topology arrives while work runs. */
#include "support/child.h"
#include "support/deadline.h"
#include "support/pools.h"
#include "support/process.h"
#include "tree.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { CPUS = 512, WORKERS = 48 };

/* Set by any worker. The library asks where it runs only once it has the topology. */
static atomic_bool was_located;

/* These two take the place of the C library's. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int sched_getaffinity(pid_t thread, size_t size, cpu_set_t *mask)
{
    (void)thread;
    CPU_ZERO_S(size, mask);
    for (size_t cpu = 0; cpu < CPUS; cpu++)
        CPU_SET_S(cpu, size, mask);
    return 0;
}

/* Threads move now and then, and some share a CPU. */
int sched_getcpu(void)
{
    atomic_store_explicit(&was_located, true, memory_order_relaxed);
    return (int)(((uint64_t)gettid() * 37 + now_ns() / (10 * MILLISECOND)) % CPUS);
}

static void use_machine(int delivery)
{
    REQUIRE(setenv("HWLOC_SYNTHETIC", "pack:4 l3:8 core:8 pu:2", 1) == 0);
    use_default_pool(WORKERS, delivery);
}

static void work_until_located(void)
{
    REPEAT_UNTIL (atomic_load(&was_located))
        compute(NULL);
}

START_TEST(trees_run_right_before_and_after_the_topology_arrives)
{
    use_machine(_i);
    for (uint64_t seed = 0; seed < scaled(40); seed++) {
        struct tree *tree = tree_create(seed, 3U << (seed % 11), TREE_MIXED);
        ck_assert(tree_runs_right(tree));
        work_until_located();
        ck_assert(tree_runs_right(tree));
        tree_destroy(tree);
    }
    gather_workers(NULL);
}
END_TEST

static void learn_machine_anew(void)
{
    atomic_store(&was_located, false);
    work_until_located();
    cadge_pool *pool = create_pool((cadge_pool_options){.workers = 2, .binding = CADGE_BIND_CPU});
    cadge_pool_run(pool, compute, NULL);
    cadge_pool_destroy(pool);
}

START_TEST(child_of_a_fork_during_the_load_can_use_the_topology)
{
    use_machine(CADGE_DELIVERY_DEFAULT);
    run_on_thief(do_nothing, NULL);
    nap_ns((uint64_t)_i * 300 * MICROSECOND);
    assert_child_succeeds(learn_machine_anew);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("machine");
    TCase *tcase = suite_case(suite, "trees", NULL);
    ADD_FOR_EACH_DELIVERY(tcase, trees_run_right_before_and_after_the_topology_arrives);
    tcase = suite_case(suite, "fork", TAG_FORK " " TAG_NATIVE);
    tcase_add_loop_test(tcase, child_of_a_fork_during_the_load_can_use_the_topology, 0, 8);
    return suite;
}
