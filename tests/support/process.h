/* What the kernel says about this process, and threads for tests. */
#ifndef TESTS_SUPPORT_PROCESS_H
#define TESTS_SUPPORT_PROCESS_H

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

long thread_count(void);
long resident_kib(void); /* Anonymous memory only, so code that is paged in does not count. */
long address_space_kib(void);
long data_kib(void);

/* Returns once the main thread is the only one. */
void await_last_thread(void);

/* The CPUs that this thread may use. */
cpu_set_t thread_affinity(void);

/* Whether there are two of those. If not, notes that the test is skipped. */
bool have_two_cpus(void);

/* Confines this thread to the last of its CPUs, and returns the new mask. */
cpu_set_t confine_to_one_cpu(void);

/* Calls fn on a new thread. */
pthread_t start_thread(void (*fn)(void *arg), void *arg);

/* Returns the thread's exit value. */
void *join_thread(pthread_t thread);

#ifdef __cplusplus
}
#endif

#endif
