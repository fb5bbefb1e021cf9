/* Misuse stops the program with one line that names the cause. */
#include "support/child.h"
#include "support/pools.h"
#include "support/process.h"

#include <sys/mman.h>

enum { DEQUE_LIMIT = 1 << 24 };

/* Read at run time, so that the compiler cannot settle the checks. */
static volatile int spawns;
static volatile int syncs;

static CADGE_TASK(int, apple)
{
    return 1;
}

static CADGE_TASK(int, pear)
{
    return 2;
}

static CADGE_VOID_TASK(unbalanced)
{
    for (int i = 0; i < spawns; i++)
        CADGE_SPAWN(apple);
    for (int i = 0; i < syncs; i++)
        CADGE_SYNC(apple);
}

static CADGE_TASK(int, leaves_early)
{
    CADGE_SPAWN(apple);
    return 0;
}

static CADGE_VOID_TASK(drops_nothing)
{
    CADGE_DROP(apple);
}

static CADGE_VOID_TASK(syncs_for_its_caller)
{
    CADGE_SPAWN(apple);
    CADGE_CALL(unbalanced);
    CADGE_SYNC(apple);
}

static CADGE_VOID_TASK(syncs_wrong_task)
{
    CADGE_SPAWN(apple);
    CADGE_SYNC(pear);
}

static CADGE_VOID_TASK(drops_wrong_task)
{
    CADGE_SPAWN(apple);
    CADGE_DROP(pear);
}

static CADGE_VOID_TASK(syncs_wrong_older_task)
{
    CADGE_SPAWN(apple);
    CADGE_SPAWN(pear);
    CADGE_SYNC(pear);
    CADGE_SYNC(pear);
}

static CADGE_VOID_TASK(syncs_wrong_stolen_task)
{
    CADGE_SPAWN(apple);
    CADGE_SPAWN(pear);
    run_on_thief(do_nothing, NULL);
    CADGE_SYNC(pear);
    CADGE_SYNC(pear);
}

static void leave_early(void)
{
    CADGE_RUN(leaves_early);
}

static void sync_too_few(void)
{
    spawns = 3;
    syncs = 2;
    CADGE_RUN(unbalanced);
}

static void run_unbalanced(void *unused)
{
    (void)unused;
    CADGE_RUN(unbalanced);
}

static void sync_too_few_on_a_thief(void)
{
    spawns = 1;
    run_on_thief(run_unbalanced, NULL);
}

START_TEST(spawn_left_unsynced_names_the_task_that_left_it)
{
    use_default_pool(2, CADGE_DELIVERY_DEFAULT);
    assert_misuse(leave_early, "leaves_early");
    assert_misuse(sync_too_few, "unbalanced");
    assert_misuse(sync_too_few_on_a_thief, "unbalanced");
}
END_TEST

static void sync_too_many(void)
{
    spawns = 2;
    syncs = 3;
    CADGE_RUN(unbalanced);
}

static void sync_callers_spawn(void)
{
    syncs = 1;
    CADGE_RUN(syncs_for_its_caller);
}

static void drop_nothing(void)
{
    CADGE_RUN(drops_nothing);
}

START_TEST(sync_with_no_spawn_names_what_was_synced)
{
    assert_misuse(sync_too_many, "apple");
    assert_misuse(sync_callers_spawn, "apple");
    assert_misuse(drop_nothing, "apple");
}
END_TEST

static void sync_wrong(void)
{
    CADGE_RUN(syncs_wrong_task);
}

static void drop_wrong(void)
{
    CADGE_RUN(drops_wrong_task);
}

static void sync_wrong_older(void)
{
    CADGE_RUN(syncs_wrong_older_task);
}

static void sync_wrong_stolen(void)
{
    CADGE_RUN(syncs_wrong_stolen_task);
}

START_TEST(sync_of_the_wrong_task_names_what_was_synced)
{
    use_default_pool(2, CADGE_DELIVERY_DEFAULT);
    assert_misuse(sync_wrong, "pear");
    assert_misuse(drop_wrong, "pear");
    assert_misuse(sync_wrong_older, "pear");
    assert_misuse(sync_wrong_stolen, "pear");
}
END_TEST

static void destroy_current_pool(void *unused)
{
    (void)unused;
    cadge_pool_destroy(cadge_pool_current());
}

static void destroy_default(void)
{
    cadge_pool_destroy(cadge_pool_default());
}

static void destroy_from_inside(void)
{
    cadge_pool_run(create_pool((cadge_pool_options){.workers = 2}), destroy_current_pool, NULL);
}

static void have_thief_destroy(void *unused)
{
    run_on_thief(destroy_current_pool, unused);
}

static void destroy_from_a_worker(void)
{
    cadge_pool_run(create_pool((cadge_pool_options){.workers = 2}), have_thief_destroy, NULL);
}

START_TEST(default_pool_cannot_be_destroyed)
{
    assert_misuse(destroy_default, "default");
}
END_TEST

START_TEST(pool_cannot_be_destroyed_under_a_running_call)
{
    assert_misuse(destroy_from_inside, "destroy");
    assert_misuse(destroy_from_a_worker, "destroy");
}
END_TEST

static void run_in_no_pool(void)
{
    cadge_pool_run(NULL, do_nothing, NULL);
}

START_TEST(null_pool_cannot_be_run_in)
{
    assert_misuse(run_in_no_pool, "null pool");
}
END_TEST

static volatile int *pending; /* Shared with the child. */

static CADGE_VOID_TASK(overfills)
{
    for (*pending = 0; *pending < 2 * DEQUE_LIMIT; ++*pending)
        CADGE_SPAWN(apple);
}

static void overfill(void)
{
    CADGE_RUN(overfills);
}

START_TEST(full_deque_names_its_limit)
{
    use_default_pool(1, CADGE_DELIVERY_DEFAULT);
    pending =
        mmap(NULL, sizeof *pending, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    ck_assert_ptr_ne((void *)pending, MAP_FAILED);
    assert_misuse(overfill, "16777216");
    ck_assert_int_eq(*pending, DEQUE_LIMIT);
}
END_TEST

CADGE_DECLARE(void, smuggler, int, depth);

/* As an OpenMP region in a task's body would. */
static void spawn_for_another_thread(void *cursor)
{
    struct cadge_cursor_ *cadge_inside_a_task_ = cursor;
    CADGE_SPAWN(smuggler, 1);
}

CADGE_VOID_TASK(smuggler, int, depth)
{
    if (depth == 0)
        join_thread(start_thread(spawn_for_another_thread, cadge_inside_a_task_));
}

static void smuggle(void)
{
    CADGE_RUN(smuggler, 0);
}

START_TEST(spawn_on_another_thread_is_told_to_use_run)
{
    assert_misuse(smuggle, "another thread");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("misuse");
    TCase *tcase = suite_case(suite, "misuse", NULL);
    tcase_add_test(tcase, spawn_left_unsynced_names_the_task_that_left_it);
    tcase_add_test(tcase, sync_with_no_spawn_names_what_was_synced);
    tcase_add_test(tcase, sync_of_the_wrong_task_names_what_was_synced);
    tcase_add_test(tcase, spawn_on_another_thread_is_told_to_use_run);
    tcase_add_test(tcase, default_pool_cannot_be_destroyed);
    tcase_add_test(tcase, pool_cannot_be_destroyed_under_a_running_call);
    tcase_add_test(tcase, null_pool_cannot_be_run_in);
    tcase_add_test(suite_case(suite, "limit", TAG_NATIVE), full_deque_names_its_limit);
    return suite;
}
