#include "options.h"

#include "../runner/basics.h"
#include "pool/parse.h"

#include <cadge/pool.h>
#include <getopt.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_REPEAT = 3, MOST_REPEATS = 10000 };
#define DEFAULT_TIMEOUT_NS (60 * SECOND)
#define LONGEST_TIMEOUT_NS (SECOND * 3600 * 24)

static const char usage[] =
    "Usage: cadge-bench compare [OPTION...] [WORKLOAD...]\n"
    "Times workloads on cadge and on other schedulers, side by side.\n"
    "A WORKLOAD is a name from --list, or its first parts: medium, medium/pairs.\n"
    "\n"
    "  --schedulers A,B   which to run (default: all that were built, but cadge-apart)\n"
    "  --workers 1,2      worker counts (default: 1 and the number of CPUs)\n"
    "  --repeat N         runs of each contender (default: 3)\n"
    "  --timeout T        the limit on one run, such as 500ms, 30s or 5min (default: 60s)\n"
    "  --size S           small (the default) or large\n"
    "  --format F         table (the default), csv or json\n"
    "  --neighbour        keep a busy process running beside the contenders\n"
    "  --one-cpu          confine everything to one CPU\n"
    "  --list             name the workloads and the schedulers\n"
    "  --help             show this\n"
    "\n"
    "CADGE_* settings in the environment reach the runs, but --workers sets CADGE_WORKERS.\n"
    "Exits with 1 if a run failed, was wrong or timed out, and with 2 on bad usage.\n";

char *options_next_item(char **list)
{
    return strtok_r(*list, ",; \t\r\n", list);
}

static size_t choose(const char *option, const char *text, const char *const *names, size_t count)
{
    uint64_t chosen;
    for (size_t i = 0; i < count; i++)
        if (cadge_parse_word(cadge_parse_trim(text), (const struct word[]){{names[i], i}, {0}},
                             &chosen))
            return chosen;
    (void)fprintf(stderr, "cadge-bench: %s cannot be '%s'. Choose from:", option, text);
    for (size_t i = 0; i < count; i++)
        (void)fprintf(stderr, " %s", names[i]);
    (void)fputc('\n', stderr);
    exit(2);
}

static int parse_count(const char *option, const char *text, int most)
{
    uint64_t number;
    if (!cadge_parse_count(cadge_parse_trim(text), &number) || number < 1 ||
        number > (uint64_t)most)
        die("%s takes a whole number from 1 to %d, not '%s'", option, most, text);
    return (int)number;
}

/* A bare number is seconds, as it is to timeout(1). */
static uint64_t parse_timeout(const char *text)
{
    uint64_t ns = 0;
    uint64_t seconds;
    if (cadge_parse_count(cadge_parse_trim(text), &seconds) && seconds <= UINT64_MAX / SECOND)
        ns = seconds * SECOND;
    else
        cadge_parse_time(cadge_parse_trim(text), &ns);
    if (ns < MILLISECOND || ns > LONGEST_TIMEOUT_NS)
        die("--timeout takes a time from 1ms to 24h, such as 500ms, 30s or 5min, not '%s'", text);
    return ns;
}

static void add_schedulers(struct options *options, char *list)
{
    const char *names[SCHEDULER_COUNT];
    for (size_t i = 0; i < SCHEDULER_COUNT; i++)
        names[i] = schedulers[i].name;
    const char *item = options_next_item(&list);
    do
        options->named[choose("--schedulers", item ? item : "", names, SCHEDULER_COUNT)] = true;
    while ((item = options_next_item(&list)));
    options->any_named = true;
}

static void add_worker_count(struct options *options, int workers)
{
    for (size_t i = 0; i < options->worker_counts; i++)
        if (options->workers[i] == workers)
            return;
    if (options->worker_counts == MOST_WORKER_COUNTS)
        die("--workers takes at most %d counts", MOST_WORKER_COUNTS);
    options->workers[options->worker_counts++] = workers;
}

static void add_worker_counts(struct options *options, char *list)
{
    const char *item = options_next_item(&list);
    do
        add_worker_count(options, parse_count("--workers", item ? item : "", CADGE_MAX_WORKERS));
    while ((item = options_next_item(&list)));
}

static void apply(struct options *options, int key, char *value)
{
    static const char *const formats[] = {"table", "csv", "json"};
    static const char *const sizes[] = {"small", "large"};
    switch (key) {
    case 's':
        add_schedulers(options, value);
        break;
    case 'w':
        add_worker_counts(options, value);
        break;
    case 'r':
        options->repeat = (size_t)parse_count("--repeat", value, MOST_REPEATS);
        break;
    case 't':
        options->timeout_ns = parse_timeout(value);
        break;
    case 'f':
        options->format = (enum format)choose("--format", value, formats, COUNT_OF(formats));
        break;
    case 'z':
        options->size = sizes[choose("--size", value, sizes, COUNT_OF(sizes))];
        break;
    case 'n':
        options->neighbour = true;
        break;
    case 'o':
        options->one_cpu = true;
        break;
    case 'l':
        options->list = true;
        break;
    case 'h':
        (void)fputs(usage, stdout);
        exit(0);
    default:
        die("see cadge-bench --help");
    }
}

struct options options_parse(int argc, char **argv)
{
    static const struct option known[] = {
        {"schedulers", required_argument, NULL, 's'},
        {"workers", required_argument, NULL, 'w'},
        {"repeat", required_argument, NULL, 'r'},
        {"timeout", required_argument, NULL, 't'},
        {"format", required_argument, NULL, 'f'},
        {"size", required_argument, NULL, 'z'},
        {"neighbour", no_argument, NULL, 'n'},
        {"neighbor", no_argument, NULL, 'n'},
        {"one-cpu", no_argument, NULL, 'o'},
        {"list", no_argument, NULL, 'l'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    struct options options = {
        .repeat = DEFAULT_REPEAT, .timeout_ns = DEFAULT_TIMEOUT_NS, .size = "small"};
    for (int key; (key = getopt_long(argc, argv, "h", known, NULL)) != -1;)
        apply(&options, key, optarg);

    static const char *const commands[] = {"compare"};
    if (optind >= argc)
        die("needs a command, such as compare. See cadge-bench --help");
    choose("the command", argv[optind], commands, COUNT_OF(commands));
    options.workloads = argv + optind + 1;

    if (options.worker_counts == 0) {
        cpu_set_t cpus;
        add_worker_count(&options, 1);
        if (sched_getaffinity(0, sizeof cpus, &cpus) == 0)
            add_worker_count(&options, CPU_COUNT(&cpus));
    }
    return options;
}
