/* The library's lines on stderr, and what writing them must leave alone. */
#include "os/message.h"
#include "os/output.h"
#include "support/child.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

static void warn_with_controls(void)
{
    cadge_warn("%s", "a\r\nb\x1b[0m \xc2\x9b \xff \xe2\x80\xa8 5\xc2\xb5s");
}

START_TEST(what_is_not_printable_becomes_a_question_mark)
{
    struct child child = child_run(warn_with_controls);
    ck_assert_str_eq(child.err, "cadge: a??b?[0m ? ? ? 5\xc2\xb5s\n");
}
END_TEST

static void warn_at_length(void)
{
    cadge_warn("%5000d", 1);
}

START_TEST(long_line_is_cut_and_still_ends)
{
    struct child child = child_run(warn_at_length);
    ck_assert_uint_eq(strlen(child.err), 512);
    ck_assert_ptr_eq(strchr(child.err, '\n'), child.err + 511);
}
END_TEST

enum { RACERS = 8 };

static void *misuse_at_the_barrier(void *barrier)
{
    pthread_barrier_wait(barrier);
    cadge_misuse("%d threads went wrong", RACERS);
}

static void misuse_on_many_threads(void)
{
    pthread_barrier_t barrier;
    REQUIRE(pthread_barrier_init(&barrier, NULL, RACERS) == 0);
    for (int i = 1; i < RACERS; i++) {
        pthread_t thread;
        REQUIRE(pthread_create(&thread, NULL, misuse_at_the_barrier, &barrier) == 0);
    }
    misuse_at_the_barrier(&barrier);
}

START_TEST(misuse_on_many_threads_at_once_prints_one_line)
{
    assert_misuse(misuse_on_many_threads, "8 threads went wrong");
}
END_TEST

static int closed_pipe(void)
{
    int ends[2];
    ck_assert(pipe(ends) == 0 && close(ends[0]) == 0);
    return ends[1];
}

START_TEST(closed_pipe_is_an_error_and_raises_no_signal)
{
    ck_assert(signal(SIGPIPE, SIG_DFL) != SIG_ERR);
    ck_assert_int_eq(cadge_output(closed_pipe(), "x", 1), EPIPE);
    sigset_t mask;
    ck_assert(pthread_sigmask(SIG_BLOCK, NULL, &mask) == 0 && !sigismember(&mask, SIGPIPE));
}
END_TEST

START_TEST(signal_that_the_host_had_pending_stays_pending)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGPIPE);
    ck_assert(pthread_sigmask(SIG_BLOCK, &set, NULL) == 0 && raise(SIGPIPE) == 0);
    ck_assert_int_eq(cadge_output(closed_pipe(), "x", 1), EPIPE);
    ck_assert(sigpending(&set) == 0 && sigismember(&set, SIGPIPE));
}
END_TEST

static void write_past_the_size_limit(void)
{
    REQUIRE(setrlimit(RLIMIT_FSIZE, &(struct rlimit){2, 2}) == 0);
    REQUIRE(cadge_output(memfd_create("small", 0), "four", 4) == EFBIG);
    /* A coverage build would write its counts at exit, and exceed the limit. */
    _exit(EXIT_SUCCESS);
}

START_TEST(limit_on_file_size_is_an_error_and_raises_no_signal)
{
    assert_child_succeeds(write_past_the_size_limit);
}
END_TEST

static char flood[1 << 20];

static void *drain(void *file)
{
    char bytes[4096];
    for (size_t total = 0; total < sizeof flood;) {
        ssize_t got = read(*(int *)file, bytes, sizeof bytes);
        REQUIRE(got > 0);
        total += (size_t)got;
    }
    return NULL;
}

START_TEST(full_pipe_that_does_not_block_still_gets_everything)
{
    int ends[2];
    pthread_t reader;
    ck_assert(pipe(ends) == 0 && fcntl(ends[1], F_SETFL, O_NONBLOCK) == 0);
    ck_assert_int_eq(pthread_create(&reader, NULL, drain, &ends[0]), 0);
    ck_assert_int_eq(cadge_output(ends[1], flood, sizeof flood), 0);
    ck_assert(close(ends[1]) == 0 && pthread_join(reader, NULL) == 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("message");
    TCase *tests = suite_case(suite, "lines", NULL);
    tcase_add_test(tests, what_is_not_printable_becomes_a_question_mark);
    tcase_add_test(tests, long_line_is_cut_and_still_ends);
    tcase_add_loop_test(tests, misuse_on_many_threads_at_once_prints_one_line, 0, 10);
    tcase_add_test(tests, closed_pipe_is_an_error_and_raises_no_signal);
    tcase_add_test(tests, signal_that_the_host_had_pending_stays_pending);
    tcase_add_test(tests, limit_on_file_size_is_an_error_and_raises_no_signal);
    tcase_add_test(tests, full_pipe_that_does_not_block_still_gets_everything);
    return suite;
}
