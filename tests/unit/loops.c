/* The three parallel loops. */
#include "support/deadline.h"
#include "support/latch.h"
#include "support/pools.h"

#include <stdatomic.h>
#include <stdlib.h>

enum form { FOR, FOR_MIN, FOR_EACH, FORMS };

/* Counts the visits to each index. They are plain bytes, so a sanitizer sees any overlap. */
struct cover {
    size_t begin, end;
    size_t min_chunk;
    uint64_t index_ns;
    unsigned char *visits;
};

static void visit_index(size_t index, void *arg)
{
    struct cover *cover = arg;
    REQUIRE(cover->begin <= index && index < cover->end);
    cover->visits[index - cover->begin]++;
    if (cover->index_ns)
        spin_ns(cover->index_ns);
}

static void visit_chunk(size_t begin, size_t end, void *arg)
{
    struct cover *cover = arg;
    REQUIRE(begin < end);
    REQUIRE(end - begin >= cover->min_chunk || (begin == cover->begin && end == cover->end));
    for (size_t index = begin; index < end; index++)
        visit_index(index, cover);
}

static void require_exact_cover(enum form form, struct cover cover)
{
    size_t length = cover.begin < cover.end ? cover.end - cover.begin : 0;
    cover.visits = calloc(length + 1, 1);
    REQUIRE(cover.visits);
    if (form == FOR)
        cadge_for(cover.begin, cover.end, visit_chunk, &cover);
    else if (form == FOR_MIN)
        cadge_for_min(cover.begin, cover.end, cover.min_chunk, visit_chunk, &cover);
    else
        cadge_for_each(cover.begin, cover.end, visit_index, &cover);
    for (size_t i = 0; i < length; i++)
        REQUIRE(cover.visits[i] == 1);
    free(cover.visits);
}

static void require_every_form_covers(size_t begin, size_t end, uint64_t index_ns)
{
    for (enum form form = FOR; form < FORMS; form++)
        require_exact_cover(form, (struct cover){.begin = begin,
                                                 .end = end,
                                                 .min_chunk = form == FOR_MIN ? 3 : 0,
                                                 .index_ns = index_ns});
}

START_TEST(empty_or_reversed_range_calls_nothing)
{
    static const size_t ranges[][2] = {
        {0, 0}, {5, 5}, {6, 5}, {SIZE_MAX, SIZE_MAX}, {SIZE_MAX, 0}, {SIZE_MAX, SIZE_MAX - 1}};
    for (int i = 0; i < COUNT_OF(ranges); i++)
        require_every_form_covers(ranges[i][0], ranges[i][1], 0);
}
END_TEST

START_TEST(every_index_is_visited_once)
{
    use_default_pool(5, _i);
    for (size_t length = 1; length < 300000; length += length / 4 + 1)
        require_every_form_covers(17, 17 + length, 0);
    for (size_t length = 1; length < 300; length += length / 4 + 1)
        require_every_form_covers(17, 17 + length, 5 * MICROSECOND);
}
END_TEST

START_TEST(range_may_end_at_or_straddle_any_boundary)
{
    use_default_pool(4, _i);
    static const size_t ends[] = {SIZE_MAX, SIZE_MAX / 2 + 500, (size_t)INT32_MAX + 500,
                                  (size_t)UINT32_MAX + 500};
    for (int i = 0; i < COUNT_OF(ends); i++) {
        if (ends[i] < 1000)
            continue;
        require_every_form_covers(ends[i] - 1, ends[i], 0);
        require_every_form_covers(ends[i] - 1000, ends[i], 0);
        require_every_form_covers(ends[i] - 1000, ends[i], MICROSECOND);
    }
}
END_TEST

/* Over chunks that tile a range, these sums telescope to the values for the whole of it. */
struct tiling {
    atomic_size_t length;
    atomic_size_t squares;
    atomic_size_t chunks;
    uint64_t call_ns;
};

