/* The life of a pool's thread. */
#ifndef CADGE_STEAL_IDLE_H
#define CADGE_STEAL_IDLE_H

#include "steal/worker.h"

/* Steals and sleeps until the thread should exit. */
void cadge_work_until_retired(struct worker *worker);

#endif
