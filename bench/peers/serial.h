/* workloads/fork.h as plain calls. */
#ifndef BENCH_PEERS_SERIAL_H
#define BENCH_PEERS_SERIAL_H

/* Emits nothing. Without it the compiler finds fib pure, and makes one call do for several. */
#define SIDE_EFFECT() __asm__ volatile("")

#define DEFINE_TASK PLAIN_TASK
#define CALL_TASK(name, ...) name(__VA_ARGS__)
#define RUN_TASK CALL_TASK

#define BOTH(f, f_arguments, g, g_arguments) \
    __extension__({                          \
        SIDE_EFFECT();                       \
        uint64_t first_ = f f_arguments;     \
        first_ + g g_arguments;              \
    })

#define GROUP(most) uint64_t spawned_ = 0
#define SPAWN_TASK(name, ...) (spawned_ += name(__VA_ARGS__))
#define SYNC_TASKS(name, count)      \
    __extension__({                  \
        (void)(count);               \
        uint64_t synced_ = spawned_; \
        spawned_ = 0;                \
        synced_;                     \
    })

#endif
