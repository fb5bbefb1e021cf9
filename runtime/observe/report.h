/* The report of a pool's counters, as docs/settings.md describes it. */
#ifndef CADGE_OBSERVE_REPORT_H
#define CADGE_OBSERVE_REPORT_H

#include <cadge/pool.h>
#include <cadge/stats.h>

/* Appends the report that settings->stats asks for, if any, to settings->stats_file. It goes to
 * stderr if there is no such setting, or after a warning if the file cannot be written. settings
 * has its defaults filled in, and per_worker has an entry for each id below workers. */
void cadge_report_write(const cadge_pool_options *settings, const cadge_stats *per_worker,
                        int workers);

#endif
