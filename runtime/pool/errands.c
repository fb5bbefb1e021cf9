#include "pool/errands.h"

#include "os/barrier.h"
#include "os/thread.h"
#include "steal/roster.h"

#include <sys/single_threaded.h>
#include <unistd.h>

/* A thief needs two victims at different distances before their order can matter. */
enum { FEWEST_TO_ORDER = 3 };

struct errand {
    void (*run)(void);
    atomic_bool begun; /* Set by whoever begins it. */
};

/* Written once, by the errand. It is never freed. */
static _Atomic(struct topology *) machine;

static void use_machine(cadge_pool *pool)
{
    const struct topology *topology = atomic_load(&machine);
    if (topology && !pool->team.bound)
        cadge_roster_use_topology(&pool->team, topology);
}

static void learn_machine(void)
{
    struct cpu_mask cpus;
    cadge_cpus_mask(getpid(), &cpus);
    atomic_store(&machine, cadge_topology_load(&cpus));
    cadge_pools_visit(use_machine);
}

static struct errand barrier_errand = {cadge_barrier_register, false};
static struct errand topology_errand = {learn_machine, false};

static void *errand_main(void *arg)
{
    const struct errand *errand = arg;
    pthread_detach(pthread_self());
    errand->run();
    return NULL;
}

/* Returns false if it had to be begun and there was no thread for it. */
static bool begin(struct errand *errand)
{
    static const struct thread_options defaults;
    return atomic_exchange(&errand->begun, true) ||
           cadge_thread_start(&defaults, errand_main, errand);
}

static bool needs_registration(const cadge_pool *pool)
{
    return pool->team.delivery != CADGE_DELIVERY_POLL &&
           cadge_barrier_support() == BARRIER_UNREGISTERED;
}

void cadge_errands_before_first_thread(const cadge_pool *pool)
{
    if (__libc_single_threaded && needs_registration(pool))
        cadge_barrier_register();
}

void cadge_errands_begin(cadge_pool *pool)
{
    struct team *team = &pool->team;
    if (needs_registration(pool) && !begin(&barrier_errand))
        cadge_barrier_register();
    if (!team->bound && team_count(team) >= FEWEST_TO_ORDER && team->cpus >= FEWEST_TO_ORDER)
        (void)begin(&topology_errand);
    use_machine(pool);
}

void cadge_errands_resume_child(void)
{
    atomic_store(&barrier_errand.begun, false);
    atomic_store(&topology_errand.begun, atomic_load(&machine) != NULL);
}
