/* Clocks, memory and fatal errors, for the runners and the driver. */
#ifndef BENCH_BASICS_H
#define BENCH_BASICS_H

#include <stddef.h>
#include <stdint.h>

/* In nanoseconds. */
#define MICROSECOND UINT64_C(1000)
#define MILLISECOND (1000 * MICROSECOND)
#define SECOND (1000 * MILLISECOND)

#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])

/* Gives a function the same instructions and alignment in every runner. */
#define SAME_CODE __attribute__((noinline, aligned(64)))

uint64_t now_ns(void);

/* The CPU time of all this process's threads. */
uint64_t cpu_ns(void);

void sleep_ns(uint64_t nanoseconds);

/* Zeroed, and never NULL. */
void *allocate(size_t count, size_t size);

/* Prints one line after the program's name, and exits with status 2. */
__attribute__((noreturn, format(printf, 1, 2))) void die(const char *format, ...);

#endif
