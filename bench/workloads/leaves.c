/* Shapes made of leaves of a known length. The leaves of a pass have the seeds 1 to input, so one
 * that is lost or added twice changes the answer. */
#include "../runner/basics.h"
#include "fork.h"
#include "leaf.h"
#include "workload.h"

enum {
    REGION_LEAVES = 8,
    BOUNCE_CONSUMERS = 8,
    /* How many times shorter than the others is the leaf that makes the thief late. */
    LATE_RATIO = 100,
};

#define BURST_PERIOD_NS (5 * MILLISECOND)
#define IDLE_PAUSE_NS (100 * MILLISECOND)
/* Longer than any peer spins by default: LLVM's OpenMP does for 200 ms. */
#define IDLE_SETTLE_NS (250 * MILLISECOND)

DEFINE_TASK(one_leaf, uint64_t, seed, uint64_t, rounds)
{
    return leaf(seed, rounds);
}

DEFINE_TASK(flat, uint64_t, count, uint64_t, rounds)
{
    GROUP(count);
    for (uint64_t seed = 1; seed <= count; seed++)
        SPAWN_TASK(one_leaf, seed, rounds);
    return SYNC_TASKS(one_leaf, count);
}

DEFINE_TASK(bounce, uint64_t, count, uint64_t, rounds)
{
    if (count == 0)
        return 0;
    GROUP(1 + BOUNCE_CONSUMERS);
    SPAWN_TASK(bounce, count - BOUNCE_CONSUMERS, rounds);
    for (uint64_t i = 0; i < BOUNCE_CONSUMERS; i++)
        SPAWN_TASK(one_leaf, count - i, rounds);
    uint64_t consumed = SYNC_TASKS(one_leaf, BOUNCE_CONSUMERS);
    return consumed + SYNC_TASKS(bounce, 1);
}

DEFINE_TASK(chain, uint64_t, count, uint64_t, rounds)
{
    if (count == 1)
        return leaf(count, rounds);
    return BOTH(one_leaf, (count, rounds), chain, (count - 1, rounds));
}

/* Forks by halves. count is a power of two, and at least 2. */
DEFINE_TASK(region, uint64_t, first, uint64_t, count, uint64_t, rounds)
{
    uint64_t half = count / 2;
    if (half == 1)
        return BOTH(one_leaf, (first, rounds), one_leaf, (first + 1, rounds));
    return BOTH(region, (first, half, rounds), region, (first + half, half, rounds));
}

DEFINE_TASK(regions, uint64_t, count, uint64_t, width, uint64_t, rounds)
{
    uint64_t sum = 0;
    for (uint64_t first = 1; first <= count; first += width)
        sum += CALL_TASK(region, first, width, rounds);
    return sum;
}

/* The thief takes the short leaf, and comes back when the owner is deep in the first long one. */
DEFINE_TASK(late, uint64_t, rounds)
{
    return BOTH(region, (1, 2, rounds), one_leaf, (1, rounds / LATE_RATIO));
}

/* A plan for input leaves, of which at most width can run at once. */
static void prepare_leaves(struct plan *plan, uint64_t width)
{
    plan->answer = leaf(plan->input * (plan->input + 1) / 2, plan->rounds);
    plan->units = plan->input;
    plan->work_ns = plan->input * plan->leaf_ns;
    plan->span_ns = plan->work_ns / width;
}

static void prepare_wide(struct plan *plan)
{
    prepare_leaves(plan, plan->input);
    plan->pending = plan->input;
}

static void prepare_pairs(struct plan *plan)
{
    prepare_leaves(plan, 2);
}

static void prepare_regions(struct plan *plan)
{
    prepare_leaves(plan, REGION_LEAVES);
}

static void prepare_late(struct plan *plan)
{
    prepare_pairs(plan);
    plan->answer += leaf(1, plan->rounds / LATE_RATIO);
    plan->units = 1;
    plan->work_ns += plan->leaf_ns / LATE_RATIO;
}

static void prepare_bursts(struct plan *plan)
{
    plan->answer = plan->input * leaf(REGION_LEAVES * (REGION_LEAVES + 1) / 2, plan->rounds);
}

static uint64_t flat_pass(const struct plan *plan)
{
    return RUN_TASK(flat, plan->input, plan->rounds);
}

