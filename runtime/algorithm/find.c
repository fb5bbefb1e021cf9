/* cadge_find: loops over windows that double, so that the work past the first match is in
 * proportion to the work before it. Within a window, chunks past a known match are skipped. */
#include "algorithm/blocks.h"
#include "os/message.h"

#include <cadge/find.h>
#include <cadge/loop.h>
#include <cadge/pool.h>
#include <stdatomic.h>

enum {
    /* In indices: so many cheap ones take as long as starting a loop. */
    FIRST_WINDOW = 128,
    /* So until this many have been searched, a window is several times all before it. */
    FAST_UNTIL = 4096,
    FAST_GROWTH = 7
};

struct find {
    size_t (*search)(size_t begin, size_t end, void *arg);
    void *arg;
    /* The lowest match so far, or the end of the range. Any chunk lowers it. It orders nothing: the
     * end of the loop publishes it to the caller. */
    _Atomic size_t match;
};

static size_t checked(size_t match, size_t begin, size_t end)
{
    if (match < begin || match > end)
        cadge_misuse("cadge_find's callback returned %zu for the range from %zu to %zu", match,
                     begin, end);
    return match;
}

static void search_chunk(size_t begin, size_t end, void *arg)
{
    struct find *find = arg;
    size_t known = atomic_load_explicit(&find->match, memory_order_relaxed);
    if (known < begin)
        return;
    size_t match = checked(find->search(begin, end, find->arg), begin, end);
    while (match < end && match < known &&
           !atomic_compare_exchange_weak_explicit(&find->match, &known, match, memory_order_relaxed,
                                                  memory_order_relaxed))
        continue;
}

size_t cadge_find(size_t begin, size_t end, size_t (*search)(size_t begin, size_t end, void *arg),
                  void *arg)
{
    if (!search)
        cadge_misuse("cadge_find was given a null callback");
    if (begin >= end)
        return end;
    if (cadge_worker_count() == 1)
        return checked(search(begin, end, arg), begin, end);

    struct find find = {search, arg, end};
    size_t match = end;
    for (size_t next = begin, window = FIRST_WINDOW; next < end && match == end;) {
        size_t last = next + least(window, end - next);
        cadge_for_keyed((uintptr_t)search, next, last, 1, search_chunk, &find);
        match = atomic_load_explicit(&find.match, memory_order_relaxed);
        window = (last - begin) * (last - begin < FAST_UNTIL ? FAST_GROWTH : 1);
        next = last;
    }
    return match;
}
