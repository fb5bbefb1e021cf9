/* workloads/fork.h in cadge. */
#ifndef BENCH_PEERS_CADGE_H
#define BENCH_PEERS_CADGE_H

#include <cadge.h>

#define DEFINE_TASK(...) CADGE_TASK(uint64_t, __VA_ARGS__)
#define CALL_TASK(...) CADGE_CALL(__VA_ARGS__)
#define RUN_TASK(...) CADGE_RUN(__VA_ARGS__)
#define SPAWN_TASK(...) CADGE_SPAWN(__VA_ARGS__)
#define SYNC_TASK(name) CADGE_SYNC(name)

#endif
