/* Neighbours and binding order, on machines that hwloc makes up. */
#include "os/topology.h"
#include "support/random.h"
#include "support/suite.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_CPUS = 512 };

static struct topology *load_synthetic(const char *machine, const struct cpu_mask *mask)
{
    ck_assert_int_eq(setenv("HWLOC_SYNTHETIC", machine, 1), 0);
    struct topology *topology = cadge_topology_load(mask);
    ck_assert_ptr_nonnull(topology);
    return topology;
}

static struct cpu_mask own_mask(void)
{
    struct cpu_mask mask;
    cadge_cpus_mask(0, &mask);
    return mask;
}

static void assert_range(struct rank_range range, int first, int count)
{
    REQUIRE(range.first == first && range.count == count);
}

START_TEST(synthetic_machine_of_four_sockets_is_taken_whole)
{
    struct cpu_mask mask = own_mask();
    struct topology *topology = load_synthetic("pack:4 numa:2 l3:1 l2:32 core:1 pu:2", &mask);
    ck_assert_int_eq(topology_cpus(topology), 512);
    ck_assert_int_eq(topology_levels(topology), 4);
    assert_range(topology_neighbours(topology, 331, 0), 330, 2);
    assert_range(topology_neighbours(topology, 331, 1), 320, 64);
    assert_range(topology_neighbours(topology, 331, 2), 256, 128);
    assert_range(topology_neighbours(topology, 331, 3), 0, 512);
    ck_assert_int_eq(topology_cpu_for_worker(topology, 255), 510);
    ck_assert_int_eq(topology_cpu_for_worker(topology, 256), 1);
    ck_assert_int_eq(topology_cpu_for_worker(topology, 513), 2);
    ck_assert_int_eq(topology_rank(topology, 512), -1);
    ck_assert_int_eq(topology_rank(topology, -1), -1);
    cadge_topology_free(topology);
}
END_TEST

START_TEST(threads_of_a_core_are_neighbours_however_the_system_numbers_them)
{
    struct cpu_mask mask = own_mask();
    struct topology *topology =
        load_synthetic("pack:2 core:2 pu:2(indexes=0,4,1,5,2,6,3,7)", &mask);
    for (int cpu = 0; cpu < 8; cpu++) {
        ck_assert_int_eq(topology_rank(topology, cpu), cpu % 4 * 2 + cpu / 4);
        ck_assert_int_eq(topology_cpu_for_worker(topology, cpu), cpu);
    }
    cadge_topology_free(topology);
}
END_TEST

START_TEST(lone_cpu_is_its_own_only_level)
{
    struct cpu_mask mask = own_mask();
    struct topology *topology = load_synthetic("pack:1 core:1 pu:1", &mask);
    ck_assert_int_eq(topology_levels(topology), 1);
    assert_range(topology_neighbours(topology, 0, 0), 0, 1);
    ck_assert_int_eq(topology_cpu_for_worker(topology, 9), 0);
    cadge_topology_free(topology);
}
END_TEST

START_TEST(real_machine_is_restricted_to_the_mask_even_after_a_bad_description)
{
    struct cpu_mask mask = {0};
    int cpu = sched_getcpu();
    CPU_SET_S((size_t)cpu, sizeof mask.sets, mask.sets);
    struct topology *topology = _i ? load_synthetic("nonsense", &mask) : cadge_topology_load(&mask);
    ck_assert_ptr_nonnull(topology);
    ck_assert_int_eq(topology_cpus(topology), 1);
    ck_assert_int_eq(topology_rank(topology, cpu), 0);
    ck_assert_int_eq(topology_cpu_for_worker(topology, 3), cpu);
    cadge_topology_free(topology);
}
END_TEST

START_TEST(empty_mask_restricts_nothing_and_a_foreign_one_fails)
{
    struct cpu_mask mask = {0};
    ck_assert_int_eq(setenv("HWLOC_THISSYSTEM", "1", 1), 0);
    struct topology *topology = load_synthetic("core:3 pu:2", &mask);
    ck_assert_int_eq(topology_cpus(topology), 6);
    cadge_topology_free(topology);
    CPU_SET_S(CPU_MASK_BITS - 1, sizeof mask.sets, mask.sets);
    ck_assert_ptr_null(cadge_topology_load(&mask));
}
END_TEST

/* A regular machine with CPUs masked out at random, which makes it asymmetric. */
struct machine {
    int sizes[4]; /* The CPUs of a core, a cache, a socket and the whole. */
    struct cpu_mask mask;
};

