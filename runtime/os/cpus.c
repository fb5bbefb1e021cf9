#include "os/cpus.h"

#include "os/cgroup.h"

#include <stdatomic.h>
#include <stdint.h>
#include <time.h>

/* Reading the quota costs more than the rest of creating a pool, and it seldom changes. */
enum { QUOTA_LIFETIME_MS = 1000 };

/* The cache is one word, so that there is no lock for a fork to leave held: the quota in the low
 * bits, and above them the time in ms at which it expires. */
enum { QUOTA_BITS = 16, QUOTA_MAX = (1U << QUOTA_BITS) - 1 };

/* Written by whoever finds it expired. It publishes nothing else, so every access is relaxed. */
static _Atomic uint64_t quota_cache;

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

static int recent_quota(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    uint64_t now_ms = (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;

    uint64_t cache = atomic_load_explicit(&quota_cache, memory_order_relaxed);
    if (now_ms < cache >> QUOTA_BITS)
        return (int)(cache & QUOTA_MAX);

    int quota = smaller(cadge_cgroup_cpu_quota("/"), QUOTA_MAX);
    cache = (now_ms + QUOTA_LIFETIME_MS) << QUOTA_BITS | (uint64_t)quota;
    atomic_store_explicit(&quota_cache, cache, memory_order_relaxed);
    return quota;
}

void cadge_cpus_mask(pid_t thread, struct cpu_mask *mask)
{
    /* A refused call writes nothing. */
    CPU_ZERO_S(sizeof mask->sets, mask->sets);
    sched_getaffinity(thread, sizeof mask->sets, mask->sets);
}

int cadge_cpus_usable(const struct cpu_mask *mask)
{
    int cpus = cpu_mask_count(mask);
    return cpus <= 1 ? 1 : smaller(cpus, recent_quota());
}
