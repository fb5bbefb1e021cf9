/* The schedulers that can be compared, and the runner programs that measure them. */
#ifndef BENCH_SCHEDULER_H
#define BENCH_SCHEDULER_H

#include <stddef.h>

enum sharing {
    SHARING_THREADS, /* One process with all the workers. */
    SHARING_NONE,    /* One worker, however many were asked for. */
    SHARING_APART    /* A process of one worker for each, all at once. Runs only if named. */
};

struct scheduler {
    const char *name;
    const char *runner;
    const char *variant;
    enum sharing sharing;
    const char *needs; /* What configure has to find for the runner to be built. */
};

enum { SCHEDULER_CADGE, SCHEDULER_SERIAL, SCHEDULER_COUNT = 14 };

extern const struct scheduler schedulers[SCHEDULER_COUNT];

/* The runner's path, which the caller frees, or NULL if it was not built. */
char *scheduler_find_runner(const struct scheduler *scheduler);

#endif
