/* A task sees its caller's floating-point mode wherever it runs, and the caller sees its flags. */
#include "support/latch.h"
#include "support/pools.h"
#include "support/process.h"

#include <fenv.h>
#include <float.h>
#include <stdlib.h>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

static volatile double one = 1;
static volatile double zero = 0;
static volatile double sink;

/* Both what the control word says and what the arithmetic does, since x86 has two units. */
static void require_rounding(void *arg)
{
    int mode = *(int *)arg;
    REQUIRE(fegetround() == mode);
    volatile double above = one + DBL_MIN;
    volatile double below = one - DBL_MIN;
    volatile long double wide = (long double)one + LDBL_MIN;
    REQUIRE((above > 1) == (mode == FE_UPWARD) && (wide > 1) == (mode == FE_UPWARD));
    REQUIRE((below < 1) == (mode == FE_DOWNWARD || mode == FE_TOWARDZERO));
}

struct meeting {
    int mode;
    struct latch met;
};

static void meet_in_mode(size_t index, void *arg)
{
    (void)index;
    struct meeting *meeting = arg;
    LATCH_MEET(&meeting->met, cadge_worker_count());
    require_rounding(&meeting->mode);
}

static void require_mode_by_every_route(void *mode)
{
    run_on_every_worker(require_rounding, mode);
    run_on_thief(require_rounding, mode);
    cadge_for_each(0, (size_t)cadge_worker_count(), meet_in_mode,
                   &(struct meeting){.mode = *(int *)mode});
    require_rounding(mode);
}

static void use_mode(void *mode)
{
    int before = fegetround();
    REQUIRE(fesetround(*(int *)mode) == 0);
    require_mode_by_every_route(mode);
    REQUIRE(fesetround(before) == 0);
}

START_TEST(every_worker_rounds_as_the_caller_does)
{
    use_default_pool(3, _i);
    int modes[] = {FE_UPWARD, FE_TONEAREST, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST};
    for (int i = 0; i < COUNT_OF(modes); i++)
        use_mode(&modes[i]);
}
END_TEST

START_TEST(mode_reaches_the_workers_of_another_pool)
{
    cadge_pool *pool = create_pool((cadge_pool_options){.workers = 3});
    ck_assert_int_eq(fesetround(FE_DOWNWARD), 0);
    cadge_pool_run(pool, require_mode_by_every_route, &(int){FE_DOWNWARD});
    cadge_pool_destroy(pool);
}
END_TEST

/* The owner helps with the inner tasks while it waits, in their mode, and then has its own back. */
START_TEST(nested_call_has_a_mode_of_its_own)
{
    use_default_pool(3, _i);
    int outer = FE_UPWARD;
    ck_assert_int_eq(fesetround(outer), 0);
    run_on_thief(use_mode, &(int){FE_DOWNWARD});
    require_mode_by_every_route(&outer);
}
END_TEST

static CADGE_VOID_TASK(check_mode, int, mode, struct latch *, done)
{
    require_rounding(&mode);
    latch_arrive(done);
}

static CADGE_VOID_TASK(spawn_in_inner_mode, struct latch *, done)
{
    for (int i = 0; i < 100; i++)
        CADGE_SPAWN(check_mode, FE_DOWNWARD, done);
    LATCH_WAIT(done, 200);
    for (int i = 0; i < 100; i++)
        CADGE_SYNC(check_mode);
}

static CADGE_VOID_TASK(spawn_in_two_modes)
{
    struct latch done = {0};
    for (int i = 0; i < 100; i++)
        CADGE_SPAWN(check_mode, FE_TONEAREST, &done);
    REQUIRE(fesetround(FE_DOWNWARD) == 0);
    CADGE_RUN(spawn_in_inner_mode, &done);
    REQUIRE(fesetround(FE_TONEAREST) == 0);
    for (int i = 0; i < 100; i++)
        CADGE_SYNC(check_mode);
}

START_TEST(older_spawns_keep_their_mode_when_a_nested_call_changes_it)
{
    use_default_pool(3, _i);
    for (int round = 0; round < 20; round++)
        CADGE_RUN(spawn_in_two_modes);
}
END_TEST

static void keep_using_mode(void *mode)
{
    REQUIRE(fesetround(*(int *)mode) == 0);
    for (int round = 0; round < 200; round++)
        run_on_thief(require_rounding, mode);
}

START_TEST(two_callers_keep_their_own_modes)
{
    use_default_pool(2, _i);
    pthread_t other = start_thread(keep_using_mode, &(int){FE_UPWARD});
    keep_using_mode(&(int){FE_DOWNWARD});
    join_thread(other);
}
END_TEST

