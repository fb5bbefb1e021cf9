/* Spawn, call, sync, drop, run and join. */
#include "elsewhere.h"
#include "support/deadline.h"
#include "support/latch.h"
#include "support/pools.h"

#include <stdatomic.h>

static CADGE_TASK(long, identity, long, n)
{
    return n;
}

static CADGE_VOID_TASK(count, atomic_int *, counter)
{
    ++*counter;
}

static CADGE_TASK(long, fib, int, n)
{
    if (n < 2)
        return n;
    CADGE_SPAWN(fib, n - 1);
    return CADGE_CALL(fib, n - 2) + CADGE_SYNC(fib);
}

START_TEST(call_and_sync_may_share_an_expression)
{
    use_default_pool(4, _i);
    ck_assert_int_eq(CADGE_RUN(fib, 27), 196418);
}
END_TEST

static CADGE_TASK(long, tribonacci, int, n)
{
    if (n < 3)
        return n == 2;
    CADGE_SPAWN(tribonacci, n - 1);
    CADGE_SPAWN(tribonacci, n - 2);
    return CADGE_SYNC(tribonacci) + CADGE_CALL(tribonacci, n - 3) + CADGE_SYNC(tribonacci);
}

START_TEST(two_syncs_may_share_an_expression)
{
    use_default_pool(4, _i);
    ck_assert_int_eq(CADGE_RUN(tribonacci, 22), 121415);
}
END_TEST

static CADGE_TASK(long, nest_in_arguments)
{
    CADGE_SPAWN(fib, 10);
    CADGE_SPAWN(identity, CADGE_SYNC(fib) + 1);
    CADGE_SPAWN(identity, CADGE_CALL(fib, 11));
    long newer = CADGE_CALL(identity, CADGE_SYNC(identity));
    return newer * 1000 + CADGE_RUN(identity, CADGE_SYNC(identity));
}

START_TEST(argument_may_itself_call_or_sync)
{
    ck_assert_int_eq(CADGE_RUN(nest_in_arguments), 89056);
}
END_TEST

static CADGE_TASK(long, count_evaluations)
{
    long n = 0;
    CADGE_SPAWN(identity, n++);
    CADGE_CALL(identity, n++);
    CADGE_RUN(identity, n++);
    ck_assert_int_eq(CADGE_SYNC(identity), 0);
    return n;
}

START_TEST(argument_is_evaluated_once_and_at_once)
{
    ck_assert_int_eq(CADGE_RUN(count_evaluations), 3);
}
END_TEST

static CADGE_VOID_TASK(sync_in_order, long, spawns)
{
    for (long i = 0; i < spawns; i++)
        if (i % 3)
            CADGE_SPAWN(identity, i);
        else
            CADGE_SPAWN(fib, 7);
    for (long i = spawns - 1; i >= 0; i--)
        REQUIRE(i % 3 ? CADGE_SYNC(identity) == i : CADGE_SYNC(fib) == 13);
}

START_TEST(syncs_give_results_newest_first)
{
    use_default_pool(4, _i);
    CADGE_RUN(sync_in_order, 20000);
}
END_TEST

static CADGE_VOID_TASK(count_leaves, atomic_int *, counter, int, depth)
{
    if (depth == 0) {
        CADGE_CALL(count, counter);
        return;
    }
    CADGE_SPAWN(count_leaves, counter, depth - 1);
    CADGE_CALL(count_leaves, counter, depth - 1);
    CADGE_SYNC(count_leaves);
}

START_TEST(void_tasks_each_run_once)
{
    use_default_pool(4, _i);
    atomic_int leaves = 0;
    CADGE_RUN(count_leaves, &leaves, 14);
    ck_assert_int_eq(leaves, 16384);
}
END_TEST

static CADGE_TASK(long, drop_between_others, atomic_int *, runs)
{
    CADGE_SPAWN(identity, 5);
    CADGE_SPAWN(count, runs);
    CADGE_DROP(count);
    CADGE_SPAWN(identity, 6);
    CADGE_DROP(identity);
    return CADGE_SYNC(identity);
}

START_TEST(drop_discards_a_task_that_nobody_started)
{
    use_default_pool(1, CADGE_DELIVERY_DEFAULT);
    atomic_int runs = 0;
    ck_assert_int_eq(CADGE_RUN(drop_between_others, &runs), 5);
    ck_assert_int_eq(runs, 0);
}
END_TEST

/* Cannot finish until the owner, waiting at its drop, has helped. */
static CADGE_VOID_TASK(need_owner, struct latch *, started, bool *, finished)
{
    latch_arrive(started);
    gather_workers(NULL);
    *finished = true;
}

static CADGE_VOID_TASK(drop_started)
{
    struct latch started = {0};
    bool finished = false;
    CADGE_SPAWN(need_owner, &started, &finished);
    LATCH_WAIT(&started, 1);
    CADGE_DROP(need_owner);
    ck_assert(finished);
}

START_TEST(drop_waits_for_a_task_that_a_thief_started)
{
    use_default_pool(2, _i);
    CADGE_RUN(drop_started);
}
END_TEST

CADGE_TASK(bool, is_even, unsigned, n)
{
    return n == 0 || CADGE_CALL(is_odd, n - 1);
}

