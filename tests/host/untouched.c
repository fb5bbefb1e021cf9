/* What a plain function call leaves alone, a call into cadge leaves alone too. */
#include "support/child.h"
#include "support/deadline.h"
#include "support/latch.h"
#include "support/pools.h"
#include "support/process.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

static void nap(void *unused)
{
    (void)unused;
    nap_ns(3 * MILLISECOND);
}

static void skip_chunk(size_t begin, size_t end, void *unused)
{
    (void)begin, (void)end, (void)unused;
}

/* Starts threads, answers, helps, sleeps at a join, and goes through a pool's whole life. */
static void use_everything(void)
{
    compute(NULL);
    run_on_thief(gather_workers, NULL);
    run_on_thief(nap, NULL);
    cadge_for(0, 100000, skip_chunk, NULL);
    cadge_poll();
    cadge_pool *pool = create_pool((cadge_pool_options){.workers = 2,
                                                        .binding = CADGE_BIND_CPU,
                                                        .stats = CADGE_REPORT_JSON,
                                                        .stats_file = "/dev/null"});
    REQUIRE(cadge_pool_resize(pool, 3) == 0);
    cadge_pool_run(pool, gather_workers, NULL);
    REQUIRE(stats_of(pool).stolen >= 2);
    cadge_pool_destroy(pool);
}

START_TEST(errno_is_kept)
{
    use_default_pool(3, _i);
    errno = EDOM;
    use_everything();
    REQUIRE(errno == EDOM);
}
END_TEST

START_TEST(errno_is_kept_by_a_first_call_that_forks_nothing)
{
    errno = EDOM;
    int count = cadge_worker_count();
    REQUIRE(errno == EDOM && count > 0);
}
END_TEST

static void set_errno(void *unused)
{
    (void)unused;
    errno = ERANGE;
}

static void have_owner_set_errno(void *unused)
{
    run_on_thief(set_errno, unused);
}

START_TEST(errno_is_kept_while_the_caller_helps_with_tasks_that_set_it)
{
    use_default_pool(2, _i);
    errno = EDOM;
    run_on_thief(have_owner_set_errno, NULL);
    REQUIRE(errno == EDOM);
}
END_TEST

struct thread_state {
    sigset_t mask;
    stack_t signal_stack;
    cpu_set_t affinity;
    int cancel_state;
    int timer_slack;
    int priority;
    char name[16];
};

static void read_thread_state(struct thread_state *state)
{
    memset(state, 0, sizeof *state);
    REQUIRE(pthread_sigmask(SIG_BLOCK, NULL, &state->mask) == 0);
    REQUIRE(sigaltstack(NULL, &state->signal_stack) == 0);
    REQUIRE(sched_getaffinity(0, sizeof state->affinity, &state->affinity) == 0);
    REQUIRE(pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state->cancel_state) == 0);
    REQUIRE(pthread_setcancelstate(state->cancel_state, NULL) == 0);
    state->timer_slack = prctl(PR_GET_TIMERSLACK);
    state->priority = getpriority(PRIO_PROCESS, 0);
    REQUIRE(pthread_getname_np(pthread_self(), state->name, sizeof state->name) == 0);
}

static void require_thread_state(void *before)
{
    struct thread_state now;
    read_thread_state(&now);
    REQUIRE(memcmp((char *)&now, before, sizeof now) == 0);
}

START_TEST(state_of_the_calling_thread_is_kept_during_and_after_a_call)
{
    use_default_pool(3, _i);
    sigset_t some;
    sigemptyset(&some);
    sigaddset(&some, SIGUSR1);
    ck_assert_int_eq(pthread_sigmask(SIG_BLOCK, &some, NULL), 0);
    for (int round = 0; round < 2; round++) {
        int cancel_state = round ? PTHREAD_CANCEL_DISABLE : PTHREAD_CANCEL_ENABLE;
        ck_assert_int_eq(pthread_setcancelstate(cancel_state, NULL), 0);
        struct thread_state before;
        read_thread_state(&before);
        cadge_join(require_thread_state, &before, compute, NULL);
        use_everything();
        require_thread_state(&before);
    }
}
END_TEST

static void work_with_cancellation_pending(void *finished)
{
    REQUIRE(pthread_cancel(pthread_self()) == 0);
    use_everything();
    latch_arrive(finished);
    pthread_testcancel();
}

START_TEST(no_call_is_a_cancellation_point)
{
    use_default_pool(3, _i);
    struct latch finished = {0};
    pthread_t thread = start_thread(work_with_cancellation_pending, &finished);
    ck_assert_ptr_eq(join_thread(thread), PTHREAD_CANCELED);
    ck_assert_int_eq(latch_arrivals(&finished), 1);
}
END_TEST

