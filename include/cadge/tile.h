/* Parallel loops over a rectangle, a tile at a time. Each returns 0, or EINVAL or EOVERFLOW having
 * called nothing. */
#ifndef CADGE_TILE_H
#define CADGE_TILE_H

#include <cadge/linkage.h>
#include <stddef.h>

/* It is never empty, and includes neither end. */
typedef struct cadge_tile {
    size_t row_begin, row_end;
    size_t column_begin, column_end;
} cadge_tile;

/* Calls body on tiles that cover rows by columns once, and are small enough for the cache. */
CADGE_API int cadge_for_2d(size_t rows, size_t columns,
                           void (*body)(const cadge_tile *tile, void *arg), void *arg);

/* The same, with tiles of height by width, but for those that the edges cut. 0 is the default. */
CADGE_API int cadge_for_tiles(size_t rows, size_t columns, size_t height, size_t width,
                              void (*body)(const cadge_tile *tile, void *arg), void *arg);

#endif
