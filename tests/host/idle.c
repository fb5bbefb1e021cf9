/* A pool with nothing to do costs nothing: no CPU, no wake-ups, and in the end no threads and next
 * to no memory. */
#include "support/deadline.h"
#include "support/pools.h"
#include "support/process.h"

#include <stdlib.h>
#include <sys/resource.h>

enum {
    WORKERS = 4,
    /* Enough to fall asleep and to exit. A thread with a heartbeat, even a slow one, has more. */
    WAITS_FOR_EACH_THREAD = 6,
    RESIDENT_KIB_FOR_EACH_WORKER = 100,
};

/* Enough to give up searching, and a small part of the time that a test watches for. */
#define CPU_NS_FOR_EACH_THREAD (10 * MILLISECOND)

struct usage {
    long waits;
    uint64_t cpu_ns;
};

static uint64_t cpu_ns(clockid_t clock)
{
    struct timespec time;
    REQUIRE(clock_gettime(clock, &time) == 0);
    return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
}

/* Includes threads that have exited. */
static struct usage usage_of_other_threads(void)
{
    struct rusage own;
    struct rusage all;
    REQUIRE(getrusage(RUSAGE_THREAD, &own) == 0 && getrusage(RUSAGE_SELF, &all) == 0);
    uint64_t own_ns = cpu_ns(CLOCK_THREAD_CPUTIME_ID);
    return (struct usage){all.ru_nvcsw - own.ru_nvcsw, cpu_ns(CLOCK_PROCESS_CPUTIME_ID) - own_ns};
}

static void require_others_rested_since(struct usage before)
{
    struct usage after = usage_of_other_threads();
    REQUIRE(after.waits - before.waits <= (long)WORKERS * WAITS_FOR_EACH_THREAD);
    REQUIRE(after.cpu_ns <= before.cpu_ns + WORKERS * CPU_NS_FOR_EACH_THREAD);
}

START_TEST(idle_threads_sleep_until_they_exit_and_come_back_on_demand)
{
    use_default_pool(WORKERS, _i);
    run_on_every_worker(compute, NULL);
    struct usage before = usage_of_other_threads();
    await_last_thread();
    require_others_rested_since(before);
    gather_workers(NULL);
}
END_TEST

static void run_long_serial_task(void *polls)
{
    struct usage before = usage_of_other_threads();
    for (int step = 0; step < 200; step++) {
        nap_ns(MILLISECOND);
        if (polls)
            cadge_poll();
    }
    require_others_rested_since(before);
}

/* Under poll nobody can take the other side, and thieves must rest all the same. */
START_TEST(others_rest_while_the_caller_runs_a_long_serial_task)
{
    use_default_pool(WORKERS, _i);
    gather_workers(NULL);
    cadge_join(run_long_serial_task, NULL, do_nothing, NULL);
}
END_TEST

START_TEST(owner_rests_at_its_join_while_a_thief_runs_a_long_serial_task)
{
    use_default_pool(WORKERS, _i);
    gather_workers(NULL);
    run_on_thief(run_long_serial_task, NULL);
}
END_TEST

START_TEST(polling_with_nothing_to_give_wakes_nobody)
{
    use_default_pool(WORKERS, _i);
    gather_workers(NULL);
    run_on_thief(run_long_serial_task, &(bool){true});
}
END_TEST

START_TEST(no_thread_starts_before_the_first_fork)
{
    use_default_pool(WORKERS, CADGE_DELIVERY_DEFAULT);
    cadge_poll();
    ck_assert_int_eq(cadge_worker_count(), WORKERS);
    ck_assert_int_eq(thread_count(), 1);
}
END_TEST

static CADGE_VOID_TASK(nothing)
{
}

static CADGE_VOID_TASK(burst, int, count)
{
    for (int i = 0; i < count; i++)
        CADGE_SPAWN(nothing);
    for (int i = 0; i < count; i++)
        CADGE_SYNC(nothing);
}

static void small_burst(void *unused)
{
    (void)unused;
    CADGE_RUN(burst, 100000);
}

static void await_small_footprint(long before_kib)
{
    long allowed_kib = (long)cadge_worker_count() * RESIDENT_KIB_FOR_EACH_WORKER;
    REPEAT_UNTIL (resident_kib() - before_kib < allowed_kib)
        nap_ns(10 * MILLISECOND);
}

