/* Each field of cadge_pool_options, and what is refused. */
#include "support/deadline.h"
#include "support/pools.h"
#include "support/process.h"

#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WORKERS = 3, THREAD_NAME_BYTES = 16 };

struct inspection {
    cadge_fn *fn;
    void *arg;
};

static void inspect_unless_caller(void *arg)
{
    struct inspection *inspection = arg;
    if (cadge_worker_id() != 0)
        inspection->fn(inspection->arg);
}

static void inspect_all(void *inspection)
{
    run_on_every_worker(inspect_unless_caller, inspection);
}

/* Calls fn on each of the pool's own threads, and destroys the pool. */
static void inspect_threads(cadge_pool *pool, cadge_fn *fn, void *arg)
{
    cadge_pool_run(pool, inspect_all, &(struct inspection){fn, arg});
    cadge_pool_destroy(pool);
}

static void note_count(void *count)
{
    *(int *)count = cadge_worker_count();
}

/* How many workers a pool with these options has. */
static int workers_for(const void *options, size_t size)
{
    cadge_pool *pool = NULL;
    ck_assert_int_eq(cadge_pool_create(&pool, options, size), 0);
    int count = 0;
    cadge_pool_run(pool, note_count, &count);
    cadge_pool_destroy(pool);
    return count;
}

START_TEST(null_and_zeroed_options_mean_the_defaults)
{
    cadge_pool_options zeroed = {0};
    ck_assert_int_eq(workers_for(NULL, 0), cadge_worker_count());
    ck_assert_int_eq(workers_for(NULL, sizeof zeroed), cadge_worker_count());
    ck_assert_int_eq(workers_for(&zeroed, sizeof zeroed), cadge_worker_count());
}
END_TEST

START_TEST(default_size_respects_a_lower_limit)
{
    cadge_pool_options options = {.worker_limit = 1};
    ck_assert_int_eq(workers_for(&options, sizeof options), 1);
}
END_TEST

START_TEST(created_pool_ignores_the_environment)
{
    int plain = workers_for(NULL, 0);
    use_default_pool(plain + 1, CADGE_DELIVERY_DEFAULT);
    ck_assert_int_eq(setenv("CADGE_DELIVERY", "poll", 1), 0);
    ck_assert_int_eq(workers_for(NULL, 0), plain);
    inspect_threads(create_pool((cadge_pool_options){.workers = 2}), do_nothing, NULL);
}
END_TEST

static const cadge_pool_options invalid[] = {
    {.workers = -1},
    {.workers = INT_MIN},
    {.workers = CADGE_MAX_WORKERS + 1},
    {.workers = INT_MAX},
    {.worker_limit = -1},
    {.worker_limit = CADGE_MAX_WORKERS + 1},
    {.workers = 3, .worker_limit = 2},
    {.delivery = (cadge_delivery)99},
    {.delivery = (cadge_delivery)-1},
    {.binding = (cadge_binding)99},
    {.poll_interval_ns = 3600 * SECOND + 1},
    {.rescue_after_ns = 3600 * SECOND + 1},
    {.rescue_after_ns = UINT64_MAX},
    {.stack_size = 131071},
    {.stack_size = SIZE_MAX},
    {.stats = (cadge_report)99},
    {.reserved = 1},
};

static void assert_refused(const void *options, size_t size)
{
    cadge_pool *pool = cadge_pool_default();
    ck_assert_int_eq(cadge_pool_create(&pool, options, size), EINVAL);
    ck_assert_ptr_eq(pool, cadge_pool_default());
}

START_TEST(invalid_option_is_refused_and_changes_nothing)
{
    assert_refused(&invalid[_i], sizeof invalid[_i]);
}
END_TEST

START_TEST(missing_place_for_the_pool_is_refused)
{
    ck_assert_int_eq(cadge_pool_create(NULL, NULL, 0), EINVAL);
}
END_TEST

START_TEST(size_of_a_pointer_or_of_nothing_is_refused)
{
    cadge_pool_options options = {.workers = 2};
    assert_refused(&options, 0);
    assert_refused(&options, sizeof(void *));
    assert_refused(&options, sizeof options - 1);
}
END_TEST

START_TEST(options_of_a_later_version_work_unless_they_ask_for_more)
{
    struct {
        cadge_pool_options known;
        uint64_t unknown;
    } options = {.known = {.workers = 5}};
    ck_assert_int_eq(workers_for(&options, sizeof options), 5);
    options.unknown = 1;
    assert_refused(&options, sizeof options);
}
END_TEST