/* Returns false on a CPU for which this file does not know how. */
static bool set_flush_to_zero(bool on)
{
#if defined(__x86_64__)
    _MM_SET_FLUSH_ZERO_MODE(on ? _MM_FLUSH_ZERO_ON : _MM_FLUSH_ZERO_OFF);
    return true;
#elif defined(__aarch64__)
    uint64_t control = on ? UINT64_C(1) << 24U : 0;
    __asm__ volatile("msr fpcr, %0" : : "r"(control));
    return true;
#else
    return !on;
#endif
}

static void require_flushing(void *on)
{
    volatile double smallest = DBL_MIN;
    volatile double half = smallest / 2;
    REQUIRE((half == 0) == *(bool *)on);
}

START_TEST(every_worker_flushes_to_zero_when_the_caller_does)
{
    use_default_pool(3, _i);
    for (int round = 0; round < 4; round++) {
        bool on = round % 2 == 0;
        if (!set_flush_to_zero(on)) {
            note_skipped("it cannot set flush-to-zero on this CPU");
            return;
        }
        run_on_every_worker(require_flushing, &on);
    }
}
END_TEST

static void divide_by_zero(void *wide)
{
    if (wide)
        sink = (double)((long double)one / zero);
    else
        sink = one / zero;
}

static void have_thief_divide_by_zero(void *wide)
{
    run_on_thief(divide_by_zero, wide);
}

START_TEST(flag_raised_by_a_thief_reaches_the_joiner_once)
{
    use_default_pool(3, _i);
    for (int round = 0; round < 4; round++) {
        feclearexcept(FE_ALL_EXCEPT);
        run_on_thief(have_thief_divide_by_zero, round % 2 ? &round : NULL);
        REQUIRE(fetestexcept(FE_ALL_EXCEPT) == FE_DIVBYZERO);
        feclearexcept(FE_ALL_EXCEPT);
        gather_workers(NULL);
        REQUIRE(fetestexcept(FE_ALL_EXCEPT) == 0);
    }
}
END_TEST

START_TEST(flags_of_the_caller_survive_helping)
{
    use_default_pool(2, _i);
    feclearexcept(FE_ALL_EXCEPT);
    divide_by_zero(NULL);
    run_on_thief(gather_workers, NULL);
    ck_assert_int_eq(fetestexcept(FE_ALL_EXCEPT), FE_DIVBYZERO);
}
END_TEST

static void touch_chunk(size_t begin, size_t end, void *unused)
{
    (void)unused;
    for (volatile size_t index = begin; index < end; index++) {
    }
}

static void work_in_integers(void)
{
    run_on_every_worker(compute, NULL);
    for (int round = 0; round < 3; round++)
        cadge_for(0, 1000003, touch_chunk, NULL);
}

START_TEST(runtime_raises_no_flag_of_its_own)
{
    use_default_pool(3, _i);
    ck_assert_int_eq(setenv("CADGE_POLL_INTERVAL", "3.3us", 1), 0);
    feclearexcept(FE_ALL_EXCEPT);
    work_in_integers();
    ck_assert_int_eq(fetestexcept(FE_ALL_EXCEPT), 0);
}
END_TEST

START_TEST(runtime_springs_no_trap_that_the_caller_set)
{
    use_default_pool(3, _i);
    feclearexcept(FE_ALL_EXCEPT);
    if (feenableexcept(FE_ALL_EXCEPT) < 0) {
        note_skipped("this CPU has no floating-point traps");
        return;
    }
    work_in_integers();
    ck_assert_int_eq(fedisableexcept(FE_ALL_EXCEPT), FE_ALL_EXCEPT);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("floating");
    TCase *tcase = suite_case(suite, "modes", TAG_HARDWARE);
    ADD_FOR_EACH_DELIVERY(tcase, every_worker_rounds_as_the_caller_does);
    tcase_add_test(tcase, mode_reaches_the_workers_of_another_pool);
    ADD_FOR_EACH_DELIVERY(tcase, nested_call_has_a_mode_of_its_own);
    ADD_FOR_EACH_DELIVERY(tcase, older_spawns_keep_their_mode_when_a_nested_call_changes_it);
    ADD_FOR_EACH_DELIVERY(tcase, two_callers_keep_their_own_modes);
    ADD_FOR_EACH_DELIVERY(tcase, every_worker_flushes_to_zero_when_the_caller_does);

    tcase = suite_case(suite, "flags", TAG_HARDWARE);
    ADD_FOR_EACH_DELIVERY(tcase, flag_raised_by_a_thief_reaches_the_joiner_once);
    ADD_FOR_EACH_DELIVERY(tcase, flags_of_the_caller_survive_helping);
    ADD_FOR_EACH_DELIVERY(tcase, runtime_raises_no_flag_of_its_own);
    ADD_FOR_EACH_DELIVERY(suite_case(suite, "traps", TAG_NATIVE),
                          runtime_springs_no_trap_that_the_caller_set);
    return suite;
}
