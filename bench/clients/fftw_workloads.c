#include "client.h"

#define MODULE "$ORIGIN/run-fftw.so"

/* Odd, so that an even number of workers has to share the last input. */
enum { NESTED_INPUTS = 15 };

static void prepare_one(struct plan *plan)
{
    prepare_client(plan, MODULE, "transformer", 1);
}

static void prepare_many(struct plan *plan)
{
    prepare_client(plan, MODULE, "transformer", NESTED_INPUTS);
}

const struct workload fftw_workloads[] = {
    CLIENT_WORKLOAD("fftw/short", "FFTW on input by input numbers", 64, 128, prepare_one),
    CLIENT_WORKLOAD("fftw/long", "the same on more", 512, 2048, prepare_one),
    CLIENT_WORKLOAD("fftw/nested", "the same inside a cadge loop", 128, 512, prepare_many),
    {0},
};
