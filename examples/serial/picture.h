/* Square RGB pictures, encoded and decoded by libjxl with any runner. An error ends the program. */
#ifndef EXAMPLES_PICTURE_H
#define EXAMPLES_PICTURE_H

#include <jxl/parallel_runner.h>
#include <stdbool.h>

/* Whoever gets these frees data. */
struct bytes {
    uint8_t *data;
    size_t size;
};

struct runner {
    JxlParallelRunner run;
    void *state;
};

/* The pixels of a random pattern. libjxl works in parallel on squares of 256 by 256. */
struct bytes picture_create(uint32_t side);

/* Lossy, and at a low effort. */
struct bytes picture_encode(struct bytes pixels, uint32_t side, struct runner runner);

struct bytes picture_decode(struct bytes file, struct runner runner);

bool bytes_equal(struct bytes a, struct bytes b);

#endif
