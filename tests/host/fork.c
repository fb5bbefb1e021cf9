/* After fork(), parent and child both go on in parallel. */
#include "support/child.h"
#include "support/latch.h"
#include "support/pools.h"
#include "support/process.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static cadge_pool *created;

static void work_in_parallel(void *unused)
{
    run_on_every_worker(compute, unused);
}

static void use_both_pools(void)
{
    work_in_parallel(NULL);
    cadge_pool_run(created, work_in_parallel, NULL);
}

static void start_both_pools(int delivery)
{
    use_default_pool(3, delivery);
    created = create_pool((cadge_pool_options){.workers = 2, .delivery = (cadge_delivery)delivery});
    use_both_pools();
}

static void use_and_destroy(void)
{
    use_both_pools();
    cadge_pool_destroy(created);
}

static void just_destroy(void)
{
    cadge_pool_destroy(created);
}

static void require_child_succeeds(void (*fn)(void))
{
    struct child child = child_run(fn);
    REQUIRE(write(STDERR_FILENO, child.err, strlen(child.err)) == 0 && child.status == 0);
}

static void use_and_fork_again(void)
{
    use_both_pools();
    require_child_succeeds(use_and_destroy);
    use_and_destroy();
}

START_TEST(every_pool_works_in_parent_child_and_grandchild)
{
    start_both_pools(_i);
    assert_child_succeeds(use_and_fork_again);
    assert_child_succeeds(just_destroy);
    use_and_destroy();
}
END_TEST

static void keep_busy(void *stop)
{
    while (!latch_arrivals(stop)) {
        compute(NULL);
        cadge_pool_run(created, compute, NULL);
    }
}

/* Binding makes it load a topology, under locks that are not cadge's own. */
static void use_brief_pool(void)
{
    cadge_pool *pool = create_pool((cadge_pool_options){.workers = 2, .binding = CADGE_BIND_CPU});
    cadge_pool_run(pool, gather_workers, NULL);
    cadge_pool_destroy(pool);
}

static void keep_creating_pools(void *stop)
{
    while (!latch_arrivals(stop))
        use_brief_pool();
}

static void use_old_and_new_pools(void)
{
    use_and_destroy();
    use_brief_pool();
}

START_TEST(fork_may_come_while_other_threads_use_the_pools)
{
    start_both_pools(_i);
    struct latch stop = {0};
    pthread_t others[] = {start_thread(keep_busy, &stop), start_thread(keep_creating_pools, &stop)};
    for (size_t round = scaled(20); round > 0; round--)
        assert_child_succeeds(use_old_and_new_pools);
    latch_arrive(&stop);
    join_thread(others[0]);
    join_thread(others[1]);
    use_and_destroy();
}
END_TEST

static void work_in_default_pool(void)
{
    work_in_parallel(NULL);
}

static void race_with_first_use(void)
{
    pthread_t first_user = start_thread(compute, NULL);
    require_child_succeeds(work_in_default_pool);
    join_thread(first_user);
}

START_TEST(fork_may_come_while_another_thread_makes_the_first_call)
{
    use_default_pool(3, _i);
    for (size_t round = scaled(20); round > 0; round--)
        assert_child_succeeds(race_with_first_use);
}
END_TEST

/* The child of a pool's own thread has one worker fewer in that pool, since the caller is gone. */
static void work_with_a_thief(void)
{
    run_on_thief(compute, NULL);
    cadge_pool_run(created, work_in_parallel, NULL);
}

static void fork_child_that_works(void *unused)
{
    (void)unused;
    require_child_succeeds(work_with_a_thief);
}

START_TEST(child_of_a_task_may_start_new_work)
{
    start_both_pools(_i);
    run_on_thief(fork_child_that_works, NULL);
    cadge_join(fork_child_that_works, NULL, compute, NULL);
    use_and_destroy();
}
END_TEST

/* The parent ends as the child does, so only the child returns. */
static void continue_in_child(void)
{
    pid_t pid = fork();
    REQUIRE(pid >= 0);
    if (pid == 0)
        return;
    int status = 0;
    while (waitpid(pid, &status, 0) != pid) {
    }
    if (WIFSIGNALED(status)) {
        REQUIRE(WTERMSIG(status) == SIGABRT);
        abort();
    }
    _exit(WEXITSTATUS(status));
}

static CADGE_TASK(int, identity, int, n)
{
    return n;
}

static CADGE_VOID_TASK(hold_thief, struct latch *, started)
{
    latch_arrive(started);
    LATCH_WAIT(started, 2);
}

/* The only thief is held in the oldest task, so nobody has started the others. */
static CADGE_VOID_TASK(fork_with_spawns_pending, bool, syncs_stolen)
{
    struct latch started = {0};
    CADGE_SPAWN(hold_thief, &started);
    LATCH_WAIT(&started, 1);
    for (int i = 0; i < 100; i++)
        CADGE_SPAWN(identity, i);
    continue_in_child();
    for (int i = 99; i >= 0; i--)
        REQUIRE(CADGE_SYNC(identity) == i);
    work_in_parallel(NULL);
    if (!syncs_stolen)
        exit(EXIT_SUCCESS);
    CADGE_SYNC(hold_thief);
}

static void sync_unstarted_tasks(void)
{
    CADGE_RUN(fork_with_spawns_pending, false);
}

static void sync_stolen_task(void)
{
    CADGE_RUN(fork_with_spawns_pending, true);
}

