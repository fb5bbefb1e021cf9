#include "peer.h"

static void start(int workers, size_t pending, void (*run)(void))
{
    (void)pending;
    (void)workers;
    run();
}

static void join(peer_fn *left, void *left_arg, peer_fn *right, void *right_arg)
{
    left(left_arg);
    right(right_arg);
}

static void for_chunks(size_t begin, size_t end, peer_chunk_fn *body, void *arg)
{
    body(begin, end, arg);
}

static void for_each(size_t begin, size_t end, peer_index_fn *body, void *arg)
{
    for (size_t i = begin; i < end; i++)
        body(i, arg);
}

const struct peer peer_variants[] = {
    {.variant = "default",
     .start = start,
     .join = join,
     .for_chunks = for_chunks,
     .for_each = for_each},
    {0},
};
