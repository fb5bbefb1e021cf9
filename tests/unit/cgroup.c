/* The CPU quota, read from made-up /proc and /sys trees, and the count of CPUs that it bounds. */
#include "os/cgroup.h"
#include "os/cpus.h"
#include "support/deadline.h"
#include "support/random.h"
#include "support/suite.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define V2_MOUNT(top) "30 2 0:26 " top " /cg rw,nosuid shared:4 master:1 - cgroup2 cgroup2 rw\n"
#define V1_MOUNT(top, name) "31 2 0:27 " top " /cg/" name " rw - cgroup cgroup rw," name "\n"

static char root[] = "/tmp/cadge-cgroup-XXXXXX";
static uint64_t quota_reads;

/* The linker sends every read of the quota here, so the library's own reads see the tree too. */
int __real_cadge_cgroup_cpu_quota(const char *folder);
int __wrap_cadge_cgroup_cpu_quota(const char *folder);
int __wrap_cadge_cgroup_cpu_quota(const char *folder)
{
    REQUIRE(strcmp(folder, "/") == 0);
    quota_reads++;
    return __real_cadge_cgroup_cpu_quota(root);
}

static int quota(void)
{
    return __real_cadge_cgroup_cpu_quota(root);
}

static void make_root(void)
{
    ck_assert(mkdtemp(root) && chdir(root) == 0);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

static void remove_root(void)
{
    ck_assert_int_eq(nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS), 0);
}

static void put(const char *folder, const char *name, const char *text)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    for (char *slash = path; (slash = strchr(slash, '/')); *slash++ = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "w");
    ck_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void put_proc(const char *groups, const char *mounts)
{
    put("proc/thread-self", "cgroup", groups);
    put("proc/thread-self", "mountinfo", mounts);
}

static void put_v1(const char *folder, const char *quota_us)
{
    put(folder, "cpu.cfs_quota_us", quota_us);
    put(folder, "cpu.cfs_period_us", "100000\n");
}

START_TEST(system_without_cgroups_has_no_quota)
{
    ck_assert_int_eq(quota(), CGROUP_NO_QUOTA);
    put_proc("", "");
    ck_assert_int_eq(quota(), CGROUP_NO_QUOTA);
    put_proc("junk\n0:\n0::/\n", "junk\n - \n - cgroup2\n1 2 - cgroup2 x y\n");
    ck_assert_int_eq(quota(), CGROUP_NO_QUOTA);
}
END_TEST

static const struct {
    const char *text;
    int cpus;
} limits[] = {
    {"1000 100000\n", 1},
    {"200000 100000\n", 2},
    {"200001 100000\n", 3},
    {"150000 50000", 3},
    {"max 100000\n", CGROUP_NO_QUOTA},
    {"17592186044415 1000\n", CGROUP_NO_QUOTA},
    {"100000 0\n", CGROUP_NO_QUOTA},
    {"", CGROUP_NO_QUOTA},
};

START_TEST(quota_of_a_container_with_its_own_namespace_is_rounded_up)
{
    put_proc("0::/\n", V2_MOUNT("/"));
    put("cg", "cpu.max", limits[_i].text);
    ck_assert_int_eq(quota(), limits[_i].cpus);
}
END_TEST

START_TEST(container_that_mounts_only_its_own_group_finds_it_at_the_mount_point)
{
    put_proc("3:cpu,cpuacct:/docker/ab/job\n", V1_MOUNT("/docker/ab", "cpu,cpuacct"));
    put_v1("cg/cpu,cpuacct", "400000\n");
    put_v1("cg/cpu,cpuacct/job", "300000\n");
    put_v1("cg/cpu,cpuacct/docker/ab/job", "100000\n");
    ck_assert_int_eq(quota(), 3);
}
END_TEST

START_TEST(hybrid_system_uses_the_hierarchy_that_has_the_cpu_controller)
{
    put_proc("0::/a\n3:cpuset:/b\n2:cpuacct:/b\n1:cpu:/a\n",
             V2_MOUNT("/") V1_MOUNT("/", "cpuset") V1_MOUNT("/", "cpu"));
    put("cg/a", "cpu.max", "100000 100000\n");
    put_v1("cg/cpuset/a", "100000\n");
    put_v1("cg/cpu/b", "100000\n");
    put_v1("cg/cpu/a", "500000\n");
    ck_assert_int_eq(quota(), 5);
    put("proc/thread-self", "cgroup", "3:cpuset:/b\n0::/a\n");
    ck_assert_int_eq(quota(), 1);
}
END_TEST

START_TEST(quota_of_a_group_that_is_no_ancestor_does_not_count)
{
    put("cg", "cpu.max", "100000 100000\n");
    put_proc("0::/jobs\n", V2_MOUNT("/job"));
    ck_assert_int_eq(quota(), CGROUP_NO_QUOTA);
    put_proc("0::/../outside\n", V2_MOUNT("/"));
    ck_assert_int_eq(quota(), CGROUP_NO_QUOTA);
}
END_TEST

START_TEST(mount_that_hides_another_is_followed)
{
    put_proc("0::/pod/job\n", V2_MOUNT("/") V2_MOUNT("/pod"));
    put("cg/job", "cpu.max", "200000 100000\n");
    ck_assert_int_eq(quota(), 2);
}
END_TEST

START_TEST(later_mount_may_show_more_ancestors)
{
    put_proc("0::/pod/job\n", V2_MOUNT("/pod/job") "9 2 0:26 / /host rw - cgroup2 none rw\n");
    put("cg", "cpu.max", "800000 100000\n");
    put("host/pod", "cpu.max", "200000 100000\n");
    ck_assert_int_eq(quota(), 2);
}
END_TEST

