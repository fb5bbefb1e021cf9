/* Setting up pools, and putting work on chosen workers. */
#ifndef TESTS_SUPPORT_POOLS_H
#define TESTS_SUPPORT_POOLS_H

#include "suite.h"

#include <cadge.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Add a test once for each delivery, which it finds in _i. */
#define ADD_FOR_EACH_DELIVERY(tcase, test) \
    tcase_add_loop_test(tcase, test, CADGE_DELIVERY_POLL, CADGE_DELIVERY_RESCUE + 1)
#define ADD_FOR_SIGNAL_AND_RESCUE(tcase, test) \
    tcase_add_loop_test(tcase, test, CADGE_DELIVERY_SIGNAL, CADGE_DELIVERY_RESCUE + 1)

/* Under the poll delivery, these two also make every wait on a latch a safe point. */
void use_default_pool(int workers, int delivery);
cadge_pool *create_pool(cadge_pool_options options);

/* The totals of the current pool, or of the given one. */
cadge_stats current_stats(void);
cadge_stats stats_of(cadge_pool *pool);

void do_nothing(void *unused);

/* Runs some thousands of tasks and a loop, and requires the right results. */
void compute(void *unused);

/* Returns once another worker of the current pool has called fn. */
void run_on_thief(cadge_fn *fn, void *arg);

/* Calls fn once on each worker of the current pool, by having as many tasks wait for each other. */
void run_on_every_worker(cadge_fn *fn, void *arg);

/* Spawns more tasks than can be handed off in advance, then waits for thieves to run them all. So,
 * unless latches poll, it returns only if a signal or a rescue has reached this thread. */
void be_robbed_while_deaf(void);

/* Requires that every worker of the current pool can run at the same time. */
void gather_workers(void *unused);

#ifdef __cplusplus
}
#endif

#endif
