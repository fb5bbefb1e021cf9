/* The module that drives FFTW. Both kinds of threads run the same plan. */
#include "../../examples/fftw_loop.h"
#include "../../examples/serial/memory.h"
#include "../../examples/serial/transform.h"
#include "client.h"

static bool timed_on_own_threads;

static void use_own_threads(bool own)
{
    fftw_threads_set_callback(own ? NULL : fftw_loop_on_cadge, NULL);
}

static void *create(uint32_t side, int workers, bool own_threads)
{
    struct transform *transform = obtained(malloc(sizeof *transform));
    *transform = transform_create((int)side, workers);
    timed_on_own_threads = own_threads;
    use_own_threads(own_threads);
    return transform;
}

static void run(void *job)
{
    fftw_execute(((struct transform *)job)->plan);
}

static bool check(void *job)
{
    transform_keep(job);
    use_own_threads(!timed_on_own_threads);
    run(job);
    return transform_matches(job);
}

const struct client transformer = {create, run, check};
