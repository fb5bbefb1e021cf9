/* The CADGE_ variables, from the environment of a process to what it does and prints. */
#include "support/child.h"
#include "support/deadline.h"
#include "support/latch.h"
#include "support/pools.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void set(const char *name, const char *value)
{
    ck_assert_int_eq(setenv(name, value, 1), 0);
}

static int count_lines(const char *text)
{
    int lines = 0;
    for (; *text; text++)
        lines += *text == '\n';
    return lines;
}

/* The value of the first member with that name. */
static const char *json_member(const char *json, const char *name)
{
    char key[64];
    int length = snprintf(key, sizeof key, "\"%s\":", name);
    const char *member = strstr(json, key);
    ck_assert_msg(member, "no %s in %.2000s", key, json);
    return member + length + strspn(member + length, " ");
}

static unsigned long long json_number(const char *json, const char *name)
{
    return strtoull(json_member(json, name), NULL, 10);
}

static void assert_one_json_line(const char *text)
{
    ck_assert_msg(text[0] == '{' && count_lines(text) == 1 && strstr(text, "}\n"), "%.2000s", text);
}

static void work(void)
{
    compute(NULL);
    compute(NULL);
    (void)printf("%d", cadge_worker_count());
}

static void steal(void)
{
    latch_poll_with(cadge_poll);
    gather_workers(NULL);
}

START_TEST(library_prints_nothing_unasked)
{
    set("CADGE_WORKERS", "3");
    struct child child = child_run(steal);
    assert_exited_quietly(&child, 0);
    ck_assert_str_eq(child.out, "");
}
END_TEST

static const char *const five[] = {"5", " 5", "5 ", "\t5\r\n"};

START_TEST(spaces_around_a_value_do_not_matter)
{
    set("CADGE_WORKERS", five[_i]);
    struct child child = child_run(work);
    assert_exited_quietly(&child, 0);
    ck_assert_str_eq(child.out, "5");
}
END_TEST

static const char *const variables[] = {
    "CADGE_WORKERS", "CADGE_DELIVERY",   "CADGE_POLL_INTERVAL", "CADGE_RESCUE_AFTER",
    "CADGE_STATS",   "CADGE_STATS_FILE", "CADGE_BIND",          "CADGE_STACK_SIZE"};

START_TEST(empty_value_means_unset)
{
    struct child plain = child_run(work);
    for (int i = 0; i < COUNT_OF(variables); i++)
        set(variables[i], _i ? " \n" : "");
    struct child child = child_run(work);
    assert_exited_quietly(&child, 0);
    ck_assert_str_eq(child.out, plain.out);
}
END_TEST

static const char *const bad[][2] = {
    {"CADGE_WORKERS", "0"},
    {"CADGE_WORKERS", "-3"},
    {"CADGE_WORKERS", "many"},
    {"CADGE_WORKERS", "3 4"},
    {"CADGE_WORKERS", "4294967299"},
    {"CADGE_WORKERS", "%s%n\nsecond line"},
    {"CADGE_DELIVERY", "pigeon"},
    {"CADGE_POLL_INTERVAL", "10 parsecs"},
    {"CADGE_POLL_INTERVAL", "-1us"},
    {"CADGE_RESCUE_AFTER", "nan s"},
    {"CADGE_RESCUE_AFTER", "99999999999999999999s"},
    {"CADGE_STATS", "xml"},
    {"CADGE_BIND", "tight"},
    {"CADGE_STACK_SIZE", "1K"},
};

START_TEST(bad_value_gets_one_line_and_the_default)
{
    struct child plain = child_run(work);
    set(bad[_i][0], bad[_i][1]);
    struct child child = child_run(work);
    ck_assert_int_eq(child.status, 0);
    ck_assert_str_eq(child.out, plain.out);
    ck_assert_msg(count_lines(child.err) == 1 && strstr(child.err, "cadge: ") == child.err &&
                      strstr(child.err, bad[_i][0]),
                  "%.2000s", child.err);
}
END_TEST

static const char *const deliveries[][2] = {
    {"POLL", "\"poll\""}, {" Signal ", "\"signal\""}, {"rescue\r\n", "\"rescue\""}};

START_TEST(json_report_has_the_settings_in_effect_and_the_totals)
{
    set("CADGE_STATS", " JSON");
    set("CADGE_WORKERS", "3");
    set("CADGE_DELIVERY", deliveries[_i][0]);
    set("CADGE_POLL_INTERVAL", "1.5 ms");
    set("CADGE_RESCUE_AFTER", "7US");
    set("CADGE_STACK_SIZE", "2m");
    set("CADGE_BIND", "Cpu");
    struct child child = child_run(steal);
    ck_assert_int_eq(child.status, 0);
    ck_assert_str_eq(child.out, "");
    const char *json = child.err;
    assert_one_json_line(json);
    ck_assert_uint_eq(json_number(json, "workers"), 3);
    ck_assert_ptr_eq(json_member(json, "delivery"), strstr(json, deliveries[_i][1]));
    ck_assert_uint_eq(json_number(json, "poll_interval_ns"), 1500000);
    ck_assert_uint_eq(json_number(json, "rescue_after_ns"), 7000);
    ck_assert_uint_eq(json_number(json, "stack_size"), 2097152);
    ck_assert_ptr_eq(json_member(json, "binding"), strstr(json, "\"cpu\""));
    ck_assert_uint_ge(json_number(json, "answered") + json_number(json, "rescued"), 2);
    ck_assert_uint_le(json_number(json, "withdrawn"), json_number(json, "requests"));
    ck_assert_ptr_nonnull(json_member(json, "refused"));
}
END_TEST

