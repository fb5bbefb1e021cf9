/* Giving back the memory of deques that have grown. */
#ifndef CADGE_STEAL_TIDY_H
#define CADGE_STEAL_TIDY_H

#include "steal/team.h"

/* Caller: an untidy worker whose outermost call is returning. */
void cadge_tidy_after_call(struct worker *owner);

/* Trims every deque that is not in use. Caller: a thread that retires, so the pool is quiet. */
void cadge_tidy_team(struct team *team);

#endif
