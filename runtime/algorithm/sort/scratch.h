/* A sort's second buffer. */
#ifndef CADGE_ALGORITHM_SORT_SCRATCH_H
#define CADGE_ALGORITHM_SORT_SCRATCH_H

#include <stddef.h>

/* The most that an element can need if it is compared where it lies in scratch. */
enum { SCRATCH_ALIGNMENT = 32 };

/* Calls use with so many bytes, and returns 0; or returns ENOMEM. errno stays as it was. */
int cadge_with_scratch(size_t bytes, void (*use)(char *scratch, void *arg), void *arg);

#endif
