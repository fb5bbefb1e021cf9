/* Calls at the very start and end of a process or a thread, and exits in the middle of one. */
#include "support/child.h"
#include "support/latch.h"
#include "support/pools.h"
#include "support/process.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { STATUS = 42 };

static void assert_ends_with(void (*fn)(void), int status, const char *output)
{
    struct child child = child_run(fn);
    assert_exited_quietly(&child, status);
    ck_assert_str_eq(child.out, output);
}

static void compute_for_ever(void *unused)
{
    for (;;)
        compute(unused);
}

static void exit_or_keep_busy(void *id)
{
    if (cadge_worker_id() != *(int *)id)
        compute_for_ever(NULL);
    (void)printf("flushed");
    exit(STATUS);
}

static void exit_from_the_caller(void)
{
    run_on_every_worker(exit_or_keep_busy, &(int){0});
}

static void exit_from_a_worker(void)
{
    run_on_every_worker(exit_or_keep_busy, &(int){2});
}

START_TEST(task_may_exit_while_others_are_busy)
{
    use_default_pool(3, _i);
    assert_ends_with(exit_from_the_caller, STATUS, "flushed");
    assert_ends_with(exit_from_a_worker, STATUS, "flushed");
}
END_TEST

static void report_and_keep_busy(void *busy)
{
    latch_arrive(busy);
    compute_for_ever(NULL);
}

static void make_endless_call(void *busy)
{
    run_on_every_worker(report_and_keep_busy, busy);
}

static void exit_beside_a_call(void)
{
    static struct latch busy;
    start_thread(make_endless_call, &busy);
    LATCH_WAIT(&busy, 3);
    exit(STATUS);
}

START_TEST(exit_does_not_wait_for_the_call_of_another_thread)
{
    use_default_pool(3, _i);
    assert_ends_with(exit_beside_a_call, STATUS, "");
}
END_TEST

static void work_and_say_so(void)
{
    run_on_every_worker(compute, NULL);
    (void)printf("worked");
}

static void use_first_in_handler(void)
{
    REQUIRE(atexit(work_and_say_so) == 0);
    exit(STATUS);
}

/* This handler is older than any that cadge registers, so it runs after them. */
static void use_again_in_handler(void)
{
    REQUIRE(atexit(work_and_say_so) == 0);
    gather_workers(NULL);
    exit(STATUS);
}

static void exit_now(void *unused)
{
    (void)unused;
    exit(STATUS);
}

static void compute_and_say_so(void)
{
    compute(NULL);
    (void)printf("worked");
}

static void use_in_handler_under_a_task(void)
{
    REQUIRE(atexit(compute_and_say_so) == 0);
    run_on_thief(exit_now, NULL);
}

START_TEST(atexit_handler_may_fork)
{
    use_default_pool(3, _i);
    assert_ends_with(use_first_in_handler, STATUS, "worked");
    assert_ends_with(use_again_in_handler, STATUS, "worked");
    assert_ends_with(use_in_handler_under_a_task, STATUS, "worked");
}
END_TEST

/* Set when this program runs itself, to do nothing but what follows. */
#define BRIEF_LIFE "TEST_BRIEF_LIFE"

__attribute__((constructor(101))) static void work_before_main(void)
{
    if (getenv(BRIEF_LIFE)) {
        work_and_say_so();
        exit(STATUS);
    }
}

__attribute__((destructor(101))) static void work_after_main(void)
{
    if (getenv(BRIEF_LIFE))
        work_and_say_so();
}

static void live_briefly(void)
{
    REQUIRE(setenv(BRIEF_LIFE, "1", 1) == 0);
    REQUIRE(execl("/proc/self/exe", "exit", (char *)NULL) == 0);
}

START_TEST(constructor_and_destructor_may_fork)
{
    use_default_pool(3, _i);
    assert_ends_with(live_briefly, STATUS, "workedworked");
}
END_TEST

static void work_after_main_thread(void *main_thread)
{
    join_thread(*(pthread_t *)main_thread);
    REQUIRE(cadge_pool_resize(cadge_pool_default(), 4) == 0);
    work_and_say_so();
}

static void end_main_thread_first(void)
{
    static pthread_t main_thread;
    main_thread = pthread_self();
    gather_workers(NULL);
    start_thread(work_after_main_thread, &main_thread);
    pthread_exit(NULL);
}

START_TEST(process_ends_when_the_last_of_its_own_threads_has)
{
    use_default_pool(2, CADGE_DELIVERY_DEFAULT);
    assert_ends_with(end_main_thread_first, EXIT_SUCCESS, "worked");
}
END_TEST

static pthread_key_t key;
static struct latch destructions;