START_TEST(child_may_sync_tasks_that_nobody_had_started)
{
    use_default_pool(2, _i);
    assert_child_succeeds(sync_unstarted_tasks);
}
END_TEST

START_TEST(child_that_syncs_a_task_of_a_lost_thread_is_told_so)
{
    use_default_pool(2, _i);
    assert_misuse(sync_stolen_task, "fork");
}
END_TEST

static CADGE_VOID_TASK(fork_after_thief_finished)
{
    CADGE_SPAWN(identity, 7);
    run_on_thief(do_nothing, NULL);
    continue_in_child();
    REQUIRE(CADGE_SYNC(identity) == 7);
}

static void return_from_call_in_child(void)
{
    CADGE_RUN(fork_after_thief_finished);
    work_in_parallel(NULL);
}

START_TEST(child_may_sync_a_finished_task_and_return_from_the_call)
{
    use_default_pool(2, _i);
    assert_child_succeeds(return_from_call_in_child);
}
END_TEST

static void fork_and_go_on(void *unused)
{
    continue_in_child();
    work_in_parallel(unused);
}

static void fork_in_created_pool(void *unused)
{
    cadge_pool_run(created, fork_and_go_on, unused);
    work_in_parallel(unused);
}

static void return_through_both_pools_in_child(void)
{
    use_both_pools();
    cadge_pool_run(cadge_pool_default(), fork_in_created_pool, NULL);
    use_and_destroy();
}

START_TEST(child_may_return_through_calls_in_two_pools)
{
    start_both_pools(_i);
    assert_child_succeeds(return_through_both_pools_in_child);
}
END_TEST

static void fork_and_return(void *unused)
{
    (void)unused;
    continue_in_child();
}

static void return_from_stolen_task_in_child(void)
{
    run_on_thief(fork_and_return, NULL);
}

START_TEST(child_that_returns_to_an_owner_that_is_gone_is_told_so)
{
    use_default_pool(2, _i);
    assert_misuse(return_from_stolen_task_in_child, "fork");
}
END_TEST

START_TEST(fork_handlers_of_the_program_may_use_the_pools)
{
    start_both_pools(_i);
    ck_assert_int_eq(pthread_atfork(use_both_pools, use_both_pools, use_both_pools), 0);
    assert_child_succeeds(use_and_destroy);
}
END_TEST

static void run_program(size_t index, void *unused)
{
    (void)index, (void)unused;
    FILE *output = popen("echo spawned", "re");
    char line[16] = "";
    REQUIRE(output && fgets(line, sizeof line, output) && pclose(output) == 0);
    REQUIRE(strcmp(line, "spawned\n") == 0);
}

START_TEST(tasks_may_run_other_programs)
{
    use_default_pool(3, CADGE_DELIVERY_DEFAULT);
    cadge_for_each(0, 12, run_program, NULL);
    gather_workers(NULL);
}
END_TEST

static void require_mask_of_the_program(void)
{
    sigset_t blocked;
    REQUIRE(pthread_sigmask(SIG_BLOCK, NULL, &blocked) == 0);
    REQUIRE(sigismember(&blocked, SIGUSR1) && !sigismember(&blocked, SIGTERM));
    _exit(0);
}

static void fork_and_check_mask(void *unused)
{
    (void)unused;
    REQUIRE(child_run(require_mask_of_the_program).status == 0);
}

START_TEST(child_of_a_stolen_task_has_the_signal_mask_of_the_program)
{
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGUSR1);
    REQUIRE(pthread_sigmask(SIG_SETMASK, &blocked, NULL) == 0);
    use_default_pool(2, _i);
    run_on_thief(fork_and_check_mask, NULL);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("fork");
    TCase *tcase = suite_case(suite, "outside", TAG_FORK);
    ADD_FOR_EACH_DELIVERY(tcase, every_pool_works_in_parent_child_and_grandchild);
    ADD_FOR_EACH_DELIVERY(tcase, fork_handlers_of_the_program_may_use_the_pools);

    /* A sanitizer's own locks may be held at the fork. */
    tcase = suite_case(suite, "busy", TAG_FORK " " TAG_NATIVE);
    ADD_FOR_EACH_DELIVERY(tcase, fork_may_come_while_other_threads_use_the_pools);
    ADD_FOR_EACH_DELIVERY(tcase, fork_may_come_while_another_thread_makes_the_first_call);
    tcase_add_test(tcase, tasks_may_run_other_programs);

    tcase = suite_case(suite, "inside", TAG_FORK);
    ADD_FOR_EACH_DELIVERY(tcase, child_of_a_task_may_start_new_work);
    ADD_FOR_EACH_DELIVERY(tcase, child_of_a_stolen_task_has_the_signal_mask_of_the_program);
    ADD_FOR_EACH_DELIVERY(tcase, child_may_sync_tasks_that_nobody_had_started);
    ADD_FOR_EACH_DELIVERY(tcase, child_that_syncs_a_task_of_a_lost_thread_is_told_so);
    ADD_FOR_EACH_DELIVERY(tcase, child_may_sync_a_finished_task_and_return_from_the_call);
    ADD_FOR_EACH_DELIVERY(tcase, child_that_returns_to_an_owner_that_is_gone_is_told_so);
    ADD_FOR_EACH_DELIVERY(tcase, child_may_return_through_calls_in_two_pools);
    return suite;
}
