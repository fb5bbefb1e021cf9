/* cadge_sort and cadge_merge. */
#include "sort_data.h"

#include <errno.h>
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Each size that has code of its own, and its neighbours. */
static const size_t sizes[] = {1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 40, 100, 1001};

static struct data layout_of(size_t count, size_t size)
{
    return (struct data){.count = count, .size = size, .type = CADGE_KEY_U32};
}

static struct data random_layout(uint64_t *seed)
{
    size_t size = sizes[random_below(seed, COUNT_OF(sizes))];
    return layout_of(random_count(seed, size > 100 ? 11 : 15), size);
}

static void check_sort(struct data layout, enum shape shape, uint64_t *seed)
{
    struct data data = make_data(layout, shape, seed);
    struct data expected = copy_data(&data);
    sort_reference(&expected);
    REQUIRE(cadge_sort(data.base, data.count, data.size, compare_keys, &data) == 0);
    assert_same_data(&data, &expected, (int)shape);
}

START_TEST(sort_matches_the_reference_at_every_small_count)
{
    uint64_t seed = 1;
    for (size_t count = 0; count <= 70; count++)
        for (enum shape shape = RANDOM; shape < SHAPES; shape++)
            check_sort(layout_of(count, sizes[_i]), shape, &seed);
}
END_TEST

START_TEST(sort_matches_the_reference_on_any_shape_size_and_worker_count)
{
    use_default_pool(_i, CADGE_DELIVERY_DEFAULT);
    uint64_t seed = (uint64_t)_i;
    for (size_t round = 0; round < scaled(280); round++)
        check_sort(random_layout(&seed), (enum shape)(round % SHAPES), &seed);
}
END_TEST

START_TEST(sort_matches_the_reference_on_megabytes)
{
    use_default_pool(3, CADGE_DELIVERY_DEFAULT);
    uint64_t seed = 2;
    check_sort(layout_of(150001, 32), NEARLY_SORTED, &seed);
    check_sort(layout_of(130001, 33), FEW_VALUES, &seed);
}
END_TEST

static int is_greater(const void *a, const void *b, void *data)
{
    return compare_keys(a, b, data) > 0;
}

START_TEST(comparison_may_say_only_whether_the_first_is_greater)
{
    uint64_t seed = 3;
    struct data data = make_data(layout_of(20000, 8), NARROW, &seed);
    struct data expected = copy_data(&data);
    sort_reference(&expected);
    ck_assert_int_eq(cadge_sort(data.base, data.count, data.size, is_greater, &data), 0);
    assert_same_data(&data, &expected, NARROW);
}
END_TEST

static int compare_targets(const void *a, const void *b, void *data)
{
    return compare_keys(*(char *const *)a, *(char *const *)b, data);
}

START_TEST(pointers_are_sorted_by_what_they_point_at)
{
    uint64_t seed = 8;
    struct data data = make_data(layout_of(20000, 8), NARROW, &seed);
    struct data actual = copy_data(&data);
    char **pointers = malloc(data.count * sizeof *pointers);
    ck_assert_ptr_nonnull(pointers);
    for (size_t i = 0; i < data.count; i++)
        pointers[i] = data.base + i * data.size;
    ck_assert_int_eq(cadge_sort(pointers, data.count, sizeof *pointers, compare_targets, &data), 0);
    for (size_t i = 0; i < data.count; i++)
        memcpy(actual.base + i * data.size, pointers[i], data.size);
    free(pointers);
    sort_reference(&data);
    assert_same_data(&actual, &data, NARROW);
}
END_TEST

static atomic_size_t comparisons;

static int compare_and_count(const void *a, const void *b, void *data)
{
    atomic_fetch_add_explicit(&comparisons, 1, memory_order_relaxed);
    return compare_keys(a, b, data);
}

START_TEST(order_in_the_input_saves_comparisons)
{
    static const struct {
        enum shape shape;
        size_t most_each;
    } bounds[] = {{SORTED, 1}, {REVERSED, 1}, {ALL_EQUAL, 1}, {NEARLY_SORTED, 6}, {RANDOM, 15}};
    uint64_t seed = 4;
    struct data data = make_data(layout_of(1 << 15, 8), bounds[_i].shape, &seed);
    ck_assert_int_eq(cadge_sort(data.base, data.count, data.size, compare_and_count, &data), 0);
    ck_assert_uint_le(comparisons, bounds[_i].most_each * data.count);
    free(data.base);
}
END_TEST

