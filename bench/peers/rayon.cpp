#define PEER "../peers/rayon.h"
#include "two_way.h"

static void start(int workers, size_t pending, void (*run)())
{
    (void)pending;
    rayon_start(workers, PEER_STACK_BYTES, run);
}

/* Tasks this small would show the cost of crossing between the languages. */
const struct version task_versions[] = {
    {"fib", [](const struct plan *plan) { return rayon_fib(plan->input); }},
    {},
};

const struct peer peer_variants[] = {
    {.variant = "default",
     .start = start,
     .join = rayon_join,
     .for_chunks = rayon_for_chunks,
     .for_each = rayon_for_each},
    {},
};
