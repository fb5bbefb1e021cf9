#include "activities.h"

#include "stress/tree.h"
#include "support/deadline.h"
#include "support/pools.h"
#include "support/process.h"
#include "support/random.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    /* Indexed by delivery, and CADGE_DELIVERY_DEFAULT stands for the default pool. */
    STANDING_POOLS = CADGE_DELIVERY_RESCUE + 1,
    /* The largest pool has this many more workers than there are CPUs. */
    SURPLUS_WORKERS = 6,
    MOST_VISITORS = 3,
    MOST_NESTED_POOLS = 3,
    /* Several times what an idle deque keeps, so that it grows and is trimmed. */
    BURST_SPAWNS = 2000,
};

/* How long a worker sleeps before its thread exits, as cadge(7) says. */
#define RETIREMENT_NS SECOND

/* Written before any activity starts. */
static cadge_pool *standing[STANDING_POOLS];
static int most_workers;

/* Written by every activity. Relaxed, so that it orders nothing for ThreadSanitizer. */
static _Atomic uint64_t nodes;

/* ---- Work. Each argument points to a seed, which is only read. ---- */

static void run_tree(void *seed)
{
    uint64_t state = *(const uint64_t *)seed;
    /* From 3 nodes, where entering and leaving dominate, to a few thousand. */
    uint32_t size = 3U << random_below(&state, 11);
    struct tree *tree = tree_create(state, size, TREE_MIXED);
    REQUIRE(tree_runs_right(tree));
    tree_destroy(tree);
    atomic_fetch_add_explicit(&nodes, size, memory_order_relaxed);
}

static CADGE_TASK(uint64_t, draw, uint64_t, seed)
{
    return random_next(&seed);
}

static CADGE_VOID_TASK(burst, uint64_t, seed)
{
    for (uint64_t i = 0; i < BURST_SPAWNS; i++)
        CADGE_SPAWN(draw, seed + i);
    for (uint64_t i = BURST_SPAWNS; i-- > 0;)
        REQUIRE(CADGE_SYNC(draw) == CADGE_CALL(draw, seed + i));
}

static void run_burst(void *seed)
{
    CADGE_RUN(burst, *(const uint64_t *)seed);
}

static void work_in(cadge_pool *pool, uint64_t *state)
{
    uint64_t seed = random_next(state);
    cadge_pool_run(pool, random_below(state, 32) ? run_tree : run_burst, &seed);
}

/* ---- Pools ---- */

static cadge_pool *any_standing_pool(uint64_t *state)
{
    return standing[random_below(state, STANDING_POOLS)];
}

static int any_size(uint64_t *state)
{
    return 1 + (int)random_below(state, (uint32_t)most_workers);
}

/* From a nanosecond to a quarter of a millisecond. */
static uint64_t any_interval(uint64_t *state)
{
    return UINT64_C(1) << random_below(state, 19);
}

struct passing_pool {
    cadge_pool *pool;
    atomic_int threads; /* Written by the hooks: starts less stops. */
};

static void count_start(int id, void *threads)
{
    (void)id;
    atomic_fetch_add_explicit((atomic_int *)threads, 1, memory_order_relaxed);
}

static void count_stop(int id, void *threads)
{
    (void)id;
    atomic_fetch_sub_explicit((atomic_int *)threads, 1, memory_order_relaxed);
}

static void open_passing_pool(struct passing_pool *passing, uint64_t *state)
{
    cadge_pool_options options = {.worker_limit = most_workers, .hook_arg = &passing->threads};
    options.workers = any_size(state);
    options.delivery = (cadge_delivery)(CADGE_DELIVERY_POLL + random_below(state, 3));
    options.binding = random_below(state, 16) ? CADGE_BIND_NONE : CADGE_BIND_CPU;
    options.poll_interval_ns = any_interval(state);
    options.rescue_after_ns = any_interval(state);
    if (random_below(state, 2)) {
        options.on_start = count_start;
        options.on_stop = count_stop;
    }
    atomic_init(&passing->threads, 0);
    REQUIRE(cadge_pool_create(&passing->pool, &options, sizeof options) == 0);
}

static void close_passing_pool(struct passing_pool *passing)
{
    cadge_pool_destroy(passing->pool);
    REQUIRE(passing->threads == 0);
}

/* ---- Calls from one pool into another ---- */

struct crossing {
    uint64_t seed;
    int depth;
    cadge_pool *home;  /* Where it began, to which it may come back. */
    atomic_int visits; /* Written by each branch. */
};

static void cross(void *arg);

static void cross_branch(size_t index, void *arg)
{
    struct crossing *outer = arg;
    uint64_t state = outer->seed + index;
    cadge_pool *here = cadge_pool_current();
    cadge_pool *there = random_below(&state, 4) ? any_standing_pool(&state) : outer->home;
    if (outer->depth < MOST_NESTED_POOLS && random_below(&state, 2))
        cadge_pool_run(there, cross, &(struct crossing){state, outer->depth + 1, outer->home, 0});
    else
        work_in(there, &state);
    REQUIRE(cadge_pool_current() == here);
    atomic_fetch_add_explicit(&outer->visits, 1, memory_order_relaxed);
}

static void cross(void *arg)
{
    enum { BRANCHES = 3 };
    struct crossing *crossing = arg;
    cadge_for_each(0, BRANCHES, cross_branch, crossing);
    REQUIRE(crossing->visits == BRANCHES);
}

