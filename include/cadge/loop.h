/* Parallel loops over [begin, end), which is empty unless begin < end. They nest at will. */
#ifndef CADGE_LOOP_H
#define CADGE_LOOP_H

#include <cadge/linkage.h>
#include <stddef.h>
#include <stdint.h>

/* Calls body on non-empty chunks that cover the range once, sizing them by how long they take. */
CADGE_API void cadge_for(size_t begin, size_t end,
                         void (*body)(size_t begin, size_t end, void *arg), void *arg);

/* As cadge_for, but no chunk has fewer than min_chunk indices, unless the whole range has. */
CADGE_API void cadge_for_min(size_t begin, size_t end, size_t min_chunk,
                             void (*body)(size_t begin, size_t end, void *arg), void *arg);

/* As cadge_for_min, for a body that wraps others. A loop is paced by what the last one with the
 * same key cost, and the other loops use their body's address as that key. */
CADGE_API void cadge_for_keyed(uintptr_t key, size_t begin, size_t end, size_t min_chunk,
                               void (*body)(size_t begin, size_t end, void *arg), void *arg);

/* Calls body on each index. Any index can be stolen alone, so a few very expensive ones are shared
 * however they are spread. That costs a few nanoseconds an index. */
CADGE_API void cadge_for_each(size_t begin, size_t end, void (*body)(size_t index, void *arg),
                              void *arg);

#endif
