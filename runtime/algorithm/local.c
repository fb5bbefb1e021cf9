/* cadge_local: a hash table of lists that only grow, so that it needs no lock. */
#include "algorithm/scratch.h"
#include "os/hash.h"

#include <cadge/local.h>
#include <cadge/pool.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

/* 1 KiB of buckets, which keeps lists short for a few hundred threads. */
enum { BUCKETS_LOG2 = 7, BUCKETS = 1 << BUCKETS_LOG2 };

/* A pool's threads exit when idle and start again, so their values belong to their ids. Otherwise
 * a long-lived cadge_local would grow without bound. */
struct owner {
    uintptr_t pool_or_thread;
    int id; /* 0 for an outside thread. */
};

struct entry {
    /* Fixed before the entry is published. */
    struct owner owner;
    struct entry *next;
    /* The user's, on cache lines that no lookup reads. */
    alignas(VALUE_ALIGNMENT) char value[];
};

struct cadge_local {
    /* Any thread pushes its own entry. */
    struct entry *_Atomic buckets[BUCKETS];
    size_t size;
    char initial[];
};

static struct owner current_owner(void)
{
    int id = cadge_worker_id();
    return (struct owner){id ? (uintptr_t)cadge_pool_current() : (uintptr_t)pthread_self(), id};
}

static size_t bucket_of(struct owner owner)
{
    uint64_t key = owner.pool_or_thread + (uint64_t)owner.id;
    return hash_bits(key, BUCKETS_LOG2);
}

static struct entry *first_entry(cadge_local *local, size_t bucket)
{
    /* Pairs with the release in add_entry(). */
    return atomic_load_explicit(&local->buckets[bucket], memory_order_acquire);
}

cadge_local *cadge_local_create(size_t size, const void *initial)
{
    int saved = errno;
    int error = array_error(1, size);
    cadge_local *local = error ? NULL : calloc(1, sizeof *local + size);
    if (!local) {
        errno = error ? error : ENOMEM;
        return NULL;
    }
    local->size = size;
    if (initial)
        memcpy(local->initial, initial, size);
    errno = saved;
    return local;
}

__attribute__((noinline)) static void *add_entry(cadge_local *local, struct owner owner)
{
    int saved = errno;
    struct entry *entry = aligned_alloc(VALUE_ALIGNMENT, sizeof *entry + padded(local->size));
    errno = entry ? saved : ENOMEM;
    if (!entry)
        return NULL;
    size_t bucket = bucket_of(owner);
    entry->owner = owner;
    entry->next = first_entry(local, bucket);
    memcpy(entry->value, local->initial, local->size);
    /* Publishes the entry. Pairs with the acquire in first_entry(). */
    while (!atomic_compare_exchange_weak_explicit(&local->buckets[bucket], &entry->next, entry,
                                                  memory_order_release, memory_order_relaxed))
        continue;
    return entry->value;
}

static bool is_same(struct owner a, struct owner b)
{
    return a.pool_or_thread == b.pool_or_thread && a.id == b.id;
}

void *cadge_local_get(cadge_local *local)
{
    struct owner owner = current_owner();
    for (struct entry *entry = first_entry(local, bucket_of(owner)); entry; entry = entry->next)
        if (is_same(entry->owner, owner))
            return entry->value;
    return add_entry(local, owner);
}

void *cadge_local_next(cadge_local *local, void *value)
{
    struct entry *entry = NULL;
    size_t bucket = 0;
    if (value) {
        const struct entry *previous = (void *)((char *)value - offsetof(struct entry, value));
        entry = previous->next;
        bucket = bucket_of(previous->owner) + 1;
    }
    while (!entry && bucket < BUCKETS)
        entry = first_entry(local, bucket++);
    return entry ? entry->value : NULL;
}

void cadge_local_destroy(cadge_local *local)
{
    if (!local)
        return;
    for (size_t bucket = 0; bucket < BUCKETS; bucket++)
        for (struct entry *entry = first_entry(local, bucket), *next; entry; entry = next) {
            next = entry->next;
            free_quietly(entry);
        }
    free_quietly(local);
}
