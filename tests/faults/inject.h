/* Makes the library's requests for memory, mappings and threads fail, and counts what it holds.
 * Calls that hwloc and the C library make for themselves are not touched: they fail as a whole. */
#ifndef TESTS_FAULTS_INJECT_H
#define TESTS_FAULTS_INJECT_H

#include <stdbool.h>

enum fault_kind {
    FAULT_ALLOCATION = 1, /* malloc and its kin, and the calls that allocate for their caller. */
    FAULT_MAPPING = 2,
    FAULT_PROTECTION = 4, /* mprotect, by which a deque gets its memory. */
    FAULT_THREAD = 8,
    FAULT_ANY = 15
};

struct fault {
    enum fault_kind kinds;
    int nth;      /* Of the calls of those kinds, from 1. */
    bool lasting; /* Every later one fails too. */
};

/* Call it while the process has one thread. Counting begins here. */
void inject_begin(struct fault wanted);

/* From now on, no call fails. */
void inject_end(void);

/* Whether a call of one of those kinds has failed. */
bool inject_has_failed(enum fault_kind kinds);

/* What has been taken since the beginning, and not given back. */
struct holdings {
    long blocks; /* hwloc's objects count too. */
    long mappings;
    long threads; /* Neither joined nor detached. */
};

struct holdings inject_holdings(void);

#endif
