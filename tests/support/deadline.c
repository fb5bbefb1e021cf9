#include "deadline.h"

#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Far beyond what any wait takes on a loaded machine. */
#define PATIENCE_NS (20 * SECOND)

uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

uint64_t deadline_from_now(void)
{
    const char *multiplier = getenv("CK_TIMEOUT_MULTIPLIER");
    double factor = multiplier && *multiplier ? strtod(multiplier, NULL) : 1;
    return now_ns() + (uint64_t)(factor * (double)PATIENCE_NS);
}

void spin_ns(uint64_t nanoseconds)
{
    for (uint64_t end = now_ns() + nanoseconds; now_ns() < end;) {
    }
}

void nap_ns(uint64_t nanoseconds)
{
    struct timespec span = {(time_t)(nanoseconds / SECOND), (long)(nanoseconds % SECOND)};
    syscall(SYS_nanosleep, &span, NULL);
}
