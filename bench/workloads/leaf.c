#include "leaf.h"

#include "../runner/basics.h"

/* Each trial is short enough that some escape interruption, and together they last about 20 ms. */
enum { TRIALS = 100, TRIAL_ROUNDS = 200000 };

static uint64_t rate;
static _Thread_local uint64_t last_result;

SAME_CODE uint64_t leaf(uint64_t seed, uint64_t rounds)
{
    /* Adds a zero that waits for the last leaf. Otherwise the processor overlaps the two by tens
     * of nanoseconds, and short leaves beat the ideal. */
    uint64_t copy = last_result;
    __asm__("" : "+r"(copy));
    seed += copy - last_result;

    for (; rounds > 0; rounds--) {
        seed *= UINT64_C(0x9e3779b97f4a7c15);
        /* Stops the compiler from merging several rounds into one. */
        __asm__ volatile("" : "+r"(seed));
    }
    last_result = seed;
    return seed;
}

uint64_t leaf_calibrate(void)
{
    uint64_t best = UINT64_MAX;
    for (int trial = 0; trial < TRIALS; trial++) {
        uint64_t start = now_ns();
        leaf(1, TRIAL_ROUNDS);
        uint64_t elapsed = now_ns() - start;
        if (elapsed > 0 && elapsed < best)
            best = elapsed;
    }
    return (uint64_t)TRIAL_ROUNDS * MILLISECOND / best;
}

void leaf_set_rate(uint64_t rounds_per_ms)
{
    rate = rounds_per_ms;
}

uint64_t leaf_rounds(uint64_t nanoseconds)
{
    return (nanoseconds * rate + MILLISECOND / 2) / MILLISECOND;
}
