/* Leaves that never poll. Each does a fixed amount of arithmetic and reads no clock, so one that
 * loses its CPU takes longer. */
#ifndef BENCH_LEAF_H
#define BENCH_LEAF_H

#include <stdint.h>

/* Multiplies seed by an odd constant, rounds times over. So an odd seed gives an odd result, and
 * the results for many seeds add up to the result for their sum. */
uint64_t leaf(uint64_t seed, uint64_t rounds);

/* Measures how many rounds take a millisecond. */
uint64_t leaf_calibrate(void);

/* The driver gives every contender the same rate, so that all do the same work. */
void leaf_set_rate(uint64_t rounds_per_ms);
uint64_t leaf_rounds(uint64_t nanoseconds);

#endif
