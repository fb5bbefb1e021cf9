/* A plug-in that forks while it is loaded, while it is used and while it is unloaded. */
#include <cadge.h>
#include <sched.h>
#include <stdatomic.h>

int plugin_meetings(void);

static int meetings;

static void meet(void *arg)
{
    atomic_int *arrivals = arg;
    for (++*arrivals; *arrivals < 2;)
        sched_yield();
}

__attribute__((constructor, destructor)) static void meet_a_worker(void)
{
    atomic_int arrivals = 0;
    cadge_join(meet, &arrivals, meet, &arrivals);
    meetings++;
}

int plugin_meetings(void)
{
    meet_a_worker();
    return meetings;
}