static void tile(size_t begin, size_t end, void *arg)
{
    struct tiling *tiling = arg;
    REQUIRE(begin < end);
    tiling->length += end - begin;
    tiling->squares += end * end - begin * begin;
    tiling->chunks++;
    spin_ns(tiling->call_ns);
}

START_TEST(range_may_be_all_of_size_t)
{
    use_default_pool(_i, CADGE_DELIVERY_DEFAULT);
    struct tiling tiling = {0};
    cadge_for(0, SIZE_MAX, tile, &tiling);
    ck_assert_uint_eq(tiling.length, SIZE_MAX);
    ck_assert_uint_eq(tiling.squares, SIZE_MAX * SIZE_MAX);
}
END_TEST

START_TEST(fixed_cost_for_each_call_does_not_keep_chunks_small)
{
    use_default_pool(_i, CADGE_DELIVERY_DEFAULT);
    struct tiling tiling = {.call_ns = 200 * MICROSECOND};
    cadge_for(0, 10000000, tile, &tiling);
    ck_assert_uint_eq(tiling.length, 10000000);
    ck_assert_uint_lt(tiling.chunks, 5000);
}
END_TEST

START_TEST(no_chunk_is_smaller_than_asked)
{
    use_default_pool(4, _i);
    static const size_t minimums[] = {0,       1, 2, 7, 64, 499, 500, 501, 1000, SIZE_MAX / 2 + 1,
                                      SIZE_MAX};
    static const size_t lengths[] = {1, 6, 13, 14, 127, 1000};
    for (int m = 0; m < COUNT_OF(minimums); m++)
        for (int l = 0; l < COUNT_OF(lengths); l++)
            require_exact_cover(FOR_MIN, (struct cover){.begin = SIZE_MAX - lengths[l],
                                                        .end = SIZE_MAX,
                                                        .min_chunk = minimums[m],
                                                        .index_ns = 2 * MICROSECOND});
}
END_TEST

static void cover_row(size_t row, void *rows)
{
    require_every_form_covers(row, 40 * row, 0);
    ++*(atomic_int *)rows;
}

static void cover_planes(size_t begin, size_t end, void *rows)
{
    for (size_t plane = begin; plane < end; plane++)
        cadge_for_each(0, 20, cover_row, rows);
}

START_TEST(loops_nest)
{
    use_default_pool(4, _i);
    atomic_int rows = 0;
    cadge_for(0, 30, cover_planes, &rows);
    ck_assert_int_eq(rows, 600);
}
END_TEST

enum { LENGTH = 200 };

/* One index waits until every index outside its own chunk is done. */
struct blocker {
    size_t index;
    struct latch done;
    size_t blocked_length;
};

static void block_chunk(size_t begin, size_t end, void *arg)
{
    struct blocker *blocker = arg;
    for (size_t index = begin; index < end; index++)
        latch_arrive(&blocker->done);
    if (begin <= blocker->index && blocker->index < end) {
        blocker->blocked_length = end - begin;
        LATCH_WAIT(&blocker->done, LENGTH);
    }
}

static void block_index(size_t index, void *blocker)
{
    block_chunk(index, index + 1, blocker);
}

START_TEST(rest_of_a_loop_goes_on_while_one_chunk_blocks)
{
    use_default_pool(2, _i);
    for (size_t index = 0; index < LENGTH; index += index / 2 + 1) {
        struct blocker blocker = {.index = index};
        cadge_for(0, LENGTH, block_chunk, &blocker);
        /* The first loop has no reason to think that the body is cheap. */
        if (index == 0)
            ck_assert_uint_lt(blocker.blocked_length, LENGTH / 2);
        cadge_for_min(0, LENGTH, 7, block_chunk, &(struct blocker){.index = index});
    }
}
END_TEST

