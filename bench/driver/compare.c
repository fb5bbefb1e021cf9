/* cadge-bench compare: chooses the rows, runs them in interleaved rounds, and reports them. */
#include "../runner/basics.h"
#include "report.h"
#include "row.h"

#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A list or a calibration takes milliseconds, and is not subject to --timeout. */
#define QUERY_TIMEOUT_NS (30 * SECOND)

struct contender {
    char *runner;      /* NULL if it was not built. */
    json_t *workloads; /* Those that it can run, or NULL if it takes no part. */
};

static struct contender contenders[SCHEDULER_COUNT];

static json_t *query(size_t index, const char *question)
{
    const struct scheduler *scheduler = &schedulers[index];
    if (!contenders[index].runner) {
        warnx("%s is missing: it is built only if configure finds %s", scheduler->name,
              scheduler->needs);
        return NULL;
    }
    struct process process;
    process_start(&process, (const char *const[]){contenders[index].runner, scheduler->variant,
                                                  question, NULL});
    json_t *answer = process_finish(&process, QUERY_TIMEOUT_NS);
    if (!answer)
        warnx("%s: %s", contenders[index].runner, process.problem);
    return answer;
}

/* Returns false if a scheduler that was named or built cannot take part. */
static bool enlist_contenders(const struct options *options)
{
    bool complete = true;
    for (size_t i = 0; i < SCHEDULER_COUNT; i++) {
        struct contender *contender = &contenders[i];
        /* A runner that is missing is named once, and not for each of its variants. */
        bool by_default = schedulers[i].sharing != SHARING_APART &&
                          (contender->runner || strcmp(schedulers[i].variant, "default") == 0);
        if (options->any_named ? !options->named[i] : !by_default)
            continue;
        contender->workloads = query(i, "list");
        if (!contender->workloads && (options->named[i] || contender->runner))
            complete = false;
    }
    return complete;
}

/* Whether name is prefix, or goes on from it with a new part. */
static bool has_prefix(const char *name, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncasecmp(name, prefix, length) == 0 &&
           (strchr("/-", name[length]) || prefix[length - 1] == '/');
}

static const json_t *find_workload(const json_t *workloads, const char *name)
{
    for (size_t i = 0; i < json_array_size(workloads); i++)
        if (strcmp(workload_text(json_array_get(workloads, i), "name"), name) == 0)
            return json_array_get(workloads, i);
    return NULL;
}

static void select_by_prefix(json_t *selected, const json_t *catalog, const char *prefix)
{
    bool known = false;
    for (size_t i = 0; i < json_array_size(catalog); i++) {
        const char *name = workload_text(json_array_get(catalog, i), "name");
        if (!has_prefix(name, prefix))
            continue;
        known = true;
        if (!find_workload(selected, name))
            json_array_append(selected, json_array_get(catalog, i));
    }
    if (known)
        return;
    (void)fprintf(stderr, "cadge-bench: there is no workload '%s'. There are:", prefix);
    for (size_t i = 0; i < json_array_size(catalog); i++)
        (void)fprintf(stderr, " %s", workload_text(json_array_get(catalog, i), "name"));
    (void)fputc('\n', stderr);
    exit(2);
}

static json_t *select_workloads(json_t *catalog, char **arguments)
{
    if (!*arguments)
        return json_incref(catalog);
    json_t *selected = json_array();
    for (; *arguments; arguments++) {
        char *list = *arguments;
        for (const char *prefix; (prefix = options_next_item(&list));)
            select_by_prefix(selected, catalog, prefix);
    }
    if (json_array_size(selected) == 0)
        die("a workload's name cannot be empty. See cadge-bench compare --list");
    return selected;
}

static void list(const json_t *workloads)
{
    printf("Workloads:\n");
    for (size_t i = 0; i < json_array_size(workloads); i++) {
        const json_t *workload = json_array_get(workloads, i);
        printf("  %-28s %s\n", workload_text(workload, "name"), workload_text(workload, "about"));
    }
    printf("Schedulers:\n");
    for (size_t i = 0; i < SCHEDULER_COUNT; i++)
        if (contenders[i].runner)
            printf("  %s\n", schedulers[i].name);
        else
            printf("  %-20s missing: needs %s\n", schedulers[i].name, schedulers[i].needs);
}

