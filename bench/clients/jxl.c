/* The module that drives libjxl. Its own runners serve one call at a time, so each job has one,
 * whose threads start before the timing does. */
#include "../../examples/jxl_runner.h"
#include "../../examples/serial/memory.h"
#include "../../examples/serial/picture.h"
#include "client.h"

#include <jxl/resizable_parallel_runner.h>

struct job {
    uint32_t side; /* Zero if the input is a file to decode. */
    int workers;
    struct runner runner;
    struct bytes input, output;
};

static struct runner start_runner(int workers, bool own_threads)
{
    if (!own_threads)
        return (struct runner){jxl_run_on_cadge, NULL};
    /* The faster of libjxl's two runners, since its caller works too. */
    void *state = obtained(JxlResizableParallelRunnerCreate(NULL));
    JxlResizableParallelRunnerSetThreads(state, (size_t)workers);
    return (struct runner){JxlResizableParallelRunner, state};
}

static struct bytes convert(const struct job *job, struct runner runner)
{
    return job->side ? picture_encode(job->input, job->side, runner)
                     : picture_decode(job->input, runner);
}

static void *create_encoding(uint32_t side, int workers, bool own_threads)
{
    struct job *job = obtained(malloc(sizeof *job));
    *job = (struct job){.side = side,
                        .workers = workers,
                        .runner = start_runner(workers, own_threads),
                        .input = picture_create(side)};
    return job;
}

static void *create_decoding(uint32_t side, int workers, bool own_threads)
{
    struct job *job = create_encoding(side, workers, own_threads);
    /* Serially: cadge's pool must not start before the runner has set its size. */
    struct bytes file = convert(job, (struct runner){NULL, NULL});
    free(job->input.data);
    job->input = file;
    job->side = 0;
    return job;
}

static void run(void *arg)
{
    struct job *job = arg;
    free(job->output.data);
    job->output = convert(job, job->runner);
}

static bool check(void *arg)
{
    const struct job *job = arg;
    bool was_on_cadge = job->runner.run == jxl_run_on_cadge;
    struct bytes output = convert(job, start_runner(job->workers, was_on_cadge));
    bool same = bytes_equal(output, job->output);
    free(output.data);
    return same;
}

const struct client encoder = {create_encoding, run, check};
const struct client decoder = {create_decoding, run, check};
