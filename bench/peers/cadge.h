/* workloads/fork.h in cadge. */
#ifndef BENCH_PEERS_CADGE_H
#define BENCH_PEERS_CADGE_H

#include <cadge.h>

#define DEFINE_TASK(...) CADGE_TASK(uint64_t, __VA_ARGS__)
#define CALL_TASK(...) CADGE_CALL(__VA_ARGS__)
#define RUN_TASK(...) CADGE_RUN(__VA_ARGS__)

#define BOTH(f, f_arguments, g, g_arguments)                \
    __extension__({                                         \
        SPAWN_TASK(g, UNWRAP g_arguments);                  \
        uint64_t first_ = CALL_TASK(f, UNWRAP f_arguments); \
        CADGE_SYNC(g) + first_;                             \
    })

#define GROUP(most) (void)0
#define SPAWN_TASK(...) CADGE_SPAWN(__VA_ARGS__)
#define SYNC_TASKS(name, count) SUM_OF(count, CADGE_SYNC(name))

#endif
