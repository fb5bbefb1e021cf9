#include "lace.h"
#include "peer.h"

/* Lace's default. It clears its deques when it starts, so a larger one is only made at need. */
enum { DEQUE_TASKS = 100000 };

static void start(int workers, size_t pending, void (*run)(void))
{
    lace_set_stacksize(PEER_STACK_BYTES);
    lace_start((unsigned)workers, DEQUE_TASKS + pending);
    run();
}

VOID_TASK_2(call, peer_fn *, fn, void *, arg)
{
    fn(arg);
}

VOID_TASK_4(call_both, peer_fn *, left, void *, left_arg, peer_fn *, right, void *, right_arg)
{
    SPAWN(call, right, right_arg);
    left(left_arg);
    SYNC(call);
}

static void join(peer_fn *left, void *left_arg, peer_fn *right, void *right_arg)
{
    RUN(call_both, left, left_arg, right, right_arg);
}

const struct peer peer_variants[] = {
    {.variant = "default", .start = start, .join = join},
    {0},
};
