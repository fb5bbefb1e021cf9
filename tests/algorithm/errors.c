/* Bad input to the algorithms over ranges, and what they leave alone. */
#include "algorithm/cases.h"
#include "support/child.h"
#include "support/process.h"

#include <errno.h>
#include <fenv.h>
#include <stdlib.h>
#include <sys/resource.h>

enum { UNTOUCHED = 42 };

static size_t value = UNTOUCHED;
static size_t array[8];

/* Each of these callbacks may only be called if arg says so. */
static void fold(size_t begin, size_t end, void *into, void *allowed)
{
    (void)begin, (void)end, (void)into;
    REQUIRE(allowed);
}

static void combine(void *into, const void *right, void *allowed)
{
    (void)right;
    fold(0, 0, into, allowed);
}

static size_t pick(size_t begin, size_t end, void *out, void *allowed)
{
    fold(begin, end, out, allowed);
    return 0;
}

static bool keep(const void *element, void *allowed)
{
    combine(NULL, element, allowed);
    return true;
}

static size_t search(size_t begin, size_t end, void *allowed)
{
    fold(begin, end, NULL, allowed);
    return end;
}

static void body(const cadge_tile *tile, void *allowed)
{
    combine(NULL, tile, allowed);
}

#define ASSERT_GIVES(error, call)            \
    do {                                     \
        errno = EDOM;                        \
        int given = (call);                  \
        int left = errno;                    \
        ck_assert_int_eq(given, error);      \
        ck_assert_int_eq(left, EDOM);        \
        ck_assert_uint_eq(value, UNTOUCHED); \
    } while (0)

START_TEST(empty_or_reversed_range_calls_nothing)
{
    size_t begin = 5 + (size_t)_i;
    ASSERT_GIVES(0, cadge_reduce(begin, 5, &value, sizeof value, fold, combine, NULL));
    ASSERT_GIVES(0, cadge_scan(begin, 5, &value, sizeof value, fold, combine, fold, NULL));
    ASSERT_GIVES(0, cadge_scan_inclusive(NULL, NULL, 0, &value, sizeof value, combine, NULL));
    ASSERT_GIVES(0, cadge_scan_exclusive(NULL, NULL, 0, &value, sizeof value, combine, NULL));
    ASSERT_GIVES(0, cadge_for_2d(0, SIZE_MAX, body, NULL));
    ASSERT_GIVES(0, cadge_for_2d(SIZE_MAX, 0, body, NULL));
    ck_assert_uint_eq(cadge_find(begin, 5, search, NULL), 5);
    size_t kept[] = {1, 1};
    ASSERT_GIVES(0, cadge_filter(begin, 5, NULL, &kept[0], 1, pick, NULL));
    ASSERT_GIVES(0, cadge_filter_array(NULL, NULL, 0, &kept[1], 1, keep, NULL));
    ck_assert_uint_eq(kept[0] + kept[1], 0);
    cadge_local_destroy(NULL);
}
END_TEST

