/* The callback of examples/fftw_loop.h, under FFTW itself. */
#include "../../examples/fftw_loop.h"
#include "../../examples/serial/transform.h"
#include "support/pools.h"

#include <stdatomic.h>

enum { WORKERS = 4, INPUTS = 5 };

/* A prime side is cut unevenly, and more threads than rows let FFTW's loops nest. */
static const struct {
    int side, threads;
} plans[] = {{64, 2}, {61, 3}, {128, WORKERS}, {16, 64}};

static void count_and_loop(void *(*work)(char *job), char *first, size_t size, int count,
                           void *loops)
{
    atomic_fetch_add((atomic_int *)loops, 1);
    fftw_loop_on_cadge(work, first, size, count, NULL);
}

static void execute(size_t input, void *transforms)
{
    fftw_execute(((struct transform *)transforms)[input].plan);
}

START_TEST(nested_loops_reach_cadge_and_give_the_bits_of_fftws_own_threads)
{
    use_default_pool(WORKERS, CADGE_DELIVERY_RESCUE);
    struct transform transforms[INPUTS];
    for (size_t i = 0; i < INPUTS; i++) {
        transforms[i] = transform_create(plans[_i].side, plans[_i].threads);
        execute(i, transforms);
        transform_keep(&transforms[i]);
        ck_assert(!transform_matches(&transforms[i]));
    }
    atomic_int loops = 0;
    fftw_threads_set_callback(count_and_loop, &loops);
    cadge_for_each(0, INPUTS, execute, transforms);
    ck_assert_int_ge(loops, INPUTS);
    for (size_t i = 0; i < INPUTS; i++) {
        ck_assert(transform_matches(&transforms[i]));
        transform_free(&transforms[i]);
    }
    fftw_cleanup_threads();
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("FFTW callback");
    tcase_add_loop_test(suite_case(suite, "transforms", TAG_NATIVE),
                        nested_loops_reach_cadge_and_give_the_bits_of_fftws_own_threads, 0,
                        COUNT_OF(plans));
    return suite;
}
