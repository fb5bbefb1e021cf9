/* A spawn at every call and no cutoff, so that nearly all the time is the scheduler's. */
#include "fork.h"
#include "workload.h"

DEFINE_TASK(fib, int, n)
{
    if (n < 2)
        return (uint64_t)n;
    return BOTH(fib, (n - 2), fib, (n - 1));
}

static void prepare_fib(struct plan *plan)
{
    uint64_t next = 1;
    for (uint64_t n = 0; n < plan->input; n++) {
        uint64_t sum = plan->answer + next;
        plan->answer = next;
        next = sum;
    }
}

static void prepare_fib_spawns(struct plan *plan)
{
    struct plan next = {.input = plan->input + 1};
    prepare_fib(&next);
    prepare_fib(plan);
    plan->units = next.answer - 1;
}

static uint64_t fib_pass(const struct plan *plan)
{
    return RUN_TASK(fib, (int)plan->input);
}

const struct workload fib_workloads[] = {
    {.name = "fib",
     .about = "fib(input), with a spawn at every call",
     .unit = "spawn",
     .input = {35, 42},
     .reduced_input = {25, 32},
     .prepare = prepare_fib_spawns,
     .algorithm = "fib",
     .pass = fib_pass},
    {.name = "tiny",
     .about = "many outside calls of fib(input)",
     .unit = "call",
     .input = {14, 14},
     .prepare = prepare_fib,
     .algorithm = "fib",
     .pass = fib_pass},
    {.name = "startup",
     .about = "from the start of a process to the result of fib(input)",
     .unit = "start",
     .figure = FIGURE_STARTUP,
     .input = {10, 10},
     .prepare = prepare_fib,
     .algorithm = "fib",
     .pass = fib_pass},
    {0},
};
