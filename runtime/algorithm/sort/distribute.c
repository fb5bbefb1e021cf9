/* A pass into a second buffer must count first, fault that buffer in, and miss the cache at every
 * line of it. This one does none of those:
 *
 * 1. Each worker deals a stripe of the array into a tray for each bucket. A full tray is written
 *    back as a block, over keys that were read a moment ago.
 * 2. The array is seen as slots for blocks. A bucket gets as many as it has blocks, from the one in
 *    which it starts, and each block moves once to a slot of its bucket.
 * 3. The rest of a bucket's places are filled from its trays, and from the part of its first block
 *    that lies before its start. */
#include "algorithm/sort/distribute.h"

#include <cadge/loop.h>

enum {
    /* The array is at least this many times the size of all the trays. */
    TRAY_SHARE = 4,
    /* So many blocks are on their way from memory while one is moved. */
    BLOCKS_AHEAD = 6
};

/* In place of a slot's number. */
#define NO_SLOT UINT32_MAX
/* In place of a label, once a chain has moved a block in. */
#define FILLED UINT16_MAX

struct distribution {
    const struct job *job;
    const struct digit *digit;
    size_t stripes, slots;
    size_t *starts;
    /* A row for each stripe, written by its worker, with an entry for each bucket. */
    char *trays;
    struct tally *tallies;
    /* For each stripe, how many blocks it wrote back. */
    size_t *written;
    /* For each slot, the bucket of the block that was written there, and the slot whose block is
     * to move there. Each stripe, or chain of moves, writes entries that no other does. */
    uint16_t *labels;
    uint32_t *sources;
};

static size_t first_slot(const struct distribution *all, size_t stripe)
{
    return all->slots * stripe / all->stripes;
}

static char *slot_at(const struct distribution *all, size_t slot)
{
    return all->job->base + slot * BLOCK_BYTES;
}

/* ---- Dealing ---- */

static void deal_stripe(size_t stripe, void *arg)
{
    const struct distribution *all = arg;
    const struct format *format = &all->job->format;
    size_t first = first_slot(all, stripe);
    size_t end = first_slot(all, stripe + 1);
    size_t bytes = stripe + 1 < all->stripes ? end * BLOCK_BYTES : all->job->count * format->size;
    size_t row = stripe * all->digit->buckets;
    struct dealer dealer = {all->trays + row * BLOCK_BYTES, all->tallies + row,
                            all->labels + first};
    size_t count = (bytes - first * BLOCK_BYTES) / format->size;
    all->written[stripe] =
        format->kernels->deal(format, slot_at(all, first), count, all->digit, &dealer);
    for (size_t slot = first; slot < end; slot++)
        all->sources[slot] = NO_SLOT;
}

/* Sets the starts, and turns each tally's number of blocks into the slot for the first of them. */
static void lay_out_buckets(const struct distribution *all)
{
    size_t buckets = all->digit->buckets;
    size_t size = all->job->format.size;
    size_t bytes = 0;
    for (size_t bucket = 0; bucket < buckets; bucket++) {
        all->starts[bucket] = bytes / size;
        uint32_t slot = (uint32_t)(bytes / BLOCK_BYTES);
        for (size_t stripe = 0; stripe < all->stripes; stripe++) {
            struct tally *tally = &all->tallies[stripe * buckets + bucket];
            uint32_t blocks = tally->blocks;
            bytes += (size_t)blocks * BLOCK_BYTES + tally->tray_bytes;
            tally->blocks = slot;
            slot += blocks;
        }
    }
    all->starts[buckets] = bytes / size;
}

/* Leaves each tally with the slot after its last block. */
static void assign_slots(size_t stripe, void *arg)
{
    const struct distribution *all = arg;
    struct tally *tallies = all->tallies + stripe * all->digit->buckets;
    size_t first = first_slot(all, stripe);
    for (size_t slot = first; slot < first + all->written[stripe]; slot++)
        all->sources[tallies[all->labels[slot]].blocks++] = (uint32_t)slot;
}

/* ---- Moving blocks ---- */

/* Asks for the block in a slot and returns its source, unless the moves end there. */
SPECIALISED uint32_t fetch_block(const struct distribution *all, uint32_t slot, uint32_t last)
{
    if (slot == NO_SLOT || slot == last)
        return slot;
#pragma GCC unroll 16
    for (size_t at = 0; at < BLOCK_BYTES; at += LINE_BYTES)
        __builtin_prefetch(slot_at(all, slot) + at);
    __builtin_prefetch(&all->labels[slot], 1);
    return all->sources[slot];
}

