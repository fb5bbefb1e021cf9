/* A Fourier transform of random numbers by FFTW, on whichever threads FFTW has been given. */
#ifndef EXAMPLES_TRANSFORM_H
#define EXAMPLES_TRANSFORM_H

#include <fftw3.h>
#include <stdbool.h>

struct transform {
    fftw_plan plan;
    fftw_complex *in, *out, *kept;
    size_t bytes; /* Of each array. */
};

/* Plans one in two dimensions, for so many threads. FFTW's planner is for one thread at a time. */
struct transform transform_create(int side, int threads);
void transform_free(struct transform *transform);

/* Sets the output aside, and clears it. */
void transform_keep(struct transform *transform);

/* Whether the output has the same bits as the one that was set aside. */
bool transform_matches(const struct transform *transform);

#endif
