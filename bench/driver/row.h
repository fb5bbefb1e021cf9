/* One row of a comparison: a workload on a scheduler with so many workers, and its runs. */
#ifndef BENCH_ROW_H
#define BENCH_ROW_H

#include "options.h"
#include "process.h"

/* What a run measures. Times are for each unit of the workload, and counts for the timed part. */
enum measure {
    MEASURE_NS,
    MEASURE_CPU_NS,
    MEASURE_IDEAL_NS,
    MEASURE_INPUT,
    MEASURE_REQUESTS,
    MEASURE_ANSWERED,
    MEASURE_RESCUED,
    MEASURE_COUNT
};

struct row {
    const json_t *workload; /* An entry of a runner's list. */
    const struct scheduler *scheduler;
    const char *runner;
    int workers;

    size_t runs;
    double *samples[MEASURE_COUNT]; /* A value for each run, in rising order. NaN for none. */
    char problem[PROBLEM_BYTES]; /* Set by a run that went wrong, after which there are no more. */
};

/* One of the workload's "name", "about", "unit" and "figure". */
const char *workload_text(const json_t *workload, const char *key);

/* Adds a run. rate is the leaves' rounds in a millisecond. */
void row_run(struct row *row, const struct options *options, const char *rate);

/* The row as it is reported, with null for what does not apply. cadge may be NULL. */
json_t *row_summary(const struct row *row, const struct row *cadge);

void row_free(struct row *row);

#endif
