/* Fork and join for plain functions. Each of these works from any thread, inside a task or not. */
#ifndef CADGE_JOIN_H
#define CADGE_JOIN_H

#include <cadge/linkage.h>

typedef void cadge_fn(void *arg);

/* Calls left on this thread while another worker may call right. Returns when both have. */
CADGE_API void cadge_join(cadge_fn *left, void *left_arg, cadge_fn *right, void *right_arg);

/* A safe point, for long serial code: answers any steal requests that wait for this thread. */
CADGE_API void cadge_poll(void);

#endif
