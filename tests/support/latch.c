#include "latch.h"

#include "deadline.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* A wait that polls sleeps this long for each thread that has arrived, so that a thousand of them
 * leave some CPU for the rest. */
#define POLL_SLICE_NS (20 * MICROSECOND)

/* Any other wakes only to look at its deadline. */
#define LONGEST_SLICE_NS (100 * MILLISECOND)

static void (*_Atomic poll_function)(void);

void latch_poll_with(void (*poll)(void))
{
    poll_function = poll;
}

/* Waking all at each arrival of a large meeting would take time with the square of its size. */
static void arrive_and_wake_at(struct latch *latch, int count)
{
    if (__atomic_add_fetch(&latch->arrivals, 1, __ATOMIC_SEQ_CST) >= count)
        syscall(SYS_futex, &latch->arrivals, FUTEX_WAKE_PRIVATE, INT_MAX);
}

void latch_arrive(struct latch *latch)
{
    arrive_and_wake_at(latch, 1);
}

int latch_arrivals(const struct latch *latch)
{
    return __atomic_load_n(&latch->arrivals, __ATOMIC_SEQ_CST);
}

void latch_wait_at(struct latch *latch, int count, const char *file, int line)
{
    uint64_t due = deadline_from_now();
    void (*poll)(void) = poll_function;
    for (int seen; (seen = latch_arrivals(latch)) < count;) {
        if (now_ns() > due)
            require_failed(file, line, "the latch opens in time");
        if (poll)
            poll();
        uint64_t slice = POLL_SLICE_NS * (uint64_t)(seen + 1);
        if (!poll || slice > LONGEST_SLICE_NS)
            slice = LONGEST_SLICE_NS;
        int saved_errno = errno;
        syscall(SYS_futex, &latch->arrivals, FUTEX_WAIT_PRIVATE, seen,
                &(struct timespec){.tv_nsec = (long)slice});
        errno = saved_errno;
    }
}

void latch_meet_at(struct latch *latch, int count, const char *file, int line)
{
    arrive_and_wake_at(latch, count);
    latch_wait_at(latch, count, file, line);
}
