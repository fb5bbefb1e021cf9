/* Under a resource limit or a sandbox, results stay the same and only parallelism is lost. */
#include "support/child.h"
#include "support/deadline.h"
#include "support/latch.h"
#include "support/pools.h"
#include "support/process.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

static int variant; /* The loop index of the test, for its child. */

static void assert_variant_succeeds(void (*fn)(void), int index)
{
    variant = index;
    assert_child_succeeds(fn);
}

static void work(void)
{
    for (int round = 0; round < 20; round++) {
        compute(NULL);
        nap_ns(100 * MICROSECOND);
    }
}

static void nap(void *unused)
{
    (void)unused;
    nap_ns(20 * MILLISECOND);
}

static void set_soft_limit(unsigned resource, rlim_t value)
{
    struct rlimit limit;
    REQUIRE(getrlimit(resource, &limit) == 0);
    limit.rlim_cur = value < limit.rlim_max ? value : limit.rlim_max;
    REQUIRE(setrlimit(resource, &limit) == 0);
}

static const rlim_t spare_kib[] = {0, 64, 1024, 16384, 40000, 100000, 300000, 1100000, 3000000};

static void work_in_little_address_space(void)
{
    set_soft_limit(RLIMIT_AS, ((rlim_t)address_space_kib() + spare_kib[variant]) * 1024);
    work();
}

static void work_in_little_memory(void)
{
    set_soft_limit(RLIMIT_DATA, ((rlim_t)data_kib() + spare_kib[variant]) * 1024);
    work();
}

START_TEST(first_call_works_with_little_address_space_or_memory_left)
{
    use_default_pool(8, CADGE_DELIVERY_DEFAULT);
    assert_variant_succeeds(work_in_little_address_space, _i);
    assert_variant_succeeds(work_in_little_memory, _i);
}
END_TEST

static void bind_in_little_memory(void)
{
    set_soft_limit(RLIMIT_DATA, ((rlim_t)data_kib() + (rlim_t)variant * 32) * 1024);
    cadge_pool *pool = NULL;
    cadge_pool_options options = {.workers = 3, .binding = CADGE_BIND_CPU};
    int error = cadge_pool_create(&pool, &options, sizeof options);
    REQUIRE(error == 0 || error == ENOMEM);
    if (error == 0)
        cadge_pool_run(pool, compute, NULL);
}

START_TEST(binding_does_not_crash_in_little_memory)
{
    REQUIRE(setenv("HWLOC_SYNTHETIC", "pack:4 core:64 pu:2", 1) == 0);
    assert_variant_succeeds(bind_in_little_memory, _i);
}
END_TEST

static void share_address_space(void)
{
    enum { SPARE_KIB = 2 << 20 };
    set_soft_limit(RLIMIT_AS, ((rlim_t)address_space_kib() + SPARE_KIB) * 1024);
    run_on_every_worker(compute, NULL);
    void *volatile half = malloc((size_t)SPARE_KIB * 1024 / 2);
    REQUIRE(half);
    free(half);
}

START_TEST(limited_address_space_is_mostly_left_to_the_program)
{
    use_default_pool(4, CADGE_DELIVERY_DEFAULT);
    assert_child_succeeds(share_address_space);
}
END_TEST

enum { CALLERS = 24 };

static void call_and_meet(void *latch)
{
    cadge_join(do_nothing, NULL, do_nothing, NULL);
    LATCH_MEET(latch, CALLERS);
}

static void share_address_space_with_many_callers(void)
{
    enum { SPARE_KIB = 16 << 20 };
    set_soft_limit(RLIMIT_AS, ((rlim_t)address_space_kib() + SPARE_KIB) * 1024);
    struct latch latch = {0};
    pthread_t callers[CALLERS];
    for (int i = 0; i < CALLERS; i++)
        callers[i] = start_thread(call_and_meet, &latch);
    for (int i = 0; i < CALLERS; i++)
        join_thread(callers[i]);
    REQUIRE(address_space_kib() < SPARE_KIB / 2);
}

START_TEST(many_callers_share_one_part_of_limited_address_space)
{
    use_default_pool(2, CADGE_DELIVERY_DEFAULT);
    assert_child_succeeds(share_address_space_with_many_callers);
}
END_TEST

static void work_until_the_limit_lifts(void)
{
    work_in_little_address_space();
    set_soft_limit(RLIMIT_AS, RLIM_INFINITY);
    REPEAT_UNTIL (current_stats().stolen > 0)
        cadge_join(nap, NULL, do_nothing, NULL);
}

START_TEST(parallelism_returns_when_the_shortage_ends)
{
    use_default_pool(4, CADGE_DELIVERY_DEFAULT);
    assert_variant_succeeds(work_until_the_limit_lifts, _i);
}
END_TEST

static void create_pools_until_refused(void)
{
    set_soft_limit(RLIMIT_AS, ((rlim_t)address_space_kib() + 1024) * 1024);
    int error = 0;
    while (error == 0) {
        cadge_pool *pool = NULL;
        error = cadge_pool_create(&pool, NULL, 0);
        if (error == 0)
            cadge_pool_run(pool, compute, NULL);
        else
            REQUIRE(error == ENOMEM && !pool);
    }
}

START_TEST(creating_a_pool_without_memory_gives_enomem)
{
    assert_child_succeeds(create_pools_until_refused);
}
END_TEST

static void gather_without_descriptors(void)
{
    set_soft_limit(RLIMIT_NOFILE, 0);
    run_on_every_worker(compute, NULL);
}

START_TEST(pool_needs_no_file_descriptor)
{
    use_default_pool(4, _i);
    assert_child_succeeds(gather_without_descriptors);
}
END_TEST

