/* Time, for tests. A deadline only turns a hang into a failure; it never measures speed. */
#ifndef TESTS_SUPPORT_DEADLINE_H
#define TESTS_SUPPORT_DEADLINE_H

#include "suite.h"

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MICROSECOND UINT64_C(1000)
#define MILLISECOND UINT64_C(1000000)
#define SECOND UINT64_C(1000000000)

uint64_t now_ns(void);

/* The time by which something that begins now must have happened. */
uint64_t deadline_from_now(void);

/* Computes for that long, with no safe point. */
void spin_ns(uint64_t nanoseconds);

/* Sleeps for that long, or until a signal arrives. It is no cancellation point. */
void nap_ns(uint64_t nanoseconds);

/* Repeats the statement that follows until the condition holds, and fails at the deadline. */
#define REPEAT_UNTIL(condition)                            \
    for (uint64_t due = deadline_from_now(); !(condition); \
         now_ns() < due ? (void)0 : require_failed(__FILE__, __LINE__, "in time: " #condition))

#ifdef __cplusplus
}
#endif

#endif
