/* OpenMP leaves the schedule of a loop to the programmer, so each schedule is a variant. */
#include "peer.h"

#include <omp.h>

/* A body takes a range, so the uneven schedules deal out blocks of it. So many for each thread
 * balance a load in 1% of the range, and cost about 0.1 ms a loop. */
enum { BLOCKS_PER_THREAD = 1024 };

static size_t threads;

static void start(int workers, size_t pending, void (*run)(void))
{
    (void)pending;
    threads = (size_t)workers;
    omp_set_num_threads(workers);
    run();
}

static void join(peer_fn *left, void *left_arg, peer_fn *right, void *right_arg)
{
#pragma omp parallel sections
    {
#pragma omp section
        left(left_arg);
#pragma omp section
        right(right_arg);
    }
}

#define PRAGMA(text) _Pragma(#text)

#define DEFINE_LOOPS(kind, blocks_per_thread)                                           \
    static void kind##_chunks(size_t begin, size_t end, peer_chunk_fn *body, void *arg) \
    {                                                                                   \
        size_t length = end - begin;                                                    \
        size_t most = threads * (blocks_per_thread);                                    \
        size_t blocks = length < most ? length : most;                                  \
        PRAGMA(omp parallel for schedule(kind))                                         \
        for (size_t i = 0; i < blocks; i++)                                             \
            body(begin + length * i / blocks, begin + length * (i + 1) / blocks, arg);  \
    }                                                                                   \
    static void kind##_each(size_t begin, size_t end, peer_index_fn *body, void *arg)   \
    {                                                                                   \
        PRAGMA(omp parallel for schedule(kind))                                         \
        for (size_t i = begin; i < end; i++)                                            \
            body(i, arg);                                                               \
    }

DEFINE_LOOPS(static, 1)
DEFINE_LOOPS(dynamic, BLOCKS_PER_THREAD)
DEFINE_LOOPS(guided, BLOCKS_PER_THREAD)

const struct peer peer_variants[] = {
    {.variant = "default",
     .costly_spawns = true,
     .start = start,
     .join = join,
     .for_chunks = static_chunks,
     .for_each = static_each},
    {.variant = "dynamic", .start = start, .for_chunks = dynamic_chunks, .for_each = dynamic_each},
    {.variant = "guided", .start = start, .for_chunks = guided_chunks, .for_each = guided_each},
    {0},
};
