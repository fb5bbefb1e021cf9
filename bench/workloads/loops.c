/* Loops with no grain. This file is compiled once, so every scheduler calls the same bodies. */
#include "../peers/peer.h"
#include "../runner/basics.h"
#include "leaf.h"
#include "workload.h"

enum { HEAVY_RUN = 40 };

/* ---- saxpy ---- */

/* Spelled out, because gcc does not vectorise a loop of unknown length at -O2. */
typedef float lanes __attribute__((vector_size(16), aligned(4), may_alias));
enum { LANES = sizeof(lanes) / sizeof(float) };

struct saxpy {
    float a, *x, *y;
};

static SAME_CODE void saxpy_body(size_t begin, size_t end, void *arg)
{
    const struct saxpy data = *(const struct saxpy *)arg;
    size_t i = begin;
    for (; i + LANES <= end; i += LANES)
        *(lanes *)&data.y[i] += data.a * *(const lanes *)&data.x[i];
    for (; i < end; i++)
        data.y[i] += data.a * data.x[i];
}

static void prepare_saxpy(struct plan *plan)
{
    struct saxpy *data = allocate(1, sizeof *data);
    data->a = 2;
    data->x = allocate(plan->input, sizeof *data->x);
    data->y = allocate(plan->input, sizeof *data->y);
    /* Powers of two keep the sums exact for 16 million passes. */
    for (size_t i = 0; i < plan->input; i++)
        data->x[i] = (float)(1U << i % 7);
    plan->data = data;
}

static uint64_t saxpy_pass(const struct plan *plan)
{
    peer->for_chunks(0, plan->input, saxpy_body, plan->data);
    return 0;
}

static bool check_saxpy(const struct plan *plan, uint64_t passes)
{
    const struct saxpy *data = plan->data;
    for (size_t i = 0; i < plan->input; i++)
        if (data->y[i] != (float)passes * data->a * data->x[i])
            return false;
    return true;
}

/* ---- Iterations of uneven cost ---- */

struct uneven {
    uint64_t setup_rounds;
    uint32_t *rounds;
    uint32_t *visits;
};

static void visit(const struct uneven *data, size_t index)
{
    data->visits[index] += (uint32_t)(leaf(1, data->rounds[index]) & 1);
}

static SAME_CODE void uneven_body(size_t begin, size_t end, void *arg)
{
    const struct uneven *data = arg;
    leaf(1, data->setup_rounds);
    for (size_t i = begin; i < end; i++)
        visit(data, i);
}

static SAME_CODE void uneven_index(size_t index, void *arg)
{
    visit(arg, index);
}

static struct uneven *prepare_uneven(struct plan *plan,
                                     uint64_t (*cost_ns)(const struct plan *plan, size_t index))
{
    struct uneven *data = allocate(1, sizeof *data);
    data->rounds = allocate(plan->input, sizeof *data->rounds);
    data->visits = allocate(plan->input, sizeof *data->visits);
    for (size_t i = 0; i < plan->input; i++) {
        uint64_t cost = cost_ns(plan, i);
        data->rounds[i] = (uint32_t)leaf_rounds(cost);
        plan->work_ns += cost;
        if (cost > plan->span_ns)
            plan->span_ns = cost;
    }
    plan->data = data;
    return data;
}

static uint64_t triangle_cost(const struct plan *plan, size_t index)
{
    return index * plan->leaf_ns;
}

static uint64_t tail_cost(const struct plan *plan, size_t index)
{
    return index < plan->input / 100 * 99 ? plan->leaf_ns : 1000 * plan->leaf_ns;
}

static uint64_t heavy_run_cost(const struct plan *plan, size_t index)
{
    size_t first = plan->input / 3;
    return index >= first && index < first + HEAVY_RUN ? plan->leaf_ns : 0;
}

static uint64_t even_cost(const struct plan *plan, size_t index)
{
    (void)index;
    return plan->leaf_ns;
}

static void prepare_triangle(struct plan *plan)
{
    prepare_uneven(plan, triangle_cost);
}

static void prepare_tail(struct plan *plan)
{
    prepare_uneven(plan, tail_cost);
}

static void prepare_heavy_run(struct plan *plan)
{
    prepare_uneven(plan, heavy_run_cost);
}

static void prepare_setup(struct plan *plan)
{
    prepare_uneven(plan, even_cost)->setup_rounds = leaf_rounds(10 * MICROSECOND);
}

static uint64_t chunks_pass(const struct plan *plan)
{
    peer->for_chunks(0, plan->input, uneven_body, plan->data);
    return 0;
}

static uint64_t each_pass(const struct plan *plan)
{
    peer->for_each(0, plan->input, uneven_index, plan->data);
    return 0;
}

static bool check_visits(const struct plan *plan, uint64_t passes)
{
    const struct uneven *data = plan->data;
    for (size_t i = 0; i < plan->input; i++)
        if (data->visits[i] != passes)
            return false;
    return true;
}

#define LOOP(title, text, small, large, ...)                                             \
    {                                                                                    \
        .name = "loops/" title, .about = (text), .unit = "loop", .needs = FEATURE_LOOPS, \
        .input = {small, large}, __VA_ARGS__                                             \
    }
#define SAXPY(count)                                                                           \
    LOOP("saxpy-" #count, "y += a * x, on input floats", (uint64_t)(count), (uint64_t)(count), \
         .prepare = prepare_saxpy, .pass = saxpy_pass, .check = check_saxpy)
#define UNEVEN(title, text, small, large, nanoseconds, planner, passer)             \
    LOOP(title, text, small, large, .leaf_ns = (nanoseconds), .prepare = (planner), \
         .pass = (passer), .check = check_visits)

const struct workload loop_workloads[] = {
    SAXPY(1e3),
    SAXPY(1e5),
    SAXPY(1e7),
    UNEVEN("triangle", "iteration i takes 10 i ns", 2000, 10000, 10, prepare_triangle, chunks_pass),
    UNEVEN("tail", "iterations of 20 ns, but of 20 us in the last 1%", 100000, 2000000, 20,
           prepare_tail, chunks_pass),
    UNEVEN("heavy-run", "40 adjacent iterations of 1 ms among empty ones, index by index", 100000,
           1000000, MILLISECOND, prepare_heavy_run, each_pass),
    UNEVEN("setup", "iterations of 20 ns, after 10 us for each call of the body", 100000, 2000000,
           20, prepare_setup, chunks_pass),
    {0},
};
