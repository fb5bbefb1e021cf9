/* What the process holds while it is idle, and whether that has grown. */
#ifndef TESTS_SOAK_FOOTPRINT_H
#define TESTS_SOAK_FOOTPRINT_H

#include <stdbool.h>

enum resource { RESIDENT_KIB, HEAP_KIB, MAPPINGS, THREADS, DESCRIPTORS, RESOURCES };

struct footprint {
    long held[RESOURCES];
};

/* Makes malloc's own share small and steady. Call it before any thread starts. */
void footprint_prepare(void);

struct footprint footprint_measure(void);

/* Each prints the rest of a line of a table. */
void footprint_print_heading(void);
void footprint_print(const struct footprint *footprint);

/* Whether each resource, at its lowest in the last quarter of the series, is within a small
 * allowance of its highest in the first half. If not, says on stderr which has grown. */
bool footprints_are_flat(const struct footprint *series, int count);

#endif