START_TEST(null_pointer_or_size_of_zero_is_refused)
{
    ASSERT_GIVES(EINVAL, cadge_reduce(0, 4, NULL, 1, fold, combine, NULL));
    ASSERT_GIVES(EINVAL, cadge_reduce(0, 4, &value, 0, fold, combine, NULL));
    ASSERT_GIVES(EINVAL, cadge_reduce(0, 4, &value, 1, NULL, combine, NULL));
    ASSERT_GIVES(EINVAL, cadge_reduce(0, 4, &value, 1, fold, NULL, NULL));
    ASSERT_GIVES(EINVAL, cadge_scan(0, 4, NULL, 1, fold, combine, fold, NULL));
    ASSERT_GIVES(EINVAL, cadge_scan(0, 4, &value, 0, fold, combine, fold, NULL));
    ASSERT_GIVES(EINVAL, cadge_scan(0, 4, &value, 1, NULL, combine, fold, NULL));
    ASSERT_GIVES(EINVAL, cadge_scan(0, 4, &value, 1, fold, NULL, fold, NULL));
    ASSERT_GIVES(EINVAL, cadge_scan(0, 4, &value, 1, fold, combine, NULL, NULL));
    ASSERT_GIVES(EINVAL, cadge_scan_inclusive(NULL, array, 4, &value, 1, combine, NULL));
    ASSERT_GIVES(EINVAL, cadge_scan_inclusive(array, NULL, 4, &value, 1, combine, NULL));
    ASSERT_GIVES(EINVAL, cadge_scan_exclusive(array, array, 4, NULL, 1, combine, NULL));
    ASSERT_GIVES(EINVAL, cadge_scan_exclusive(array, array, 4, &value, 1, NULL, NULL));
    ASSERT_GIVES(EINVAL, cadge_filter(0, 4, NULL, &value, 1, pick, NULL));
    ASSERT_GIVES(EINVAL, cadge_filter(0, 4, array, NULL, 1, pick, NULL));
    ASSERT_GIVES(EINVAL, cadge_filter(0, 4, array, &value, 0, pick, NULL));
    ASSERT_GIVES(EINVAL, cadge_filter(0, 4, array, &value, 1, NULL, NULL));
    ASSERT_GIVES(EINVAL, cadge_filter_array(array, array, 4, &value, 1, NULL, NULL));
    ASSERT_GIVES(EINVAL, cadge_for_2d(4, 4, NULL, NULL));
    ck_assert(!cadge_local_create(0, NULL) && errno == EINVAL);
}
END_TEST

START_TEST(arrays_that_overlap_in_part_are_refused)
{
    size_t size = sizeof value;
    ASSERT_GIVES(EINVAL, cadge_scan_inclusive(array, array + 3, 4, &value, size, combine, NULL));
    ASSERT_GIVES(EINVAL, cadge_scan_exclusive(array + 3, array, 4, &value, size, combine, NULL));
    ASSERT_GIVES(EINVAL, cadge_filter_array(array, array + 1, 4, &value, size, keep, NULL));
    ASSERT_GIVES(0, cadge_scan_inclusive(array, array + 4, 4, &value, size, combine, array));
}
END_TEST

START_TEST(size_that_overflows_is_refused)
{
    static const size_t sizes[] = {SIZE_MAX, SIZE_MAX - 63, SIZE_MAX / 2, SIZE_MAX / 8 + 1};
    use_default_pool(_i, CADGE_DELIVERY_DEFAULT);
    for (int i = 0; i < COUNT_OF(sizes); i++) {
        size_t size = sizes[i];
        ASSERT_GIVES(EOVERFLOW, cadge_reduce(0, 8, &value, size, fold, combine, NULL));
        ASSERT_GIVES(EOVERFLOW,
                     cadge_scan_blocks(0, 8, 1, &value, size, fold, combine, fold, NULL));
        ASSERT_GIVES(EOVERFLOW, cadge_scan_exclusive(array, array, size, &value, 8, combine, NULL));
        ASSERT_GIVES(EOVERFLOW, cadge_filter(0, size, array, &value, 8, pick, NULL));
        ASSERT_GIVES(EOVERFLOW, cadge_filter_array(array, array, 8, &value, size, keep, NULL));
        ASSERT_GIVES(EOVERFLOW, cadge_for_2d(size, 8, body, NULL));
    }
    ck_assert(!cadge_local_create(SIZE_MAX, NULL) && errno == EOVERFLOW);
}
END_TEST

