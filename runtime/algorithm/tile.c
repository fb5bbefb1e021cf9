/* cadge_for_tiles: a loop over the tiles of a rectangle, row by row. */
#include "algorithm/blocks.h"

#include <cadge/tile.h>
#include <errno.h>

enum {
    /* In cells: 64 KiB of doubles, so that a few arrays' tiles fit in a core's cache, */
    LARGEST_TILE = 8192,
    /* in rows of 1 KiB, which are long enough to vectorise and to prefetch. */
    USUAL_WIDTH = 128
};

struct tiling {
    void (*body)(const cadge_tile *tile, void *arg);
    void *arg;
    struct blocks rows, columns;
};

static void run_tiles(size_t first, size_t last, void *arg)
{
    const struct tiling *tiling = arg;
    size_t row = first / tiling->columns.count;
    size_t column = first % tiling->columns.count;
    for (size_t i = first; i < last; i++) {
        cadge_tile tile = {block_start(&tiling->rows, row), block_start(&tiling->rows, row + 1),
                           block_start(&tiling->columns, column),
                           block_start(&tiling->columns, column + 1)};
        tiling->body(&tile, tiling->arg);
        if (++column == tiling->columns.count) {
            column = 0;
            row++;
        }
    }
}

int cadge_for_tiles(size_t rows, size_t columns, size_t height, size_t width,
                    void (*body)(const cadge_tile *tile, void *arg), void *arg)
{
    size_t cells;
    if (!body)
        return EINVAL;
    if (__builtin_mul_overflow(rows, columns, &cells))
        return EOVERFLOW;
    if (cells == 0)
        return 0;

    size_t area = least(divide_up(cells, usual_block_count(cells)), LARGEST_TILE);
    if (height == 0)
        height = greatest(area / least(width ? width : USUAL_WIDTH, columns), 1);
    height = least(height, rows);
    if (width == 0)
        width = height < rows ? least(area, USUAL_WIDTH) : divide_up(area, height);
    width = least(width, columns);

    struct tiling tiling = {body, arg, blocks_of(0, rows, height), blocks_of(0, columns, width)};
    cadge_for_blocks(0, tiling.rows.count * tiling.columns.count, (uintptr_t)body, height * width,
                     run_tiles, &tiling);
    return 0;
}

int cadge_for_2d(size_t rows, size_t columns, void (*body)(const cadge_tile *tile, void *arg),
                 void *arg)
{
    return cadge_for_tiles(rows, columns, 0, 0, body, arg);
}
