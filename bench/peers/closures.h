/* workloads/fork.h for a scheduler whose FORK_TWO(here, elsewhere) takes two C++ closures. */
#ifndef BENCH_PEERS_CLOSURES_H
#define BENCH_PEERS_CLOSURES_H

#define DEFINE_TASK PLAIN_TASK
#define CALL_TASK(name, ...) name(__VA_ARGS__)
#define RUN_TASK CALL_TASK

#define BOTH(f, f_arguments, g, g_arguments)                                         \
    [&] {                                                                            \
        uint64_t first_, second_;                                                    \
        FORK_TWO([&] { first_ = f f_arguments; }, [&] { second_ = g g_arguments; }); \
        return first_ + second_;                                                     \
    }()

#endif
