/* A counter that threads wait on. A zeroed latch is ready to use. No wait is a cancellation point
 * or, unless asked, a safe point, and each fails the test at its deadline. */
#ifndef TESTS_SUPPORT_LATCH_H
#define TESTS_SUPPORT_LATCH_H

#ifdef __cplusplus
extern "C" {
#endif

struct latch {
    int arrivals; /* A futex word, accessed atomically by every thread. */
};

void latch_arrive(struct latch *latch);
int latch_arrivals(const struct latch *latch);

/* Returns once count threads have arrived. */
#define LATCH_WAIT(latch, count) latch_wait_at(latch, count, __FILE__, __LINE__)
void latch_wait_at(struct latch *latch, int count, const char *file, int line);

/* Arrives, then waits: count threads can pass only by running at once. */
#define LATCH_MEET(latch, count) latch_meet_at(latch, count, __FILE__, __LINE__)
void latch_meet_at(struct latch *latch, int count, const char *file, int line);

/* Has every later wait in this process call poll from time to time. */
void latch_poll_with(void (*poll)(void));

#ifdef __cplusplus
}
#endif

#endif
