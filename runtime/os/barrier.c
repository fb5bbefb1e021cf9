#include "os/barrier.h"

#include <errno.h>
#include <linux/membarrier.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Written by whoever registers or is refused. It publishes nothing but itself. */
static _Atomic enum barrier_support support;

static bool membarrier(int command)
{
    int saved = errno;
    bool done = syscall(SYS_membarrier, command, 0, 0) == 0;
    /* A barrier that lacks memory may work next time. */
    if (!done && !(errno == ENOMEM && command == MEMBARRIER_CMD_PRIVATE_EXPEDITED))
        atomic_store(&support, BARRIER_REFUSED);
    errno = saved;
    return done;
}

void cadge_barrier_register(void)
{
    if (cadge_barrier_support() == BARRIER_UNREGISTERED &&
        membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED))
        atomic_store(&support, BARRIER_READY);
}

enum barrier_support cadge_barrier_support(void)
{
    return atomic_load(&support);
}

bool cadge_barrier(void)
{
    return membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED);
}
