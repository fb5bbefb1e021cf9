/* A run's memory. The library hashes addresses, so they are the same in every run of a seed,
 * wherever the system has put the rest of the process. None is used twice, so a use after a free
 * faults. */
#ifndef TESTS_SEEDED_SPACE_H
#define TESTS_SEEDED_SPACE_H

#include <stdbool.h>
#include <stddef.h>

void *space_map(size_t bytes, bool usable);
void space_unmap(void *start, size_t bytes);

/* How far an address is into that memory, or 0 if it is elsewhere. */
size_t space_offset(const void *address);

#endif
