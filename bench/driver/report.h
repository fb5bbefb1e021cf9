/* Prints summaries of rows as they come, so that a comparison cut short keeps what it has. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include "options.h"

#include <jansson.h>

/* Takes an array of the summaries of one workload's rows. */
void report_workload(enum format format, const json_t *summaries);

void report_end(enum format format);

#endif
