/* The CPU quota of the calling thread's control group, under cgroup v1 or v2. */
#ifndef CADGE_OS_CGROUP_H
#define CADGE_OS_CGROUP_H

#include <limits.h>

enum { CGROUP_NO_QUOTA = INT_MAX };

/* The tightest quota of the group and of the ancestors that a mount shows, in CPUs and rounded up,
 * or CGROUP_NO_QUOTA if none can be read. root is the folder that holds proc and the mounts: "/",
 * except in tests. It allocates nothing. */
int cadge_cgroup_cpu_quota(const char *root);

#endif