static void cross_from(cadge_pool *pool, uint64_t *state)
{
    cadge_pool_run(pool, cross, &(struct crossing){random_next(state), 1, pool, 0});
}

/* ---- The activities ---- */

static void call(uint64_t seed, uint64_t round_end)
{
    (void)round_end;
    work_in(any_standing_pool(&seed), &seed);
    /* Around the time for which a worker searches, so that calls meet workers falling asleep. */
    if (random_below(&seed, 2))
        nap_ns(any_interval(&seed));
}

static void visit(void *seed)
{
    uint64_t state = *(const uint64_t *)seed;
    /* Outside any pool, the thread keeps a record of the default one until it exits. */
    if (random_below(&state, 2))
        run_tree(&state);
    else
        work_in(any_standing_pool(&state), &state);
}

static void call_from_new_threads(uint64_t seed, uint64_t round_end)
{
    (void)round_end;
    pthread_t threads[MOST_VISITORS];
    uint64_t seeds[MOST_VISITORS];
    uint32_t count = 1 + random_below(&seed, MOST_VISITORS);
    for (uint32_t i = 0; i < count; i++) {
        seeds[i] = random_next(&seed);
        threads[i] = start_thread(visit, &seeds[i]);
    }
    for (uint32_t i = 0; i < count; i++)
        join_thread(threads[i]);
}

static void call_across_pools(uint64_t seed, uint64_t round_end)
{
    (void)round_end;
    cross_from(any_standing_pool(&seed), &seed);
}

static void resize(uint64_t seed, uint64_t round_end)
{
    (void)round_end;
    cadge_pool *pool = any_standing_pool(&seed);
    REQUIRE(cadge_pool_resize(pool, any_size(&seed)) == 0);
    REQUIRE(cadge_pool_set_poll_interval(pool, any_interval(&seed)) == 0);
    nap_ns(64 * any_interval(&seed));
}

static void churn(uint64_t seed, uint64_t round_end)
{
    (void)round_end;
    struct passing_pool passing;
    open_passing_pool(&passing, &seed);
    for (uint32_t calls = random_below(&seed, 4); calls > 0; calls--) {
        if (random_below(&seed, 8))
            work_in(passing.pool, &seed);
        else
            cross_from(passing.pool, &seed);
        if (random_below(&seed, 2))
            REQUIRE(cadge_pool_resize(passing.pool, any_size(&seed)) == 0);
    }
    close_passing_pool(&passing);
}

/* Comes back to an idle pool just as its threads retire, to use it or to destroy it. */
static void doze(uint64_t seed, uint64_t round_end)
{
    struct passing_pool passing;
    open_passing_pool(&passing, &seed);
    cross_from(passing.pool, &seed);
    uint64_t now = now_ns();
    uint64_t waking = now + RETIREMENT_NS + 8 * any_interval(&seed);
    if (now < round_end)
        nap_ns((waking < round_end ? waking : round_end) - now);
    if (random_below(&seed, 2))
        work_in(passing.pool, &seed);
    close_passing_pool(&passing);
}

static void fork_and_verify(void *seed)
{
    uint64_t state = *(const uint64_t *)seed;
    pid_t child = fork();
    REQUIRE(child >= 0);
    if (child == 0) {
        run_tree(&state);
        for (int i = 0; i < STANDING_POOLS; i++)
            work_in(standing[i], &state);
        churn(state, 0);
        _exit(0);
    }
    int status = 0;
    REQUIRE(TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child);
    if (WIFSIGNALED(status))
        (void)fprintf(stderr, "a child died of signal %d\n", WTERMSIG(status));
    REQUIRE(status == 0);
}

static void fork_a_child(uint64_t seed, uint64_t round_end)
{
    (void)round_end;
    if (random_below(&seed, 2))
        fork_and_verify(&seed);
    else
        cadge_pool_run(any_standing_pool(&seed), fork_and_verify, &seed);
    /* A fork slows every other thread, through the pages that it shares. */
    nap_ns(20 * MILLISECOND);
}

const struct activity activities[] = {
    {"calls", call, false},
    {"calls", call, false},
    {"calls from new threads", call_from_new_threads, false},
    {"calls across pools", call_across_pools, false},
    {"resizes", resize, false},
    {"passing pools", churn, false},
    {"passing pools", churn, false},
    {"dozes", doze, false},
    {"forks", fork_a_child, true},
};
const int activity_count = COUNT_OF(activities);

void standing_pools_create(void)
{
    cpu_set_t cpus = thread_affinity();
    most_workers = CPU_COUNT(&cpus) + SURPLUS_WORKERS;
    use_default_pool(most_workers, CADGE_DELIVERY_DEFAULT);
    standing[CADGE_DELIVERY_DEFAULT] = cadge_pool_default();
    for (int i = CADGE_DELIVERY_POLL; i < STANDING_POOLS; i++)
        standing[i] = create_pool(
            (cadge_pool_options){.workers = most_workers, .delivery = (cadge_delivery)i});
}

void standing_pools_destroy(void)
{
    for (int i = CADGE_DELIVERY_POLL; i < STANDING_POOLS; i++) {
        cadge_pool_destroy(standing[i]);
        standing[i] = NULL;
    }
}

uint64_t standing_pools_least_stolen(void)
{
    uint64_t least = UINT64_MAX;
    for (int i = 0; i < STANDING_POOLS; i++) {
        uint64_t stolen = stats_of(standing[i]).stolen;
        least = stolen < least ? stolen : least;
    }
    return least;
}

uint64_t nodes_checked(void)
{
    return nodes;
}
