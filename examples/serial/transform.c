#include "transform.h"

#include "memory.h"

#include <string.h>

struct transform transform_create(int side, int threads)
{
    /* Only the first call does anything. */
    if (!fftw_init_threads())
        errx(EXIT_FAILURE, "FFTW cannot use threads");
    size_t count = (size_t)side * (size_t)side;
    struct transform transform = {.in = obtained(fftw_alloc_complex(count)),
                                  .out = obtained(fftw_alloc_complex(count)),
                                  .kept = obtained(fftw_alloc_complex(count)),
                                  .bytes = count * sizeof(fftw_complex)};
    /* A plan that is estimated, and not measured, is the same whoever will run its loops. */
    fftw_plan_with_nthreads(threads);
    transform.plan =
        fftw_plan_dft_2d(side, side, transform.in, transform.out, FFTW_FORWARD, FFTW_ESTIMATE);
    if (!transform.plan)
        errx(EXIT_FAILURE, "FFTW has no plan for a side of %d", side);
    for (size_t i = 0; i < count; i++) {
        transform.in[i][0] = drand48();
        transform.in[i][1] = drand48();
    }
    return transform;
}

void transform_free(struct transform *transform)
{
    fftw_destroy_plan(transform->plan);
    fftw_free(transform->in);
    fftw_free(transform->out);
    fftw_free(transform->kept);
}

void transform_keep(struct transform *transform)
{
    memcpy(transform->kept, transform->out, transform->bytes);
    memset(transform->out, 0, transform->bytes);
}

bool transform_matches(const struct transform *transform)
{
    return memcmp(transform->kept, transform->out, transform->bytes) == 0;
}
