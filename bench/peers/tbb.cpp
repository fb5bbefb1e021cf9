/* oneTBB needs C++, so this file also compiles the workloads that spawn tasks. */
#define PEER "../peers/tbb.h"
#include "two_way.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

extern "C" {
/* NOLINTBEGIN(bugprone-suspicious-include) */
#include "../workloads/leaves.c"
#include "../workloads/queens.c"
#include "../workloads/tree.c"
#include "../workloads/uts.c"
/* NOLINTEND(bugprone-suspicious-include) */
}

tbb::task_group_context *shared_context;

/* The implicit arena has no more workers than CPUs, so the whole run is inside an explicit one. */
static void start(int workers, size_t pending, void (*run)())
{
    (void)pending;
    using control = tbb::global_control;
    const control parallelism(control::max_allowed_parallelism, static_cast<size_t>(workers));
    const control stacks(control::thread_stack_size, PEER_STACK_BYTES);
    tbb::task_arena(workers).execute([run] {
        tbb::task_group_context context;
        shared_context = &context;
        run();
        shared_context = nullptr;
    });
}

static void join(peer_fn *left, void *left_arg, peer_fn *right, void *right_arg)
{
    tbb::parallel_invoke([=] { right(right_arg); }, [=] { left(left_arg); }, *shared_context);
}

static void for_chunks(size_t begin, size_t end, peer_chunk_fn *body, void *arg)
{
    using range = tbb::blocked_range<size_t>;
    tbb::parallel_for(
        range(begin, end), [=](const range &chunk) { body(chunk.begin(), chunk.end(), arg); },
        *shared_context);
}

static void for_each(size_t begin, size_t end, peer_index_fn *body, void *arg)
{
    tbb::parallel_for(
        begin, end, [=](size_t index) { body(index, arg); }, *shared_context);
}

const struct peer peer_variants[] = {
    {.variant = "default",
     .costly_spawns = true,
     .start = start,
     .join = join,
     .for_chunks = for_chunks,
     .for_each = for_each},
    {},
};
