/* A library that runs on cadge's workers or on its own threads. Each is driven by a module beside
 * the runner: loading the libraries at every start would be timed as cadge's start-up. */
#ifndef BENCH_CLIENT_H
#define BENCH_CLIENT_H

#include "../workloads/workload.h"

#include <stddef.h>

/* A job is one square input, with room for its output. */
struct client {
    /* All jobs in a process get the same own_threads. */
    void *(*create)(uint32_t side, int workers, bool own_threads);
    /* Different jobs may run at once. */
    void (*run)(void *job);
    /* Runs the job on the other kind of threads, and tells whether that gives the same output. */
    bool (*check)(void *job);
};

/* Loads the client that a module exports by that name, and has it make so many jobs. */
void prepare_client(struct plan *plan, const char *module, const char *name, size_t jobs);

uint64_t client_pass(const struct plan *plan);
bool check_client(const struct plan *plan, uint64_t passes);

#define CLIENT_WORKLOAD(its_name, its_about, small, large, its_prepare)                      \
    {                                                                                        \
        .name = (its_name), .about = (its_about), .unit = "job", .needs = FEATURE_LIBRARIES, \
        .input = {(small), (large)}, .prepare = (its_prepare), .pass = client_pass,          \
        .check = check_client                                                                \
    }

#endif
