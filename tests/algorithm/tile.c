/* cadge_for_2d and cadge_for_tiles. */
#include "algorithm/cases.h"

#include <stdatomic.h>
#include <stdlib.h>

struct grid {
    size_t rows, columns, height, width;
    unsigned char *visits;
};

static void require_side(size_t begin, size_t end, size_t asked, size_t edge)
{
    REQUIRE(begin < end && end <= edge);
    if (asked > 0)
        REQUIRE(begin % asked == 0 && (end - begin == asked || end == edge));
    REQUIRE(asked == 0 || end - begin <= asked);
}

static void visit(const cadge_tile *tile, void *arg)
{
    const struct grid *grid = arg;
    require_side(tile->row_begin, tile->row_end, grid->height, grid->rows);
    require_side(tile->column_begin, tile->column_end, grid->width, grid->columns);
    for (size_t row = tile->row_begin; row < tile->row_end; row++)
        for (size_t column = tile->column_begin; column < tile->column_end; column++)
            grid->visits[row * grid->columns + column]++;
    if (tile->row_begin == 0)
        give_way();
}

static size_t random_side(uint64_t *seed)
{
    size_t sides[] = {0, 0, 1, 1 + random_below(seed, 70), SIZE_MAX};
    return sides[random_below(seed, COUNT_OF(sides))];
}

START_TEST(tiles_have_the_size_asked_for_and_cover_every_cell_once)
{
    use_default_pool(_i, CADGE_DELIVERY_DEFAULT);
    uint64_t seed = (uint64_t)_i;
    for (size_t round = scaled(1000); round > 0; round--) {
        struct grid grid;
        grid.rows = random_below(&seed, 2U << random_below(&seed, 10));
        grid.columns = random_below(&seed, 2U << random_below(&seed, 10));
        grid.height = random_side(&seed);
        grid.width = random_side(&seed);
        grid.visits = calloc(grid.rows * grid.columns + 1, 1);
        REQUIRE(grid.visits);
        REQUIRE(!cadge_for_tiles(grid.rows, grid.columns, grid.height, grid.width, visit, &grid));
        for (size_t i = 0; i < grid.rows * grid.columns; i++)
            REQUIRE(grid.visits[i] == 1);
        free(grid.visits);
    }
}
END_TEST

static size_t area_of(const cadge_tile *tile)
{
    return (tile->row_end - tile->row_begin) * (tile->column_end - tile->column_begin);
}

static void add_area(const cadge_tile *tile, void *cells)
{
    atomic_fetch_add((atomic_size_t *)cells, area_of(tile));
}

START_TEST(rectangle_may_have_as_many_cells_as_size_t_counts)
{
    use_default_pool(_i, CADGE_DELIVERY_DEFAULT);
    atomic_size_t cells = 0;
    ck_assert_int_eq(cadge_for_tiles(SIZE_MAX / 5, 5, SIZE_MAX / 999, 2, add_area, &cells), 0);
    ck_assert_uint_eq(cells, SIZE_MAX);
}
END_TEST

static void meet_another(const cadge_tile *tile, void *latch)
{
    REQUIRE(area_of(tile) < 2 * 8192);
    latch_arrive(latch);
    LATCH_WAIT(latch, 2);
}

START_TEST(default_tiles_fit_the_cache_and_share_a_rectangle_of_any_shape)
{
    static const size_t shapes[][2] = {{10, 10}, {1, 2},        {2, 1},        {1, 100},
                                       {100, 1}, {2, 50000000}, {50000000, 2}, {9000, 9000}};
    use_default_pool(2, CADGE_DELIVERY_DEFAULT);
    ck_assert_int_eq(cadge_for_2d(shapes[_i][0], shapes[_i][1], meet_another, &(struct latch){0}),
                     0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("tile");
    TCase *tcase = suite_case(suite, "tile", NULL);
    ADD_FOR_EACH_COUNT(tcase, tiles_have_the_size_asked_for_and_cover_every_cell_once);
    ADD_FOR_EACH_COUNT(tcase, rectangle_may_have_as_many_cells_as_size_t_counts);
    tcase_add_loop_test(tcase, default_tiles_fit_the_cache_and_share_a_rectangle_of_any_shape, 0,
                        8);
    return suite;
}