START_TEST(hidden_state_of_libc_is_kept)
{
    use_default_pool(3, CADGE_DELIVERY_DEFAULT);
    srand(1);
    int expected = rand();
    srand(1);
    char words[] = "first second";
    ck_assert_str_eq(strtok(words, " "), "first");
    /* A bound pool loads hwloc's plug-ins, so it is the one thing that clears dlerror(). */
    ck_assert_ptr_null(dlopen("/dev/null/library", RTLD_NOW));
    run_on_every_worker(compute, NULL);
    ck_assert_ptr_nonnull(dlerror());
    use_everything();
    ck_assert_pstr_eq(strtok(NULL, " "), "second");
    ck_assert_int_eq(rand(), expected);
}
END_TEST

enum { LOW_DESCRIPTORS = 64 };

/* As a daemon does. */
static void close_descriptors(void)
{
    for (int fd = 0; fd < LOW_DESCRIPTORS; fd++)
        close(fd);
}

static void work_with_descriptors_closed(void)
{
    close_descriptors();
    use_everything();
    await_last_thread();
    for (int fd = 0; fd < LOW_DESCRIPTORS; fd++)
        REQUIRE(fcntl(fd, F_GETFD) < 0);
}

static void close_descriptors_between_calls(void)
{
    use_everything();
    close_descriptors();
    use_everything();
}

START_TEST(no_descriptor_is_needed_or_kept_open)
{
    use_default_pool(3, CADGE_DELIVERY_DEFAULT);
    assert_child_succeeds(work_with_descriptors_closed);
    assert_child_succeeds(close_descriptors_between_calls);
}
END_TEST

static void work_without_environment(void)
{
    REQUIRE(clearenv() == 0);
    run_on_every_worker(compute, NULL);
    REQUIRE(!environ);
}

START_TEST(no_environment_is_needed_or_made)
{
    assert_child_succeeds(work_without_environment);
}
END_TEST

static void work_once(void)
{
    run_on_every_worker(compute, NULL);
}

START_TEST(first_call_may_come_under_a_lock_of_libc)
{
    use_default_pool(3, _i);
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    flockfile(stderr);
    flockfile(stdout);
    ck_assert_int_eq(pthread_once(&once, work_once), 0);
    funlockfile(stdout);
    funlockfile(stderr);
}
END_TEST

static void make_first_call(void *ready)
{
    LATCH_MEET(ready, 8);
    compute(NULL);
    REQUIRE(cadge_worker_count() == 3);
}

START_TEST(many_threads_may_make_the_first_call_at_once)
{
    use_default_pool(3, _i);
    struct latch ready = {0};
    pthread_t threads[8];
    for (int i = 0; i < COUNT_OF(threads); i++)
        threads[i] = start_thread(make_first_call, &ready);
    for (int i = 0; i < COUNT_OF(threads); i++)
        join_thread(threads[i]);
}
END_TEST

static void start_thread_and_wait(void *unused)
{
    join_thread(start_thread(compute, unused));
}

START_TEST(task_may_wait_for_a_thread_of_its_own_that_forks)
{
    use_default_pool(3, _i);
    run_on_every_worker(start_thread_and_wait, NULL);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("untouched");
    TCase *tcase = suite_case(suite, "thread", NULL);
    ADD_FOR_EACH_DELIVERY(tcase, errno_is_kept);
    tcase_add_test(tcase, errno_is_kept_by_a_first_call_that_forks_nothing);
    ADD_FOR_EACH_DELIVERY(tcase, errno_is_kept_while_the_caller_helps_with_tasks_that_set_it);
    ADD_FOR_EACH_DELIVERY(tcase, state_of_the_calling_thread_is_kept_during_and_after_a_call);

    tcase = suite_case(suite, "callers", NULL);
    ADD_FOR_EACH_DELIVERY(tcase, first_call_may_come_under_a_lock_of_libc);
    ADD_FOR_EACH_DELIVERY(tcase, many_threads_may_make_the_first_call_at_once);
    ADD_FOR_EACH_DELIVERY(tcase, task_may_wait_for_a_thread_of_its_own_that_forks);

    tcase = suite_case(suite, "process", TAG_NATIVE);
    ADD_FOR_EACH_DELIVERY(tcase, no_call_is_a_cancellation_point);
    tcase_add_test(tcase, hidden_state_of_libc_is_kept);
    tcase_add_test(tcase, no_descriptor_is_needed_or_kept_open);
    tcase_add_test(tcase, no_environment_is_needed_or_made);
    return suite;
}
