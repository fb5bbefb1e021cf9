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
    /* In integers, since some tests watch the floating-point flags. */
    const char *multiplier = getenv("CK_TIMEOUT_MULTIPLIER");
    uint64_t factor = multiplier ? strtoull(multiplier, NULL, 10) : 1;
    return now_ns() + PATIENCE_NS * (factor ? factor : 1);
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