START_TEST(lack_of_memory_is_reported_before_anything_is_touched)
{
    enum { SIZE = 256 << 20 };
    use_default_pool(2, CADGE_DELIVERY_DEFAULT);
    compute(NULL);
    cadge_local *local = cadge_local_create(SIZE, NULL);
    struct rlimit limit;
    REQUIRE(local && getrlimit(RLIMIT_AS, &limit) == 0);
    limit.rlim_cur = (rlim_t)address_space_kib() * 1024 + SIZE / 4;
    REQUIRE(setrlimit(RLIMIT_AS, &limit) == 0);

    ASSERT_GIVES(ENOMEM, cadge_reduce(0, 8, &value, SIZE, fold, combine, NULL));
    ASSERT_GIVES(ENOMEM, cadge_scan_blocks(0, 8, 1, &value, SIZE, fold, combine, fold, NULL));
    ASSERT_GIVES(ENOMEM, cadge_scan_exclusive(array, array, 8, &value, SIZE, combine, NULL));
    ASSERT_GIVES(ENOMEM, cadge_filter(0, 8, array, &value, SIZE, pick, NULL));
    ck_assert(!cadge_local_create(SIZE, NULL) && errno == ENOMEM);
    errno = 0;
    ck_assert(!cadge_local_get(local) && errno == ENOMEM);
    ck_assert_ptr_null(cadge_local_next(local, NULL));
    cadge_local_destroy(local);
}
END_TEST

START_TEST(success_changes_neither_errno_nor_the_floating_point_flags)
{
    enum { COUNT = 1000000 };
    use_default_pool(_i, CADGE_DELIVERY_DEFAULT);
    char *output = random_bytes(&(uint64_t){1}, COUNT);
    size_t kept;
    (void)feclearexcept(FE_ALL_EXCEPT);
    errno = EDOM;
    REQUIRE(cadge_reduce(0, COUNT, &value, sizeof value, fold, combine, array) == 0);
    REQUIRE(cadge_scan(0, COUNT, &value, sizeof value, fold, combine, fold, array) == 0);
    REQUIRE(cadge_filter(0, COUNT, output, &kept, 1, pick, array) == 0);
    REQUIRE(cadge_find(0, COUNT, search, array) == COUNT);
    REQUIRE(cadge_for_2d(COUNT, 3, body, array) == 0);
    cadge_local *local = cadge_local_create(COUNT, NULL);
    REQUIRE(local && cadge_local_get(local));
    cadge_local_destroy(local);
    REQUIRE(errno == EDOM && !fetestexcept(FE_ALL_EXCEPT));
    free(output);
}
END_TEST

static size_t pick_too_many(size_t begin, size_t end, void *out, void *arg)
{
    (void)out, (void)arg;
    return end - begin + 1;
}

static size_t search_too_far(size_t begin, size_t end, void *arg)
{
    (void)begin, (void)arg;
    return end + 1;
}

static void filter_badly(void)
{
    (void)cadge_filter(0, 8, array, &value, sizeof value, pick_too_many, NULL);
}

static void find_badly(void)
{
    (void)cadge_find(0, 8, search_too_far, NULL);
}

static void find_with_nothing(void)
{
    (void)cadge_find(0, 8, NULL, NULL);
}

START_TEST(callback_that_answers_outside_its_range_is_misuse)
{
    use_default_pool(_i, CADGE_DELIVERY_DEFAULT);
    assert_misuse(filter_badly, "cadge_filter's callback kept");
    assert_misuse(find_badly, "cadge_find's callback returned");
    assert_misuse(find_with_nothing, "null callback");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("errors");
    TCase *tcase = suite_case(suite, "input", NULL);
    tcase_add_loop_test(tcase, empty_or_reversed_range_calls_nothing, 0, 2);
    tcase_add_test(tcase, null_pointer_or_size_of_zero_is_refused);
    tcase_add_test(tcase, arrays_that_overlap_in_part_are_refused);
    tcase_add_loop_test(tcase, size_that_overflows_is_refused, 1, 3);
    tcase_add_loop_test(tcase, success_changes_neither_errno_nor_the_floating_point_flags, 1, 3);
    tcase_add_loop_test(tcase, callback_that_answers_outside_its_range_is_misuse, 1, 3);

    tcase = suite_case(suite, "memory", TAG_NATIVE);
    tcase_add_test(tcase, lack_of_memory_is_reported_before_anything_is_touched);
    return suite;
}