/* Sets the key again, so that it runs both before and after cadge's own destructor. */
static void work_in_key_destructor(void *again)
{
    gather_workers(NULL);
    latch_arrive(&destructions);
    if (latch_arrivals(&destructions) % *(int *)again)
        REQUIRE(pthread_setspecific(key, again) == 0);
}

static int destructor_rounds;

static void set_key(void *uses_pool)
{
    if (uses_pool)
        compute(NULL);
    REQUIRE(pthread_setspecific(key, &destructor_rounds) == 0);
}

static void end_threads_with_destructors(int rounds, int threads)
{
    destructor_rounds = rounds;
    ck_assert_int_eq(pthread_key_create(&key, work_in_key_destructor), 0);
    for (int i = 0; i < threads; i++)
        join_thread(start_thread(set_key, i % 2 ? &key : NULL));
    ck_assert_int_eq(latch_arrivals(&destructions), rounds * threads);
    run_on_every_worker(compute, NULL);
}

START_TEST(destructor_of_a_thread_key_may_fork)
{
    use_default_pool(3, _i);
    end_threads_with_destructors(2, 20);
}
END_TEST

/* No destructor of cadge's can run after this one. */
START_TEST(last_destructor_of_a_thread_may_fork_and_leaves_nothing_behind)
{
    use_default_pool(2, _i);
    gather_workers(NULL);
    end_threads_with_destructors(PTHREAD_DESTRUCTOR_ITERATIONS, 10);
    long before_kib = resident_kib();
    destructions = (struct latch){0};
    end_threads_with_destructors(PTHREAD_DESTRUCTOR_ITERATIONS, 200);
    ck_assert_int_lt(resident_kib() - before_kib, 512);
}
END_TEST

static void compute_in_key_destructor(void *unused)
{
    compute(unused);
    latch_arrive(&destructions);
}

static void have_thief_set_key(void *unused)
{
    run_on_thief(set_key, unused);
}

START_TEST(destructor_on_a_thread_of_the_pool_may_fork)
{
    ck_assert_int_eq(pthread_key_create(&key, compute_in_key_destructor), 0);
    cadge_pool *pool = create_pool((cadge_pool_options){.workers = 2});
    cadge_pool_run(pool, have_thief_set_key, NULL);
    cadge_pool_destroy(pool);
    LATCH_WAIT(&destructions, 1);
}
END_TEST

static void make_one_call(void *unused)
{
    cadge_join(do_nothing, unused, do_nothing, unused);
}

static void pass_threads(size_t groups)
{
    for (; groups > 0; groups--) {
        pthread_t threads[4];
        for (int i = 0; i < COUNT_OF(threads); i++)
            threads[i] = start_thread(i ? make_one_call : gather_workers, NULL);
        for (int i = 0; i < COUNT_OF(threads); i++)
            join_thread(threads[i]);
    }
}

START_TEST(thread_may_exit_while_thieves_are_asking_it)
{
    use_default_pool(4, _i);
    pass_threads(scaled(100));
    ck_assert_uint_ge(current_stats().stolen, 3 * scaled(100));
}
END_TEST

START_TEST(thousands_of_passing_threads_leave_memory_flat)
{
    use_default_pool(2, CADGE_DELIVERY_DEFAULT);
    pass_threads(100);
    long before_kib = resident_kib();
    pass_threads(scaled(1500));
    ck_assert_int_lt(resident_kib() - before_kib, 512);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("exit");
    TCase *tcase = suite_case(suite, "process", NULL);
    ADD_FOR_EACH_DELIVERY(tcase, task_may_exit_while_others_are_busy);
    ADD_FOR_EACH_DELIVERY(tcase, exit_does_not_wait_for_the_call_of_another_thread);
    ADD_FOR_EACH_DELIVERY(tcase, atexit_handler_may_fork);

    tcase = suite_case(suite, "thread", NULL);
    ADD_FOR_EACH_DELIVERY(tcase, destructor_of_a_thread_key_may_fork);
    tcase_add_test(tcase, destructor_on_a_thread_of_the_pool_may_fork);
    ADD_FOR_EACH_DELIVERY(tcase, thread_may_exit_while_thieves_are_asking_it);

    tcase = suite_case(suite, "native", TAG_NATIVE);
    ADD_FOR_SIGNAL_AND_RESCUE(tcase, constructor_and_destructor_may_fork);
    tcase_add_test(tcase, process_ends_when_the_last_of_its_own_threads_has);
    ADD_FOR_EACH_DELIVERY(tcase, last_destructor_of_a_thread_may_fork_and_leaves_nothing_behind);
    tcase_add_test(tcase, thousands_of_passing_threads_leave_memory_flat);
    return suite;
}
