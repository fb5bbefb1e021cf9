/* What it costs to get into a scheduler with nothing to do there. */
#include "../peers/peer.h"
#include "../runner/basics.h"
#include "workload.h"

static SAME_CODE void count_call(void *calls)
{
    ++*(uint64_t *)calls;
}

static void prepare_joins(struct plan *plan)
{
    plan->answer = 2 * plan->input;
    plan->units = plan->input;
}

static uint64_t join_pass(const struct plan *plan)
{
    uint64_t left = 0;
    uint64_t right = 0;
    void (*join)(peer_fn *, void *, peer_fn *, void *) = peer->join;
    for (uint64_t i = 0; i < plan->input; i++)
        join(count_call, &left, count_call, &right);
    return left + right;
}

struct pool_job {
    const struct plan *plan;
    uint64_t answer;
};

static void join_in_pool(void *arg)
{
    struct pool_job *job = arg;
    job->answer = join_pass(job->plan);
}

static uint64_t pool_pass(const struct plan *plan)
{
    struct pool_job job = {.plan = plan};
    peer->in_new_pool(join_in_pool, &job);
    return job.answer;
}

const struct workload entry_workloads[] = {
    {.name = "join",
     .about = "an empty join from outside",
     .unit = "join",
     .input = {100, 100},
     .prepare = prepare_joins,
     .pass = join_pass},
    {.name = "pool",
     .about = "create a pool, join once in it, and destroy it",
     .unit = "pool",
     .needs = FEATURE_POOLS,
     .input = {1, 1},
     .prepare = prepare_joins,
     .pass = pool_pass},
    {0},
};
