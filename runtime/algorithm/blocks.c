/* cadge_for remembers a cost for each index, by the address of the body. An algorithm has one body
 * for all its users, and blocks whose length varies. So it loops over as many indices as its
 * blocks stand for, and through a body that the user's callback picks. */
#include "algorithm/blocks.h"

#include <cadge/loop.h>

/* Two callbacks that pick the same body only pace each other badly. cadge_for remembers 32. */
enum { BODIES_LOG2 = 5 };

struct block_loop {
    void (*body)(size_t first, size_t last, void *arg);
    void *arg;
    size_t first;
    unsigned weight_log2;
};

/* Runs the blocks that end in the chunk. */
__attribute__((noinline)) static void run_blocks(size_t begin, size_t end, void *arg)
{
    const struct block_loop *loop = arg;
    loop->body(loop->first + (begin >> loop->weight_log2), loop->first + (end >> loop->weight_log2),
               loop->arg);
}

/* clang-format off */
#define EIGHT(each, n) \
    each(n##0) each(n##1) each(n##2) each(n##3) each(n##4) each(n##5) each(n##6) each(n##7)
#define EVERY_BODY(each) EIGHT(each, 0) EIGHT(each, 1) EIGHT(each, 2) EIGHT(each, 3)
#define DEFINE_BODY(n) \
    static void body_##n(size_t begin, size_t end, void *arg) { run_blocks(begin, end, arg); }
#define NAME_BODY(n) body_##n,

EVERY_BODY(DEFINE_BODY)

static void (*const bodies[1 << BODIES_LOG2])(size_t, size_t, void *) = {EVERY_BODY(NAME_BODY)};
/* clang-format on */

void cadge_for_blocks(size_t first, size_t last, size_t weight, uintptr_t callback,
                      void (*body)(size_t first, size_t last, void *arg), void *arg)
{
    if (first >= last)
        return;
    size_t count = last - first;
    unsigned headroom = floor_log2(SIZE_MAX) - floor_log2(count);
    struct block_loop loop = {body, arg, first, (unsigned)least(floor_log2(weight), headroom)};
    uint64_t hash = callback * UINT64_C(0x9e3779b97f4a7c15);
    cadge_for_min(0, count << loop.weight_log2, (size_t)1 << loop.weight_log2,
                  bodies[hash >> (64 - BODIES_LOG2)], &loop);
}
