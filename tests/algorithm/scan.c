/* cadge_scan, and the scans of arrays. */
#include "algorithm/cases.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

struct scan_case {
    size_t size, alignment, count;
    bool is_exclusive;
};

static void append_maps(void *into, const void *right, void *arg)
{
    const struct scan_case *scan = arg;
    REQUIRE(((uintptr_t)into | (uintptr_t)right) % scan->alignment == 0);
    maps_append(into, right, scan->size);
    if (*(const unsigned char *)right == 1)
        give_way();
}

static void require_serial_prefixes(const struct scan_case *scan, const char *output,
                                    const void *total)
{
    char sum[LARGEST_VALUE];
    char element[LARGEST_VALUE];
    maps_identity(sum, scan->size);
    for (size_t i = 0; i < scan->count; i++, output += scan->size) {
        REQUIRE(!scan->is_exclusive || memcmp(output, sum, scan->size) == 0);
        maps_at(element, scan->size, i);
        maps_append(sum, element, scan->size);
        REQUIRE(scan->is_exclusive || memcmp(output, sum, scan->size) == 0);
    }
    REQUIRE(memcmp(total, sum, scan->size) == 0);
}

static void check_array_scan(uint64_t *seed, struct scan_case scan, bool in_place)
{
    char *input = random_bytes(seed, scan.count * scan.size);
    char *output = in_place ? input : random_bytes(seed, scan.count * scan.size);
    for (size_t i = 0; i < scan.count; i++)
        maps_at(input + i * scan.size, scan.size, i);
    alignas(64) char total[LARGEST_VALUE];
    maps_identity(total, scan.size);
    REQUIRE((scan.is_exclusive ? cadge_scan_exclusive : cadge_scan_inclusive)(
                input, output, scan.count, total, scan.size, append_maps, &scan) == 0);
    require_serial_prefixes(&scan, output, total);
    if (!in_place)
        free(output);
    free(input);
}

START_TEST(prefixes_are_the_serial_ones_for_any_count_and_size)
{
    use_default_pool(_i, CADGE_DELIVERY_DEFAULT);
    uint64_t seed = (uint64_t)_i;
    for (size_t round = scaled(200); round > 0; round--) {
        struct scan_case scan = {.is_exclusive = round & 1};
        scan.size = random_size(&seed, &scan.alignment);
        struct range range = random_range(&seed, scan.size < LARGEST_VALUE ? 15 : 8);
        scan.count = range.end - range.begin;
        if (round % 3 == 0 && scan.size <= 64) /* Long enough for several blocks. */
            scan.count += 32760;
        check_array_scan(&seed, scan, round & 2);
    }
}
END_TEST

START_TEST(long_scan_in_place_carries_its_sum_from_round_to_round)
{
    use_default_pool(1 + _i / 2, CADGE_DELIVERY_DEFAULT);
    uint64_t seed = (uint64_t)_i;
    size_t count = 1100000 + random_below(&seed, 100000);
    check_array_scan(&seed, (struct scan_case){2, 2, count, _i % 2 == 0}, true);
}
END_TEST

static void fold_reals(size_t begin, size_t end, void *into, void *arg)
{
    (void)arg;
    for (size_t i = begin; i < end; i++)
        *(double *)into += real_at(i);
    give_way();
}

static void sweep_reals(size_t begin, size_t end, void *running, void *output)
{
    for (size_t i = begin; i < end; i++)
        ((double *)output)[i] = *(double *)running += real_at(i);
    give_way();
}

static void scan_reals(size_t count, double *output)
{
    double total = 0;
    REQUIRE(cadge_scan(0, count, &total, sizeof total, fold_reals, add_reals, sweep_reals,
                       output) == 0);
    REQUIRE(total == output[count - 1]);
}

START_TEST(floating_point_prefixes_have_the_same_bits_on_every_run_and_worker_count)
{
    static const size_t counts[] = {100, 40000, 1200001};
    use_default_pool(1, CADGE_DELIVERY_DEFAULT);
    size_t bytes = counts[_i] * sizeof(double);
    double *expected = random_bytes(&(uint64_t){1}, bytes);
    double *output = random_bytes(&(uint64_t){2}, bytes);
    scan_reals(counts[_i], expected);
    for (size_t run = 0; run < scaled(10); run++) {
        REQUIRE(cadge_pool_resize(cadge_pool_default(), 1 + (int)(run % 5)) == 0);
        memset(output, 0, bytes);
        scan_reals(counts[_i], output);
        REQUIRE(memcmp(output, expected, bytes) == 0);
    }
    free(output);
    free(expected);
}
END_TEST

struct counting {
    struct range range;
    struct latch *latch;
    size_t block_size;
};

static void add_counts(void *into, const void *right, void *arg)
{
    (void)arg;
    *(size_t *)into += *(const size_t *)right;
}

static void count_indices(size_t begin, size_t end, void *into, void *arg)
{
    const struct counting *counting = arg;
    REQUIRE(counting->range.begin <= begin && begin < end && end <= counting->range.end);
    *(size_t *)into += end - begin;
}

static void sweep_counts(size_t begin, size_t end, void *running, void *arg)
{
    const struct counting *counting = arg;
    REQUIRE(*(size_t *)running == begin - counting->range.begin);
    count_indices(begin, end, running, arg);
    if (counting->latch)
        await_last_index(counting->latch, begin, end);
}

static void require_counted(struct counting counting)
{
    size_t count = 0;
    REQUIRE(cadge_scan_blocks(counting.range.begin, counting.range.end, counting.block_size, &count,
                              sizeof count, count_indices, add_counts, sweep_counts,
                              &counting) == 0);
    REQUIRE(count == counting.range.end - counting.range.begin);
}

START_TEST(range_may_lie_anywhere_in_size_t_or_be_all_of_it)
{
    use_default_pool(_i, CADGE_DELIVERY_DEFAULT);
    uint64_t seed = (uint64_t)_i;
    for (size_t round = scaled(500); round > 0; round--) {
        require_counted((struct counting){.range = random_range(&seed, 24)});
        require_counted((struct counting){.range = random_range(&seed, 9),
                                          .block_size = 1 + random_below(&seed, 40)});
    }
    require_counted((struct counting){.range = {0, SIZE_MAX}, .block_size = SIZE_MAX / 3});
    require_counted((struct counting){.range = {0, SIZE_MAX}});
    /* Many rounds, which use their slots again. */
    for (size_t count = 20480 - 2; count <= 20480 + 2; count++)
        require_counted((struct counting){.range = {0, count}, .block_size = 1});
}
END_TEST

START_TEST(short_range_in_blocks_is_shared_although_it_was_cheap_before)
{
    use_default_pool(2, _i);
    for (int round = 0; round < 1000; round++)
        require_counted((struct counting){.range = {0, 100}, .block_size = 20});
    require_counted((struct counting){{0, 100}, &(struct latch){0}, 20});
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("scan");
    TCase *tcase = suite_case(suite, "scan", NULL);
    ADD_FOR_EACH_COUNT(tcase, prefixes_are_the_serial_ones_for_any_count_and_size);
    tcase_add_loop_test(tcase, long_scan_in_place_carries_its_sum_from_round_to_round, 0, 4);
    tcase_add_loop_test(
        tcase, floating_point_prefixes_have_the_same_bits_on_every_run_and_worker_count, 0, 3);
    ADD_FOR_EACH_COUNT(tcase, range_may_lie_anywhere_in_size_t_or_be_all_of_it);
    ADD_FOR_EACH_DELIVERY(tcase, short_range_in_blocks_is_shared_although_it_was_cheap_before);
    return suite;
}
