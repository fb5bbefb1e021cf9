/* Programs for the seeded scheduler. Each draws its pool and its work from the seed, and checks
 * its own results. Those whose tasks wait for each other end only if no wake-up is lost. */
#ifndef TESTS_SEEDED_PROGRAMS_H
#define TESTS_SEEDED_PROGRAMS_H

void trees_from_one_caller(void);
void trees_from_two_callers(void);
void trees_in_the_default_pool(void);
void trees_while_resizing(void);
void trees_across_two_pools(void);
void trees_while_the_system_refuses(void);
void brief_calls_from_new_threads(void);
void pools_that_live_briefly(void);
void syncs_that_race_with_thieves(void);
void joins_that_watch_their_thread(void);
void siblings_in_two_rounding_modes(void);
void meetings_across_two_pools(void);
void meetings_of_every_worker(void);
void meetings_of_siblings(void);
void meetings_below_joins(void);

/* Runs one small random tree in the current pool. */
void run_a_tree(void *unused);

#endif