static uint64_t bounce_pass(const struct plan *plan)
{
    return RUN_TASK(bounce, plan->input, plan->rounds);
}

static uint64_t late_pass(const struct plan *plan)
{
    return RUN_TASK(late, plan->rounds);
}

static uint64_t pairs_pass(const struct plan *plan)
{
    return RUN_TASK(regions, plan->input, 2, plan->rounds);
}

static uint64_t regions_pass(const struct plan *plan)
{
    return RUN_TASK(regions, plan->input, REGION_LEAVES, plan->rounds);
}

static uint64_t chain_pass(const struct plan *plan)
{
    return RUN_TASK(chain, plan->input, plan->rounds);
}

static uint64_t bursts_pass(const struct plan *plan)
{
    uint64_t sum = 0;
    for (uint64_t burst = 0; burst < plan->input; burst++) {
        sum += RUN_TASK(region, 1, REGION_LEAVES, plan->rounds);
        sleep_ns(BURST_PERIOD_NS - now_ns() % BURST_PERIOD_NS);
    }
    return sum;
}

/* The pause itself computes nothing, so the work before it leaves its answer here. */
static uint64_t answer_before_pause;

static void work_before_pause(const struct plan *plan)
{
    answer_before_pause = regions_pass(plan);
}

static void work_and_settle(const struct plan *plan)
{
    work_before_pause(plan);
    sleep_ns(IDLE_SETTLE_NS);
}

static uint64_t pause_pass(const struct plan *plan)
{
    (void)plan;
    sleep_ns(IDLE_PAUSE_NS);
    return answer_before_pause;
}

#define LEAVES(title, text, small, large, nanoseconds, planner, passer)            \
    {                                                                              \
        .name = (title), .about = (text), .unit = "leaf", .input = {small, large}, \
        .leaf_ns = (nanoseconds), .prepare = (planner), .pass = (passer)           \
    }
#define FLAT(length, small, large, nanoseconds)                                       \
    LEAVES("flat/" length, "one task spawns input leaves", small, large, nanoseconds, \
           prepare_wide, flat_pass)
#define MEDIUM(shape, text, planner, us)                                                \
    LEAVES("medium/" #shape "-" #us "us", text, 2000, 20000, (us)*MICROSECOND, planner, \
           shape##_pass)
#define MEDIUMS(...) MEDIUM(__VA_ARGS__, 2), MEDIUM(__VA_ARGS__, 8), MEDIUM(__VA_ARGS__, 50)
#define IDLE(title, text, before)                                                       \
    {                                                                                   \
        .name = (title), .about = (text), .unit = "second", .figure = FIGURE_CPU,       \
        .input = {1000, 1000}, .leaf_ns = 50 * MICROSECOND, .prepare = prepare_regions, \
        .warm_up = (before), .pass = pause_pass                                         \
    }

const struct workload leaf_workloads[] = {
    FLAT("100ns", 100000, 1000000, 100),
    FLAT("1us", 20000, 1000000, MICROSECOND),
    FLAT("10us", 4000, 100000, 10 * MICROSECOND),
    LEAVES("bounce", "each producer spawns the next, then 8 leaves of 10 us", 4000, 80000,
           10 * MICROSECOND, prepare_wide, bounce_pass),
    {.name = "late",
     .about = "a thief arrives during a leaf of 20 ms, with one more pending",
     .unit = "run",
     .input = {2, 2},
     .leaf_ns = 20 * MILLISECOND,
     .prepare = prepare_late,
     .pass = late_pass},
    MEDIUMS(pairs, "input leaves, two at a time", prepare_pairs),
    MEDIUMS(regions, "input leaves, eight at a time", prepare_regions),
    MEDIUMS(chain, "each of input tasks spawns the rest, then runs a leaf", prepare_wide),
    {.name = "bursts",
     .about = "CPU time, with 100 us of parallel work every 5 ms",
     .unit = "second",
     .figure = FIGURE_CPU,
     .input = {20, 200},
     .leaf_ns = 100 * MICROSECOND / REGION_LEAVES,
     .prepare = prepare_bursts,
     .pass = bursts_pass},
    IDLE("idle/at-once", "CPU time in the 100 ms after work", work_before_pause),
    IDLE("idle/later", "CPU time in 100 ms, from 250 ms after work", work_and_settle),
    {0},
};
