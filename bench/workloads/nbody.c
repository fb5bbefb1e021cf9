/* The forces of examples/nbody.c, on any scheduler: by its own loop, and by tasks, since not every
 * scheduler has loops. The tree is built once, and that is not timed. */
#include "../../examples/serial/cluster.h"
#include "../peers/peer.h"
#include "../runner/basics.h"
#include "fork.h"
#include "workload.h"

enum {
    /* The stars in a leaf task: tens of microseconds, which hides any scheduler's spawn. */
    LEAF_STARS = 8,
    /* The stars that are checked by direct summation after a pass, which takes much less time. */
    CHECKED_STARS = 32
};

static void accelerate_stars(size_t begin, size_t end, void *cluster)
{
    for (size_t star = begin; star < end; star++)
        cluster_accelerate((struct cluster *)cluster, star);
}

DEFINE_TASK(halve_stars, size_t, begin, size_t, end, void *, cluster)
{
    if (end - begin <= LEAF_STARS) {
        accelerate_stars(begin, end, cluster);
        return end - begin;
    }
    size_t middle = begin + (end - begin) / 2;
    return BOTH(halve_stars, (begin, middle, cluster), halve_stars, (middle, end, cluster));
}

static void prepare_nbody(struct plan *plan)
{
    struct cluster *cluster = (struct cluster *)allocate(1, sizeof *cluster);
    *cluster = cluster_create(plan->input);
    plan->answer = plan->input;
    plan->data = cluster;
}

static void before_nbody(const struct plan *plan)
{
    cluster_forget((struct cluster *)plan->data);
}

static uint64_t nbody_loop_pass(const struct plan *plan)
{
    peer->for_chunks(0, plan->input, accelerate_stars, plan->data);
    return plan->input;
}

static uint64_t nbody_task_pass(const struct plan *plan)
{
    return RUN_TASK(halve_stars, 0, plan->input, plan->data);
}

static bool after_nbody(const struct plan *plan)
{
    const struct cluster *cluster = (const struct cluster *)plan->data;
    return cluster_error(cluster, cluster->count / CHECKED_STARS) < CLUSTER_TOLERANCE;
}

#define NBODY(how, feature, its_pass)                                                          \
    {                                                                                          \
        .name = "nbody/" how, .about = "Barnes-Hut forces on input stars, by " how,            \
        .unit = "step", .needs = (feature), .input = {2000, 100000}, .prepare = prepare_nbody, \
        .pass = (its_pass), .before_pass = before_nbody, .after_pass = after_nbody             \
    }

const struct workload nbody_workloads[] = {
    NBODY("loop", FEATURE_LOOPS, nbody_loop_pass),
    NBODY("tasks", FEATURE_TASKS, nbody_task_pass),
    {0},
};
