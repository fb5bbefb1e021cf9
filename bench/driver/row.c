#include "row.h"

#include "../runner/basics.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const keys[MEASURE_COUNT] = {"ns",       "cpu_ns",   "ideal_ns", "input",
                                                "requests", "answered", "rescued"};

const char *workload_text(const json_t *workload, const char *key)
{
    const char *text = json_string_value(json_object_get(workload, key));
    return text ? text : "";
}

/* Adds what one process measured to totals, or else sets the row's problem. */
static void collect(struct row *row, struct process *process, uint64_t timeout_ns,
                    double totals[MEASURE_COUNT])
{
    json_t *report = process_finish(process, timeout_ns);
    if (strcmp(workload_text(row->workload, "figure"), "startup") == 0)
        json_object_set_new(report, "ns", json_real((double)process->first_output_ns));
    if (!json_is_true(json_object_get(report, "right")))
        (void)snprintf(row->problem, PROBLEM_BYTES, "%s",
                       report ? "wrong answer" : process->problem);
    for (size_t i = 0; i < MEASURE_COUNT; i++) {
        const json_t *value = json_object_get(report, keys[i]);
        double number = json_is_number(value) ? json_number_value(value) : NAN;
        /* Processes that run at once add their speeds. */
        totals[i] += i == MEASURE_NS ? 1 / number : number;
    }
    json_decref(report);
}

static void insert_in_order(double *samples, size_t count, double value)
{
    for (; count > 0 && samples[count - 1] > value; count--)
        samples[count] = samples[count - 1];
    samples[count] = value;
}

void row_run(struct row *row, const struct options *options, const char *rate)
{
    bool apart = row->scheduler->sharing == SHARING_APART;
    size_t count = apart ? (size_t)row->workers : 1;
    char workers[sizeof "-2147483648"];
    (void)snprintf(workers, sizeof workers, "%d", apart ? 1 : row->workers);
    const char *const argv[] = {row->runner,
                                row->scheduler->variant,
                                workload_text(row->workload, "name"),
                                options->size,
                                workers,
                                rate,
                                NULL};

    struct process *processes = allocate(count, sizeof *processes);
    double totals[MEASURE_COUNT] = {0};
    for (size_t i = 0; i < count; i++)
        process_start(&processes[i], argv);
    for (size_t i = 0; i < count; i++)
        collect(row, &processes[i], options->timeout_ns, totals);
    free(processes);
    if (*row->problem)
        return;

    if (apart)
        totals[MEASURE_IDEAL_NS] = NAN;
    for (size_t i = 0; i < MEASURE_COUNT; i++) {
        if (!row->samples[i])
            row->samples[i] = allocate(options->repeat, sizeof(double));
        insert_in_order(row->samples[i], row->runs,
                        i == MEASURE_NS ? 1 / totals[i] : totals[i] / (double)count);
    }
    row->runs++;
}

/* NaN if the row has nothing to report. */
static double sample(const struct row *row, enum measure measure, size_t rank)
{
    return row->runs == 0 || *row->problem ? NAN : row->samples[measure][rank];
}

static double median(const struct row *row, enum measure measure)
{
    return (sample(row, measure, (row->runs - 1) / 2) + sample(row, measure, row->runs / 2)) / 2;
}

static double total(const struct row *row, enum measure measure)
{
    double sum = sample(row, measure, 0);
    for (size_t rank = 1; rank < row->runs; rank++)
        sum += sample(row, measure, rank);
    return sum;
}

static void put_real(json_t *summary, const char *key, double value)
{
    json_object_set_new(summary, key, isfinite(value) ? json_real(value) : json_null());
}

static void put_count(json_t *summary, const char *key, double value)
{
    json_object_set_new(summary, key, isfinite(value) ? json_integer(llround(value)) : json_null());
}

json_t *row_summary(const struct row *row, const struct row *cadge)
{
    json_t *summary = json_pack(
        "{ss ss si ss si ss ss}", "workload", workload_text(row->workload, "name"), "scheduler",
        row->scheduler->name, "workers", row->workers, "status",
        *row->problem ? row->problem : "ok", "runs", (int)row->runs, "figure",
        workload_text(row->workload, "figure"), "unit", workload_text(row->workload, "unit"));
    if (!summary)
        die("out of memory");
    double middle = median(row, MEASURE_NS);
    double best = sample(row, MEASURE_NS, 0);
    double worst = sample(row, MEASURE_NS, row->runs - 1);
    double ideal = median(row, MEASURE_IDEAL_NS);
    double answered = total(row, MEASURE_ANSWERED);
    double steals = answered + total(row, MEASURE_RESCUED);
    put_count(summary, "input", median(row, MEASURE_INPUT));
    put_real(summary, "median_ns", middle);
    put_real(summary, "spread", row->runs > 1 ? (worst - best) / middle : NAN);
    put_real(summary, "best_ns", best);
    put_real(summary, "ratio_to_cadge", cadge ? middle / median(cadge, MEASURE_NS) : NAN);
    put_real(summary, "ideal_ns", ideal > 0 ? ideal : NAN);
    put_real(summary, "cpu_ns", median(row, MEASURE_CPU_NS));
    put_count(summary, "requests", total(row, MEASURE_REQUESTS) / (double)row->runs);
    put_count(summary, "steals", steals / (double)row->runs);
    put_real(summary, "answered_share", answered / steals);
    return summary;
}

void row_free(struct row *row)
{
    for (size_t i = 0; i < MEASURE_COUNT; i++)
        free(row->samples[i]);
}
