/* What loop bodies cost when a worker last ran them. Private to that worker. */
#ifndef CADGE_OBSERVE_COST_H
#define CADGE_OBSERVE_COST_H

#include "os/hash.h"

#include <stddef.h>
#include <stdint.h>

/* What a call of a body costs, however few indices it has. */
struct fixed_cost {
    uint64_t ns;
    uint64_t bound_ns; /* The briefest call of late, or 0. */
};

struct body_cost {
    uintptr_t key;
    size_t count; /* The last timed loop had this many indices, */
    uint64_t ns;  /* took this long, */
    size_t grain; /* and ended with chunks of this size. */
    struct fixed_cost fixed;
    size_t brief; /* A loop of up to this many indices is too short to be worth timing, */
    int untimed;  /* this many more times. */
};

/* The loops of a program's inner phase, at well under a page. */
enum { COST_SET_BITS = 4, COST_WAYS = 2 };

struct cost_table {
    struct body_cost sets[1 << COST_SET_BITS][COST_WAYS];
};

static inline struct body_cost *cost_set(struct cost_table *table, uintptr_t key)
{
    return table->sets[hash_bits(key, COST_SET_BITS)];
}

/* The entry of a body, or NULL. */
static inline struct body_cost *cost_find(struct cost_table *table, uintptr_t key)
{
    struct body_cost *set = cost_set(table, key);
    if (set[0].key == key)
        return &set[0];
    return set[1].key == key ? &set[1] : NULL;
}

/* A new body evicts the older of the two that share its place. */
static inline void cost_record(struct cost_table *table, const struct body_cost *cost)
{
    struct body_cost *entry = cost_find(table, cost->key);
    if (!entry) {
        entry = cost_set(table, cost->key);
        entry[1] = entry[0];
    }
    *entry = *cost;
}

#endif
