/* Holds this thread's next stores back, which is when a missing barrier shows. */
#ifndef TESTS_STRESS_CLOG_H
#define TESTS_STRESS_CLOG_H

#include <stdalign.h>

#ifdef __x86_64__
#include <emmintrin.h>

/* Fewer than any store buffer holds, so that the thread runs on past them. */
enum { CLOG_LINES = 16, CLOG_LINE_BYTES = 64 };

/* Stores leave an x86 core in order, and each of these has to wait for main memory. */
static inline void clog_store_buffer(void)
{
    static _Thread_local alignas(CLOG_LINE_BYTES) char lines[CLOG_LINES][CLOG_LINE_BYTES];
    for (int i = 0; i < CLOG_LINES; i++)
        _mm_clflush(lines[i]);
    for (int i = 0; i < CLOG_LINES; i++)
        *(volatile char *)lines[i] = 1;
}
#else
static inline void clog_store_buffer(void)
{
}
#endif

#endif
