#include "footprint.h"

#include "support/process.h"
#include "support/suite.h"

#include <dirent.h>
#include <limits.h>
#include <malloc.h>
#include <stdio.h>

/* A pool keeps a record and a deque for as many callers as it ever had at once, and glibc keeps a
 * few stacks and each thread's freed blocks. The allowances are over three times what those add in
 * a round, and do not grow with the run's length. */
static const struct {
    const char *name;
    long allowance;
} resources[RESOURCES] = {
    [RESIDENT_KIB] = {"resident KiB", 4096}, [HEAP_KIB] = {"heap KiB", 512},
    [MAPPINGS] = {"mappings", 64},           [THREADS] = {"threads", 0},
    [DESCRIPTORS] = {"descriptors", 0},
};

static long mapping_count(void)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    REQUIRE(maps);
    long lines = 0;
    for (int byte; (byte = getc(maps)) != EOF;)
        lines += byte == '\n';
    REQUIRE(fclose(maps) == 0);
    return lines;
}

static long descriptor_count(void)
{
    DIR *folder = opendir("/proc/self/fd");
    REQUIRE(folder);
    long entries = 0;
    for (const struct dirent *entry; (entry = readdir(folder));)
        entries += entry->d_name[0] != '.';
    REQUIRE(closedir(folder) == 0);
    return entries - 1; /* The folder's own. */
}

void footprint_prepare(void)
{
    /* malloc_trim() does not shrink the top of any arena but the first. */
    REQUIRE(mallopt(M_ARENA_MAX, 1) == 1);
}

struct footprint footprint_measure(void)
{
    struct footprint footprint;
    footprint.held[MAPPINGS] = mapping_count();
    footprint.held[DESCRIPTORS] = descriptor_count();
    footprint.held[THREADS] = thread_count();
    (void)malloc_trim(0);
    struct mallinfo2 heap = mallinfo2();
    footprint.held[HEAP_KIB] = (long)((heap.uordblks + heap.hblkhd) / 1024);
    footprint.held[RESIDENT_KIB] = resident_kib();
    return footprint;
}

void footprint_print_heading(void)
{
    for (int i = 0; i < RESOURCES; i++)
        printf(" %12s", resources[i].name);
    putchar('\n');
}

void footprint_print(const struct footprint *footprint)
{
    for (int i = 0; i < RESOURCES; i++)
        printf(" %12ld", footprint->held[i]);
    putchar('\n');
}

static bool is_flat(enum resource resource, const struct footprint *series, int count)
{
    long early = 0;
    long late = LONG_MAX;
    for (int i = 0; i < count; i++) {
        long held = series[i].held[resource];
        if (2 * i < count && held > early)
            early = held;
        if (i >= count * 3 / 4 && held < late)
            late = held;
    }
    if (late - early <= resources[resource].allowance)
        return true;
    (void)fprintf(stderr, "%s grew from %ld to %ld\n", resources[resource].name, early, late);
    return false;
}

bool footprints_are_flat(const struct footprint *series, int count)
{
    bool flat = true;
    for (enum resource resource = 0; resource < RESOURCES; resource++)
        flat &= is_flat(resource, series, count);
    return flat;
}
