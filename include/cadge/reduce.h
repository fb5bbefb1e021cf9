/* Reduction in index order, with the same bits on every run and for every number of workers. */
#ifndef CADGE_REDUCE_H
#define CADGE_REDUCE_H

#include <cadge/linkage.h>
#include <stddef.h>

/* Pass the identity in *result; each leaf gets a copy of its bytes. fold adds a non-empty range to
 * into. combine appends right to into: it must be associative, and right is not used again. Returns
 * 0, or EINVAL, EOVERFLOW or ENOMEM having called nothing. */
CADGE_API int cadge_reduce(size_t begin, size_t end, void *result, size_t size,
                           void (*fold)(size_t begin, size_t end, void *into, void *arg),
                           void (*combine)(void *into, const void *right, void *arg), void *arg);

/* The same, but each fold gets leaf_size indices, and the last what is left. 0 is the default. */
CADGE_API int cadge_reduce_leaves(size_t begin, size_t end, size_t leaf_size, void *result,
                                  size_t size,
                                  void (*fold)(size_t begin, size_t end, void *into, void *arg),
                                  void (*combine)(void *into, const void *right, void *arg),
                                  void *arg);

#endif
