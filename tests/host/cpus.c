/* A pool is sized to the CPUs that the process may use, and stays on them. */
#include "support/child.h"
#include "support/pools.h"
#include "support/process.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void require_within(void *mask)
{
    cpu_set_t own = thread_affinity();
    CPU_OR(&own, &own, (cpu_set_t *)mask);
    REQUIRE(CPU_EQUAL(&own, (cpu_set_t *)mask));
}

static void require_all_within(void *mask)
{
    run_on_every_worker(compute, NULL);
    run_on_every_worker(require_within, mask);
}

static void require_one_worker(void *unused)
{
    REQUIRE(cadge_worker_count() == 1);
    compute(unused);
}

static void require_pools_of_one(void)
{
    require_one_worker(NULL);
    cadge_pool *pool = create_pool((cadge_pool_options){0});
    cadge_pool_run(pool, require_one_worker, NULL);
    cadge_pool_destroy(pool);
}

START_TEST(pools_are_sized_to_the_affinity_mask)
{
    confine_to_one_cpu();
    require_pools_of_one();
}
END_TEST

START_TEST(more_workers_than_cpus_stay_inside_the_mask)
{
    use_default_pool(4, _i);
    cpu_set_t mask = confine_to_one_cpu();
    require_all_within(&mask);
    cadge_pool *bound = create_pool((cadge_pool_options){.workers = 4, .binding = CADGE_BIND_CPU});
    cadge_pool_run(bound, require_all_within, &mask);
    cadge_pool_destroy(bound);
}
END_TEST

static void require_mask(void *mask)
{
    cpu_set_t own = thread_affinity();
    REQUIRE(CPU_EQUAL(&own, (cpu_set_t *)mask));
}

static void require_mask_on_thief(void *mask)
{
    run_on_thief(require_mask, mask);
}

static void call_while_confined(void *main_mask)
{
    cpu_set_t own = confine_to_one_cpu();
    require_mask_on_thief(main_mask);
    require_mask(&own);
}

START_TEST(default_pool_follows_the_main_thread_and_not_its_first_caller)
{
    if (!have_two_cpus())
        return;
    use_default_pool(2, CADGE_DELIVERY_DEFAULT);
    cpu_set_t mask = thread_affinity();
    join_thread(start_thread(call_while_confined, &mask));
}
END_TEST

struct creation {
    cpu_set_t mask;
    cadge_pool *pool;
};

static void create_while_confined(void *arg)
{
    struct creation *creation = arg;
    creation->mask = confine_to_one_cpu();
    creation->pool = create_pool((cadge_pool_options){.workers = 2});
}

START_TEST(created_pool_follows_its_creator_and_not_its_caller)
{
    if (!have_two_cpus())
        return;
    struct creation creation;
    join_thread(start_thread(create_while_confined, &creation));
    cadge_pool_run(creation.pool, require_mask_on_thief, &creation.mask);
    cadge_pool_destroy(creation.pool);
}
END_TEST

/* The cgroup that the test makes, below the one that it is in, and one more below that. */
static char limited[PATH_MAX];
static char inner[PATH_MAX + 8];

static bool write_to(const char *folder, const char *file, const char *text)
{
    char path[2 * PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/%s", folder, file);
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool written = write(fd, text, strlen(text)) > 0;
    close(fd);
    return written;
}

/* Takes a line of /proc/self/cgroup. Only a hierarchy that controls CPU time has either file. */
static bool create_cgroup_of_one_cpu(char *line)
{
    char *controllers = strchr(line, ':') + 1;
    char *own = strchr(controllers, ':');
    *own++ = '\0';
    own[strcspn(own, "\n")] = '\0';
    if (*controllers && strcmp(controllers, "cpu") != 0 && strcmp(controllers, "cpu,cpuacct") != 0)
        return false;
    (void)snprintf(limited, sizeof limited, "/sys/fs/cgroup/%s%s/cadge-test-%d", controllers, own,
                   getpid());
    if (mkdir(limited, S_IRWXU) != 0)
        return false;
    (void)snprintf(inner, sizeof inner, "%s/inner", limited);
    if ((write_to(limited, "cpu.max", "100000 100000") ||
         write_to(limited, "cpu.cfs_quota_us", "100000")) &&
        mkdir(inner, S_IRWXU) == 0)
        return true;
    rmdir(limited);
    return false;
}

static const char *entered;

static void work_in_cgroup(void)
{
    REQUIRE(write_to(entered, "cgroup.procs", "0"));
    require_pools_of_one();
}

START_TEST(pools_are_sized_to_the_quota_of_their_cgroup_or_its_parent)
{
    if (!have_two_cpus())
        return;
    FILE *groups = fopen("/proc/self/cgroup", "re");
    bool created = false;
    for (char line[PATH_MAX]; groups && !created && fgets(line, sizeof line, groups);)
        created = create_cgroup_of_one_cpu(line);
    ck_assert(!groups || fclose(groups) == 0);
    if (!created) {
        note_skipped("it may not create a cgroup with a CPU quota");
        return;
    }
    entered = _i ? inner : limited;
    struct child child = child_run(work_in_cgroup);
    ck_assert(rmdir(inner) == 0 && rmdir(limited) == 0);
    assert_exited_quietly(&child, 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("cpus");
    TCase *tcase = suite_case(suite, "affinity", NULL);
    tcase_add_test(tcase, pools_are_sized_to_the_affinity_mask);
    ADD_FOR_EACH_DELIVERY(tcase, more_workers_than_cpus_stay_inside_the_mask);
    tcase_add_test(tcase, default_pool_follows_the_main_thread_and_not_its_first_caller);
    tcase_add_test(tcase, created_pool_follows_its_creator_and_not_its_caller);
    tcase_add_loop_test(suite_case(suite, "quota", TAG_NATIVE),
                        pools_are_sized_to_the_quota_of_their_cgroup_or_its_parent, 0, 2);
    return suite;
}
