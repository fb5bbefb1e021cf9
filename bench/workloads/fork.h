/* The spelling of fork and join that the workloads use. The header that PEER names defines it for
 * one scheduler. Every task has 1 to 4 arguments and returns a uint64_t, which is only added up.
 *
 *   DEFINE_TASK(name, type, argument, ...) { body }
 *   RUN_TASK(name, argument, ...)          runs a task from outside
 *   CALL_TASK(name, argument, ...)         runs one from another
 *   BOTH(f, (argument, ...), g, (...))     calls f while g may be stolen; gives the sum
 *   GROUP(most);                           once in a task, ahead of at most so many spawns
 *   SPAWN_TASK(name, argument, ...);
 *   SYNC_TASKS(name, count)                waits for the newest count spawns; gives their sum
 */
#ifndef BENCH_FORK_H
#define BENCH_FORK_H

#include <stdint.h>

#define UNWRAP(...) __VA_ARGS__

/* BY_ARITY(X, type, argument, ...) names one of X1 to X4. */
#define BY_ARITY(prefix, ...) \
    TENTH(~, __VA_ARGS__, prefix##4, ~, prefix##3, ~, prefix##2, ~, prefix##1, ~, ~)
#define TENTH(a, b, c, d, e, f, g, h, i, tenth, ...) tenth

/* For the schedulers whose tasks are plain functions. */
#define PLAIN_TASK(name, ...) \
    static inline uint64_t name(BY_ARITY(PARAMETERS, __VA_ARGS__)(__VA_ARGS__))
#define PARAMETERS1(type, name) type name
#define PARAMETERS2(type, name, ...) type name, PARAMETERS1(__VA_ARGS__)
#define PARAMETERS3(type, name, ...) type name, PARAMETERS2(__VA_ARGS__)
#define PARAMETERS4(type, name, ...) type name, PARAMETERS3(__VA_ARGS__)

/* Evaluates term count times, and gives the sum. */
#define SUM_OF(count, term)                                \
    __extension__({                                        \
        uint64_t sum_ = 0;                                 \
        for (uint64_t left_ = (count); left_ > 0; left_--) \
            sum_ += (term);                                \
        sum_;                                              \
    })

#ifndef PEER
#define PEER "../peers/cadge.h"
#endif
#include PEER

/* A scheduler that keeps results in its deque defines SYNC_TASK(name), and the rest follows. */
#ifdef SYNC_TASK
#define BOTH(f, f_arguments, g, g_arguments)                \
    __extension__({                                         \
        SPAWN_TASK(g, UNWRAP g_arguments);                  \
        uint64_t first_ = CALL_TASK(f, UNWRAP f_arguments); \
        SYNC_TASK(g) + first_;                              \
    })
#define GROUP(most) (void)0
#define SYNC_TASKS(name, count) SUM_OF(count, SYNC_TASK(name))
#endif

#endif
