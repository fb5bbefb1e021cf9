/* Set-up that takes milliseconds, once a process: registering for the barrier, and learning the
 * machine's topology. Short-lived threads do it, and nobody waits for them. Until they are done,
 * thieves wait for safe points and choose victims uniformly. */
#ifndef CADGE_POOL_ERRANDS_H
#define CADGE_POOL_ERRANDS_H

#include "pool/pool.h"

/* Does at once what is quick while the process has one thread. */
void cadge_errands_before_first_thread(const cadge_pool *pool);

/* Begins whatever the pool needs and nobody has begun. Caller: a new thread of the pool. */
void cadge_errands_begin(cadge_pool *pool);

/* Lets the child of a fork begin again what the parent had not finished. */
void cadge_errands_resume_child(void);

#endif
