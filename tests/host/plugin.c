/* A program that knows nothing of cadge loads and unloads a plug-in that uses it. */
#include "support/process.h"
#include "support/suite.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void load_use_and_unload(void *unused)
{
    (void)unused;
    void *plugin = dlopen(PLUGIN_PATH, RTLD_NOW | RTLD_LOCAL);
    REQUIRE(plugin);
    void *symbol = dlsym(plugin, "plugin_meetings");
    REQUIRE(symbol);
    int (*meetings)(void) = NULL;
    memcpy((void *)&meetings, (void *)&symbol, sizeof meetings);
    /* Any more would mean that the last round did not really unload it. */
    REQUIRE(meetings() == 2);
    REQUIRE(dlclose(plugin) == 0);
}

static void prepare(void)
{
    ck_assert_ptr_null(dlsym(RTLD_DEFAULT, "cadge_join"));
    ck_assert_int_eq(setenv("CADGE_WORKERS", "3", 1), 0);
}

START_TEST(reloading_piles_up_neither_threads_nor_memory)
{
    for (int round = 0; round < 10; round++)
        load_use_and_unload(NULL);
    long before_kib = resident_kib();
    for (int round = 0; round < 100; round++)
        load_use_and_unload(NULL);
    /* The three workers, and at most two threads that are setting the library up. */
    ck_assert_int_le(thread_count(), 5);
    await_last_thread();
    ck_assert_int_lt(resident_kib() - before_kib, 512);
}
END_TEST

START_TEST(thread_that_used_the_plugin_may_exit_after_it_is_gone)
{
    ck_assert_int_eq(setenv("CADGE_DELIVERY", _i ? "signal" : "rescue", 1), 0);
    for (int round = 0; round < 20; round++)
        join_thread(start_thread(load_use_and_unload, NULL));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("plugin");
    TCase *tcase = suite_case(suite, "plugin", TAG_NATIVE);
    /* A build without shared libraries has no plug-in, and skips this program. */
    if (access(PLUGIN_PATH, F_OK) != 0)
        return suite;
    tcase_add_checked_fixture(tcase, prepare, NULL);
    tcase_add_test(tcase, reloading_piles_up_neither_threads_nor_memory);
    tcase_add_loop_test(tcase, thread_that_used_the_plugin_may_exit_after_it_is_gone, 0, 2);
    return suite;
}
