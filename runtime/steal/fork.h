/* Carrying a team through fork(), whose child keeps one thread. */
#ifndef CADGE_STEAL_FORK_H
#define CADGE_STEAL_FORK_H

#include "steal/team.h"

/* Takes the team's lock and this thread's desks, so that the child finds them consistent. */
void cadge_team_before_fork(struct team *team);

void cadge_team_resume_parent(struct team *team);

/* Forgets the other threads. New ones start on demand. Returns how many seats this thread has. */
int cadge_team_resume_child(struct team *team);

#endif
