/* cadge_reduce and cadge_reduce_leaves. */
#include "algorithm/cases.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

struct shape {
    size_t size, alignment;
};

static void append_maps(void *into, const void *right, void *arg)
{
    const struct shape *shape = arg;
    REQUIRE(((uintptr_t)into | (uintptr_t)right) % shape->alignment == 0);
    maps_append(into, right, shape->size);
}

static void fold_maps(size_t begin, size_t end, void *into, void *arg)
{
    alignas(64) char element[LARGEST_VALUE];
    for (size_t i = begin; i < end; i++) {
        maps_at(element, ((const struct shape *)arg)->size, i);
        append_maps(into, element, arg);
    }
    if (end - begin > 8)
        give_way();
}

START_TEST(result_is_the_serial_one_for_any_range_size_and_leaf)
{
    use_default_pool(_i, CADGE_DELIVERY_DEFAULT);
    uint64_t seed = (uint64_t)_i;
    for (size_t round = scaled(300); round > 0; round--) {
        struct shape shape;
        shape.size = random_size(&seed, &shape.alignment);
        struct range range = random_range(&seed, shape.size < LARGEST_VALUE ? 14 : 9);
        size_t leaves[] = {0, 0, 1, 1 + random_below(&seed, 40), SIZE_MAX};
        size_t leaf = leaves[random_below(&seed, COUNT_OF(leaves))];
        alignas(64) char result[LARGEST_VALUE];
        alignas(64) char expected[LARGEST_VALUE];
        maps_identity(result, shape.size);
        maps_identity(expected, shape.size);
        fold_maps(range.begin, range.end, expected, &shape);
        REQUIRE(cadge_reduce_leaves(range.begin, range.end, leaf, result, shape.size, fold_maps,
                                    append_maps, &shape) == 0);
        REQUIRE(memcmp(result, expected, shape.size) == 0);
    }
}
END_TEST

static void fold_reals(size_t begin, size_t end, void *into, void *arg)
{
    (void)arg;
    for (size_t i = begin; i < end; i++)
        *(double *)into += real_at(i);
    if (end - begin > 8)
        give_way();
}

/* The tree as the manual gives it. */
static double tree_sum(size_t begin, size_t end, size_t leaf)
{
    double sum = 0;
    if (end - begin <= leaf) {
        for (size_t i = begin; i < end; i++)
            sum += real_at(i);
        return sum;
    }
    size_t left = leaf;
    while (2 * left < end - begin)
        left *= 2;
    return tree_sum(begin, begin + left, leaf) + tree_sum(begin + left, end, leaf);
}

START_TEST(floating_point_sum_has_the_same_bits_on_every_run_and_worker_count)
{
    static const struct {
        size_t count, leaf, default_leaf;
    } cases[] = {{100, 0, 13}, {10000, 0, 320}, {300001, 0, 2352}, {30011, 1, 1}, {30011, 7, 7}};
    use_default_pool(_i, CADGE_DELIVERY_DEFAULT);
    for (int i = 0; i < COUNT_OF(cases); i++) {
        size_t count = cases[i].count;
        double expected = tree_sum(0, count, cases[i].default_leaf);
        ck_assert(expected != tree_sum(0, count, count));
        for (size_t run = scaled(10); run > 0; run--) {
            /* A larger result is scheduled differently, and only its first part is used. */
            double sum[LARGEST_VALUE / sizeof(double)] = {0};
            size_t size = run % 2 ? sizeof sum[0] : sizeof sum;
            ck_assert_int_eq(cadge_reduce_leaves(0, count, cases[i].leaf, sum, size, fold_reals,
                                                 add_reals, NULL),
                             0);
            ck_assert(sum[0] == expected);
        }
    }
}
END_TEST

/* Owns its bytes. */
struct text {
    char *bytes;
    size_t length;
};

static char *extend(struct text *text, size_t length)
{
    text->bytes = realloc(text->bytes, text->length + length);
    REQUIRE(text->bytes);
    text->length += length;
    return text->bytes + text->length - length;
}

static void write_text(size_t begin, size_t end, void *into, void *source)
{
    memcpy(extend(into, end - begin), (const char *)source + begin, end - begin);
    give_way();
}

