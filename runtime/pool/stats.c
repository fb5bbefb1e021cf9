#include "pool/stats.h"

#include "observe/report.h"
#include "os/message.h"
#include "pool/pool.h"
#include "steal/roster.h"

#include <cadge/stats.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* No later version of the struct will be larger, so a size past this is a mistake. */
enum { MOST_STATS_BYTES = 4096 };

int cadge_stats_read(cadge_pool *pool, int worker_id, cadge_stats *stats, size_t size)
{
    if (!pool || !stats || size < sizeof *stats || size > MOST_STATS_BYTES ||
        worker_id < CADGE_ALL_WORKERS || worker_id >= pool->team.limit)
        return EINVAL;
    memset(stats, 0, size);
    FOR_EACH_WORKER (worker, &pool->team) {
        if (worker_id == CADGE_ALL_WORKERS || worker_id == worker->id)
            cadge_counters_add(stats, &worker->counters);
    }
    return 0;
}

void cadge_stats_report(cadge_pool *pool, int workers)
{
    if (pool->settings.stats == CADGE_REPORT_NONE)
        return;
    cadge_stats *by_id = calloc((size_t)pool->team.limit, sizeof *by_id);
    if (!by_id) {
        cadge_warn("there is no memory for the report of the counters");
        return;
    }
    FOR_EACH_WORKER (worker, &pool->team)
        cadge_counters_add(&by_id[worker->id], &worker->counters);
    cadge_pool_options settings = pool->settings;
    settings.workers = workers;
    settings.poll_interval_ns = team_poll_interval(&pool->team);
    cadge_report_write(&settings, by_id, pool->team.limit);
    free(by_id);
}
