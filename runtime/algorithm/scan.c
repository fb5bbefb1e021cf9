/* cadge_scan: sum each block, add the sums up from left to right, and sweep each block from there.
 *
 * The first block needs no prefix, so its sweep gives its sum, and nobody needs the sum of the
 * last. Blocks go in rounds, so that a sweep finds its input still in the cache. The blocks alone
 * decide the result, and they depend on the range alone. */
#include "algorithm/blocks.h"
#include "algorithm/scratch.h"

#include <cadge/pool.h>
#include <cadge/scan.h>

enum {
    /* A worker's share of a round, in indices: 4 MiB of doubles fit a last-level cache, */
    ROUND_INDICES = 512 * 1024,
    /* and in blocks at least, to balance the load. */
    ROUND_BLOCKS = 4
};

struct scan {
    void (*fold)(size_t begin, size_t end, void *into, void *arg);
    void (*sweep)(size_t begin, size_t end, void *running, void *arg);
    void *arg;
    const void *identity;
    size_t size, stride;
    struct blocks blocks;
    char *slots;
};

/* Holds the sum of the block before, and then the sum of all blocks before. The first block has
 * none before it, and its slot adds them up. */
static char *slot(const struct scan *scan, size_t block)
{
    return scan->slots + block * scan->stride;
}

static void sum_blocks(size_t first, size_t last, void *arg)
{
    const struct scan *scan = arg;
    for (size_t block = first; block < last; block++) {
        char *sum = slot(scan, block + 1);
        copy_value(sum, scan->identity, scan->size);
        (block == 0 ? scan->sweep : scan->fold)(block_start(&scan->blocks, block),
                                                block_start(&scan->blocks, block + 1), sum,
                                                scan->arg);
    }
}

static void sweep_blocks(size_t first, size_t last, void *arg)
{
    const struct scan *scan = arg;
    for (size_t block = first; block < last; block++)
        scan->sweep(block_start(&scan->blocks, block), block_start(&scan->blocks, block + 1),
                    slot(scan, block), scan->arg);
}

static size_t blocks_in_a_round(const struct blocks *blocks)
{
    if (blocks->end - blocks->begin <= ROUND_INDICES)
        return blocks->count;
    return greatest(ROUND_INDICES / blocks->length, ROUND_BLOCKS) * (size_t)cadge_worker_count();
}

int cadge_scan(size_t begin, size_t end, void *total, size_t size,
               void (*fold)(size_t begin, size_t end, void *into, void *arg),
               void (*combine)(void *into, const void *right, void *arg),
               void (*sweep)(size_t begin, size_t end, void *running, void *arg), void *arg)
{
    int error = total && fold && combine && sweep ? array_error(1, size) : EINVAL;
    if (error || begin >= end)
        return error;
    /* A block costs twice as many calls as a leaf of a reduction, and each pass skips one block. */
    size_t length = block_length(end - begin, usual_block_count(end - begin) / 2 + 1);
    struct scan scan = {fold, sweep, arg, total, size, padded(size), blocks_of(begin, end, length),
                        NULL};
    size_t summed = greatest(scan.blocks.count - 1, 1);
    SCRATCH(scratch);
    error = scratch_reserve(&scratch, summed + 1, scan.stride);
    if (error)
        return error;

    scan.slots = scratch.bytes;
    copy_value(slot(&scan, 0), total, size);
    struct block_work sums = {(uintptr_t)fold, length, 0};
    struct block_work sweeps = {(uintptr_t)sweep, length, 0};
    size_t round = blocks_in_a_round(&scan.blocks);
    for (size_t first = 0; first < scan.blocks.count; first += round) {
        size_t last = least(first + round, scan.blocks.count);
        cadge_for_blocks(first, least(last, summed), &sums, sum_blocks, &scan);
        for (size_t block = first + 1; block <= least(last, summed); block++) {
            combine(slot(&scan, 0), slot(&scan, block), arg);
            copy_value(slot(&scan, block), slot(&scan, 0), size);
        }
        cadge_for_blocks(greatest(first, 1), last, &sweeps, sweep_blocks, &scan);
    }
    copy_value(total, slot(&scan, summed), size);
    return 0;
}