static int compare_aligned(const void *a, const void *b, void *data)
{
    REQUIRE(((uintptr_t)a | (uintptr_t)b) % ((const struct data *)data)->size == 0);
    return compare_keys(a, b, data);
}

START_TEST(comparison_sees_elements_as_aligned_as_the_callers)
{
    uint64_t seed = 5;
    for (size_t count = 10; count <= 10000; count *= 10) {
        struct data data = make_data(layout_of(count, (size_t)1 << _i), RANDOM, &seed);
        void *aligned = aligned_alloc(data.size, count * data.size);
        ck_assert_ptr_nonnull(aligned);
        memcpy(aligned, data.base, count * data.size);
        ck_assert_int_eq(cadge_sort(aligned, count, data.size, compare_aligned, &data), 0);
        free(aligned);
        free(data.base);
    }
}
END_TEST

static int compare_floats_naively(const void *a, const void *b, void *unused)
{
    (void)unused;
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

START_TEST(sort_keeps_every_element_whatever_the_comparison_says)
{
    use_default_pool(3, CADGE_DELIVERY_DEFAULT);
    uint64_t seed = 6;
    for (size_t round = 0; round < scaled(200); round++) {
        struct data data = make_data(random_layout(&seed), RANDOM, &seed);
        struct data before = copy_data(&data);
        bool nans = data.size % sizeof(float) == 0 && round % 2 == 0;
        for (size_t i = 0; nans && i < data.count; i += 1 + random_below(&seed, 20)) {
            memcpy(data.base + i * data.size, &(float){NAN}, sizeof(float));
            memcpy(before.base + i * data.size, &(float){NAN}, sizeof(float));
        }
        REQUIRE(cadge_sort(data.base, data.count, data.size,
                           nans ? compare_floats_naively : compare_at_random, &data) == 0);
        assert_same_elements(&data, &before);
    }
}
END_TEST

/* Cuts the data in two at random, often very unevenly, and merges the parts. */
static struct data merge_parts(const struct data *data, bool sort_them,
                               int (*compare)(const void *, const void *, void *), uint64_t *seed)
{
    size_t cut = random_below(seed, (uint32_t)data->count + 1) >> random_count(seed, 3);
    struct data parts[2] = {*data, *data};
    parts[0].count = random_below(seed, 2) ? cut : data->count - cut;
    parts[1].count -= parts[0].count;
    parts[1].base += parts[0].count * data->size;
    for (int i = 0; i < 2; i++) {
        parts[i] = copy_data(&parts[i]);
        if (sort_them)
            sort_reference(&parts[i]);
    }
    struct data out = make_data(*data, ALL_EQUAL, seed);
    REQUIRE(cadge_merge(out.base, parts[0].base, parts[0].count, parts[1].base, parts[1].count,
                        out.size, compare, &out) == 0);
    free(parts[0].base);
    free(parts[1].base);
    return out;
}

START_TEST(merge_matches_the_reference)
{
    use_default_pool(_i, CADGE_DELIVERY_DEFAULT);
    uint64_t seed = (uint64_t)_i;
    for (size_t round = 0; round < scaled(280); round++) {
        enum shape shape = (enum shape)(round % SHAPES);
        struct data data = make_data(random_layout(&seed), shape, &seed);
        struct data out = merge_parts(&data, true, compare_keys, &seed);
        sort_reference(&data);
        assert_same_data(&out, &data, (int)shape);
    }
}
END_TEST

START_TEST(merge_keeps_every_element_of_unsorted_runs_or_under_a_random_comparison)
{
    use_default_pool(3, CADGE_DELIVERY_DEFAULT);
    uint64_t seed = 7;
    for (size_t round = 0; round < scaled(200); round++) {
        struct data data = make_data(random_layout(&seed), RANDOM, &seed);
        struct data out =
            merge_parts(&data, false, round % 2 ? compare_keys : compare_at_random, &seed);
        assert_same_elements(&out, &data);
    }
}
END_TEST

static int compare_never(const void *a, const void *b, void *arg)
{
    REQUIRE(!a && !b && arg);
    return 0;
}

START_TEST(nothing_to_compare_is_a_success)
{
    int one = 7;
    int out = 0;
    ck_assert_int_eq(cadge_sort(NULL, 0, sizeof one, compare_never, NULL), 0);
    ck_assert_int_eq(cadge_sort(&one, 1, sizeof one, compare_never, NULL), 0);
    ck_assert_int_eq(cadge_merge(NULL, NULL, 0, NULL, 0, sizeof one, compare_never, NULL), 0);
    ck_assert_int_eq(cadge_merge(&out, NULL, 0, &one, 1, sizeof one, compare_never, NULL), 0);
    ck_assert_int_eq(out, 7);
}
END_TEST

START_TEST(bad_arguments_get_an_error_and_change_nothing)
{
    int a[6] = {6, 5, 4, 3, 2, 1};
    size_t size = sizeof *a;
    ck_assert_int_eq(cadge_sort(NULL, 2, size, compare_never, NULL), EINVAL);
    ck_assert_int_eq(cadge_sort(a, 2, 0, compare_never, NULL), EINVAL);
    ck_assert_int_eq(cadge_sort(a, 2, size, NULL, NULL), EINVAL);
    ck_assert_int_eq(cadge_sort(a, SIZE_MAX / size + 3, size, compare_never, NULL), EOVERFLOW);
    ck_assert_int_eq(cadge_sort(a, 2, SIZE_MAX / 2, compare_never, NULL), EOVERFLOW);
    ck_assert_int_eq(cadge_sort(a, (size_t)-1, 1, compare_never, NULL), EOVERFLOW);

    ck_assert_int_eq(cadge_merge(NULL, a, 1, a, 1, size, compare_never, NULL), EINVAL);
    ck_assert_int_eq(cadge_merge(a, NULL, 1, a + 4, 1, size, compare_never, NULL), EINVAL);
    ck_assert_int_eq(cadge_merge(a, a + 4, 1, NULL, 1, size, compare_never, NULL), EINVAL);
    ck_assert_int_eq(cadge_merge(a, a + 4, 1, a + 5, 1, 0, compare_never, NULL), EINVAL);
    ck_assert_int_eq(cadge_merge(a, a + 4, 1, a + 5, 1, size, NULL, NULL), EINVAL);
    ck_assert_int_eq(cadge_merge(a, a + 1, 1, a + 5, 1, size, compare_never, NULL), EINVAL);
    ck_assert_int_eq(cadge_merge(a + 2, a, 1, a + 1, 2, size, compare_never, NULL), EINVAL);
    ck_assert_int_eq(cadge_merge(a, a + 4, SIZE_MAX, a + 5, 2, 1, compare_never, NULL), EOVERFLOW);
    ck_assert_int_eq(cadge_merge(a, a + 4, SIZE_MAX / 4, a + 5, 2, size, compare_never, NULL),
                     EOVERFLOW);
    ck_assert_mem_eq(a, ((int[]){6, 5, 4, 3, 2, 1}), sizeof a);
}
END_TEST

START_TEST(merged_runs_may_be_the_same_and_may_touch_the_output)
{
    uint32_t a[6] = {0, 0, 0, 0, 1, 2};
    struct data layout = layout_of(2, sizeof *a);
    ck_assert_int_eq(cadge_merge(a, a + 4, 2, a + 4, 2, sizeof *a, compare_keys, &layout), 0);
    ck_assert_mem_eq(a, ((uint32_t[]){1, 1, 2, 2, 1, 2}), sizeof a);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("sort");
    TCase *tcase = suite_case(suite, "sort", NULL);
    tcase_add_loop_test(tcase, sort_matches_the_reference_at_every_small_count, 0, COUNT_OF(sizes));
    tcase_add_loop_test(tcase, sort_matches_the_reference_on_any_shape_size_and_worker_count, 1, 4);
    tcase_add_test(tcase, sort_matches_the_reference_on_megabytes);
    tcase_add_test(tcase, comparison_may_say_only_whether_the_first_is_greater);
    tcase_add_test(tcase, pointers_are_sorted_by_what_they_point_at);
    tcase_add_loop_test(tcase, order_in_the_input_saves_comparisons, 0, 5);
    tcase_add_loop_test(tcase, comparison_sees_elements_as_aligned_as_the_callers, 4, 8);

    tcase = suite_case(suite, "merge", NULL);
    tcase_add_loop_test(tcase, merge_matches_the_reference, 1, 4);
    tcase_add_test(tcase, merged_runs_may_be_the_same_and_may_touch_the_output);

    tcase = suite_case(suite, "bad input", NULL);
    tcase_add_test(tcase, sort_keeps_every_element_whatever_the_comparison_says);
    tcase_add_test(tcase, merge_keeps_every_element_of_unsorted_runs_or_under_a_random_comparison);
    tcase_add_test(tcase, nothing_to_compare_is_a_success);
    tcase_add_test(tcase, bad_arguments_get_an_error_and_change_nothing);
    return suite;
}
