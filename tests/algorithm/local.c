/* cadge_local. */
#include "algorithm/cases.h"
#include "support/process.h"

#include <stdlib.h>
#include <string.h>

static size_t count_values(cadge_local *local)
{
    size_t count = 0;
    for (void *value = NULL; (value = cadge_local_next(local, value));)
        count++;
    return count;
}

static size_t sum_values(cadge_local *local)
{
    size_t sum = 0;
    for (size_t *value = NULL; (value = cadge_local_next(local, value));)
        sum += *value;
    return sum;
}

static void count_call(void *local)
{
    ++*(size_t *)cadge_local_get(local);
}

START_TEST(value_is_made_on_first_use_from_a_copy_of_the_initial_one)
{
    uint64_t seed = 1;
    for (int round = 0; round < 50; round++) {
        size_t size = random_size(&seed, &(size_t){0});
        char *expected = random_bytes(&(uint64_t){seed}, size);
        char *initial = random_bytes(&seed, size);
        cadge_local *local = cadge_local_create(size, initial);
        memset(initial, 0, size);
        ck_assert_uint_eq(count_values(local), 0);
        void *value = cadge_local_get(local);
        ck_assert_uint_eq((uintptr_t)value % 64, 0);
        ck_assert_mem_eq(value, expected, size);
        ck_assert_ptr_eq(cadge_local_get(local), value);
        ck_assert_ptr_eq(cadge_local_next(local, NULL), value);
        ck_assert_ptr_null(cadge_local_next(local, value));
        cadge_local_destroy(local);
        free(initial);
        free(expected);
    }
}
END_TEST

enum { CALLERS = 300, INDICES = 1000 };

struct crowd {
    cadge_local *local;
    cadge_pool *pools[2];
    struct latch latch;
};

static void count_chunk(size_t begin, size_t end, void *local)
{
    size_t *value = cadge_local_get(local);
    size_t before = *value;
    give_way();
    *value = before + (end - begin);
}

static void count_range(void *local)
{
    cadge_for(0, INDICES, count_chunk, local);
}

static void count_in_both_pools(void *arg)
{
    struct crowd *crowd = arg;
    LATCH_MEET(&crowd->latch, 4);
    for (int round = 0; round < 20; round++)
        cadge_pool_run(crowd->pools[round % 2], count_range, crowd->local);
}

START_TEST(callers_and_pools_whose_ids_overlap_lose_no_update)
{
    struct crowd crowd = {.local = cadge_local_create(sizeof(size_t), NULL)};
    for (int i = 0; i < 2; i++)
        crowd.pools[i] = create_pool((cadge_pool_options){.workers = 3});
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        threads[i] = start_thread(count_in_both_pools, &crowd);
    for (int i = 0; i < 4; i++)
        join_thread(threads[i]);
    ck_assert_uint_eq(sum_values(crowd.local), 4 * 20 * INDICES);

    for (int i = 0; i < 2; i++)
        cadge_pool_destroy(crowd.pools[i]);
    cadge_local_destroy(crowd.local);
}
END_TEST

static void count_among_many(void *arg)
{
    struct crowd *crowd = arg;
    count_call(crowd->local);
    LATCH_MEET(&crowd->latch, CALLERS);
    count_call(crowd->local);
}

START_TEST(each_of_many_threads_has_a_value_that_outlives_it)
{
    struct crowd crowd = {.local = cadge_local_create(sizeof(size_t), NULL)};
    pthread_t threads[CALLERS];
    for (int i = 0; i < CALLERS; i++)
        threads[i] = start_thread(count_among_many, &crowd);
    for (int i = 0; i < CALLERS; i++)
        join_thread(threads[i]);
    ck_assert_uint_eq(count_values(crowd.local), CALLERS);
    ck_assert_uint_eq(sum_values(crowd.local), 2 * CALLERS);
    cadge_local_destroy(crowd.local);
}
END_TEST

START_TEST(worker_whose_thread_starts_again_keeps_its_value)
{
    use_default_pool(3, CADGE_DELIVERY_DEFAULT);
    cadge_local *local = cadge_local_create(sizeof(size_t), NULL);
    run_on_every_worker(count_call, local);
    ck_assert_int_eq(cadge_pool_resize(cadge_pool_default(), 1), 0);
    await_last_thread();
    ck_assert_int_eq(cadge_pool_resize(cadge_pool_default(), 3), 0);
    run_on_every_worker(count_call, local);
    ck_assert_uint_eq(count_values(local), 3);
    ck_assert_uint_eq(sum_values(local), 6);
    cadge_local_destroy(local);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("local");
    TCase *tcase = suite_case(suite, "values", NULL);
    tcase_add_test(tcase, value_is_made_on_first_use_from_a_copy_of_the_initial_one);
    tcase_add_test(tcase, callers_and_pools_whose_ids_overlap_lose_no_update);

    tcase = suite_case(suite, "threads", TAG_NATIVE);
    tcase_add_test(tcase, each_of_many_threads_has_a_value_that_outlives_it);
    tcase_add_test(tcase, worker_whose_thread_starts_again_keeps_its_value);
    return suite;
}
