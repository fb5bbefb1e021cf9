/* cadge_filter: one pass, in which only stolen work is copied.
 *
 * The calling thread goes through a loop from its start, so it knows where its elements belong and
 * picks straight into the output. Every other chunk picks into scratch, and is moved once those
 * before it have been counted. The range goes in rounds, so that the scratch stays in the cache,
 * and one round's moves overlap the next round's picking. */
#include "algorithm/blocks.h"
#include "algorithm/scratch.h"
#include "os/message.h"

#include <cadge/filter.h>
#include <cadge/join.h>
#include <cadge/pool.h>

enum {
    /* A worker's share of a round, in bytes: enough to hide the round's steals, */
    SHORTEST_SHARE = 256 * 1024,
    /* and at most about its own cache. */
    LONGEST_SHARE = 1024 * 1024,
    /* Between those, there are this many rounds, so that most moves overlap picking. */
    USUAL_ROUNDS = 4,
    /* The blocks in a round: enough for 64 workers, with tables of 10 KiB on the stack. */
    ROUND_BLOCKS = 256
};

/* What a chunk left in scratch, at the place of its first index. */
struct piece {
    size_t last_block, bytes;
};

struct move {
    char *to;
    const char *from;
    size_t bytes;
};

struct filter {
    /* Fixed during a round. */
    size_t (*pick)(size_t begin, size_t end, void *out, void *arg);
    void *arg;
    size_t size;
    int caller;
    struct blocks blocks;
    char *scratch;
    size_t move_count, move_bytes; /* Of the round before. */

    /* Used by the calling thread alone: the blocks before this one end there in the output. */
    alignas(VALUE_ALIGNMENT) size_t placed_blocks;
    char *placed_end;

    /* Each chunk writes the piece of its first block. */
    alignas(VALUE_ALIGNMENT) struct piece pieces[ROUND_BLOCKS];
    struct move moves[ROUND_BLOCKS];
};

static size_t checked(size_t kept, size_t indices)
{
    if (kept > indices)
        cadge_misuse("cadge_filter's callback kept %zu elements of %zu", kept, indices);
    return kept;
}

static char *scratch_of(const struct filter *filter, size_t block)
{
    return filter->scratch + block * filter->blocks.length * filter->size;
}

static void pick_blocks(size_t first, size_t last, void *arg)
{
    struct filter *filter = arg;
    size_t begin = block_start(&filter->blocks, first);
    size_t end = block_start(&filter->blocks, last);
    bool is_next = cadge_worker_id() == filter->caller && first == filter->placed_blocks;
    char *out = is_next ? filter->placed_end : scratch_of(filter, first);
    size_t bytes = checked(filter->pick(begin, end, out, filter->arg), end - begin) * filter->size;
    if (is_next) {
        filter->placed_blocks = last;
        filter->placed_end += bytes;
    } else {
        filter->pieces[first] = (struct piece){last, bytes};
    }
}

static void pick_round(void *arg)
{
    struct filter *filter = arg;
    cadge_for_blocks(0, filter->blocks.count, (uintptr_t)filter->pick, filter->blocks.length,
                     pick_blocks, filter);
}

static void plan_moves(struct filter *filter)
{
    filter->move_count = 0;
    filter->move_bytes = 0;
    for (size_t block = filter->placed_blocks; block < filter->blocks.count;) {
        struct piece piece = filter->pieces[block];
        if (piece.bytes > 0)
            filter->moves[filter->move_count++] =
                (struct move){filter->placed_end, scratch_of(filter, block), piece.bytes};
        filter->move_bytes += piece.bytes;
        filter->placed_end += piece.bytes;
        block = piece.last_block;
    }
}

static void move_pieces(size_t first, size_t last, void *arg)
{
    const struct move *moves = arg;
    for (size_t i = first; i < last; i++)
        memcpy(moves[i].to, moves[i].from, moves[i].bytes);
}

static void move_round(void *arg)
{
    struct filter *filter = arg;
    if (filter->move_count == 0)
        return;
    cadge_for_blocks(0, filter->move_count, (uintptr_t)move_pieces,
                     filter->move_bytes / filter->move_count, move_pieces, filter->moves);
}

/* Rounds use the two halves of the scratch in turn. */
static void run_rounds(struct filter *filter, const struct blocks *rounds, char *scratch)
{
    filter->move_count = 0;
    for (size_t round = 0; round < rounds->count; round++) {
        size_t begin = block_start(rounds, round);
        size_t end = block_start(rounds, round + 1);
        filter->blocks = blocks_of(begin, end, block_length(end - begin, ROUND_BLOCKS));
        filter->scratch = scratch + round % 2 * rounds->length * filter->size;
        filter->placed_blocks = 0;
        if (filter->move_count > 0)
            cadge_join(pick_round, filter, move_round, filter);
        else
            pick_round(filter);
        plan_moves(filter);
    }
    move_round(filter);
}

static size_t round_length(size_t count, size_t size, size_t workers)
{
    size_t bytes = greatest(count * size / USUAL_ROUNDS, workers * SHORTEST_SHARE);
    if (count * size <= bytes)
        return count;
    return least(greatest(least(bytes, workers * LONGEST_SHARE) / size, ROUND_BLOCKS), count);
}

int cadge_filter(size_t begin, size_t end, void *output, size_t *kept, size_t size,
                 size_t (*pick)(size_t begin, size_t end, void *out, void *arg), void *arg)
{
    size_t count = begin < end ? end - begin : 0;
    int error = kept && pick && (output || count == 0) ? array_error(count, size) : EINVAL;
    if (error)
        return error;
    size_t workers = count > 1 ? (size_t)cadge_worker_count() : 1;
    if (workers == 1) {
        *kept = count ? checked(pick(begin, end, output, arg), count) : 0;
        return 0;
    }
    size_t round = round_length(count, size, workers);
    SCRATCH(scratch);
    error = scratch_reserve(&scratch, least(2 * round, count), size);
    if (error)
        return error;

    /* An initialiser would clear the tables. */
    struct filter filter;
    filter.pick = pick;
    filter.arg = arg;
    filter.size = size;
    filter.caller = cadge_worker_id();
    filter.placed_end = output;
    struct blocks rounds = blocks_of(begin, end, round);
    run_rounds(&filter, &rounds, scratch.bytes);
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the analyser does not run cleanups. */
    *kept = (size_t)(filter.placed_end - (char *)output) / size;
    return 0;
}
