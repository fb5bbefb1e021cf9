#include "process.h"

#include "deadline.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct thread_start {
    void (*fn)(void *arg);
    void *arg;
};

/* Allocates nothing, so that looking does not change the figures. */
static long status_field(const char *name)
{
    char text[8192] = "";
    int fd = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
    REQUIRE(fd >= 0 && read(fd, text, sizeof text - 1) > 0 && close(fd) == 0);
    const char *field = strstr(text, name);
    REQUIRE(field);
    return strtol(field + strlen(name), NULL, 10);
}

long thread_count(void)
{
    return status_field("\nThreads:");
}

long resident_kib(void)
{
    return status_field("\nRssAnon:");
}

long address_space_kib(void)
{
    return status_field("\nVmSize:");
}

long data_kib(void)
{
    return status_field("\nVmData:");
}

void await_last_thread(void)
{
    REPEAT_UNTIL (thread_count() == 1)
        nap_ns(10 * MILLISECOND);
}

cpu_set_t thread_affinity(void)
{
    cpu_set_t mask;
    REQUIRE(sched_getaffinity(0, sizeof mask, &mask) == 0);
    return mask;
}

bool have_two_cpus(void)
{
    cpu_set_t mask = thread_affinity();
    if (CPU_COUNT(&mask) < 2)
        note_skipped("it needs two CPUs");
    return CPU_COUNT(&mask) >= 2;
}

cpu_set_t confine_to_one_cpu(void)
{
    cpu_set_t mask = thread_affinity();
    for (size_t cpu = 0; CPU_COUNT(&mask) > 1; cpu++)
        CPU_CLR(cpu, &mask);
    REQUIRE(sched_setaffinity(0, sizeof mask, &mask) == 0);
    return mask;
}

static void *thread_main(void *arg)
{
    struct thread_start start = *(struct thread_start *)arg;
    free(arg);
    start.fn(start.arg);
    return NULL;
}

pthread_t start_thread(void (*fn)(void *arg), void *arg)
{
    struct thread_start *start = malloc(sizeof *start);
    REQUIRE(start);
    *start = (struct thread_start){fn, arg};
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, thread_main, start) == 0);
    return thread;
}

void *join_thread(pthread_t thread)
{
    void *value = NULL;
    REQUIRE(pthread_join(thread, &value) == 0);
    return value;
}