static void take_text(void *into, const void *right, void *arg)
{
    (void)arg;
    const struct text *text = right;
    memcpy(extend(into, text->length), text->bytes, text->length);
    memset(text->bytes, 0, text->length);
    free(text->bytes);
}

START_TEST(combine_may_free_what_its_right_side_owns)
{
    enum { LENGTH = 100000 };
    use_default_pool(_i, CADGE_DELIVERY_DEFAULT);
    char *source = random_bytes(&(uint64_t){1}, LENGTH);
    struct text text = {0};
    ck_assert_int_eq(cadge_reduce(0, LENGTH, &text, sizeof text, write_text, take_text, source), 0);
    ck_assert_uint_eq(text.length, LENGTH);
    ck_assert_mem_eq(text.bytes, source, LENGTH);
    free(text.bytes);
    free(source);
}
END_TEST

static void add_counts(void *into, const void *right, void *arg)
{
    (void)arg;
    *(size_t *)into += *(const size_t *)right;
}

struct wait {
    size_t hundreds; /* Of indices. */
    struct latch latch;
};

static void count_indices(size_t begin, size_t end, void *into, void *arg)
{
    struct wait *wait = arg;
    REQUIRE(begin < end);
    if (wait)
        await_last_index(&wait->latch, begin / wait->hundreds, end / wait->hundreds);
    *(size_t *)into += end - begin;
}

START_TEST(range_may_be_all_of_size_t)
{
    static const size_t leaves[] = {0, SIZE_MAX / 5000, SIZE_MAX / 2 + 1, SIZE_MAX};
    use_default_pool(_i, CADGE_DELIVERY_DEFAULT);
    for (int i = 0; i < COUNT_OF(leaves); i++) {
        size_t count = 0;
        ck_assert_int_eq(cadge_reduce_leaves(0, SIZE_MAX, leaves[i], &count, sizeof count,
                                             count_indices, add_counts, NULL),
                         0);
        ck_assert_uint_eq(count, SIZE_MAX);
    }
}
END_TEST

START_TEST(short_range_is_shared_although_it_was_cheap_before)
{
    use_default_pool(2, _i);
    for (size_t length = 100; length <= 10000; length *= 10) {
        size_t count = 0;
        for (int round = 0; round < 1000; round++, count = 0)
            REQUIRE(
                !cadge_reduce(0, length, &count, sizeof count, count_indices, add_counts, NULL));
        struct wait wait = {.hundreds = length / 100};
        REQUIRE(!cadge_reduce(0, length, &count, sizeof count, count_indices, add_counts, &wait));
        ck_assert_uint_eq(count, length);
    }
}
END_TEST

static void count_triangle(size_t begin, size_t end, void *into, void *arg)
{
    for (size_t row = begin; row < end; row++) {
        size_t count = 0;
        REQUIRE(cadge_reduce(0, row, &count, sizeof count, count_indices, add_counts, arg) == 0);
        *(size_t *)into += count;
    }
    give_way();
}

START_TEST(reductions_nest)
{
    use_default_pool(_i, CADGE_DELIVERY_DEFAULT);
    size_t count = 0;
    REQUIRE(cadge_reduce(0, 5000, &count, sizeof count, count_triangle, add_counts, NULL) == 0);
    ck_assert_uint_eq(count, 5000 * 4999 / 2);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("reduce");
    TCase *tcase = suite_case(suite, "reduce", NULL);
    ADD_FOR_EACH_COUNT(tcase, result_is_the_serial_one_for_any_range_size_and_leaf);
    ADD_FOR_EACH_COUNT(tcase, floating_point_sum_has_the_same_bits_on_every_run_and_worker_count);
    ADD_FOR_EACH_COUNT(tcase, combine_may_free_what_its_right_side_owns);
    ADD_FOR_EACH_COUNT(tcase, range_may_be_all_of_size_t);
    ADD_FOR_EACH_DELIVERY(tcase, short_range_is_shared_although_it_was_cheap_before);
    ADD_FOR_EACH_COUNT(tcase, reductions_nest);
    return suite;
}
