/* Everything that a program can do to pools, all at once, in rounds. Between rounds the process
 * idles until the pools' threads have exited, and what it still holds is measured.
 *
 *   SOAK_SECONDS   about how long the soak runs
 *   STRESS_SEED    makes other choices; the threads' timing differs from run to run anyway
 */
#include "activities.h"
#include "cast.h"
#include "footprint.h"
#include "support/deadline.h"
#include "support/process.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* What `make check` has time for. */
    DEFAULT_SECONDS = 6,
    MOST_SECONDS = 366 * 24 * 3600,
    /* Long enough that the idle second between rounds wastes little. */
    ROUND_SECONDS = 10,
    /* Two to warm up, and one to compare with them. */
    FEWEST_ROUNDS = 3,
    USAGE_STATUS = 2,
};

/* A whole number from the environment. Anything else ends the program. */
static uint64_t setting(const char *name, uint64_t fallback, uint64_t most)
{
    static const char spaces[] = " \t\r\n";
    const char *text = getenv(name);
    if (!text || !*(text += strspn(text, spaces)))
        return fallback;
    const char *rest = text + strspn(text, "0123456789");
    uint64_t value = strtoull(text, NULL, 10);
    if (rest[strspn(rest, spaces)] || value > most) {
        (void)fprintf(stderr, "%s takes a whole number up to %" PRIu64 ", not \"%s\"\n", name, most,
                      text);
        exit(USAGE_STATUS);
    }
    return value;
}

static uint64_t seconds;
static uint64_t seed;

START_TEST(soak_loses_no_task_never_hangs_and_stays_flat)
{
    int rounds = (int)(seconds / ROUND_SECONDS);
    rounds = rounds < FEWEST_ROUNDS ? FEWEST_ROUNDS : rounds;
    uint64_t round_ns = seconds * SECOND / (uint64_t)rounds;
    uint64_t busy_ns = round_ns < 2 * SECOND ? SECOND : round_ns - SECOND;
    struct footprint *series = calloc((size_t)rounds, sizeof *series);
    ck_assert_ptr_nonnull(series);

    footprint_prepare();
    standing_pools_create();
    struct cast *cast = cast_create(seed, true);
    long own_threads = thread_count();

    printf("%7s %12s", "seconds", "tree nodes");
    footprint_print_heading();
    uint64_t start = now_ns();
    for (int round = 0; round < rounds; round++) {
        cast_play_round(cast, busy_ns);
        REPEAT_UNTIL (thread_count() <= own_threads)
            nap_ns(10 * MILLISECOND);
        series[round] = footprint_measure();
        printf("%7" PRIu64 " %12" PRIu64, (now_ns() - start) / SECOND, nodes_checked());
        footprint_print(&series[round]);
    }
    cast_print_steps(cast);

    ck_assert(footprints_are_flat(series, rounds));
    ck_assert_uint_gt(standing_pools_least_stolen(), 0);
    cast_destroy(cast);
    standing_pools_destroy();
    free(series);
}
END_TEST

/* What a sanitizer or an emulator can run. It lasts long enough for one pool's threads to retire.
 */
START_TEST(one_round_without_forks_loses_no_task_and_never_hangs)
{
    standing_pools_create();
    struct cast *cast = cast_create(seed, false);
    cast_play_round(cast, 2 * SECOND);
    ck_assert_uint_gt(nodes_checked(), 0);
    cast_destroy(cast);
    standing_pools_destroy();
}
END_TEST

START_TEST(steady_growth_of_any_resource_is_noticed_but_a_late_spike_is_not)
{
    enum { COUNT = 120, LEAK = 200 };
    struct footprint series[COUNT] = {0};
    series[COUNT - 1].held[_i] = 1000000;
    ck_assert(footprints_are_flat(series, COUNT));
    for (long i = 0; i < COUNT; i++)
        series[i].held[_i] = i * LEAK;
    ck_assert(!footprints_are_flat(series, COUNT));
}
END_TEST

Suite *test_suite(void)
{
    seconds = setting("SOAK_SECONDS", DEFAULT_SECONDS, MOST_SECONDS);
    seed = setting("STRESS_SEED", 0, UINT64_MAX);
    /* A soak is watched through a pipe, and may end in an abort. */
    (void)setvbuf(stdout, NULL, _IOLBF, 0);

    Suite *suite = suite_create("soak");
    TCase *tcase = suite_case(suite, "soak", TAG_NATIVE " " TAG_FORK);
    /* Each step has a deadline of its own. This one is for the main thread. */
    tcase_set_timeout(tcase, 60 + 2 * (double)seconds);
    tcase_add_test(tcase, soak_loses_no_task_never_hangs_and_stays_flat);

    tcase_add_test(suite_case(suite, "round", NULL),
                   one_round_without_forks_loses_no_task_and_never_hangs);
    tcase_add_loop_test(suite_case(suite, "verdict", NULL),
                        steady_growth_of_any_resource_is_noticed_but_a_late_spike_is_not, 0,
                        RESOURCES);
    return suite;
}