START_TEST(tasks_in_two_files_may_call_each_other)
{
    ck_assert(CADGE_RUN(is_even, 1000));
    ck_assert(!CADGE_RUN(is_odd, 1000));
    ck_assert(CADGE_RUN(is_odd, 999));
}
END_TEST

static CADGE_VOID_TASK(use_other_file)
{
    long stolen = 0;
    long called = 0;
    CADGE_SPAWN(store_square, &stolen, 3);
    CADGE_SPAWN(is_odd, 3);
    run_on_thief(do_nothing, NULL);
    CADGE_CALL(store_square, &called, 4);
    CADGE_DROP(is_odd);
    CADGE_SYNC(store_square);
    ck_assert_int_eq(stolen, 9);
    ck_assert_int_eq(called, 16);
}

START_TEST(task_from_another_file_takes_every_verb)
{
    use_default_pool(2, _i);
    CADGE_RUN(use_other_file);
}
END_TEST

static CADGE_TASK(int, namesake)
{
    return 1;
}

START_TEST(static_tasks_in_two_files_may_share_a_name)
{
    ck_assert_int_eq(CADGE_RUN(namesake), 1);
    ck_assert_int_eq(CADGE_RUN(run_other_namesake), 2);
}
END_TEST

static CADGE_DECLARE(void, pong, atomic_int *, hits, int, left);

static CADGE_VOID_TASK(ping, atomic_int *, hits, int, left)
{
    if (left == 0)
        return;
    CADGE_SPAWN(pong, hits, left - 1);
    CADGE_SYNC(pong);
}

static CADGE_VOID_TASK(pong, atomic_int *, hits, int, left)
{
    ++*hits;
    CADGE_CALL(ping, hits, left);
}

START_TEST(static_task_may_be_declared_ahead)
{
    atomic_int hits = 0;
    CADGE_RUN(ping, &hits, 100);
    ck_assert_int_eq(hits, 100);
}
END_TEST

/* A plain function has to find the top of the deque again, whatever the number below it. */
static CADGE_VOID_TASK(fork_from_plain_code, long, spawns)
{
    for (long i = 0; i < spawns; i++)
        CADGE_SPAWN(identity, i);
    cadge_join(compute, NULL, do_nothing, NULL);
    for (long i = spawns - 1; i >= 0; i--) {
        REQUIRE(CADGE_RUN(fib, 5) == 5);
        REQUIRE(CADGE_SYNC(identity) == i);
    }
}

START_TEST(plain_function_may_fork_above_pending_spawns)
{
    use_default_pool(2, _i);
    for (long spawns = 0; spawns < 5000; spawns += spawns / 2 + 1)
        CADGE_RUN(fork_from_plain_code, spawns);
}
END_TEST

static void note_worker(void *id)
{
    *(int *)id = cadge_worker_id();
}

START_TEST(join_calls_both_sides_and_left_on_the_caller)
{
    use_default_pool(_i, CADGE_DELIVERY_DEFAULT);
    for (int round = 0; round < 1000; round++) {
        int left = -1;
        int right = -1;
        cadge_join(note_worker, &left, note_worker, &right);
        REQUIRE(left == 0 && right >= 0 && right < _i);
    }
}
END_TEST

START_TEST(poll_outside_any_call_is_harmless)
{
    cadge_poll();
    compute(NULL);
    cadge_poll();
    ck_assert_int_eq(cadge_worker_id(), 0);
}
END_TEST

static void poll_until_stolen(void *stolen)
{
    REPEAT_UNTIL (latch_arrivals(stolen))
        cadge_poll();
}

static void arrive(void *latch)
{
    latch_arrive(latch);
}

START_TEST(poll_lets_a_thief_in)
{
    use_default_pool(2, CADGE_DELIVERY_POLL);
    struct latch stolen = {0};
    cadge_join(poll_until_stolen, &stolen, arrive, &stolen);
    ck_assert_uint_eq(current_stats().stolen, 1);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("tasks");
    TCase *tcase = suite_case(suite, "tasks", NULL);
    ADD_FOR_EACH_DELIVERY(tcase, call_and_sync_may_share_an_expression);
    ADD_FOR_EACH_DELIVERY(tcase, two_syncs_may_share_an_expression);
    tcase_add_test(tcase, argument_may_itself_call_or_sync);
    tcase_add_test(tcase, argument_is_evaluated_once_and_at_once);
    ADD_FOR_EACH_DELIVERY(tcase, syncs_give_results_newest_first);
    ADD_FOR_EACH_DELIVERY(tcase, void_tasks_each_run_once);
    tcase_add_test(tcase, drop_discards_a_task_that_nobody_started);
    ADD_FOR_EACH_DELIVERY(tcase, drop_waits_for_a_task_that_a_thief_started);
    tcase_add_test(tcase, tasks_in_two_files_may_call_each_other);
    ADD_FOR_EACH_DELIVERY(tcase, task_from_another_file_takes_every_verb);
    tcase_add_test(tcase, static_tasks_in_two_files_may_share_a_name);
    tcase_add_test(tcase, static_task_may_be_declared_ahead);
    ADD_FOR_EACH_DELIVERY(tcase, plain_function_may_fork_above_pending_spawns);
    tcase_add_loop_test(tcase, join_calls_both_sides_and_left_on_the_caller, 1, 4);
    tcase_add_test(tcase, poll_outside_any_call_is_harmless);
    tcase_add_test(tcase, poll_lets_a_thief_in);
    return suite;
}
