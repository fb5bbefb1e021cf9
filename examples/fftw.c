/* A library's loops on cadge's workers: FFTW, through the callback in fftw_loop.h. It gives the
 * same bits as on its own threads, also inside a cadge loop, where both levels share the workers.
 */
#include "fftw_loop.h"
#include "serial/transform.h"

#include <cadge.h>

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

enum { INPUTS = 12, SIDE = 128 };

static struct transform transforms[INPUTS];

static void execute(size_t input, void *unused)
{
    (void)unused;
    fftw_execute(transforms[input].plan);
}

static void check_against_last_time(const char *how)
{
    for (size_t i = 0; i < INPUTS; i++) {
        if (!transform_matches(&transforms[i]))
            errx(EXIT_FAILURE, "transform %zu differs when it runs %s", i, how);
        transform_keep(&transforms[i]);
    }
}

int main(void)
{
    for (size_t i = 0; i < INPUTS; i++) {
        transforms[i] = transform_create(SIDE, cadge_worker_count());
        execute(i, NULL); /* On FFTW's own threads. */
        transform_keep(&transforms[i]);
    }

    fftw_threads_set_callback(fftw_loop_on_cadge, NULL);

    for (size_t i = 0; i < INPUTS; i++)
        execute(i, NULL);
    check_against_last_time("on cadge");

    cadge_for_each(0, INPUTS, execute, NULL);
    check_against_last_time("inside a cadge loop");

    printf("%d transforms have the same bits on cadge as on FFTW's threads\n", INPUTS);
    for (size_t i = 0; i < INPUTS; i++)
        transform_free(&transforms[i]);
    fftw_cleanup_threads();
    return EXIT_SUCCESS;
}
