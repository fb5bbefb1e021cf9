#ifndef TESTS_HOST_UNWIND_PLAIN_H
#define TESTS_HOST_UNWIND_PLAIN_H

#include <cadge.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Calls fn from a task that has a spawn pending. That task is C built without -fexceptions, so
 * unwinding skips its own checks. */
void call_under_plain_task(cadge_fn *fn);

#ifdef __cplusplus
}
#endif

#endif
