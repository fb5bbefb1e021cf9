/* Counts the ways to place N queens, with a spawn for each legal square. */
#include "fork.h"
#include "workload.h"

/* Each argument has a bit for each square of this row: whether its column is still empty, and
 * whether a queen attacks it along either diagonal. */
DEFINE_TASK(queens, uint32_t, empty, uint32_t, rising, uint32_t, falling)
{
    if (!empty)
        return 1;
    uint32_t legal = empty & ~(rising | falling);
    if (!legal)
        return 0;
    GROUP(16);
    uint64_t spawns = 0;
    for (; legal; legal &= legal - 1, spawns++) {
        uint32_t square = legal & -legal;
        SPAWN_TASK(queens, empty ^ square, (rising | square) << 1, (falling | square) >> 1);
    }
    return SYNC_TASKS(queens, spawns);
}

static void prepare_queens(struct plan *plan)
{
    plan->answer = plan->input == 12 ? 14200 : 365596;
}

static uint64_t queens_pass(const struct plan *plan)
{
    return RUN_TASK(queens, (UINT32_C(1) << plan->input) - 1, 0, 0);
}

const struct workload queens_workloads[] = {
    {.name = "queens",
     .about = "input queens, with a spawn for each legal square",
     .unit = "run",
     .input = {12, 14},
     .prepare = prepare_queens,
     .pass = queens_pass},
    {0},
};
