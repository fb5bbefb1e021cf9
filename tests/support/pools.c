#include "pools.h"

#include "latch.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

struct errand {
    struct latch started;
    int runners;
    cadge_fn *fn;
    void *arg;
};

void use_default_pool(int workers, int delivery)
{
    static const char *const names[] = {[CADGE_DELIVERY_DEFAULT] = "",
                                        [CADGE_DELIVERY_POLL] = "poll",
                                        [CADGE_DELIVERY_SIGNAL] = "signal",
                                        [CADGE_DELIVERY_RESCUE] = "rescue"};
    char count[16];
    (void)snprintf(count, sizeof count, "%d", workers);
    REQUIRE(setenv("CADGE_WORKERS", count, 1) == 0);
    REQUIRE(setenv("CADGE_DELIVERY", names[delivery], 1) == 0);
    if (delivery == CADGE_DELIVERY_POLL)
        latch_poll_with(cadge_poll);
}

cadge_pool *create_pool(cadge_pool_options options)
{
    cadge_pool *pool = NULL;
    REQUIRE(cadge_pool_create(&pool, &options, sizeof options) == 0);
    if (options.delivery == CADGE_DELIVERY_POLL)
        latch_poll_with(cadge_poll);
    return pool;
}

cadge_stats stats_of(cadge_pool *pool)
{
    cadge_stats stats;
    REQUIRE(cadge_stats_read(pool, CADGE_ALL_WORKERS, &stats, sizeof stats) == 0);
    return stats;
}

cadge_stats current_stats(void)
{
    return stats_of(cadge_pool_current());
}

void do_nothing(void *unused)
{
    (void)unused;
}

static CADGE_TASK(long, fib, int, n)
{
    if (n < 2)
        return n;
    CADGE_SPAWN(fib, n - 1);
    long other = CADGE_CALL(fib, n - 2);
    return CADGE_SYNC(fib) + other;
}

static void add_fib(size_t index, void *sum)
{
    atomic_fetch_add((atomic_long *)sum, CADGE_RUN(fib, (int)index));
}

void compute(void *unused)
{
    (void)unused;
    atomic_long sum = 0;
    cadge_for_each(0, 18, add_fib, &sum);
    REQUIRE(sum == 4180);
    REQUIRE(CADGE_RUN(fib, 20) == 6765);
}

static void await_thief(void *arg)
{
    struct errand *errand = arg;
    LATCH_WAIT(&errand->started, 1);
}

static void run_errand(void *arg)
{
    struct errand *errand = arg;
    LATCH_MEET(&errand->started, errand->runners);
    errand->fn(errand->arg);
}

void run_on_thief(cadge_fn *fn, void *arg)
{
    struct errand errand = {.runners = 1, .fn = fn, .arg = arg};
    cadge_join(await_thief, &errand, run_errand, &errand);
}

static CADGE_VOID_TASK(fan_out, struct errand *, errand, int, count)
{
    if (count == 1) {
        run_errand(errand);
        return;
    }
    CADGE_SPAWN(fan_out, errand, count / 2);
    CADGE_CALL(fan_out, errand, count - count / 2);
    CADGE_SYNC(fan_out);
}

void run_on_every_worker(cadge_fn *fn, void *arg)
{
    struct errand errand = {.runners = cadge_worker_count(), .fn = fn, .arg = arg};
    CADGE_RUN(fan_out, &errand, errand.runners);
}

void gather_workers(void *unused)
{
    run_on_every_worker(do_nothing, unused);
}

/* Holds its thief until the owner has passed its last safe point. */
static CADGE_VOID_TASK(loot, struct latch *, deaf, struct latch *, done)
{
    LATCH_WAIT(deaf, 1);
    latch_arrive(done);
}

static CADGE_VOID_TASK(offer_loot)
{
    /* A batch is at most half of what is pending, so each thief and the outbox leave some. */
    enum { TASKS = 200 };
    struct latch deaf = {0};
    struct latch done = {0};
    for (int i = 0; i < TASKS; i++)
        CADGE_SPAWN(loot, &deaf, &done);
    latch_arrive(&deaf);
    LATCH_WAIT(&done, TASKS);
    for (int i = 0; i < TASKS; i++)
        CADGE_SYNC(loot);
}

void be_robbed_while_deaf(void)
{
    CADGE_RUN(offer_loot);
}
