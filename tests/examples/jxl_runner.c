/* The runner of examples/jxl_runner.h, against what libjxl's header demands of any runner. */
#include "../../examples/jxl_runner.h"
#include "support/latch.h"
#include "support/pools.h"

#include <pthread.h>
#include <sched.h>

enum { WORKERS = 4, MOST_WORKERS = 8, VALUES = 40, CALLERS = 3, NESTED_RUNS = 6 };

/* Stands in for libjxl during one run. */
struct mock {
    uint32_t first;
    JxlParallelRetCode init_result;
    bool values_meet;
    pthread_t caller;
    size_t threads; /* Zero until init. */
    struct latch latch;
    atomic_bool in_use[MOST_WORKERS]; /* Each is set by whoever runs under that id. */
    int visits[VALUES];
};

static JxlParallelRetCode mock_init(void *arg, size_t threads)
{
    struct mock *mock = arg;
    REQUIRE(pthread_equal(pthread_self(), mock->caller) && mock->threads == 0);
    REQUIRE(threads > 0 && threads <= MOST_WORKERS);
    mock->threads = threads;
    return mock->init_result;
}

static void mock_work(void *arg, uint32_t value, size_t id)
{
    struct mock *mock = arg;
    REQUIRE(id < mock->threads && !atomic_exchange(&mock->in_use[id], true));
    REQUIRE(value - mock->first < VALUES);
    mock->visits[value - mock->first]++;
    if (mock->values_meet)
        LATCH_MEET(&mock->latch, 2);
    else
        sched_yield();
    atomic_store(&mock->in_use[id], false);
}

static JxlParallelRetCode run(struct mock *mock, uint32_t end)
{
    mock->caller = pthread_self();
    return jxl_run_on_cadge(NULL, mock, mock_init, mock_work, mock->first, end);
}

static void require_visits(const struct mock *mock, uint32_t count)
{
    for (uint32_t i = 0; i < VALUES; i++)
        REQUIRE(mock->visits[i] == (i < count));
}

static const struct {
    uint32_t first, count;
} ranges[] = {{7, 0}, {0, 1}, {5, 3}, {0, VALUES}, {UINT32_MAX - VALUES, VALUES}};

START_TEST(each_value_runs_once_with_no_more_threads_announced_than_can_be_used)
{
    use_default_pool(WORKERS, CADGE_DELIVERY_RESCUE);
    struct mock mock = {.first = ranges[_i].first};
    uint32_t count = ranges[_i].count;
    ck_assert_int_eq(run(&mock, mock.first + count), 0);
    require_visits(&mock, count);
    ck_assert_uint_eq(mock.threads, count < WORKERS ? count : WORKERS);
}
END_TEST

START_TEST(backward_range_or_failed_init_is_an_error_and_runs_nothing)
{
    use_default_pool(WORKERS, CADGE_DELIVERY_RESCUE);
    struct mock mock = {.first = 2, .init_result = 17};
    ck_assert_int_eq(run(&mock, 1), JXL_PARALLEL_RET_RUNNER_ERROR);
    ck_assert_int_eq(run(&mock, VALUES), 17);
    require_visits(&mock, 0);
}
END_TEST

START_TEST(two_values_can_run_at_once)
{
    use_default_pool(WORKERS, _i);
    struct mock mock = {.values_meet = true};
    ck_assert_int_eq(run(&mock, 2), 0);
    require_visits(&mock, 2);
}
END_TEST

static void resize_and_run(size_t index, void *unused)
{
    (void)unused;
    REQUIRE(cadge_pool_resize(cadge_pool_default(), index % 2 ? 2 : MOST_WORKERS) == 0);
    struct mock mock = {0};
    REQUIRE(run(&mock, VALUES) == 0);
    require_visits(&mock, VALUES);
}

static void *call_from_outside(void *unused)
{
    for (size_t round = 0; round < scaled(10); round++) {
        resize_and_run(round, unused);
        cadge_for_each(0, NESTED_RUNS, resize_and_run, unused);
    }
    return NULL;
}

START_TEST(ids_stay_in_range_and_apart_amid_nesting_other_callers_and_resizing)
{
    use_default_pool(WORKERS, _i);
    pthread_t callers[CALLERS];
    for (int i = 0; i < CALLERS; i++)
        ck_assert_int_eq(pthread_create(&callers[i], NULL, call_from_outside, NULL), 0);
    for (int i = 0; i < CALLERS; i++)
        ck_assert_int_eq(pthread_join(callers[i], NULL), 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("libjxl runner");
    TCase *contract = suite_case(suite, "contract", NULL);
    tcase_add_loop_test(contract,
                        each_value_runs_once_with_no_more_threads_announced_than_can_be_used, 0,
                        COUNT_OF(ranges));
    tcase_add_test(contract, backward_range_or_failed_init_is_an_error_and_runs_nothing);
    ADD_FOR_EACH_DELIVERY(contract, two_values_can_run_at_once);
    ADD_FOR_EACH_DELIVERY(contract,
                          ids_stay_in_range_and_apart_amid_nesting_other_callers_and_resizing);
    return suite;
}
