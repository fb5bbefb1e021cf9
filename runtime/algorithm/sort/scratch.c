#include "algorithm/sort/scratch.h"

#include "os/memory.h"

#include <cadge/loop.h>
#include <errno.h>
#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>

enum {
    /* Sorting more than this takes a hundred times as long as malloc. */
    STACK_BYTES = 4 << 10,
    /* On x86-64, and on arm64 with its usual small pages. */
    HUGE_PAGE_BYTES = 2 << 20,
    /* From here on, faulting in small pages would take as long as a radix sort. */
    MAPPED_BYTES = 2 * HUGE_PAGE_BYTES
};

typedef void scratch_fn(char *scratch, void *arg);

__attribute__((noinline)) static int with_stack(scratch_fn *use, void *arg)
{
    alignas(SCRATCH_ALIGNMENT) char scratch[STACK_BYTES];
    use(scratch, arg);
    return 0;
}

static size_t round_up(size_t value, size_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

static char *align(char *start, size_t alignment)
{
    return start + (round_up((uintptr_t)start, alignment) - (uintptr_t)start);
}

/* Aligned by hand, since glibc's aligned_alloc is slow to reuse what was freed. */
static int with_heap(size_t bytes, scratch_fn *use, void *arg)
{
    int saved = errno;
    char *block = malloc(bytes + SCRATCH_ALIGNMENT - 1);
    errno = saved;
    if (!block)
        return ENOMEM;
    use(align(block, SCRATCH_ALIGNMENT), arg);
    free(block);
    return 0;
}

static void touch_huge_page(size_t index, void *scratch)
{
    ((char *)scratch)[index * HUGE_PAGE_BYTES] = 0;
}

static int with_mapping(size_t bytes, scratch_fn *use, void *arg)
{
    size_t committed = round_up(bytes, cadge_page_size());
    size_t reserved = committed + HUGE_PAGE_BYTES;
    char *mapping = cadge_memory_reserve(reserved);
    if (!mapping)
        return ENOMEM;
    char *scratch = align(mapping, HUGE_PAGE_BYTES);
    bool usable = cadge_memory_commit(scratch, committed);
    if (usable) {
        /* Workers that fault on one huge page together each clear a copy of it. */
        cadge_for_each(0, bytes / HUGE_PAGE_BYTES, touch_huge_page, scratch);
        use(scratch, arg);
    }
    cadge_memory_release(mapping, reserved);
    return usable ? 0 : ENOMEM;
}

int cadge_with_scratch(size_t bytes, scratch_fn *use, void *arg)
{
    if (bytes <= STACK_BYTES)
        return with_stack(use, arg);
    return bytes < MAPPED_BYTES ? with_heap(bytes, use, arg) : with_mapping(bytes, use, arg);
}