/* Fills a slot from its source, then that one from its own, and so on. Returns the slot at which it
 * stopped: one with no source, or whose source is last. */
static size_t pull_blocks(const struct distribution *all, size_t slot, uint32_t last)
{
    uint32_t source = all->sources[slot];
    uint32_t scout = source;
    for (size_t i = 0; i < BLOCKS_AHEAD; i++)
        scout = fetch_block(all, scout, last);
    while (source != NO_SLOT && source != last) {
        scout = fetch_block(all, scout, last);
        copy_block(slot_at(all, slot), slot_at(all, source));
        if (last == NO_SLOT)
            all->labels[slot] = FILLED;
        slot = source;
        source = all->sources[slot];
    }
    return slot;
}

static void move_chain(size_t empty_slot, void *all)
{
    pull_blocks(all, empty_slot, NO_SLOT);
}

/* The keys still in trays left the stripe's last slots empty, and a chain starts at each. */
static void move_chains(size_t stripe, void *arg)
{
    const struct distribution *all = arg;
    cadge_for_each(first_slot(all, stripe) + all->written[stripe], first_slot(all, stripe + 1),
                   move_chain, arg);
}

/* A cycle is led by its lowest slot in a scrambled order, in which most others meet a lower one
 * within a few steps even if the cycle runs straight through the array. */
static bool leads_cycle(const struct distribution *all, uint32_t slot)
{
    const uint32_t scramble = 0x9e3779b1; /* Odd, and near 2^32 over the golden ratio. */
    uint32_t other = all->sources[slot];
    if (other == NO_SLOT || other == slot || all->labels[slot] == FILLED)
        return false;
    while (other * scramble > slot * scramble)
        other = all->sources[other];
    return other == slot;
}

/* The blocks that no chain reached go round in cycles. */
static void move_cycles(size_t begin, size_t end, void *arg)
{
    const struct distribution *all = arg;
    for (uint32_t slot = (uint32_t)begin; slot < end; slot++)
        if (leads_cycle(all, slot)) {
            char held[BLOCK_BYTES];
            copy_block(held, slot_at(all, slot));
            copy_block(slot_at(all, pull_blocks(all, slot, slot)), held);
        }
}

/* ---- Filling the gaps ---- */

/* From the last bucket down, since each one's gap holds what overhangs from later ones. */
static void move_overhangs(const struct distribution *all)
{
    size_t buckets = all->digit->buckets;
    for (size_t bucket = buckets; bucket-- > 0;) {
        size_t start = all->starts[bucket] * all->job->format.size;
        size_t first = start / BLOCK_BYTES;
        size_t end = all->tallies[(all->stripes - 1) * buckets + bucket].blocks;
        if (end > first)
            memcpy(slot_at(all, end), slot_at(all, first), start % BLOCK_BYTES);
    }
}

static void empty_trays(size_t bucket, void *arg)
{
    const struct distribution *all = arg;
    char *to = all->job->base + all->starts[bucket + 1] * all->job->format.size;
    for (size_t stripe = 0; stripe < all->stripes; stripe++) {
        size_t tray = stripe * all->digit->buckets + bucket;
        to -= all->tallies[tray].tray_bytes;
        memcpy(to, all->trays + tray * BLOCK_BYTES, all->tallies[tray].tray_bytes);
    }
}

bool cadge_distribution_pays(const struct job *job, const struct digit *digit, size_t workers)
{
    size_t slots = job->count * job->format.size / BLOCK_BYTES;
    return slots >= TRAY_SHARE * workers * digit->buckets && slots < NO_SLOT;
}

void cadge_distribute(const struct job *job, const struct digit *digit, size_t workers,
                      char *scratch, size_t starts[])
{
    size_t slots = job->count * job->format.size / BLOCK_BYTES;
    size_t trays = workers * digit->buckets;
    struct distribution all = {job, digit, workers, slots, starts, NULL, NULL, NULL, NULL, NULL};
    all.trays = scratch + -(uintptr_t)scratch % BLOCK_BYTES;
    all.written = (void *)(all.trays + trays * BLOCK_BYTES);
    all.tallies = (void *)(all.written + workers);
    all.sources = (void *)(all.tallies + trays);
    all.labels = (void *)(all.sources + slots);

    cadge_for_each(0, workers, deal_stripe, &all);
    lay_out_buckets(&all);
    cadge_for_each(0, workers, assign_slots, &all);
    cadge_for_each(0, workers, move_chains, &all);
    cadge_for(0, slots, move_cycles, &all);
    move_overhangs(&all);
    cadge_for_each(0, digit->buckets, empty_trays, &all);
}
