/* cadge_scan: sum each block, add the sums up from left to right, and sweep each block from there.
 *
 * The first block needs no prefix, so its sweep gives its sum, and nobody needs the sum of the
 * last. Blocks go in rounds, so that a sweep finds its input still in the cache. Only the blocks
 * decide the result, and they depend on the range alone. */
#include "algorithm/blocks.h"
#include "algorithm/scratch.h"

#include <cadge/pool.h>
#include <cadge/scan.h>

enum {
    /* A worker's share of a round: 2 MiB of doubles, which take far longer than two loops' ends, */
    ROUND_INDICES = 256 * 1024,
    /* and at least this many blocks, to balance the load. */
    ROUND_BLOCKS = 8
};

struct scan {
    void (*fold)(size_t begin, size_t end, void *into, void *arg);
    void (*sweep)(size_t begin, size_t end, void *running, void *arg);
    void *arg;
    const void *identity;
    size_t size, stride;
    struct blocks blocks;
    size_t round_first;
    char *slots;
};

/* Holds the sum of the block before, and then the sum of all blocks before. */
static char *slot(const struct scan *scan, size_t block)
{
    return scan->slots + (block - scan->round_first) * scan->stride;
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
    size_t share = greatest(ROUND_INDICES / blocks->length, ROUND_BLOCKS);
    return least(share * (size_t)cadge_worker_count(), blocks->count);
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
    struct blocks blocks = blocks_of(begin, end, length);
    size_t round = blocks_in_a_round(&blocks);
    size_t stride = padded(size);
    SCRATCH(scratch);
    error = scratch_reserve(&scratch, round + 2, stride);
    if (error)
        return error;

    char *carry = scratch.bytes;
    copy_value(carry, total, size);
    struct scan scan = {fold, sweep, arg, total, size, stride, blocks, 0, carry + stride};
    for (size_t first = 0; first < blocks.count; first += round) {
        size_t last = least(first + round, blocks.count);
        size_t last_summed = least(last, greatest(blocks.count - 1, 1));
        scan.round_first = first;
        cadge_for_blocks(first, last_summed, length, (uintptr_t)fold, sum_blocks, &scan);
        copy_value(slot(&scan, first), carry, size);
        for (size_t block = first + 1; block <= last_summed; block++) {
            combine(carry, slot(&scan, block), arg);
            copy_value(slot(&scan, block), carry, size);
        }
        cadge_for_blocks(greatest(first, 1), last, length, (uintptr_t)sweep, sweep_blocks, &scan);
    }
    copy_value(total, slot(&scan, greatest(blocks.count - 1, 1)), size);
    return 0;
}
