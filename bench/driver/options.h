/* The command line of `cadge-bench compare`. */
#ifndef BENCH_OPTIONS_H
#define BENCH_OPTIONS_H

#include "scheduler.h"

#include <stdbool.h>
#include <stdint.h>

enum format { FORMAT_TABLE, FORMAT_CSV, FORMAT_JSON };

enum { MOST_WORKER_COUNTS = 64 };

struct options {
    bool named[SCHEDULER_COUNT]; /* All false if the user named none. */
    bool any_named;
    int workers[MOST_WORKER_COUNTS];
    size_t worker_counts;
    size_t repeat;
    uint64_t timeout_ns;
    enum format format;
    const char *size;
    bool list;
    bool neighbour;
    bool one_cpu;
    char **workloads; /* Ends with NULL. Each may be a list, and none has been checked. */
};

/* Exits after --help, or with a line that names what is wrong. */
struct options options_parse(int argc, char **argv);

/* Cuts the next item off a list, in place. Commas, semicolons and spaces all separate items.
 * Returns NULL at the end. */
char *options_next_item(char **list);

#endif
