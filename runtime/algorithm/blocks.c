/* The loop under every algorithm.
 *
 * cadge_for remembers a cost for each index, by the address of the body. An algorithm has one body
 * for all its users, and blocks whose length varies. So it loops over as many indices as its blocks
 * stand for, and through a body that the user's callback picks.
 *
 * A thief must also send its results back, so a loop of a few microseconds is slower shared than
 * alone, and yet too long for thieves to back off. The caller keeps such a loop to itself for as
 * long as it proves short. */
#include "algorithm/blocks.h"
#include "os/clock.h"

#include <cadge/join.h>
#include <cadge/loop.h>
#include <stdatomic.h>

enum {
    /* Two callbacks that pick the same body only pace each other badly. cadge_for remembers 32. */
    BODIES_LOG2 = 5,
    /* Two that share a cost are never kept, so there is room for more, in 2 KiB. */
    COSTS_LOG2 = 8,
    /* A loop that is kept looks at the clock after each of so many parts, in case it is long now.
     */
    KEPT_PARTS = 4,
    /* In indices. A longer loop is worth sharing however cheap they are. */
    LONGEST_KEPT = 65536,
    /* A longer one is always timed, or one search that stopped early would be believed for good. */
    LONGEST_UNTIMED = 512,
    /* Costs are in nanoseconds for this many indices. */
    COST_INDICES = 1024
};

/* A shorter loop would notice the clock being read, and is rarely robbed. */
#define UNTIMED_NS UINT64_C(200)

/* A loop whose first part is shorter than this cannot afford to look after the others too. */
#define CHECKED_PART_NS UINT64_C(400)

/* Between distant cores, sharing a sum begins to pay at about this length. */
#define KEPT_NS (4 * MICROSECOND)

enum treatment { UNTIMED, KEPT, SHARED };

/* Each holds the high half of a callback's hash, and below it that callback's cost. Any thread
 * writes one, but only if it led to the wrong treatment. They are hints, and order nothing. */
static _Atomic uint64_t costs[1 << COSTS_LOG2];

struct block_loop {
    void (*body)(size_t first, size_t last, void *arg);
    void *arg;
    size_t first;
    unsigned weight_log2;
    struct sample *sample; /* If set, the caller times the first chunk into it. */
};

/* On a line of its own, since thieves read the loop. */
struct sample {
    _Alignas(64) size_t blocks;
    uint64_t ns;
};

/* Runs the blocks that end in the chunk. */
__attribute__((noinline)) static void run_blocks(size_t begin, size_t end, void *arg)
{
    const struct block_loop *loop = arg;
    size_t first = loop->first + (begin >> loop->weight_log2);
    size_t last = loop->first + (end >> loop->weight_log2);
    if (begin > 0 || !loop->sample) {
        loop->body(first, last, loop->arg);
        return;
    }
    uint64_t began = clock_now();
    loop->body(first, last, loop->arg);
    *loop->sample = (struct sample){last - first, clock_since(began)};
}

/* clang-format off */
#define EIGHT(each, n) \
    each(n##0) each(n##1) each(n##2) each(n##3) each(n##4) each(n##5) each(n##6) each(n##7)
#define EVERY_BODY(each) EIGHT(each, 0) EIGHT(each, 1) EIGHT(each, 2) EIGHT(each, 3)
#define DEFINE_BODY(n) \
    static void body_##n(size_t begin, size_t end, void *arg) { run_blocks(begin, end, arg); }
#define NAME_BODY(n) body_##n,

EVERY_BODY(DEFINE_BODY)

static void (*const bodies[1 << BODIES_LOG2])(size_t, size_t, void *) = {EVERY_BODY(NAME_BODY)};
/* clang-format on */

static inline void share(struct block_loop *loop, size_t last, size_t body)
{
    cadge_for_min(0, (last - loop->first) << loop->weight_log2, (size_t)1 << loop->weight_log2,
                  bodies[body], loop);
}

/* These two return about how long the loop takes alone. */
static uint64_t run_shared(struct block_loop *loop, size_t last, size_t body)
{
    struct sample sample = {1, 0};
    loop->sample = &sample;
    uint64_t began = clock_now();
    share(loop, last, body);
    loop->sample = NULL;
    /* Sharing may have doubled the time, and the first chunk may have been the cheapest. */
    return greatest(clock_since(began) / 2, sample.ns * (last - loop->first) / sample.blocks);
}

static uint64_t run_kept(struct block_loop *loop, size_t last, size_t body, uint64_t limit_ns)
{
    size_t part = divide_up(last - loop->first, KEPT_PARTS);
    uint64_t began = clock_now();
    uint64_t ns = 0;
    for (size_t parts = 1;; parts++) {
        size_t first = loop->first;
        loop->first += least(part, last - first);
        loop->body(first, loop->first, loop->arg);
        ns = clock_since(began);
        if (loop->first == last)
            break;
        if (ns > 2 * limit_ns / KEPT_PARTS * parts) {
            share(loop, last, body);
            return ns * KEPT_PARTS / parts;
        }
        if (ns < CHECKED_PART_NS)
            part = last;
        cadge_poll();
    }
    return ns;
}

static enum treatment treatment_of(size_t indices, uint64_t ns, uint64_t limit_ns)
{
    if (ns > limit_ns)
        return SHARED;
    return ns > UNTIMED_NS || indices > LONGEST_UNTIMED ? KEPT : UNTIMED;
}

bool cadge_for_blocks(size_t first, size_t last, const struct block_work *work,
                      void (*body)(size_t first, size_t last, void *arg), void *arg)
{
    if (first >= last)
        return true;
    unsigned headroom = floor_log2(SIZE_MAX) - floor_log2(last - first);
    unsigned weight_log2 = (unsigned)least(floor_log2(work->weight), headroom);
    struct block_loop loop = {body, arg, first, weight_log2, NULL};
    uint64_t hash = work->callback * UINT64_C(0x9e3779b97f4a7c15) & ~(uint64_t)UINT32_MAX;
    size_t picked = (size_t)(hash >> (64 - BODIES_LOG2));
    size_t indices;
    if (__builtin_mul_overflow(last - first, work->weight, &indices) || indices > LONGEST_KEPT) {
        share(&loop, last, picked);
        return false;
    }

    _Atomic uint64_t *entry = &costs[hash >> (64 - COSTS_LOG2)];
    /* Another callback's entry, or none, gives a huge cost. */
    uint64_t cost = atomic_load_explicit(entry, memory_order_relaxed) ^ hash;
    uint64_t limit_ns = KEPT_NS + work->sharing_ns;
    enum treatment treatment =
        treatment_of(indices, least(cost, UINT32_MAX) * indices / COST_INDICES, limit_ns);
    if (treatment == UNTIMED) {
        share(&loop, last, picked);
        return true;
    }
    uint64_t ns = treatment == KEPT ? run_kept(&loop, last, picked, limit_ns)
                                    : run_shared(&loop, last, picked);
    if (treatment_of(indices, ns, limit_ns) != treatment)
        atomic_store_explicit(entry, hash | least(ns * COST_INDICES / indices, UINT32_MAX),
                              memory_order_relaxed);
    return false;
}
