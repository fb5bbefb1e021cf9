/* workloads/fork.h in oneTBB. */
#ifndef BENCH_PEERS_TBB_H
#define BENCH_PEERS_TBB_H

#include <alloca.h>
#include <oneapi/tbb/parallel_invoke.h>
#include <oneapi/tbb/task_group.h>

/* Shared by all forks, which saves each the making of its own. */
extern tbb::task_group_context *shared_context;

#define DEFINE_TASK PLAIN_TASK
#define CALL_TASK(name, ...) name(__VA_ARGS__)
#define RUN_TASK CALL_TASK

/* parallel_invoke calls its last function on this thread. */
#define BOTH(f, f_arguments, g, g_arguments)                                                    \
    [&] {                                                                                       \
        uint64_t first_, second_;                                                               \
        tbb::parallel_invoke([&] { second_ = g g_arguments; }, [&] { first_ = f f_arguments; }, \
                             *shared_context);                                                  \
        return first_ + second_;                                                                \
    }()

#define GROUP(most)         \
    tbb::task_group group_; \
    auto *results_ = static_cast<uint64_t *>(alloca((most) * sizeof(uint64_t)))
#define SPAWN_TASK(name, ...) (group_.run([=] { *results_ = name(__VA_ARGS__); }), results_++)
#define SYNC_TASKS(name, count) (group_.wait(), SUM_OF(count, *--results_))

#endif