START_TEST(extreme_options_work)
{
    cadge_pool *pool = create_pool((cadge_pool_options){.workers = 2,
                                                        .worker_limit = CADGE_MAX_WORKERS,
                                                        .poll_interval_ns = _i ? 3600 * SECOND : 1,
                                                        .rescue_after_ns = _i ? 3600 * SECOND : 1});
    cadge_pool_run(pool, compute, NULL);
    cadge_pool_destroy(pool);
}
END_TEST

struct hook_log {
    atomic_int starts[WORKERS];
    atomic_int stops[WORKERS];
};

static _Thread_local int hooked_id;

static void on_start(int id, void *arg)
{
    struct hook_log *log = arg;
    REQUIRE(id > 0 && id < WORKERS && hooked_id == 0);
    /* The last thread with this id has stopped. */
    REQUIRE(log->starts[id]++ == log->stops[id]);
    hooked_id = id;
}

static void on_stop(int id, void *arg)
{
    struct hook_log *log = arg;
    REQUIRE(hooked_id == id);
    hooked_id = -1;
    log->stops[id]++;
}

static void require_hooked(void *unused)
{
    (void)unused;
    REQUIRE(hooked_id == cadge_worker_id());
}

static cadge_pool *create_hooked_pool(struct hook_log *log)
{
    return create_pool((cadge_pool_options){
        .workers = WORKERS, .on_start = on_start, .on_stop = on_stop, .hook_arg = log});
}

static void assert_hooks_paired(struct hook_log *log, int at_least)
{
    for (int id = 1; id < WORKERS; id++) {
        ck_assert_int_ge(log->starts[id], at_least);
        ck_assert_int_eq(log->stops[id], log->starts[id]);
    }
}

START_TEST(hooks_bracket_the_tasks_of_each_thread)
{
    struct hook_log log = {0};
    inspect_threads(create_hooked_pool(&log), require_hooked, NULL);
    assert_hooks_paired(&log, 1);
    ck_assert_int_eq(hooked_id, 0);
}
END_TEST

START_TEST(hooks_run_again_when_an_idle_thread_comes_back)
{
    struct hook_log log = {0};
    cadge_pool *pool = create_hooked_pool(&log);
    cadge_pool_run(pool, gather_workers, NULL);
    REPEAT_UNTIL (log.stops[1] && log.stops[2])
        nap_ns(MILLISECOND);
    inspect_threads(pool, require_hooked, NULL);
    assert_hooks_paired(&log, 2);
}
END_TEST

static void compute_in_hook(int id, void *calls)
{
    (void)id;
    compute(NULL);
    ++*(atomic_int *)calls;
}

START_TEST(hook_may_fork)
{
    atomic_int calls = 0;
    inspect_threads(create_pool((cadge_pool_options){.workers = 2,
                                                     .on_start = compute_in_hook,
                                                     .on_stop = compute_in_hook,
                                                     .hook_arg = &calls}),
                    compute, NULL);
    ck_assert_int_ge(calls, 2);
}
END_TEST

static void require_stack_size(void *arg)
{
    size_t wanted = *(size_t *)arg;
    pthread_attr_t attributes;
    size_t size = 0;
    REQUIRE(pthread_getattr_np(pthread_self(), &attributes) == 0);
    REQUIRE(pthread_attr_getstacksize(&attributes, &size) == 0);
    REQUIRE(pthread_attr_destroy(&attributes) == 0);
    /* The C library rounds it down to an alignment. */
    REQUIRE(size > wanted - 4096 && size <= 4 * wanted);
    compute(NULL);
}

START_TEST(threads_get_the_stack_size_that_was_asked_for)
{
    static const size_t sizes[] = {131072, 1000001, 100000000};
    size_t size = sizes[_i];
    inspect_threads(create_pool((cadge_pool_options){.workers = WORKERS, .stack_size = size}),
                    require_stack_size, &size);
}
END_TEST

START_TEST(impossible_stack_size_leaves_the_caller_to_work_alone)
{
    cadge_pool *pool = create_pool((cadge_pool_options){.workers = 2, .stack_size = PTRDIFF_MAX});
    cadge_pool_run(pool, compute, NULL);
    ck_assert_uint_eq(stats_of(pool).stolen, 0);
    cadge_pool_destroy(pool);
}
END_TEST

