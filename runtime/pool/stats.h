/* A pool's counters, summed over its records. */
#ifndef CADGE_POOL_STATS_H
#define CADGE_POOL_STATS_H

#include <cadge/pool.h>

/* Writes the report that the pool's settings ask for, if any, for a pool of that size. */
void cadge_stats_report(cadge_pool *pool, int workers);

#endif
