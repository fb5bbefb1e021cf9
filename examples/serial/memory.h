/* The examples stop when memory runs out. */
#ifndef EXAMPLES_MEMORY_H
#define EXAMPLES_MEMORY_H

#include <err.h>
#include <stdlib.h>

/* Returns what an allocator returned, unless that is NULL. */
static inline void *obtained(void *memory)
{
    if (!memory)
        errx(EXIT_FAILURE, "out of memory");
    return memory;
}

#endif
