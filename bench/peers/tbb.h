/* workloads/fork.h in oneTBB. */
#ifndef BENCH_PEERS_TBB_H
#define BENCH_PEERS_TBB_H

#include <alloca.h>
#include <oneapi/tbb/parallel_invoke.h>
#include <oneapi/tbb/task_group.h>

/* Shared by all forks, which saves each the making of its own. */
extern tbb::task_group_context *shared_context;

/* parallel_invoke calls its last function on this thread. */
#define FORK_TWO(here, elsewhere) tbb::parallel_invoke(elsewhere, here, *shared_context)
#include "closures.h"

#define GROUP(most)         \
    tbb::task_group group_; \
    auto *results_ = static_cast<uint64_t *>(alloca((most) * sizeof(uint64_t)))
#define SPAWN_TASK(name, ...) (group_.run([=] { *results_ = name(__VA_ARGS__); }), results_++)
#define SYNC_TASKS(name, count) (group_.wait(), SUM_OF(count, *--results_))

#endif
