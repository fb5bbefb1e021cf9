/* The program's signals stay the program's. */
#include "support/child.h"
#include "support/deadline.h"
#include "support/latch.h"
#include "support/pools.h"
#include "support/process.h"

#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

enum { HANDLED_STATUS = 42 };

static atomic_int handled;

static void count_signal(int number)
{
    (void)number;
    handled++;
}

static void handle(int number, void (*handler)(int))
{
    REQUIRE(sigaction(number, &(struct sigaction){.sa_handler = handler}, NULL) == 0);
}

static sigset_t block(int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    REQUIRE(pthread_sigmask(SIG_BLOCK, &set, NULL) == 0);
    return set;
}

/* The workers exist before the program blocks the signal, so they cannot have inherited that. */
START_TEST(signal_for_sigwait_goes_to_no_worker)
{
    use_default_pool(4, _i);
    gather_workers(NULL);
    const int numbers[] = {SIGINT,  SIGTERM, SIGHUP,  SIGQUIT, SIGUSR1,  SIGUSR2,
                           SIGALRM, SIGCHLD, SIGPIPE, SIGIO,   SIGWINCH, SIGRTMIN + 2};
    for (int i = 0; i < COUNT_OF(numbers); i++) {
        handle(numbers[i], count_signal);
        sigset_t set = block(numbers[i]);
        ck_assert_int_eq(kill(getpid(), numbers[i]), 0);
        gather_workers(NULL);
        ck_assert_int_eq(handled, 0);
        int received = 0;
        ck_assert_int_eq(sigwait(&set, &received), 0);
        ck_assert_int_eq(received, numbers[i]);
    }
}
END_TEST

static void exit_from_handler(int number)
{
    (void)number;
    _exit(HANDLED_STATUS);
}

static void touch_forbidden_page(void *unused)
{
    (void)unused;
    volatile char *page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *page = 1;
}

static void crash_on_a_thief(void)
{
    handle(SIGSEGV, exit_from_handler);
    run_on_thief(touch_forbidden_page, NULL);
}

START_TEST(crash_in_a_stolen_task_reaches_the_handler)
{
    use_default_pool(2, _i);
    struct child child = child_run(crash_on_a_thief);
    assert_exited_quietly(&child, HANDLED_STATUS);
}
END_TEST

static void require_faults_unblocked(void *unused)
{
    (void)unused;
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigset_t blocked;
    REQUIRE(pthread_sigmask(SIG_BLOCK, NULL, &blocked) == 0);
    for (int i = 0; i < COUNT_OF(faults); i++)
        REQUIRE(!sigismember(&blocked, faults[i]));
}

START_TEST(no_worker_blocks_a_signal_that_reports_a_fault)
{
    use_default_pool(2, _i);
    block(SIGFPE);
    run_on_thief(require_faults_unblocked, NULL);
}
END_TEST

START_TEST(no_handler_is_installed_but_for_signal_delivery)
{
    use_default_pool(3, _i);
    struct sigaction before[NSIG] = {0};
    for (int number = 1; number < NSIG; number++)
        sigaction(number, NULL, &before[number]);
    run_on_every_worker(compute, NULL);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction after = {0};
        sigaction(number, NULL, &after);
        if (number != SIGURG || _i != CADGE_DELIVERY_SIGNAL)
            ck_assert(after.sa_handler == before[number].sa_handler);
    }
}
END_TEST

static void sleep_undisturbed(size_t index, void *unused)
{
    (void)index, (void)unused;
    REQUIRE(nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL) == 0);
}

START_TEST(rescue_interrupts_no_system_call)
{
    use_default_pool(4, CADGE_DELIVERY_RESCUE);
    REPEAT_UNTIL (current_stats().rescued >= 10)
        cadge_for_each(0, 8, sleep_undisturbed, NULL);
}
END_TEST

static void count_signal_with_details(int number, siginfo_t *info, void *context)
{
    REQUIRE(info->si_signo == number && context);
    count_signal(number);
}

