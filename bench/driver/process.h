/* Runs programs from argument lists, under a deadline, and sets the conditions that they run in. */
#ifndef BENCH_PROCESS_H
#define BENCH_PROCESS_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum { PROBLEM_BYTES = 96 };

struct process {
    pid_t pid;
    int output; /* The pipe from its stdout. Its stderr is ours. */
    uint64_t started_ns;

    /* Results, once it is finished. */
    uint64_t first_output_ns;    /* Since its start. */
    char problem[PROBLEM_BYTES]; /* Empty if it ended well. */
};

void process_start(struct process *process, const char *const argv[]);

/* Waits for the end, which it forces at the deadline. Returns the JSON that the process printed,
 * or else NULL with problem set. */
json_t *process_finish(struct process *process, uint64_t timeout_ns);

/* Confines this process, and so those that it starts, to the first of its CPUs. */
void process_keep_to_one_cpu(void);

/* Starts a process that spins until it is stopped, or this one ends. */
pid_t process_start_neighbour(void);
void process_stop(pid_t pid);

#endif
