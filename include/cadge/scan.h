/* Prefix sums of any associative operation, as reproducible as cadge_reduce. Values are copied
 * bytewise and never destroyed. Each returns 0, or EINVAL, EOVERFLOW or ENOMEM having called
 * nothing. *total holds the identity on entry, and the sum of everything on return. */
#ifndef CADGE_SCAN_H
#define CADGE_SCAN_H

#include <cadge/linkage.h>
#include <stddef.h>

/* sweep adds a range to running as fold does, and also stores a prefix for each index: after adding
 * it for an inclusive scan, and before for an exclusive one. It gets each index once, with the sum
 * of all earlier ones in running, and fold never gets that index afterwards. */
CADGE_API int cadge_scan(size_t begin, size_t end, void *total, size_t size,
                         void (*fold)(size_t begin, size_t end, void *into, void *arg),
                         void (*combine)(void *into, const void *right, void *arg),
                         void (*sweep)(size_t begin, size_t end, void *running, void *arg),
                         void *arg);

/* The same, in blocks of block_size indices. By default, or with 0, a range of up to 32,768 is one
 * block, which takes one pass and is not shared. */
CADGE_API int cadge_scan_blocks(size_t begin, size_t end, size_t block_size, void *total,
                                size_t size,
                                void (*fold)(size_t begin, size_t end, void *into, void *arg),
                                void (*combine)(void *into, const void *right, void *arg),
                                void (*sweep)(size_t begin, size_t end, void *running, void *arg),
                                void *arg);

/* Scans of an array, at two calls of combine an element. output may be input. */
CADGE_API int cadge_scan_inclusive(const void *input, void *output, size_t count, void *total,
                                   size_t size,
                                   void (*combine)(void *into, const void *right, void *arg),
                                   void *arg);
CADGE_API int cadge_scan_exclusive(const void *input, void *output, size_t count, void *total,
                                   size_t size,
                                   void (*combine)(void *into, const void *right, void *arg),
                                   void *arg);

#endif
