/* The loop under every algorithm.
 *
 * A loop remembers what an index cost. An algorithm has one body for all its users, and blocks
 * whose length varies. So it loops over as many indices as its blocks stand for, under the key of
 * the user's callback. */
#include "algorithm/blocks.h"

#include <cadge/loop.h>

struct block_loop {
    void (*body)(size_t first, size_t last, void *arg);
    void *arg;
    size_t first;
    unsigned weight_log2;
};

/* Runs the blocks that end in the chunk. */
static void run_blocks(size_t begin, size_t end, void *arg)
{
    const struct block_loop *loop = arg;
    loop->body(loop->first + (begin >> loop->weight_log2), loop->first + (end >> loop->weight_log2),
               loop->arg);
}

void cadge_for_blocks(size_t first, size_t last, uintptr_t callback, size_t weight,
                      void (*body)(size_t first, size_t last, void *arg), void *arg)
{
    if (first >= last)
        return;
    unsigned headroom = floor_log2(SIZE_MAX) - floor_log2(last - first);
    unsigned weight_log2 = (unsigned)least(floor_log2(weight), headroom);
    struct block_loop loop = {body, arg, first, weight_log2};
    cadge_for_keyed(callback, 0, (last - first) << weight_log2, (size_t)1 << weight_log2,
                    run_blocks, &loop);
}
