/* Runs FFTW's parallel loops on cadge. After fftw_init_threads, call:
 *
 *     fftw_threads_set_callback(fftw_loop_on_cadge, NULL);
 *
 * FFTW then starts no thread. It cuts each loop into about as many jobs as fftw_plan_with_nthreads
 * asked for. Jobs never wait for each other, and one may start a loop of its own. */
#ifndef EXAMPLES_FFTW_LOOP_H
#define EXAMPLES_FFTW_LOOP_H

#include <cadge.h>

struct fftw_jobs {
    void *(*work)(char *job);
    char *first;
    size_t size;
};

static inline void run_fftw_job(size_t index, void *arg)
{
    const struct fftw_jobs *jobs = arg;
    jobs->work(jobs->first + index * jobs->size);
}

static inline void fftw_loop_on_cadge(void *(*work)(char *job), char *first, size_t size, int count,
                                      void *unused)
{
    (void)unused;
    cadge_for_each(0, (size_t)count, run_fftw_job, &(struct fftw_jobs){work, first, size});
}

#endif
