/* cadge_filter and cadge_filter_array. */
#include "algorithm/cases.h"

#include <stdlib.h>
#include <string.h>

struct filter_case {
    struct range range;
    size_t size, alignment;
    unsigned threshold; /* An element is kept if its first byte is lower. */
    const char *input;
    struct latch *latch;
};

static bool is_kept(const void *element, void *arg)
{
    return *(const unsigned char *)element < ((const struct filter_case *)arg)->threshold;
}

/* Stores every element, to use all the room that it is promised. */
static size_t pick(size_t begin, size_t end, void *out, void *arg)
{
    const struct filter_case *filter = arg;
    REQUIRE(begin < end && (uintptr_t)out % filter->alignment == 0);
    if (filter->latch)
        await_last_index(filter->latch, begin, end);
    give_way();
    size_t kept = 0;
    for (size_t i = begin; i < end; i++) {
        char *place = (char *)out + kept * filter->size;
        memmove(place, filter->input + (i - filter->range.begin) * filter->size, filter->size);
        kept += is_kept(place, arg);
    }
    return kept;
}

static void check_filter(uint64_t seed, struct filter_case filter, bool in_place, bool by_element)
{
    size_t count = filter.range.end - filter.range.begin;
    size_t size = filter.size;
    char *original = random_bytes(&(uint64_t){seed}, count * size);
    char *output = random_bytes(&(uint64_t){in_place ? seed : ~seed}, count * size);
    filter.input = in_place ? output : original;
    size_t kept = SIZE_MAX;
    if (by_element)
        REQUIRE(!cadge_filter_array(filter.input, output, count, &kept, size, is_kept, &filter));
    else
        REQUIRE(!cadge_filter(filter.range.begin, filter.range.end, output, &kept, size, pick,
                              &filter));
    size_t expected = 0;
    for (size_t i = 0; i < count; i++)
        if (is_kept(original + i * size, &filter))
            REQUIRE(memcmp(output + expected++ * size, original + i * size, size) == 0);
    REQUIRE(kept == expected);
    free(output);
    free(original);
}

START_TEST(kept_elements_are_the_serial_ones_in_order)
{
    static const unsigned thresholds[] = {0, 2, 128, 128, 254, 256};
    use_default_pool(_i, CADGE_DELIVERY_DEFAULT);
    uint64_t seed = (uint64_t)_i;
    for (size_t round = scaled(300); round > 0; round--) {
        struct filter_case filter = {.threshold =
                                         thresholds[random_below(&seed, COUNT_OF(thresholds))]};
        filter.size = random_size(&seed, &filter.alignment);
        filter.range = random_range(&seed, filter.size < LARGEST_VALUE ? 14 : 9);
        check_filter(random_next(&seed), filter, round & 1, round % 8 < 2);
    }
}
END_TEST

START_TEST(long_input_keeps_its_order_from_round_to_round)
{
    use_default_pool(2 + _i / 4, CADGE_DELIVERY_DEFAULT);
    struct filter_case filter = {{0, 110003}, 100, 4, .threshold = _i & 2 ? 256 : 128};
    check_filter((uint64_t)_i, filter, _i & 1, false);
}
END_TEST

START_TEST(short_range_is_shared_although_it_was_cheap_before)
{
    use_default_pool(2, _i);
    struct filter_case filter = {{0, 100}, 4, 4, .threshold = 128};
    for (uint64_t seed = 0; seed < 200; seed++)
        check_filter(seed, filter, false, false);
    filter.latch = &(struct latch){0};
    check_filter(0, filter, true, false);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("filter");
    TCase *tcase = suite_case(suite, "filter", NULL);
    ADD_FOR_EACH_COUNT(tcase, kept_elements_are_the_serial_ones_in_order);
    tcase_add_loop_test(tcase, long_input_keeps_its_order_from_round_to_round, 0, 8);
    ADD_FOR_EACH_DELIVERY(tcase, short_range_is_shared_although_it_was_cheap_before);
    return suite;
}
