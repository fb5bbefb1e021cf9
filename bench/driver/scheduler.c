#include "scheduler.h"

#include "../runner/basics.h"

#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

const struct scheduler schedulers[SCHEDULER_COUNT] = {
    [SCHEDULER_CADGE] = {"cadge", "cadge", "default", SHARING_THREADS, "Jansson and Nettle"},
    [SCHEDULER_SERIAL] = {"serial", "serial", "default", SHARING_NONE, "Jansson and Nettle"},
    {"cadge-apart", "cadge", "default", SHARING_APART, "Jansson and Nettle"},
    {"lace", "lace", "default", SHARING_THREADS, "Lace"},
    {"tbb", "tbb", "default", SHARING_THREADS, "oneTBB"},
    {"parlay", "parlay", "default", SHARING_THREADS, "ParlayLib"},
    {"rayon", "rayon", "default", SHARING_THREADS, "cargo and Rayon"},
    {"openmp", "openmp", "default", SHARING_THREADS, "OpenMP"},
    {"openmp-dynamic", "openmp", "dynamic", SHARING_THREADS, "OpenMP"},
    {"openmp-guided", "openmp", "guided", SHARING_THREADS, "OpenMP"},
    {"libomp", "libomp", "default", SHARING_THREADS, "LLVM's libomp"},
    {"libomp-dynamic", "libomp", "dynamic", SHARING_THREADS, "LLVM's libomp"},
    {"libomp-guided", "libomp", "guided", SHARING_THREADS, "LLVM's libomp"},
    {"own-threads", "cadge", "own-threads", SHARING_THREADS, "Jansson and Nettle"},
};

static char *find_in(const char *folder, const char *runner, const char *suffix)
{
    char *path;
    if (asprintf(&path, "%s/run-%s%s", folder, runner, suffix) < 0)
        die("out of memory");
    if (access(path, X_OK) == 0)
        return path;
    free(path);
    return NULL;
}

char *scheduler_find_runner(const struct scheduler *scheduler)
{
    /* In a build tree the runners lie beside the driver, and must not mix with installed ones. */
    char *self = realpath("/proc/self/exe", NULL);
    const char *beside = self ? dirname(self) : PKGLIBEXECDIR;
    char *serial = find_in(beside, "serial", "");
    const char *folder = serial ? beside : PKGLIBEXECDIR;

    char *path = find_in(folder, scheduler->runner, "-uninstalled");
    if (!path)
        path = find_in(folder, scheduler->runner, "");
    free(serial);
    free(self);
    return path;
}
