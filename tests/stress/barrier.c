/* The stress is sharp enough to notice a missing barrier. The linker sends the library's calls of
 * cadge_barrier() through this file, which can leave the barrier out. */
#include "support/child.h"
#include "support/deadline.h"
#include "support/pools.h"
#include "support/process.h"
#include "tree.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    NODES = 500,
    /* On an idle machine, a missing barrier shows within about ten. */
    TREES = 500,
    WRONG_STATUS = 3,
    /* Seconds. A tree takes a millisecond, so by then a task has been lost. */
    STUCK_AFTER = 5,
};

static bool removed;
static atomic_ulong *barriers; /* Asked for so far. Shared with the child. */

bool real_barrier(void) __asm__("__real_cadge_barrier");
bool wrapped_barrier(void) __asm__("__wrap_cadge_barrier");

bool wrapped_barrier(void)
{
    /* No locked instruction: that would be a fence, and would narrow the race. */
    unsigned long count = atomic_load_explicit(barriers, memory_order_relaxed);
    atomic_store_explicit(barriers, count + 1, memory_order_relaxed);
    return removed || real_barrier();
}

/* Without the barrier, goes on until something breaks or the deadline comes. */
static void run_trees(void *unused)
{
    (void)unused;
    uint64_t seed = 0;
    REPEAT_UNTIL (!removed && seed >= scaled(TREES) && *barriers > 0) {
        struct tree *tree = tree_create(seed++, NODES, TREE_CLOGGED);
        alarm(STUCK_AFTER);
        if (!tree_runs_right(tree))
            _exit(WRONG_STATUS);
        tree_destroy(tree);
    }
}

static void stress(void)
{
    cadge_pool *pool = create_pool((cadge_pool_options){.workers = 2, .rescue_after_ns = 1});
    cadge_pool_run(pool, run_trees, NULL);
}

static void share_counter(void)
{
    barriers =
        mmap(NULL, sizeof *barriers, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    ck_assert_ptr_ne(barriers, MAP_FAILED);
}

START_TEST(stress_passes_with_the_barrier)
{
    if (have_two_cpus())
        assert_child_succeeds(stress);
}
END_TEST

START_TEST(same_stress_fails_without_the_barrier)
{
    if (!have_two_cpus())
        return;
    removed = true;
    struct child child = child_run(stress);
    ck_assert_uint_gt(*barriers, 0);
    (void)printf("after %lu missing barriers: signal %d, %s\n", *barriers, child.signal, child.err);
    /* A task that runs twice can also crash the program, or hang it. */
    ck_assert_msg(child.status == WRONG_STATUS || (child.signal && child.signal != SIGKILL),
                  "%lu missing barriers went unnoticed: %.2000s", *barriers, child.err);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("barrier");
    TCase *tcase = suite_case(suite, "barrier", TAG_NATIVE);
    tcase_add_checked_fixture(tcase, share_counter, NULL);
#ifdef __x86_64__
    tcase_add_test(tcase, stress_passes_with_the_barrier);
    tcase_add_test(tcase, same_stress_fails_without_the_barrier);
#else
    /* Elsewhere nothing clogs the store buffer, so the program has no test and is skipped. */
    (void)stress_passes_with_the_barrier, (void)same_stress_fails_without_the_barrier;
#endif
    return suite;
}