START_TEST(names_may_hold_spaces_colons_and_backslashes)
{
    put_proc("0::/a\\x2db - c/..d:e\n",
             "9 2 0:26 /a\\134x2db\\040-\\040c /my\\040groups rw - cgroup2 none rw\n");
    put("my groups/..d:e", "cpu.max", "700000 100000\n");
    ck_assert_int_eq(quota(), 7);
}
END_TEST

static int lowest_free_descriptor(void)
{
    int file = open(".", O_RDONLY);
    ck_assert(file >= 0 && close(file) == 0);
    return file;
}

/* Other mounts, of every length around that of the reader's buffer, and then the right one. */
static void put_crowded_mounts(uint64_t *seed, const char *wanted)
{
    FILE *file = fopen("proc/thread-self/mountinfo", "w");
    ck_assert_ptr_nonnull(file);
    for (uint32_t others = random_below(seed, 20); others > 0; others--)
        fprintf(file, "5 1 0:9 / /x rw - overlay overlay lower=%0*d\n",
                (int)random_below(seed, 2500), 0);
    ck_assert(fputs(wanted, file) >= 0 && fclose(file) == 0);
}

START_TEST(tightest_ancestor_wins_in_random_hierarchies)
{
    uint64_t seed = (uint64_t)_i;
    bool v2 = _i % 2;
    char folder[256] = "cg/cpu";
    if (v2)
        folder[strlen("cg")] = '\0';
    size_t mount_point = strlen(folder);
    char text[300];
    int tightest = CGROUP_NO_QUOTA;
    for (uint32_t depth = 1 + random_below(&seed, 8); depth > 0; depth--) {
        int percent = random_below(&seed, 3) ? 1 + (int)random_below(&seed, 6400) : 0;
        if (percent && (percent + 99) / 100 < tightest)
            tightest = (percent + 99) / 100;
        snprintf(folder + strlen(folder), 16, "/g%u", depth);
        snprintf(text, sizeof text, v2 ? "%d 100000\n" : "%d\n", percent * 1000);
        if (v2)
            put(folder, "cpu.max", percent ? text : "max 100000\n");
        else
            put_v1(folder, percent ? text : "-1\n");
    }
    snprintf(text, sizeof text, "%s:%s\n", v2 ? "0:" : "4:cpu", folder + mount_point);
    put("proc/thread-self", "cgroup", text);
    put_crowded_mounts(&seed, v2 ? V2_MOUNT("/") : V1_MOUNT("/", "cpu"));

    int descriptor = lowest_free_descriptor();
    ck_assert_int_eq(quota(), tightest);
    ck_assert_int_eq(lowest_free_descriptor(), descriptor);
}
END_TEST

static int usable_of(size_t cpus)
{
    struct cpu_mask mask = {0};
    for (size_t i = 0; i < cpus; i++)
        CPU_SET_S(CPU_MASK_BITS - 1 - 3 * i, sizeof mask.sets, mask.sets);
    return cadge_cpus_usable(&mask);
}

START_TEST(without_a_quota_every_cpu_of_the_mask_is_usable)
{
    ck_assert_int_eq(usable_of(0), 1);
    ck_assert_int_eq(usable_of(2000), 2000);
}
END_TEST

START_TEST(quota_is_read_once_a_second_and_bounds_the_usable_cpus)
{
    put_proc("0::/\n", V2_MOUNT("/"));
    put("cg", "cpu.max", "350000 100000\n");
    uint64_t start = now_ns();
    ck_assert_int_eq(usable_of(3), 3);
    ck_assert_int_eq(usable_of(16), 4);
    put("cg", "cpu.max", "600000 100000\n");
    REPEAT_UNTIL (usable_of(16) == 6) {
        nap_ns(10 * MILLISECOND);
    }
    ck_assert_uint_le(quota_reads, 2 + (now_ns() - start) / SECOND);
}
END_TEST

START_TEST(mask_has_the_running_cpu_and_is_empty_when_refused)
{
    struct cpu_mask mask;
    memset(&mask, 0xff, sizeof mask);
    cadge_cpus_mask(INT_MAX, &mask);
    ck_assert_int_eq(cpu_mask_count(&mask), 0);
    cadge_cpus_mask(0, &mask);
    ck_assert(cpu_mask_has(&mask, sched_getcpu()));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("cgroup");
    TCase *tests = suite_case(suite, "quota", NULL);
    tcase_add_checked_fixture(tests, make_root, remove_root);
    tcase_add_test(tests, system_without_cgroups_has_no_quota);
    tcase_add_loop_test(tests, quota_of_a_container_with_its_own_namespace_is_rounded_up, 0,
                        COUNT_OF(limits));
    tcase_add_test(tests, container_that_mounts_only_its_own_group_finds_it_at_the_mount_point);
    tcase_add_test(tests, hybrid_system_uses_the_hierarchy_that_has_the_cpu_controller);
    tcase_add_test(tests, quota_of_a_group_that_is_no_ancestor_does_not_count);
    tcase_add_test(tests, mount_that_hides_another_is_followed);
    tcase_add_test(tests, later_mount_may_show_more_ancestors);
    tcase_add_test(tests, names_may_hold_spaces_colons_and_backslashes);
    tcase_add_loop_test(tests, tightest_ancestor_wins_in_random_hierarchies, 0, 40);
    tcase_add_test(tests, without_a_quota_every_cpu_of_the_mask_is_usable);
    tcase_add_test(tests, quota_is_read_once_a_second_and_bounds_the_usable_cpus);
    tcase_add_test(tests, mask_has_the_running_cpu_and_is_empty_when_refused);
    return suite;
}
