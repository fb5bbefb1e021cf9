#include "latch.h"

#include "deadline.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

void latch_arrive(struct latch *latch)
{
    atomic_fetch_add(&latch->arrivals, 1);
    syscall(SYS_futex, &latch->arrivals, FUTEX_WAKE_PRIVATE, INT_MAX);
}

int latch_arrivals(struct latch *latch)
{
    return atomic_load(&latch->arrivals);
}

void latch_wait_at(struct latch *latch, int count, const char *file, int line)
{
    int saved_errno = errno;
    uint64_t due = deadline_from_now();
    for (int seen; (seen = latch_arrivals(latch)) < count;) {
        if (now_ns() > due)
            require_failed(file, line, "the latch opens in time");
        struct timespec slice = {.tv_sec = 1};
        syscall(SYS_futex, &latch->arrivals, FUTEX_WAIT_PRIVATE, seen, &slice);
    }
    errno = saved_errno;
}
