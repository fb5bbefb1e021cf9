/* Outside threads, which borrow a worker record for their calls. Its id is 0. It steals only
 * at joins, so it never meets another call's tasks. */
#ifndef CADGE_POOL_CALLER_H
#define CADGE_POOL_CALLER_H

#include "pool/pool.h"

/* Makes a record that this thread has become the holder of into cadge_self. */
void cadge_record_take_up(struct worker *worker);

/* Undoes that, and frees the record for another thread. */
void cadge_record_give_back(struct worker *worker);

/* Gives a thread that has no worker a record of the default pool until it exits, so that its later
 * calls cost nothing to enter. Returns false if that is not possible. */
bool cadge_caller_settle(void);

/* Runs a task in a pool on a record borrowed for the call. The thread's present worker, if it has
 * one, stands still meanwhile. */
void cadge_caller_visit(cadge_pool *pool, void *frame, cadge_thunk_ *run);

#endif