static void gather_without_keys(void)
{
    for (pthread_key_t key; pthread_key_create(&key, NULL) == 0;) {
    }
    join_thread(start_thread(gather_workers, NULL));
    run_on_every_worker(compute, NULL);
}

START_TEST(pool_needs_no_thread_key)
{
    use_default_pool(4, _i);
    assert_child_succeeds(gather_without_keys);
}
END_TEST

static void work_in_locked_memory(void)
{
    /* One thread's stack, and not a whole deque. */
    enum { MOST_KIB = 200000 };
    set_soft_limit(RLIMIT_STACK, 8 << 20);
    if (mlockall(MCL_FUTURE) == 0)
        work();
    REQUIRE(resident_kib() < MOST_KIB);
}

START_TEST(program_that_locks_its_memory_does_not_pay_for_reserved_space)
{
    use_default_pool(2, CADGE_DELIVERY_DEFAULT);
    assert_child_succeeds(work_in_locked_memory);
}
END_TEST

/* Makes a system call fail in every thread of this process, as a sandbox would. */
static bool refuse(long call, int error)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, (unsigned)call, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | (unsigned)error),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {COUNT_OF(steps), steps};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &filter) == 0;
}

/* Refuses a call that nothing here makes, to learn whether filters work at all. */
static bool can_sandbox(void)
{
    bool can = refuse(SYS_acct, EPERM);
    if (!can)
        note_skipped("this system has no seccomp filters");
    return can;
}

static void require_delivery_by_polling(void)
{
    uint64_t rescued = current_stats().rescued;
    work();
    cadge_join(nap, NULL, do_nothing, NULL);
    latch_poll_with(cadge_poll);
    run_on_every_worker(compute, NULL);
    REQUIRE(current_stats().rescued == rescued);
}

static void work_without_barrier(void)
{
    REQUIRE(refuse(SYS_membarrier, variant ? ENOSYS : EPERM));
    require_delivery_by_polling();
}

START_TEST(pool_polls_where_the_barrier_is_refused)
{
    use_default_pool(4, CADGE_DELIVERY_RESCUE);
    if (can_sandbox())
        assert_variant_succeeds(work_without_barrier, _i);
}
END_TEST

static void lose_barrier_later(void)
{
    be_robbed_while_deaf();
    REQUIRE(refuse(SYS_membarrier, EPERM));
    require_delivery_by_polling();
}

START_TEST(pool_polls_once_the_program_sandboxes_itself)
{
    use_default_pool(4, CADGE_DELIVERY_RESCUE);
    if (can_sandbox())
        assert_child_succeeds(lose_barrier_later);
}
END_TEST

static void work_without_more_threads(void)
{
    if (variant)
        gather_workers(NULL);
    REQUIRE(refuse(SYS_clone, EAGAIN) && refuse(SYS_clone3, EAGAIN));
    REQUIRE(cadge_pool_resize(cadge_pool_default(), 8) == 0);
    work();
    REQUIRE(thread_count() <= 1 + variant);
}

START_TEST(pool_runs_with_the_threads_that_it_has)
{
    use_default_pool(2, CADGE_DELIVERY_DEFAULT);
    if (can_sandbox())
        assert_variant_succeeds(work_without_more_threads, _i);
}
END_TEST

static const long dispensable[] = {
    SYS_openat, SYS_sched_getaffinity, SYS_sched_setaffinity, SYS_madvise, SYS_sched_yield,
    SYS_tgkill, SYS_prlimit64,         SYS_rt_tgsigqueueinfo, SYS_prctl,   SYS_mprotect,
    SYS_mmap};

static void work_without_one_call(void)
{
    REQUIRE(refuse(dispensable[variant], EPERM));
    work();
}

START_TEST(any_other_refused_call_leaves_results_alone)
{
    if (!can_sandbox())
        return;
    for (int delivery = CADGE_DELIVERY_SIGNAL; delivery <= CADGE_DELIVERY_RESCUE; delivery++) {
        use_default_pool(4, delivery);
        assert_variant_succeeds(work_without_one_call, _i);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("limits");
    TCase *tcase = suite_case(suite, "ulimit", TAG_NATIVE);
    tcase_add_loop_test(tcase, first_call_works_with_little_address_space_or_memory_left, 0,
                        COUNT_OF(spare_kib));
    tcase_add_loop_test(tcase, binding_does_not_crash_in_little_memory, 0, 8);
    tcase_add_test(tcase, limited_address_space_is_mostly_left_to_the_program);
    tcase_add_test(tcase, many_callers_share_one_part_of_limited_address_space);
    tcase_add_loop_test(tcase, parallelism_returns_when_the_shortage_ends, 0, 3);
    tcase_add_test(tcase, creating_a_pool_without_memory_gives_enomem);
    ADD_FOR_EACH_DELIVERY(tcase, pool_needs_no_file_descriptor);
    ADD_FOR_EACH_DELIVERY(tcase, pool_needs_no_thread_key);
    tcase_add_test(tcase, program_that_locks_its_memory_does_not_pay_for_reserved_space);

    tcase = suite_case(suite, "sandbox", TAG_NATIVE);
    tcase_add_loop_test(tcase, pool_polls_where_the_barrier_is_refused, 0, 2);
    tcase_add_test(tcase, pool_polls_once_the_program_sandboxes_itself);
    tcase_add_loop_test(tcase, pool_runs_with_the_threads_that_it_has, 0, 2);
    tcase_add_loop_test(tcase, any_other_refused_call_leaves_results_alone, 0,
                        COUNT_OF(dispensable));
    return suite;
}
