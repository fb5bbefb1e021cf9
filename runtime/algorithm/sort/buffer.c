#include "algorithm/sort/buffer.h"

#include "algorithm/blocks.h"
#include "os/memory.h"

#include <cadge/loop.h>
#include <errno.h>
#include <stdint.h>

enum {
    /* On x86-64, and on arm64 with its usual small pages. */
    HUGE_PAGE_BYTES = 2 << 20,
    /* From here on, faulting in small pages would take as long as a radix sort. */
    MAPPED_BYTES = 2 * HUGE_PAGE_BYTES
};

typedef void scratch_fn(char *scratch, void *arg);

static int with_scratch(size_t bytes, scratch_fn *use, void *arg)
{
    SCRATCH(scratch);
    int error = scratch_reserve(&scratch, bytes, 1);
    if (!error)
        use(scratch.bytes, arg);
    return error;
}

static void touch_huge_page(size_t index, void *scratch)
{
    ((char *)scratch)[index * HUGE_PAGE_BYTES] = 0;
}

void cadge_buffer_fault_in(char *scratch, size_t bytes)
{
    if (bytes >= MAPPED_BYTES)
        cadge_for_each(0, bytes / HUGE_PAGE_BYTES, touch_huge_page, scratch);
}

static int with_mapping(size_t bytes, scratch_fn *use, void *arg)
{
    size_t committed = divide_up(bytes, cadge_page_size()) * cadge_page_size();
    size_t reserved = committed + HUGE_PAGE_BYTES;
    char *mapping = cadge_memory_reserve(reserved);
    if (!mapping)
        return ENOMEM;
    char *scratch = mapping + -(uintptr_t)mapping % HUGE_PAGE_BYTES;
    bool usable = cadge_memory_commit(scratch, committed);
    if (usable)
        use(scratch, arg);
    cadge_memory_release(mapping, reserved);
    return usable ? 0 : ENOMEM;
}

int cadge_with_buffer(size_t bytes, scratch_fn *use, void *arg)
{
    return bytes < MAPPED_BYTES ? with_scratch(bytes, use, arg) : with_mapping(bytes, use, arg);
}
