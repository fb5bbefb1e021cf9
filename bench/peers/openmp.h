/* workloads/fork.h as OpenMP tasks. */
#ifndef BENCH_PEERS_OPENMP_H
#define BENCH_PEERS_OPENMP_H

#include <alloca.h>

#define DEFINE_TASK PLAIN_TASK
#define CALL_TASK(name, ...) name(__VA_ARGS__)

/* clang-format off */
#define RUN_TASK(name, ...)                                       \
    __extension__({                                               \
        uint64_t result_;                                         \
        _Pragma("omp parallel") _Pragma("omp single nowait")      \
        result_ = name(__VA_ARGS__);                              \
        result_;                                                  \
    })

#define BOTH(f, f_arguments, g, g_arguments)                      \
    __extension__({                                               \
        uint64_t second_;                                         \
        _Pragma("omp task shared(second_)")                       \
        second_ = g g_arguments;                                  \
        uint64_t first_ = f f_arguments;                          \
        _Pragma("omp taskwait")                                   \
        first_ + second_;                                         \
    })

#define GROUP(most) uint64_t *results_ = alloca((most) * sizeof *results_)

#define SPAWN_TASK(name, ...)                                     \
    do {                                                          \
        _Pragma("omp task")                                       \
        *results_ = name(__VA_ARGS__);                            \
        results_++;                                               \
    } while (0)

#define SYNC_TASKS(name, count)                                   \
    __extension__({                                               \
        _Pragma("omp taskwait")                                   \
        SUM_OF(count, *--results_);                               \
    })
/* clang-format on */

#endif
