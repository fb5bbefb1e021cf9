/* Stable filters. output needs room for every element, since all of it may be written, and may be
 * the input. *kept gets how many it holds. Each returns 0, or EINVAL, EOVERFLOW or ENOMEM having
 * called nothing. */
#ifndef CADGE_FILTER_H
#define CADGE_FILTER_H

#include <cadge/linkage.h>
#include <stdbool.h>
#include <stddef.h>

/* pick writes to out what it keeps of a non-empty range, and returns how many elements that is. out
 * has room for end - begin, so pick can store every element and advance past those it keeps. */
CADGE_API int cadge_filter(size_t begin, size_t end, void *output, size_t *kept, size_t size,
                           size_t (*pick)(size_t begin, size_t end, void *out, void *arg),
                           void *arg);

/* A filter of an array, at one call of keep an element. */
CADGE_API int cadge_filter_array(const void *input, void *output, size_t count, size_t *kept,
                                 size_t size, bool (*keep)(const void *element, void *arg),
                                 void *arg);

#endif
