/* What the sorts take from the process that calls them: memory, stack, threads and errno. */
#include "sort_data.h"
#include "support/process.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum { KIB = 1024, MIB = 1024 * KIB };

/* One for each way of sorting. */
static const struct method {
    bool keyed;
    size_t size;
} methods[] = {{false, 16}, {false, 100}, {true, 8}, {true, 100}};

struct trial {
    struct method method;
    struct data data, expected;
    int error;
};

static struct trial prepare(struct method method, size_t count, enum shape shape)
{
    uint64_t seed = count;
    struct data data =
        make_data((struct data){count, method.size, 0, CADGE_KEY_U64, NULL}, shape, &seed);
    return (struct trial){method, data, copy_data(&data), -1};
}

static void run_trial(void *arg)
{
    struct trial *trial = arg;
    struct data *data = &trial->data;
    errno = EDOM;
    trial->error = trial->method.keyed
                       ? cadge_sort_by_key(data->base, data->count, data->size, 0, data->type)
                       : cadge_sort(data->base, data->count, data->size, compare_keys, data);
    REQUIRE(errno == EDOM);
}

static void assert_sorted(struct trial *trial)
{
    ck_assert_int_eq(trial->error, 0);
    sort_reference(&trial->expected);
    assert_same_data(&trial->data, &trial->expected, -1);
}

static void run_with_spare_memory(struct trial *trial, unsigned resource, size_t bytes)
{
    struct rlimit before;
    REQUIRE(getrlimit(resource, &before) == 0);
    long used_kib = resource == RLIMIT_AS ? address_space_kib() : data_kib();
    REQUIRE(setrlimit(resource,
                      &(struct rlimit){(rlim_t)used_kib * KIB + bytes, before.rlim_max}) == 0);
    run_trial(trial);
    REQUIRE(setrlimit(resource, &before) == 0);
}

/* One worker, already started, and a heap that keeps nothing in reserve. */
static void make_memory_predictable(void)
{
    use_default_pool(1, CADGE_DELIVERY_DEFAULT);
    compute(NULL);
    ck_assert_int_eq(mallopt(M_MMAP_THRESHOLD, 64 * KIB), 1);
}

START_TEST(lack_of_memory_is_an_error_that_changes_nothing)
{
    make_memory_predictable();
    for (size_t bytes = MIB; bytes <= (size_t)5 * MIB; bytes *= 5) {
        struct trial trial = prepare(methods[_i], bytes / methods[_i].size, RANDOM);
        run_with_spare_memory(&trial, RLIMIT_AS, bytes / 2);
        ck_assert_int_eq(trial.error, ENOMEM);
        run_with_spare_memory(&trial, RLIMIT_DATA, bytes / 2);
        ck_assert_int_eq(trial.error, ENOMEM);
        assert_same_data(&trial.data, &trial.expected, RANDOM);
    }
}
END_TEST

START_TEST(scratch_is_no_larger_than_the_input_and_is_given_back)
{
    make_memory_predictable();
    size_t bytes = (size_t)5 * MIB;
    struct trial trial = prepare(methods[_i], bytes / methods[_i].size, FEW_VALUES);
    long before_kib = data_kib();
    run_with_spare_memory(&trial, RLIMIT_DATA, bytes + (size_t)64 * KIB);
    ck_assert_int_le(data_kib(), before_kib + 64);
    assert_sorted(&trial);
}
END_TEST

START_TEST(sorted_or_reversed_input_needs_no_memory)
{
    make_memory_predictable();
    for (enum shape shape = SORTED; shape <= REVERSED; shape++) {
        struct trial trial = prepare(methods[_i], MIB / methods[_i].size, shape);
        run_with_spare_memory(&trial, RLIMIT_DATA, 0);
        assert_sorted(&trial);
    }
}
END_TEST

START_TEST(small_sorts_start_no_thread)
{
    use_default_pool(4, CADGE_DELIVERY_DEFAULT);
    struct trial trial = prepare(methods[_i], 500, RANDOM);
    run_trial(&trial);
    ck_assert_int_eq(thread_count(), 1);
    assert_sorted(&trial);
}
END_TEST

static void run_trial_on_thief(void *trial)
{
    run_on_thief(run_trial, trial);
}

/* Outliers at every scale make each pass peel off just a few keys. */
START_TEST(deepest_recursion_fits_in_the_smallest_stack)
{
    struct trial trial = prepare(methods[_i], (size_t)3 * MIB / methods[_i].size, RANDOM);
    for (size_t i = 0; i < trial.data.count; i++) {
        uint64_t key = i % 300 == 1 ? UINT64_MAX >> (i / 300 % 64) : i % 2;
        memcpy(trial.data.base + i * trial.data.size, &key, sizeof key);
        memcpy(trial.expected.base + i * trial.data.size, &key, sizeof key);
    }
    cadge_pool *pool = create_pool((cadge_pool_options){.workers = 2, .stack_size = 128 * KIB});
    cadge_pool_run(pool, run_trial_on_thief, &trial);
    cadge_pool_destroy(pool);
    assert_sorted(&trial);
}
END_TEST

static void run_trial_at(size_t index, void *trials)
{
    run_trial((struct trial *)trials + index);
}

static void run_all_trials(void *trials)
{
    cadge_for_each(0, COUNT_OF(methods), run_trial_at, trials);
}

START_TEST(sorts_run_inside_loops_of_several_callers)
{
    use_default_pool(4, CADGE_DELIVERY_DEFAULT);
    struct trial trials[2][COUNT_OF(methods)];
    for (int i = 0; i < COUNT_OF(methods); i++) {
        trials[0][i] = prepare(methods[i], 30000, RANDOM);
        trials[1][i] = prepare(methods[i], 20000, SKEWED);
    }
    pthread_t other = start_thread(run_all_trials, trials[1]);
    run_all_trials(trials[0]);
    join_thread(other);
    for (int i = 0; i < COUNT_OF(methods); i++) {
        assert_sorted(&trials[0][i]);
        assert_sorted(&trials[1][i]);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("sort_host");
    int count = COUNT_OF(methods);
    TCase *tcase = suite_case(suite, "resources", TAG_NATIVE);
    tcase_add_loop_test(tcase, lack_of_memory_is_an_error_that_changes_nothing, 0, count);
    tcase_add_loop_test(tcase, scratch_is_no_larger_than_the_input_and_is_given_back, 0, count);
    tcase_add_loop_test(tcase, sorted_or_reversed_input_needs_no_memory, 0, count);
    tcase_add_loop_test(tcase, small_sorts_start_no_thread, 0, count);
    tcase_add_loop_test(tcase, deepest_recursion_fits_in_the_smallest_stack, 0, count);

    tcase = suite_case(suite, "nesting", NULL);
    tcase_add_test(tcase, sorts_run_inside_loops_of_several_callers);
    return suite;
}