START_TEST(idle_pool_gives_back_what_ten_million_spawns_took)
{
    use_default_pool(8, CADGE_DELIVERY_DEFAULT);
    long before_kib = resident_kib();
    run_on_every_worker(small_burst, NULL);
    CADGE_RUN(burst, 10000000);
    await_small_footprint(before_kib);
}
END_TEST

START_TEST(pool_with_no_thread_of_its_own_gives_memory_back_too)
{
    use_default_pool(1, CADGE_DELIVERY_DEFAULT);
    long before_kib = resident_kib();
    CADGE_RUN(burst, 1000000);
    await_small_footprint(before_kib);
}
END_TEST

static void use_deep_stack(void *unused)
{
    (void)unused;
    volatile char area[1 << 21];
    for (size_t i = 0; i < sizeof area; i += 512)
        area[i] = 1;
}

START_TEST(idle_pool_gives_back_its_stacks)
{
    use_default_pool(8, CADGE_DELIVERY_DEFAULT);
    use_deep_stack(NULL);
    long before_kib = resident_kib();
    run_on_every_worker(use_deep_stack, NULL);
    await_small_footprint(before_kib);
}
END_TEST

static void use_pools(size_t count)
{
    for (; count > 0; count--) {
        cadge_pool *pool = create_pool((cadge_pool_options){.workers = 3});
        cadge_pool_run(pool, gather_workers, NULL);
        cadge_pool_destroy(pool);
    }
}

START_TEST(destroyed_pools_leave_nothing_behind)
{
    use_pools(50);
    long before_kib = resident_kib();
    use_pools(scaled(1000));
    await_last_thread();
    ck_assert_int_lt(resident_kib() - before_kib, 512);
}
END_TEST

static void fork_in_hook(int worker_id, void *unused)
{
    (void)worker_id;
    cadge_join(do_nothing, unused, do_nothing, unused);
}

START_TEST(stop_hook_that_forks_does_not_keep_the_pool_alive)
{
    cadge_pool *pool = create_pool((cadge_pool_options){.workers = 3, .on_stop = fork_in_hook});
    cadge_pool_run(pool, gather_workers, NULL);
    await_last_thread();
    cadge_pool_destroy(pool);
}
END_TEST

START_TEST(patient_thieves_do_not_stay_up_for_a_caller_that_has_left)
{
    REQUIRE(setenv("CADGE_RESCUE_AFTER", "1h", 1) == 0);
    REQUIRE(setenv("CADGE_POLL_INTERVAL", "1h", 1) == 0);
    use_default_pool(2, _i);
    for (int i = 0; i < 100000; i++)
        cadge_join(do_nothing, NULL, do_nothing, NULL);
    await_last_thread();
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("idle");
    TCase *tcase = suite_case(suite, "cpu", TAG_NATIVE);
    ADD_FOR_EACH_DELIVERY(tcase, idle_threads_sleep_until_they_exit_and_come_back_on_demand);
    ADD_FOR_EACH_DELIVERY(tcase, others_rest_while_the_caller_runs_a_long_serial_task);
    ADD_FOR_EACH_DELIVERY(tcase, owner_rests_at_its_join_while_a_thief_runs_a_long_serial_task);
    ADD_FOR_EACH_DELIVERY(tcase, polling_with_nothing_to_give_wakes_nobody);
    tcase_add_test(tcase, stop_hook_that_forks_does_not_keep_the_pool_alive);
    ADD_FOR_EACH_DELIVERY(tcase, patient_thieves_do_not_stay_up_for_a_caller_that_has_left);
    tcase_add_test(tcase, no_thread_starts_before_the_first_fork);

    tcase = suite_case(suite, "memory", TAG_NATIVE);
    tcase_add_test(tcase, idle_pool_gives_back_what_ten_million_spawns_took);
    tcase_add_test(tcase, pool_with_no_thread_of_its_own_gives_memory_back_too);
    tcase_add_test(tcase, idle_pool_gives_back_its_stacks);
    tcase_add_test(tcase, destroyed_pools_leave_nothing_behind);
    return suite;
}
