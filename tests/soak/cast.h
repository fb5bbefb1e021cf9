/* A long-lived thread for each activity, run in rounds and watched by the main thread. */
#ifndef TESTS_SOAK_CAST_H
#define TESTS_SOAK_CAST_H

#include <stdbool.h>
#include <stdint.h>

struct cast;

/* The threads wait for the first round. */
struct cast *cast_create(uint64_t seed, bool may_fork);
void cast_destroy(struct cast *cast);

/* Has each thread repeat its step for that long, and at least once, and returns when all are
 * waiting again. If a step misses its deadline, names it and aborts, to leave a core. */
void cast_play_round(struct cast *cast, uint64_t nanoseconds);

/* Prints how many steps each activity has taken. */
void cast_print_steps(const struct cast *cast);

#endif