START_TEST(table_report_goes_to_stderr)
{
    set("CADGE_STATS", "1");
    struct child child = child_run(steal);
    ck_assert_int_eq(child.status, 0);
    ck_assert_str_eq(child.out, "");
    ck_assert_int_gt(count_lines(child.err), 1);
    ck_assert_ptr_nonnull(strstr(child.err, "requests"));
}
END_TEST

/* A file with no name of its own, so that a failed test leaves nothing behind. */
static char report_path[32];
static int report_fd;

static void create_report_file(void)
{
    report_fd = memfd_create("report", MFD_CLOEXEC);
    ck_assert_int_ge(report_fd, 0);
    (void)snprintf(report_path, sizeof report_path, "/proc/self/fd/%d", report_fd);
}

static const char *read_report_file(void)
{
    static char text[CHILD_OUTPUT_BYTES];
    ck_assert_int_ge(pread(report_fd, text, sizeof text - 1, 0), 0);
    return text;
}

START_TEST(each_process_appends_its_report_to_the_named_file)
{
    set("CADGE_STATS", "json");
    set("CADGE_STATS_FILE", report_path);
    assert_child_succeeds(steal);
    assert_one_json_line(read_report_file());
    assert_child_succeeds(steal);
    ck_assert_int_eq(count_lines(read_report_file()), 2);
}
END_TEST

START_TEST(report_that_cannot_reach_its_file_is_not_lost)
{
    set("CADGE_STATS", "json");
    set("CADGE_STATS_FILE", "/dev/null/report");
    struct child child = child_run(steal);
    ck_assert_int_eq(child.status, 0);
    ck_assert_ptr_nonnull(strstr(child.err, "/dev/null/report"));
    ck_assert_ptr_nonnull(json_member(child.err, "requests"));
}
END_TEST

static cadge_pool *use_reporting_pool(void)
{
    cadge_pool *pool = create_pool((cadge_pool_options){
        .workers = 3, .name = "a\"b\n", .stats = CADGE_REPORT_JSON, .stats_file = report_path});
    cadge_pool_run(pool, gather_workers, NULL);
    return pool;
}

static void report_and_destroy(void)
{
    cadge_pool_destroy(use_reporting_pool());
}

static void report_and_exit(void)
{
    use_reporting_pool();
}

START_TEST(created_pool_reports_once_when_destroyed_or_at_exit)
{
    assert_child_succeeds(_i ? report_and_exit : report_and_destroy);
    assert_one_json_line(read_report_file());
    ck_assert_uint_eq(json_number(read_report_file(), "workers"), 3);
}
END_TEST

static void nap(void *unused)
{
    (void)unused;
    nap_ns(50 * MILLISECOND);
}

START_TEST(thief_does_not_rescue_or_signal_before_its_time)
{
    use_default_pool(3, _i);
    set("CADGE_RESCUE_AFTER", "3600s");
    cadge_join(nap, NULL, do_nothing, NULL);
    cadge_stats stats = current_stats();
    ck_assert_uint_eq(stats.rescued + stats.barriers + stats.signals, 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("environment");
    TCase *tcase = suite_case(suite, "settings", NULL);
    tcase_add_test(tcase, library_prints_nothing_unasked);
    tcase_add_loop_test(tcase, spaces_around_a_value_do_not_matter, 0, COUNT_OF(five));
    tcase_add_loop_test(tcase, empty_value_means_unset, 0, 2);
    tcase_add_loop_test(tcase, bad_value_gets_one_line_and_the_default, 0, COUNT_OF(bad));
    ADD_FOR_SIGNAL_AND_RESCUE(tcase, thief_does_not_rescue_or_signal_before_its_time);

    tcase = suite_case(suite, "reports", NULL);
    tcase_add_checked_fixture(tcase, create_report_file, NULL);
    tcase_add_loop_test(tcase, json_report_has_the_settings_in_effect_and_the_totals, 0,
                        COUNT_OF(deliveries));
    tcase_add_test(tcase, table_report_goes_to_stderr);
    tcase_add_test(tcase, each_process_appends_its_report_to_the_named_file);
    tcase_add_test(tcase, report_that_cannot_reach_its_file_is_not_lost);
    tcase_add_loop_test(tcase, created_pool_reports_once_when_destroyed_or_at_exit, 0, 2);
    return suite;
}
