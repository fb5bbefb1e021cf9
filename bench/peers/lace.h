/* workloads/fork.h in Lace. */
#ifndef BENCH_PEERS_LACE_H
#define BENCH_PEERS_LACE_H

/* Lace's macros expand into our files, and narrow integers without a cast. */
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
#include <lace.h>

#define DEFINE_TASK(name, ...) BY_ARITY(TASK_, __VA_ARGS__)(uint64_t, name, __VA_ARGS__)
#define CALL_TASK(...) CALL(__VA_ARGS__)
#define RUN_TASK(...) RUN(__VA_ARGS__)
#define SPAWN_TASK(...) SPAWN(__VA_ARGS__)
#define SYNC_TASK(name) SYNC(name)

#endif
