/* A cheap clock for the scheduler's decisions. No result depends on it. */
#ifndef CADGE_OS_CLOCK_H
#define CADGE_OS_CLOCK_H

#include <stdatomic.h>
#include <stdint.h>
#include <time.h>

#define MICROSECOND UINT64_C(1000)
#define MILLISECOND UINT64_C(1000000)
#define SECOND UINT64_C(1000000000)

/* A day: longer than any wait that can be set. */
#define LONG_AGO (86400 * SECOND)

static inline uint64_t clock_monotonic(void)
{
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

/* Call this before the first clock_now(). It takes a few microseconds, once. */
void cadge_clock_calibrate(void);

#ifdef __x86_64__
/* Nanoseconds a tick, times 2^32. Written once, by cadge_clock_calibrate(). */
extern __attribute__((visibility("hidden"))) _Atomic uint64_t cadge_clock_scale;

/* Nanoseconds, within about 1%. The time-stamp counter costs a third of clock_gettime(). */
static inline uint64_t clock_now(void)
{
    uint64_t scale = atomic_load_explicit(&cadge_clock_scale, memory_order_relaxed);
    return (uint64_t)(__extension__((unsigned __int128)__builtin_ia32_rdtsc() * scale) >> 32);
}
#else
static inline uint64_t clock_now(void)
{
    return clock_monotonic();
}
#endif

/* Never negative, though two CPUs' clocks may disagree a little. */
static inline uint64_t clock_between(uint64_t earlier, uint64_t later)
{
    return later > earlier ? later - earlier : 0;
}

/* Resuming a machine can reset the counter. A reading that is now well in the future is from before
 * that, so it counts as long ago, and no wait lasts until the clock has caught up. */
static inline uint64_t clock_since(uint64_t earlier)
{
    uint64_t now = clock_now();
    return earlier > now + MILLISECOND ? LONG_AGO : clock_between(earlier, now);
}

#endif