START_TEST(every_other_index_goes_on_while_one_blocks)
{
    use_default_pool(2, _i);
    for (size_t index = 0; index < LENGTH; index += index / 8 + 1) {
        struct blocker blocker = {.index = index};
        cadge_for_each(0, LENGTH, block_index, &blocker);
        ck_assert_int_eq(latch_arrivals(&blocker.done), LENGTH);
    }
}
END_TEST

struct cluster {
    size_t first;
    int size;
    struct latch met;
};

static void meet_in_cluster(size_t index, void *arg)
{
    struct cluster *cluster = arg;
    if (index - cluster->first < (size_t)cluster->size)
        LATCH_MEET(&cluster->met, cluster->size);
}

/* Only for two workers is this certain. A third could be held at a join in the other half. */
START_TEST(expensive_neighbours_amid_cheap_indices_are_shared)
{
    use_default_pool(2, _i);
    static const size_t firsts[] = {0, 1, 31337, 31338, 49999, 99998};
    for (int i = 0; i < COUNT_OF(firsts); i++) {
        struct cluster cluster = {.first = firsts[i], .size = 2};
        cadge_for_each(0, 100000, meet_in_cluster, &cluster);
        ck_assert_int_eq(latch_arrivals(&cluster.met), 2);
    }
}
END_TEST

START_TEST(each_index_is_shared_although_the_body_was_cheap_last_time)
{
    use_default_pool(4, _i);
    for (int round = 0; round < 1000; round++)
        cadge_for_each(0, 4, meet_in_cluster, &(struct cluster){.size = 0});
    struct cluster cluster = {.size = 4};
    cadge_for_each(0, 4, meet_in_cluster, &cluster);
    ck_assert_int_eq(latch_arrivals(&cluster.met), 4);
}
END_TEST

struct fickle {
    uint64_t index_ns;
    atomic_int chunks;
};

static void cheap_or_not(size_t begin, size_t end, void *arg)
{
    struct fickle *fickle = arg;
    if (fickle->index_ns) {
        fickle->chunks++;
        nap_ns((end - begin) * fickle->index_ns);
    }
}

START_TEST(loop_is_split_although_the_body_was_cheap_last_time)
{
    use_default_pool(2, _i);
    struct fickle fickle = {0};
    for (int round = 0; round < 1000; round++)
        cadge_for(0, 64, cheap_or_not, &fickle);
    fickle.index_ns = 200 * MICROSECOND;
    cadge_for(0, 64, cheap_or_not, &fickle);
    ck_assert_int_gt(fickle.chunks, 1);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("loops");
    TCase *tcase = suite_case(suite, "cover", NULL);
    tcase_add_test(tcase, empty_or_reversed_range_calls_nothing);
    ADD_FOR_EACH_DELIVERY(tcase, every_index_is_visited_once);
    ADD_FOR_EACH_DELIVERY(tcase, range_may_end_at_or_straddle_any_boundary);
    tcase_add_loop_test(tcase, range_may_be_all_of_size_t, 1, 4);
    tcase_add_loop_test(tcase, fixed_cost_for_each_call_does_not_keep_chunks_small, 1, 3);
    ADD_FOR_EACH_DELIVERY(tcase, no_chunk_is_smaller_than_asked);
    ADD_FOR_EACH_DELIVERY(tcase, loops_nest);

    tcase = suite_case(suite, "sharing", NULL);
    ADD_FOR_EACH_DELIVERY(tcase, rest_of_a_loop_goes_on_while_one_chunk_blocks);
    ADD_FOR_EACH_DELIVERY(tcase, every_other_index_goes_on_while_one_blocks);
    ADD_FOR_EACH_DELIVERY(tcase, expensive_neighbours_amid_cheap_indices_are_shared);
    ADD_FOR_EACH_DELIVERY(tcase, each_index_is_shared_although_the_body_was_cheap_last_time);
    ADD_FOR_EACH_DELIVERY(tcase, loop_is_split_although_the_body_was_cheap_last_time);
    return suite;
}
