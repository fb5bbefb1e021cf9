/* cadge_find. */
#include "algorithm/cases.h"

struct haystack {
    uint64_t salt, rarity;
};

static size_t search_bits(size_t begin, size_t end, void *arg)
{
    const struct haystack *haystack = arg;
    give_way();
    while (begin < end && bits_at(begin ^ haystack->salt) > UINT64_MAX / haystack->rarity)
        begin++;
    return begin;
}

START_TEST(match_is_the_serial_one_for_any_range_and_density)
{
    use_default_pool(_i, CADGE_DELIVERY_DEFAULT);
    uint64_t seed = (uint64_t)_i;
    for (size_t round = scaled(1000); round > 0; round--) {
        struct range range = random_range(&seed, 17);
        struct haystack haystack = {.salt = random_next(&seed)};
        haystack.rarity = UINT64_C(1) << random_below(&seed, 18);
        REQUIRE(cadge_find(range.begin, range.end, search_bits, &haystack) ==
                search_bits(range.begin, range.end, &haystack));
    }
}
END_TEST

static size_t search_from(size_t begin, size_t end, void *arg)
{
    size_t first = *(const size_t *)arg;
    REQUIRE(begin < end);
    REQUIRE(begin < 128 || begin / 16 <= first);
    return first < begin ? begin : first < end ? first : end;
}

START_TEST(search_of_a_huge_range_stops_in_proportion_to_where_the_match_is)
{
    size_t matches[] = {0, 127, 128, 100000, SIZE_MAX / 3, SIZE_MAX - 1, SIZE_MAX};
    use_default_pool(_i, CADGE_DELIVERY_DEFAULT);
    for (int i = 0; i < COUNT_OF(matches); i++)
        ck_assert_uint_eq(cadge_find(0, SIZE_MAX, search_from, &matches[i]), matches[i]);
}
END_TEST

static size_t match_twice(size_t begin, size_t end, void *latch)
{
    await_last_index(latch, begin, end);
    return begin <= WAITER && WAITER < end ? WAITER : end == 100 ? 99 : end;
}

START_TEST(first_match_wins_although_a_later_one_is_found_sooner)
{
    use_default_pool(2, _i);
    ck_assert_uint_eq(cadge_find(0, 100, match_twice, &(struct latch){0}), WAITER);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("find");
    TCase *tcase = suite_case(suite, "find", NULL);
    ADD_FOR_EACH_COUNT(tcase, match_is_the_serial_one_for_any_range_and_density);
    ADD_FOR_EACH_COUNT(tcase, search_of_a_huge_range_stops_in_proportion_to_where_the_match_is);
    ADD_FOR_EACH_DELIVERY(tcase, first_match_wins_although_a_later_one_is_found_sooner);
    return suite;
}
