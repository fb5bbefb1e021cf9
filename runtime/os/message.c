#include "os/message.h"

#include "os/output.h"
#include "os/utf8.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* The least PIPE_BUF that POSIX allows, so that no other writer splits a line. */
enum { LINE_BYTES = 512 };

/* How long later threads leave the first to print and abort. It matters only if that one is stuck
 * on a full pipe or in the host's handler. */
enum { MISUSE_GRACE_SECONDS = 2 };

#define PREFIX "cadge: "

/* The process that has reported misuse: a pid, so that the child of a fork starts afresh. Written
 * by every thread that reports. It publishes nothing, so the exchange is relaxed. */
static _Atomic pid_t reported_by;

__attribute__((format(printf, 1, 0))) static void write_line(const char *format, va_list arguments)
{
    char line[LINE_BYTES] = PREFIX;
    char *end = line + sizeof PREFIX - 1;
    (void)vsnprintf(end, sizeof line - (sizeof PREFIX - 1), format, arguments);
    for (const char *next = end; *next;) {
        const char *character = next;
        if (utf8_is_printable(utf8_next(&next))) {
            while (character < next)
                *end++ = *character++;
        } else {
            *end++ = '?';
        }
    }
    *end++ = '\n';
    cadge_output(STDERR_FILENO, line, (size_t)(end - line));
}

void cadge_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line(format, arguments);
    va_end(arguments);
}

void cadge_misuse(const char *format, ...)
{
    /* Writing and sleeping are cancellation points, and this thread must not unwind. */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    pid_t self = getpid();
    if (atomic_exchange_explicit(&reported_by, self, memory_order_relaxed) != self) {
        va_list arguments;
        va_start(arguments, format);
        write_line(format, arguments);
        va_end(arguments);
    } else {
        struct timespec left = {.tv_sec = MISUSE_GRACE_SECONDS};
        while (nanosleep(&left, &left) != 0 && errno == EINTR) {
        }
    }
    abort();
}
