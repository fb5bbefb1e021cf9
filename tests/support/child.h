/* Runs code in a process of its own, to see how it ends and what it prints. */
#ifndef TESTS_SUPPORT_CHILD_H
#define TESTS_SUPPORT_CHILD_H

#include "suite.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { CHILD_OUTPUT_BYTES = 16384 };

struct child {
    int status; /* What it passed to exit, or -1 if a signal ended it. */
    int signal; /* The signal that ended it, or 0. SIGKILL means that it missed its deadline. */
    char out[CHILD_OUTPUT_BYTES];
    char err[CHILD_OUTPUT_BYTES];
};

/* Forks, calls fn and then exit(0), and waits. fn checks things with REQUIRE. */
struct child child_run(void (*fn)(void));

/* Runs a program, found as execvp finds it. argv ends with NULL. */
struct child child_exec(const char *const argv[]);

/* The child exited with this status, and printed nothing on stderr. */
void assert_exited_quietly(const struct child *child, int status);

/* fn returns in a child, which prints nothing on stderr. */
void assert_child_succeeds(void (*fn)(void));

/* fn aborts in a child, after one line that starts with "cadge:" and contains cause. */
void assert_misuse(void (*fn)(void), const char *cause);

#ifdef __cplusplus
}
#endif

#endif
