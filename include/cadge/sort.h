/* Sorting into ascending order, and merging. All of these are stable.
 *
 * Each returns 0, or else EINVAL, EOVERFLOW or ENOMEM with nothing changed. A sort takes scratch
 * memory of at most the input's size, and a merge takes none. */
#ifndef CADGE_SORT_H
#define CADGE_SORT_H

#include <cadge/linkage.h>
#include <stddef.h>
#include <stdint.h>

/* Has the arguments of glibc's qsort_r. Several threads call compare at once, and may pass it
 * copies of elements. If it is inconsistent, the result is the same elements in some order. */
CADGE_API int cadge_sort(void *base, size_t count, size_t size,
                         int (*compare)(const void *a, const void *b, void *arg), void *arg);

/* Merges two sorted arrays into out, which overlaps neither. Of equal elements, left's go first. */
CADGE_API int cadge_merge(void *out, const void *left, size_t left_count, const void *right,
                          size_t right_count, size_t size,
                          int (*compare)(const void *a, const void *b, void *arg), void *arg);

/* Radix sorts, several times faster than cadge_sort. -0.0 goes before 0.0, and NaNs go last. */
CADGE_API int cadge_sort_u32(uint32_t *keys, size_t count);
CADGE_API int cadge_sort_u64(uint64_t *keys, size_t count);
CADGE_API int cadge_sort_i32(int32_t *keys, size_t count);
CADGE_API int cadge_sort_i64(int64_t *keys, size_t count);
CADGE_API int cadge_sort_float(float *keys, size_t count);
CADGE_API int cadge_sort_double(double *keys, size_t count);

typedef enum cadge_key_type {
    CADGE_KEY_U32 = 1,
    CADGE_KEY_U64,
    CADGE_KEY_I32,
    CADGE_KEY_I64,
    CADGE_KEY_FLOAT,
    CADGE_KEY_DOUBLE
} cadge_key_type;

/* The same sort, of records that each hold a key at key_offset. The key need not be aligned. */
CADGE_API int cadge_sort_by_key(void *base, size_t count, size_t size, size_t key_offset,
                                cadge_key_type key_type);

#endif
