/* The scheduler's clock keeps time, and survives a reset of the counter under it. */
#include "os/clock.h"
#include "support/suite.h"

/* A sleep is never short, and the system's clock brackets ours, so no load can upset this. */
START_TEST(clock_runs_at_the_rate_of_the_system_clock)
{
    cadge_clock_calibrate();
    struct timespec pause = {0, 20 * (long)MILLISECOND};
    uint64_t before = clock_monotonic();
    uint64_t began = clock_now();
    ck_assert_int_eq(nanosleep(&pause, NULL), 0);
    uint64_t measured = clock_since(began);
    ck_assert_uint_le(measured, (clock_monotonic() - before) * 2);
    ck_assert_uint_ge(measured, 10 * MILLISECOND);
}
END_TEST

START_TEST(reading_from_before_a_reset_is_long_ago)
{
    cadge_clock_calibrate();
    ck_assert_uint_eq(clock_since(clock_now() + 3600 * SECOND), LONG_AGO);
}
END_TEST

START_TEST(reading_from_a_cpu_that_is_ahead_is_no_time_ago)
{
    ck_assert_uint_eq(clock_between(1001, 1000), 0);
    ck_assert_uint_eq(clock_between(1000, 1001), 1);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("clock");
    TCase *tcase = suite_case(suite, "clock", NULL);
    tcase_add_test(tcase, clock_runs_at_the_rate_of_the_system_clock);
    tcase_add_test(tcase, reading_from_before_a_reset_is_long_ago);
    tcase_add_test(tcase, reading_from_a_cpu_that_is_ahead_is_no_time_ago);
    return suite;
}
