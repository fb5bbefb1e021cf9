/* cadge_sort: halves are sorted into one buffer and merged into the other. */
#include "algorithm/sort/buffer.h"
#include "algorithm/sort/order.h"

#include <cadge/join.h>
#include <cadge/loop.h>
#include <cadge/sort.h>
#include <errno.h>

enum {
    /* With the cheapest comparison, half as many elements take about as long as a few steals. */
    SERIAL_SORT_COUNT = 512,
    /* Larger elements cost more to move at every level than to reach through pointers. */
    LARGEST_DIRECT_BYTES = 32,
    /* How many elements ahead a gather fetches: about as many misses as a core can have open. */
    GATHER_AHEAD = 8
};

_Static_assert((int)LARGEST_DIRECT_BYTES <= (int)VALUE_ALIGNMENT, "compare sees aligned copies");

struct sort {
    const struct order *order;
    char *data, *spare;
    size_t count;
    bool into_spare; /* Where the result goes. */
};

SPECIALISED bool is_monotone(const struct order *order, const char *base, size_t begin, size_t end,
                             bool inverted)
{
    const struct order known = *order;
    const char *last = base + end * known.size;
    for (const char *at = base + begin * known.size; at < last; at += known.size)
        if (is_inverted(known, at, at + known.size) != inverted)
            return false;
    return true;
}

static bool ascends(const char *base, size_t begin, size_t end, const void *order)
{
    return is_monotone(order, base, begin, end, false);
}

static bool descends(const char *base, size_t begin, size_t end, const void *order)
{
    return is_monotone(order, base, begin, end, true);
}

static void sort_range(void *arg)
{
    const struct sort *sort = arg;
    const struct order *order = sort->order;
    size_t bytes = sort->count * order->size;
    char *result = sort->into_spare ? sort->spare : sort->data;
    if (sort->count <= BLOCK_COUNT) {
        if (!ascends(sort->data, 0, sort->count - 1, order))
            order->kernels->sort_block(order, sort->data, sort->spare, sort->count, result);
        else if (sort->into_spare)
            memcpy(result, sort->data, bytes);
        return;
    }

    size_t half = sort->count / 2;
    size_t offset = half * order->size;
    struct sort lower = {order, sort->data, sort->spare, half, !sort->into_spare};
    struct sort upper = {order, sort->data + offset, sort->spare + offset, sort->count - half,
                         !sort->into_spare};
    if (sort->count > SERIAL_SORT_COUNT) {
        cadge_join(sort_range, &lower, sort_range, &upper);
    } else {
        sort_range(&lower);
        sort_range(&upper);
    }

    const char *runs = sort->into_spare ? sort->data : sort->spare;
    const char *middle = runs + offset;
    if (is_inverted(*order, middle - order->size, middle))
        cadge_order_merge(order, (struct merge){runs, middle, middle, runs + bytes, result});
    else
        cadge_elements_copy(result, runs, bytes);
}

static void sort_directly(char *scratch, void *arg)
{
    struct sort *sort = arg;
    sort->spare = scratch;
    sort_range(sort);
}

/* ---- Large elements ---- */

/* Pointers to the elements, which lie at the end of the scratch that the elements are gathered in.
 */
struct index {
    const char **pointers;
    const char *elements;
    char *scratch;
    size_t size;
};

static void point_at_elements(size_t begin, size_t end, void *arg)
{
    const struct index index = *(const struct index *)arg;
    for (size_t i = begin; i < end; i++)
        index.pointers[i] = index.elements + i * index.size;
}

static void gather(size_t begin, size_t end, void *arg)
{
    const struct index index = *(const struct index *)arg;
    for (size_t i = begin; i < end; i++) {
        const char *upcoming = index.pointers[least(i + GATHER_AHEAD, end - 1)];
        __builtin_prefetch(upcoming);
        __builtin_prefetch(upcoming + index.size - 1);
        memcpy(index.scratch + i * index.size, index.pointers[i], index.size);
    }
}

/* Gathered elements overwrite the pointers, though in serial order never one that is yet to be
 * read. So each parallel round goes only as far as the first pointer that it needs. */
static void gather_all(struct index *index, size_t count)
{
    size_t done = 0;
    while (count - done > SERIAL_SORT_COUNT) {
        size_t end = (size_t)((char *)(index->pointers + done) - index->scratch) / index->size;
        cadge_for(done, end, gather, index);
        done = end;
    }
    gather(done, count, index);
}

static void sort_indirectly(char *scratch, void *arg)
{
    const struct sort *sort = arg;
    size_t count = sort->count;
    size_t bytes = count * sort->order->size;
    const char **pointers = (const char **)(void *)scratch + bytes / sizeof *pointers - count;
    struct index index = {pointers, sort->data, scratch, sort->order->size};
    if (count > SERIAL_SORT_COUNT)
        cadge_for(0, count, point_at_elements, &index);
    else
        point_at_elements(0, count, &index);

    struct order order = {sizeof *pointers, true, sort->order->compare, sort->order->arg,
                          cadge_order_kernels(sizeof *pointers, true)};
    sort_range(&(struct sort){&order, (char *)pointers, scratch, count, false});
    gather_all(&index, count);
    cadge_elements_copy(sort->data, scratch, bytes);
}

int cadge_sort(void *base, size_t count, size_t size,
               int (*compare)(const void *a, const void *b, void *arg), void *arg)
{
    int error = compare ? elements_error(base, count, size) : EINVAL;
    if (error || count < 2)
        return error;
    struct order order = {size, false, compare, arg, cadge_order_kernels(size, false)};
    if (cadge_elements_sort_monotone(base, count, size, ascends, descends, &order))
        return 0;
    struct sort sort = {.order = &order, .data = base, .count = count};
    return cadge_with_buffer(count * size,
                             size > LARGEST_DIRECT_BYTES ? sort_indirectly : sort_directly, &sort);
}
