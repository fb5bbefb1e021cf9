/* One job runs by itself. Several run in a cadge loop, whichever threads the library is on. */
#include "client.h"

#include "../peers/peer.h"
#include "../runner/basics.h"

#include <cadge.h>
#include <dlfcn.h>

struct batch {
    const struct client *client;
    void *jobs[];
};

/* A runner's variant that has no loop to lend leaves the library to its own threads. */
static bool uses_own_threads(void)
{
    return !peer->for_each;
}

static const struct client *load(const char *module, const char *name)
{
    void *handle = dlopen(module, RTLD_NOW);
    const struct client *client = handle ? dlsym(handle, name) : NULL;
    if (!client)
        die("%s", dlerror());
    return client;
}

void prepare_client(struct plan *plan, const char *module, const char *name, size_t jobs)
{
    struct batch *batch = allocate(1, sizeof *batch + jobs * sizeof *batch->jobs);
    batch->client = load(module, name);
    for (size_t i = 0; i < jobs; i++)
        batch->jobs[i] =
            batch->client->create((uint32_t)plan->input, plan->workers, uses_own_threads());
    plan->units = jobs;
    plan->data = batch;
}

static void run_job(size_t index, void *arg)
{
    const struct batch *batch = arg;
    batch->client->run(batch->jobs[index]);
}

uint64_t client_pass(const struct plan *plan)
{
    if (plan->units == 1)
        run_job(0, plan->data);
    else
        cadge_for_each(0, plan->units, run_job, plan->data);
    return 0;
}

bool check_client(const struct plan *plan, uint64_t passes)
{
    (void)passes;
    const struct batch *batch = plan->data;
    for (size_t i = 0; i < plan->units; i++)
        if (!batch->client->check(batch->jobs[i]))
            return false;
    return true;
}
