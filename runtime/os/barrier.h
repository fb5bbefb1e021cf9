/* The process-wide memory barrier, membarrier(2). */
#ifndef CADGE_OS_BARRIER_H
#define CADGE_OS_BARRIER_H

#include <stdbool.h>

enum barrier_support { BARRIER_UNREGISTERED, BARRIER_READY, BARRIER_REFUSED };

/* Takes microseconds while the process has one thread, and milliseconds after that. A child of
 * fork inherits the registration. */
void cadge_barrier_register(void);

enum barrier_support cadge_barrier_support(void);

/* Makes every running thread of the process execute a full fence, and returns true once all have.
 * If the system refuses, as a sandbox may begin to at any time, it is refused from then on. */
bool cadge_barrier(void);

#endif