static void require_name(void *prefix)
{
    char suffix[THREAD_NAME_BYTES];
    char wanted[2 * THREAD_NAME_BYTES];
    char name[THREAD_NAME_BYTES];
    int room = THREAD_NAME_BYTES - 1 - snprintf(suffix, sizeof suffix, "-%d", cadge_worker_id());
    (void)snprintf(wanted, sizeof wanted, "%.*s%s", room, (const char *)prefix, suffix);
    REQUIRE(pthread_getname_np(pthread_self(), name, sizeof name) == 0);
    REQUIRE(strcmp(name, wanted) == 0);
}

START_TEST(threads_are_named_cadge_and_their_id)
{
    inspect_threads(create_pool((cadge_pool_options){.workers = WORKERS}), require_name, "cadge");
}
END_TEST

START_TEST(given_name_is_copied_as_text_and_cut_to_keep_the_id)
{
    static char names[][32] = {"io", "%s%n", "a-very-long-name-for-a-pool"};
    char *given = strdup(names[_i]);
    cadge_pool *pool = create_pool((cadge_pool_options){.workers = 12, .name = given});
    given[0] = '?';
    free(given);
    inspect_threads(pool, require_name, names[_i]);
}
END_TEST

static void note_affinity(void *masks)
{
    ((cpu_set_t *)masks)[cadge_worker_id()] = thread_affinity();
}

START_TEST(threads_are_not_bound_by_default)
{
    cpu_set_t masks[WORKERS] = {thread_affinity()};
    inspect_threads(create_pool((cadge_pool_options){.workers = WORKERS}), note_affinity, masks);
    for (int id = 1; id < WORKERS; id++)
        ck_assert(CPU_EQUAL(&masks[id], &masks[0]));
}
END_TEST

START_TEST(bound_threads_each_get_a_cpu_and_the_caller_stays_free)
{
    cpu_set_t masks[WORKERS] = {thread_affinity()};
    inspect_threads(
        create_pool((cadge_pool_options){.workers = WORKERS, .binding = CADGE_BIND_CPU}),
        note_affinity, masks);
    for (int id = 1; id < WORKERS; id++) {
        CPU_AND(&masks[id], &masks[id], &masks[0]);
        ck_assert_int_eq(CPU_COUNT(&masks[id]), 1);
    }
    ck_assert(CPU_COUNT(&masks[0]) == 1 || !CPU_EQUAL(&masks[1], &masks[2]));
    cpu_set_t after = thread_affinity();
    ck_assert(CPU_EQUAL(&after, &masks[0]));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("options");
    TCase *tcase = suite_case(suite, "validation", NULL);
    tcase_add_test(tcase, null_and_zeroed_options_mean_the_defaults);
    tcase_add_test(tcase, default_size_respects_a_lower_limit);
    tcase_add_test(tcase, created_pool_ignores_the_environment);
    tcase_add_loop_test(tcase, invalid_option_is_refused_and_changes_nothing, 0, COUNT_OF(invalid));
    tcase_add_test(tcase, missing_place_for_the_pool_is_refused);
    tcase_add_test(tcase, size_of_a_pointer_or_of_nothing_is_refused);
    tcase_add_test(tcase, options_of_a_later_version_work_unless_they_ask_for_more);
    tcase_add_loop_test(tcase, extreme_options_work, 0, 2);

    tcase = suite_case(suite, "threads", NULL);
    tcase_add_test(tcase, hooks_bracket_the_tasks_of_each_thread);
    tcase_add_test(tcase, hooks_run_again_when_an_idle_thread_comes_back);
    tcase_add_test(tcase, hook_may_fork);
    tcase_add_test(tcase, threads_are_named_cadge_and_their_id);
    tcase_add_loop_test(tcase, given_name_is_copied_as_text_and_cut_to_keep_the_id, 0, 3);
    tcase_add_test(tcase, threads_are_not_bound_by_default);
    tcase_add_test(tcase, bound_threads_each_get_a_cpu_and_the_caller_stays_free);

    tcase = suite_case(suite, "stacks", TAG_NATIVE);
    tcase_add_loop_test(tcase, threads_get_the_stack_size_that_was_asked_for, 0, 3);
    tcase_add_test(tcase, impossible_stack_size_leaves_the_caller_to_work_alone);
    return suite;
}
