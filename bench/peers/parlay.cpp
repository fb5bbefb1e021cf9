#define PEER "../peers/parlay.h"
#include "two_way.h"

extern "C" {
#include "../workloads/tree.c" /* NOLINT(bugprone-suspicious-include) */
}

/* parallel_for takes single indices, so a body that takes a range gets blocks of it. They are as
 * many as parallel_for would make at most, but long enough to hide the call. */
constexpr size_t BLOCKS_PER_WORKER = 128;
constexpr size_t SHORTEST_BLOCK = 64;

static void start(int workers, size_t pending, void (*run)())
{
    (void)pending;
    parlay::execute_with_scheduler(static_cast<unsigned>(workers), run);
}

static void join(peer_fn *left, void *left_arg, peer_fn *right, void *right_arg)
{
    parlay::par_do([=] { left(left_arg); }, [=] { right(right_arg); });
}

static void for_chunks(size_t begin, size_t end, peer_chunk_fn *body, void *arg)
{
    size_t block = (end - begin) / (BLOCKS_PER_WORKER * parlay::num_workers());
    parlay::blocked_for(begin, end, std::max(block, SHORTEST_BLOCK),
                        [=](size_t, size_t first, size_t last) { body(first, last, arg); });
}

static void for_each(size_t begin, size_t end, peer_index_fn *body, void *arg)
{
    parlay::parallel_for(begin, end, [=](size_t index) { body(index, arg); });
}

const struct peer peer_variants[] = {
    {.variant = "default",
     .start = start,
     .join = join,
     .for_chunks = for_chunks,
     .for_each = for_each},
    {},
};