static void provoke_signals(void)
{
    uint64_t before = current_stats().signals;
    be_robbed_while_deaf();
    REQUIRE(current_stats().signals > before);
}

START_TEST(earlier_sigurg_handler_still_gets_its_signals)
{
    struct sigaction detailed = {.sa_sigaction = count_signal_with_details, .sa_flags = SA_SIGINFO};
    if (_i)
        ck_assert_int_eq(sigaction(SIGURG, &detailed, NULL), 0);
    else
        handle(SIGURG, count_signal);
    use_default_pool(4, CADGE_DELIVERY_SIGNAL);
    /* A second pool must not chain to the first one's handler, and so to itself. */
    cadge_pool *second =
        create_pool((cadge_pool_options){.workers = 2, .delivery = CADGE_DELIVERY_SIGNAL});
    cadge_pool_run(second, gather_workers, NULL);
    provoke_signals();
    cadge_pool_destroy(second);
    int before = handled;
    ck_assert_int_eq(raise(SIGURG), 0);
    REPEAT_UNTIL (handled > before)
        nap_ns(MILLISECOND);
}
END_TEST

START_TEST(stray_sigurg_is_harmless)
{
    use_default_pool(4, CADGE_DELIVERY_SIGNAL);
    if (_i)
        handle(SIGURG, SIG_IGN);
    provoke_signals();
    ck_assert_int_eq(raise(SIGURG), 0);
    ck_assert_int_eq(kill(getpid(), SIGURG), 0);
    run_on_every_worker(compute, NULL);
}
END_TEST

START_TEST(caller_that_blocks_sigurg_keeps_it_blocked_and_is_reached_anyway)
{
    use_default_pool(3, CADGE_DELIVERY_SIGNAL);
    block(SIGURG);
    run_on_every_worker(compute, NULL);
    sigset_t blocked;
    ck_assert_int_eq(pthread_sigmask(SIG_BLOCK, NULL, &blocked), 0);
    ck_assert(sigismember(&blocked, SIGURG));
}
END_TEST

static void nap_a_little(void *unused)
{
    (void)unused;
    nap_ns(MILLISECOND);
}

START_TEST(interrupted_waits_go_on)
{
    use_default_pool(3, _i);
    handle(SIGALRM, count_signal);
    struct itimerval often = {.it_interval.tv_usec = 200, .it_value.tv_usec = 200};
    ck_assert_int_eq(setitimer(ITIMER_REAL, &often, NULL), 0);
    REPEAT_UNTIL (handled > 200) {
        run_on_thief(nap_a_little, NULL);
        compute(NULL);
        cadge_pool *pool = create_pool((cadge_pool_options){.workers = 2});
        cadge_pool_run(pool, gather_workers, NULL);
        cadge_pool_destroy(pool);
    }
    ck_assert_int_eq(setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL), 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("signals");
    TCase *tcase = suite_case(suite, "program", NULL);
    ADD_FOR_EACH_DELIVERY(tcase, no_worker_blocks_a_signal_that_reports_a_fault);
    ADD_FOR_EACH_DELIVERY(tcase, no_handler_is_installed_but_for_signal_delivery);
    tcase_add_test(tcase, rescue_interrupts_no_system_call);

    tcase = suite_case(suite, "sigurg", NULL);
    tcase_add_loop_test(tcase, earlier_sigurg_handler_still_gets_its_signals, 0, 2);
    tcase_add_loop_test(tcase, stray_sigurg_is_harmless, 0, 2);
    tcase_add_test(tcase, caller_that_blocks_sigurg_keeps_it_blocked_and_is_reached_anyway);

    tcase = suite_case(suite, "native", TAG_NATIVE);
    ADD_FOR_EACH_DELIVERY(tcase, signal_for_sigwait_goes_to_no_worker);
    ADD_FOR_EACH_DELIVERY(tcase, crash_in_a_stolen_task_reaches_the_handler);
    ADD_FOR_EACH_DELIVERY(tcase, interrupted_waits_go_on);
    return suite;
}
