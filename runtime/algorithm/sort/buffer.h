/* A sort's second buffer: the usual scratch, or huge pages if it is large. */
#ifndef CADGE_ALGORITHM_SORT_BUFFER_H
#define CADGE_ALGORITHM_SORT_BUFFER_H

#include "algorithm/scratch.h"

/* Calls use with so many bytes, and returns 0; or returns ENOMEM. errno stays as it was. */
int cadge_with_buffer(size_t bytes, void (*use)(char *scratch, void *arg), void *arg);

/* For scratch that all workers are about to write all over. Those that faulted on one huge page
 * together would each clear a copy of it. */
void cadge_buffer_fault_in(char *scratch, size_t bytes);

#endif
