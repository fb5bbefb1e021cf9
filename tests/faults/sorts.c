/* A sort that cannot have its scratch memory says so, and leaves the keys as they were. */
#include "support/pools.h"
#include "turns.h"

#include <errno.h>
#include <stdlib.h>

/* So many that the scratch memory comes from the heap, and so many that it is mapped. */
static const size_t counts[] = {1 << 14, 1 << 20};
static size_t count;
static uint64_t *keys;

static int compare_keys(const void *a, const void *b, void *unused)
{
    (void)unused;
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

static bool by_comparison;

/* Neighbours have changed places, which is quick to sort but is no order that a sort can skip. */
static uint64_t unsorted_key(size_t index)
{
    return index ^ 1U;
}

static void sort_keys(void *unused)
{
    (void)unused;
    errno = EDOM;
    int error = by_comparison ? cadge_sort(keys, count, sizeof *keys, compare_keys, NULL)
                              : cadge_sort_u64(keys, count);
    REQUIRE(errno == EDOM);
    REQUIRE(error == 0 || (error == ENOMEM && inject_has_failed(FAULT_ANY)));
    for (size_t i = 0; i < count; i++)
        REQUIRE(keys[i] == (error ? unsorted_key(i) : i));
}

static void sort_in_new_pool(void)
{
    cadge_pool *pool = NULL;
    cadge_pool_options options = {.workers = 1};
    if (cadge_pool_create(&pool, &options, sizeof options) == 0)
        cadge_pool_run(pool, sort_keys, NULL);
    cadge_pool_destroy(pool);
    REQUIRE(inject_holdings().blocks == 0 && inject_holdings().mappings == 0);
}

START_TEST(sort_is_right_or_changes_nothing)
{
    count = counts[_i / 2];
    by_comparison = _i % 2;
    keys = malloc(count * sizeof *keys);
    REQUIRE(keys);
    for (size_t i = 0; i < count; i++)
        keys[i] = unsorted_key(i);
    fail_each_call(sort_in_new_pool, FAULT_ANY, false, is_silent);
    fail_each_call(sort_in_new_pool, FAULT_ANY, true, is_silent);
    free(keys);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("sorts");
    tcase_add_loop_test(suite_case(suite, "sorts", TAG_NATIVE), sort_is_right_or_changes_nothing, 0,
                        2 * COUNT_OF(counts));
    return suite;
}