static size_t make_rows(struct row *rows, const json_t *workload, const struct options *options)
{
    bool timed = strcmp(workload_text(workload, "figure"), "time") == 0;
    size_t count = 0;
    for (size_t w = 0; w < options->worker_counts; w++)
        for (size_t i = 0; i < SCHEDULER_COUNT; i++) {
            enum sharing sharing = schedulers[i].sharing;
            if (!find_workload(contenders[i].workloads, workload_text(workload, "name")) ||
                (sharing == SHARING_NONE && w > 0) || (sharing == SHARING_APART && !timed))
                continue;
            rows[count++] =
                (struct row){.workload = workload,
                             .scheduler = &schedulers[i],
                             .runner = contenders[i].runner,
                             .workers = sharing == SHARING_NONE ? 1 : options->workers[w]};
        }
    return count;
}

/* cadge's row with the same workers. Serial code is set against cadge's first row. */
static const struct row *find_cadge(const struct row *rows, size_t count, const struct row *row)
{
    for (size_t i = 0; i < count; i++)
        if (rows[i].scheduler == &schedulers[SCHEDULER_CADGE] &&
            (rows[i].workers == row->workers || row->scheduler->sharing == SHARING_NONE))
            return &rows[i];
    return NULL;
}

/* Returns false if any run went wrong. */
static bool compare(const json_t *workload, const struct options *options, const char *rate)
{
    struct row *rows = allocate(options->worker_counts * SCHEDULER_COUNT, sizeof *rows);
    size_t count = make_rows(rows, workload, options);
    if (count == 0 && *options->workloads)
        warnx("none of these schedulers runs %s", workload_text(workload, "name"));

    /* Rounds are interleaved, so that a change in the machine's speed falls on all rows alike. */
    for (size_t round = 0; round < options->repeat; round++)
        for (size_t i = 0; i < count; i++)
            if (!*rows[i].problem)
                row_run(&rows[i], options, rate);

    bool sound = true;
    json_t *summaries = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(summaries, row_summary(&rows[i], find_cadge(rows, count, &rows[i])));
        sound = sound && !*rows[i].problem;
    }
    report_workload(options->format, summaries);
    json_decref(summaries);
    for (size_t i = 0; i < count; i++)
        row_free(&rows[i]);
    free(rows);
    return sound;
}

static bool compare_all(const json_t *workloads, const struct options *options)
{
    bool sound = enlist_contenders(options);
    json_t *calibration = query(SCHEDULER_SERIAL, "calibrate");
    char *rate = json_dumps(json_object_get(calibration, "rate"), JSON_ENCODE_ANY);
    json_decref(calibration);
    if (!rate)
        die("cannot calibrate the leaves");

    if (options->one_cpu)
        process_keep_to_one_cpu();
    pid_t neighbour = options->neighbour ? process_start_neighbour() : 0;
    for (size_t i = 0; i < json_array_size(workloads); i++)
        sound = compare(json_array_get(workloads, i), options, rate) && sound;
    if (neighbour)
        process_stop(neighbour);
    report_end(options->format);
    free(rate);
    return sound;
}

int main(int argc, char **argv)
{
    struct options options = options_parse(argc, argv);
    /* A parent that ignores this signal would otherwise hide how the runners ended. */
    (void)signal(SIGCHLD, SIG_DFL);
    for (size_t i = 0; i < SCHEDULER_COUNT; i++)
        contenders[i].runner = scheduler_find_runner(&schedulers[i]);

    /* cadge runs every workload, so its list is the catalog. */
    json_t *catalog = query(SCHEDULER_CADGE, "list");
    if (!catalog)
        die("cannot list the workloads. The runners belong in %s", PKGLIBEXECDIR);
    json_t *workloads = select_workloads(catalog, options.workloads);
    bool sound = true;
    if (options.list)
        list(workloads);
    else
        sound = compare_all(workloads, &options);
    json_decref(workloads);
    json_decref(catalog);
    return sound ? 0 : 1;
}
