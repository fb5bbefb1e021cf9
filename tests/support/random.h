/* A seeded generator (SplitMix64), so that a failure replays from its seed. */
#ifndef TESTS_SUPPORT_RANDOM_H
#define TESTS_SUPPORT_RANDOM_H

#include <stdint.h>

/* Any value of *state is a good seed. */
static inline uint64_t random_next(uint64_t *state)
{
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ (bits >> 30U)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27U)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31U);
}

/* A number in [0, bound). */
static inline uint32_t random_below(uint64_t *state, uint32_t bound)
{
    return (uint32_t)(((random_next(state) >> 32U) * bound) >> 32U);
}

#endif
