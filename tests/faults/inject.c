#include "inject.h"

#include "seeded/wrap.h"

#include <errno.h>
#include <hwloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Written before there are other threads. */
static struct fault fault;

/* Written by any thread. They publish nothing but themselves. */
static atomic_bool injecting;
static atomic_int calls;
static atomic_uint failed_kinds;
static atomic_long blocks, mappings, threads;

void inject_begin(struct fault wanted)
{
    fault = wanted;
    blocks = mappings = threads = 0;
    injecting = true;
}

void inject_end(void)
{
    injecting = false;
}

bool inject_has_failed(enum fault_kind kinds)
{
    return failed_kinds & kinds;
}

struct holdings inject_holdings(void)
{
    return (struct holdings){blocks, mappings, threads};
}

static bool fails(enum fault_kind kind)
{
    if (!injecting || !(fault.kinds & kind))
        return false;
    int call = ++calls;
    if (fault.lasting ? call < fault.nth : call != fault.nth)
        return false;
    failed_kinds |= kind;
    errno = ENOMEM;
    return true;
}

/* ---- Blocks ---- */

static void *held(void *block)
{
    blocks += block != NULL;
    return block;
}

WRAP(void *, malloc)(size_t bytes)
{
    return fails(FAULT_ALLOCATION) ? NULL : held(__real_malloc(bytes));
}

WRAP(void *, calloc)(size_t count, size_t size)
{
    return fails(FAULT_ALLOCATION) ? NULL : held(__real_calloc(count, size));
}

WRAP(void *, aligned_alloc)(size_t alignment, size_t bytes)
{
    return fails(FAULT_ALLOCATION) ? NULL : held(__real_aligned_alloc(alignment, bytes));
}

WRAP(char *, strdup)(const char *string)
{
    return fails(FAULT_ALLOCATION) ? NULL : held(__real_strdup(string));
}

WRAP(void, free)(void *block)
{
    blocks -= block != NULL;
    __real_free(block);
}

/* ---- hwloc ---- */

WRAP(int, hwloc_topology_init)(hwloc_topology_t *tree)
{
    int error = fails(FAULT_ALLOCATION) ? -1 : __real_hwloc_topology_init(tree);
    blocks += error == 0;
    return error;
}

WRAP(int, hwloc_topology_load)(hwloc_topology_t tree)
{
    return fails(FAULT_ALLOCATION) ? -1 : __real_hwloc_topology_load(tree);
}

WRAP(int, hwloc_topology_restrict)
(hwloc_topology_t tree, hwloc_const_bitmap_t cpus, unsigned long flags)
{
    return fails(FAULT_ALLOCATION) ? -1 : __real_hwloc_topology_restrict(tree, cpus, flags);
}

WRAP(void, hwloc_topology_destroy)(hwloc_topology_t tree)
{
    blocks--;
    __real_hwloc_topology_destroy(tree);
}

WRAP(hwloc_bitmap_t, hwloc_bitmap_alloc)(void)
{
    return fails(FAULT_ALLOCATION) ? NULL : held(__real_hwloc_bitmap_alloc());
}

WRAP(void, hwloc_bitmap_free)(hwloc_bitmap_t bitmap)
{
    blocks -= bitmap != NULL;
    __real_hwloc_bitmap_free(bitmap);
}

/* ---- Mappings ---- */

WRAP(void *, mmap)(void *at, size_t bytes, int protection, int flags, int file, off_t offset)
{
    void *start =
        fails(FAULT_MAPPING) ? MAP_FAILED : __real_mmap(at, bytes, protection, flags, file, offset);
    mappings += start != MAP_FAILED;
    return start;
}

WRAP(int, munmap)(void *start, size_t bytes)
{
    mappings--;
    return __real_munmap(start, bytes);
}

WRAP(int, mprotect)(void *start, size_t bytes, int protection)
{
    return fails(FAULT_PROTECTION) ? -1 : __real_mprotect(start, bytes, protection);
}

/* ---- Threads ---- */

WRAP(int, pthread_create)
(pthread_t *thread, const pthread_attr_t *attributes, void *(*main)(void *), void *arg)
{
    int error = fails(FAULT_THREAD) ? EAGAIN : __real_pthread_create(thread, attributes, main, arg);
    threads += error == 0;
    return error;
}

WRAP(int, pthread_join)(pthread_t thread, void **result)
{
    threads--;
    return __real_pthread_join(thread, result);
}

WRAP(int, pthread_detach)(pthread_t thread)
{
    threads--;
    return __real_pthread_detach(thread);
}

WRAP(int, pthread_attr_setsigmask_np)(pthread_attr_t *attributes, const sigset_t *mask)
{
    return fails(FAULT_ALLOCATION) ? ENOMEM : __real_pthread_attr_setsigmask_np(attributes, mask);
}

WRAP(int, pthread_attr_setaffinity_np)
(pthread_attr_t *attributes, size_t size, const cpu_set_t *cpus)
{
    return fails(FAULT_ALLOCATION) ? ENOMEM
                                   : __real_pthread_attr_setaffinity_np(attributes, size, cpus);
}

WRAP(int, pthread_getattr_np)(pthread_t thread, pthread_attr_t *attributes)
{
    return fails(FAULT_ALLOCATION) ? ENOMEM : __real_pthread_getattr_np(thread, attributes);
}

WRAP(int, pthread_key_create)(pthread_key_t *key, void (*destructor)(void *))
{
    return fails(FAULT_ALLOCATION) ? EAGAIN : __real_pthread_key_create(key, destructor);
}

WRAP(int, pthread_setspecific)(pthread_key_t key, const void *value)
{
    return fails(FAULT_ALLOCATION) ? ENOMEM : __real_pthread_setspecific(key, value);
}