static int allowed_between(const struct machine *machine, int begin, int end)
{
    int allowed = 0;
    for (int cpu = begin; cpu < end; cpu++)
        allowed += cpu_mask_has(&machine->mask, cpu);
    return allowed;
}

/* Returns how many levels this CPU needs. */
static int check_neighbours(const struct topology *topology, const struct machine *machine, int cpu)
{
    int rank = topology_rank(topology, cpu);
    int levels = 0;
    int previous = 1;
    for (int i = 0; i < COUNT_OF(machine->sizes); i++) {
        int begin = cpu - cpu % machine->sizes[i];
        int count = allowed_between(machine, begin, begin + machine->sizes[i]);
        if (count == previous)
            continue;
        previous = count;
        REQUIRE(levels < topology_levels(topology));
        struct rank_range range = topology_neighbours(topology, rank, levels++);
        REQUIRE(range.count == count);
        for (int other = begin; other < begin + machine->sizes[i]; other++) {
            int offset = topology_rank(topology, other) - range.first;
            REQUIRE((offset >= 0 && offset < count) == cpu_mask_has(&machine->mask, other));
        }
    }
    for (int level = levels; level < topology_levels(topology); level++)
        assert_range(topology_neighbours(topology, rank, level), 0, topology_cpus(topology));
    return levels;
}

static void check_binding(const struct topology *topology, const struct machine *machine)
{
    bool taken[MOST_CPUS] = {false};
    int on_core[MOST_CPUS] = {0};
    int most_on_a_core = 0;
    for (int worker = 0; worker < topology_cpus(topology); worker++) {
        int cpu = topology_cpu_for_worker(topology, worker);
        REQUIRE(cpu_mask_has(&machine->mask, cpu) && !taken[cpu]);
        taken[cpu] = true;
        int sharing = ++on_core[cpu / machine->sizes[0]];
        REQUIRE(sharing >= most_on_a_core);
        most_on_a_core = sharing;
    }
}

START_TEST(random_asymmetric_machines_have_the_groups_of_their_description)
{
    uint64_t seed = (uint64_t)_i;
    int threads = 1 + (int)random_below(&seed, 4);
    int cores = 1 + (int)random_below(&seed, 8);
    int caches = 1 + (int)random_below(&seed, 4);
    int sockets = 1 + (int)random_below(&seed, 4);
    struct machine machine = {.sizes = {threads, threads * cores, threads * cores * caches,
                                        threads * cores * caches * sockets}};
    int cpus = machine.sizes[3];
    uint32_t percent = 5 + random_below(&seed, 110);
    for (int cpu = 0; cpu < cpus; cpu++) {
        if (cpu == cpus / 2 || random_below(&seed, 100) < percent)
            CPU_SET_S((size_t)cpu, sizeof machine.mask.sets, machine.mask.sets);
    }
    char description[80];
    snprintf(description, sizeof description, "pack:%d [numa] l3:%d core:%d pu:%d", sockets, caches,
             cores, threads);
    /* hwloc then calls it the real machine, so the mask applies. */
    ck_assert_int_eq(setenv("HWLOC_THISSYSTEM", "1", 1), 0);
    struct topology *topology = load_synthetic(description, &machine.mask);

    ck_assert_int_eq(topology_cpus(topology), cpu_mask_count(&machine.mask));
    int most_levels = 1;
    for (int cpu = 0; cpu < cpus; cpu++) {
        bool allowed = cpu_mask_has(&machine.mask, cpu);
        REQUIRE((topology_rank(topology, cpu) >= 0) == allowed);
        int levels = allowed ? check_neighbours(topology, &machine, cpu) : 0;
        most_levels = levels > most_levels ? levels : most_levels;
    }
    ck_assert_int_eq(topology_levels(topology), most_levels);
    check_binding(topology, &machine);
    cadge_topology_free(topology);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("topology");
    TCase *tests = suite_case(suite, "machines", NULL);
    tcase_add_test(tests, synthetic_machine_of_four_sockets_is_taken_whole);
    tcase_add_test(tests, threads_of_a_core_are_neighbours_however_the_system_numbers_them);
    tcase_add_test(tests, lone_cpu_is_its_own_only_level);
    tcase_add_loop_test(tests, real_machine_is_restricted_to_the_mask_even_after_a_bad_description,
                        0, 2);
    tcase_add_test(tests, empty_mask_restricts_nothing_and_a_foreign_one_fails);
    tcase_add_loop_test(tests, random_asymmetric_machines_have_the_groups_of_their_description, 0,
                        40);
    return suite;
}
