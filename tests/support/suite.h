/* What each test program gives to the shared main, and what it gets back.
 *
 * Check runs every test in a process of its own, so each starts with no pool and may set the
 * environment of the default one. The main clears every CADGE_ variable first.
 *
 *   CK_TIMEOUT_MULTIPLIER   stretches every deadline, for valgrind or an emulator
 *   STRESS_SCALE            multiplies the length of repeated work: 0.1 is short, 100 is a soak
 *   CK_EXCLUDE_TAGS         leaves out the cases that carry one of the tags below
 */
#ifndef TESTS_SUPPORT_SUITE_H
#define TESTS_SUPPORT_SUITE_H

#include <check.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Needs the real kernel and an uninstrumented process: limits, seccomp, resident memory, stack
 * depth, the exact set of threads, or running another program. */
#define TAG_NATIVE "native"
/* Starts threads in the child of a threaded process, which ThreadSanitizer and qemu refuse. */
#define TAG_FORK "fork"
/* Needs threads that really run at once, or floating-point modes: valgrind has neither. */
#define TAG_HARDWARE "hardware"

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* Each program defines this. */
Suite *test_suite(void);

/* Adds an empty case to the suite. tags is NULL, or tags with spaces between them. */
TCase *suite_case(Suite *suite, const char *name, const char *tags);

/* count times STRESS_SCALE, and at least 1. */
size_t scaled(size_t count);

/* Says on stderr that this machine cannot run the current test, which should then return. */
void note_skipped(const char *reason);

/* Check's assertions belong to the test's main thread. This one is for any thread or child. */
#define REQUIRE(condition) ((condition) ? (void)0 : require_failed(__FILE__, __LINE__, #condition))
__attribute__((noreturn)) void require_failed(const char *file, int line, const char *condition);

#ifdef __cplusplus
}
#endif

#endif
