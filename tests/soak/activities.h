/* The things that a soak does at once. Each step checks its own results. */
#ifndef TESTS_SOAK_ACTIVITIES_H
#define TESTS_SOAK_ACTIVITIES_H

#include <stdbool.h>
#include <stdint.h>

struct activity {
    const char *name;
    /* Takes its choices from the seed. It may idle, but not beyond round_end. */
    void (*step)(uint64_t seed, uint64_t round_end);
    bool forks;
};

/* A soak gives each of these a thread. */
extern const struct activity activities[];
extern const int activity_count;

/* The pools that last for the whole soak: the default one, and one for each delivery. */
void standing_pools_create(void);
void standing_pools_destroy(void);

/* How many tasks thieves have run in the one of those where they ran fewest. */
uint64_t standing_pools_least_stolen(void);

/* How many nodes the checked trees had in all, in this process. */
uint64_t nodes_checked(void);

#endif
