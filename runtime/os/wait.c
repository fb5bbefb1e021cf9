#include "os/wait.h"

#include "os/clock.h"

#include <errno.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A running thread answers well within this, and a yield costs about a tenth of it. */
#define YIELD_AFTER_NS (4 * MICROSECOND)

/* A yield does nothing for a thread of lower priority, so a long spin must really sleep. */
#define NAP_AFTER_NS (250 * MICROSECOND)

/* A nap adds a quarter to the wait so far, but never more than this. */
#define LONGEST_NAP_NS (2 * MILLISECOND)

static void futex(_Atomic uint32_t *word, int operation, uint32_t value,
                  const struct timespec *timeout)
{
    int saved = errno;
    (void)syscall(SYS_futex, word, operation, value, timeout, NULL, 0);
    errno = saved;
}

void cadge_futex_wait(_Atomic uint32_t *word, uint32_t value, uint64_t ns)
{
    struct timespec timeout = {(time_t)(ns / SECOND), (long)(ns % SECOND)};
    futex(word, FUTEX_WAIT_PRIVATE, value, ns == FOREVER ? NULL : &timeout);
}

void cadge_futex_wake(_Atomic uint32_t *word)
{
    futex(word, FUTEX_WAKE_PRIVATE, 1, NULL);
}

void cadge_nap(uint64_t ns)
{
    _Atomic uint32_t nobody_wakes = 0;
    cadge_futex_wait(&nobody_wakes, 0, ns);
}

void cadge_spin(uint64_t ns)
{
    if (ns >= NAP_AFTER_NS) {
        cadge_nap(ns / 4 < LONGEST_NAP_NS ? ns / 4 : LONGEST_NAP_NS);
    } else if (ns >= YIELD_AFTER_NS) {
        (void)sched_yield();
    } else {
#if defined(__x86_64__)
        __builtin_ia32_pause();
#elif defined(__aarch64__)
        __asm__ volatile("isb");
#endif
    }
}
