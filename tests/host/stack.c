/* Forking takes only a bounded multiple of the stack that serial code takes, and works on any. */
#include "support/pools.h"
#include "support/process.h"

#include <limits.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <ucontext.h>
#include <unistd.h>

enum {
    /* The default stack of a pool's thread is this many times the main thread's. */
    STACK_FACTOR = 4,
    /* The locals of one level of a modest recursive function. */
    FRAME_BYTES = 256,
    MIB = 1 << 20,
};

static _Thread_local uintptr_t shallowest;
static atomic_size_t deepest;

static void note_depth(const volatile void *local)
{
    uintptr_t here = (uintptr_t)local;
    if (here > shallowest)
        shallowest = here;
    size_t depth = shallowest - here;
    size_t known = deepest;
    while (depth > known && !atomic_compare_exchange_weak(&deepest, &known, depth)) {
    }
}

struct descent {
    int levels;
    void (*fork)(cadge_fn *fn, void *arg);
};

static void descend(void *arg)
{
    volatile char locals[FRAME_BYTES];
    locals[0] = 0;
    note_depth(locals);
    struct descent rest = *(struct descent *)arg;
    if (rest.levels-- > 0)
        rest.fork(descend, &rest);
    REQUIRE(locals[0] == 0);
}

static size_t depth_of_descent(int levels, void (*fork)(cadge_fn *fn, void *arg))
{
    deepest = 0;
    descend(&(struct descent){levels, fork});
    return deepest;
}

static void by_plain_call(cadge_fn *fn, void *arg)
{
    fn(arg);
}

static void by_join(cadge_fn *fn, void *arg)
{
    cadge_join(do_nothing, NULL, fn, arg);
}

struct call {
    cadge_fn *fn;
    void *arg;
};

static void call_at_last_index(size_t index, void *arg)
{
    struct call *call = arg;
    if (index == 3)
        call->fn(call->arg);
}

static void by_loop(cadge_fn *fn, void *arg)
{
    cadge_for_each(0, 4, call_at_last_index, &(struct call){fn, arg});
}

static cadge_pool *other_pool;

static void by_changing_pool(cadge_fn *fn, void *arg)
{
    cadge_pool_run(cadge_pool_current() == other_pool ? cadge_pool_default() : other_pool, fn, arg);
}

START_TEST(deep_recursion_takes_a_small_multiple_of_the_serial_stack)
{
    enum { LEVELS = 500 };
    use_default_pool(2, _i);
    other_pool = create_pool((cadge_pool_options){.workers = 2});
    size_t allowed = STACK_FACTOR * depth_of_descent(LEVELS, by_plain_call);
    ck_assert_uint_le(depth_of_descent(LEVELS, by_join), allowed);
    ck_assert_uint_le(depth_of_descent(LEVELS, run_on_thief), allowed);
    ck_assert_uint_le(depth_of_descent(LEVELS, by_loop), allowed);
    ck_assert_uint_le(depth_of_descent(LEVELS, by_changing_pool), allowed);
}
END_TEST

static void by_wide_join(cadge_fn *fn, void *arg)
{
    cadge_join(fn, arg, fn, arg);
}

START_TEST(stack_follows_the_depth_of_a_tree_and_not_its_size)
{
    enum { LEVELS = 18, ONE_STEAL_BYTES = 1024 };
    use_default_pool(8, _i);
    size_t serial = depth_of_descent(LEVELS, by_plain_call);
    ck_assert_uint_le(depth_of_descent(LEVELS, by_wide_join),
                      STACK_FACTOR * serial + ONE_STEAL_BYTES);
}
END_TEST

static void use_stack(void *bytes)
{
    volatile char area[*(size_t *)bytes];
    for (size_t i = sizeof area; i > 4096; i -= 4096)
        area[i - 1] = 1;
}

START_TEST(worker_goes_as_deep_as_the_main_thread_may)
{
    size_t bytes = (size_t)(_i ? 64 : 8) * MIB;
    struct rlimit limit;
    ck_assert_int_eq(getrlimit(RLIMIT_STACK, &limit), 0);
    limit.rlim_cur = bytes;
    if (setrlimit(RLIMIT_STACK, &limit) != 0) {
        note_skipped("the hard limit on the stack is too low");
        return;
    }
    use_default_pool(2, CADGE_DELIVERY_DEFAULT);
    run_on_thief(use_stack, &bytes);
}
END_TEST

static void compute_in_parallel(void)
{
    run_on_every_worker(compute, NULL);
}

static void *thread_computes(void *result)
{
    compute_in_parallel();
    return result;
}

START_TEST(first_call_may_come_from_a_thread_with_the_smallest_stack)
{
    use_default_pool(3, _i);
    pthread_attr_t attributes;
    pthread_t thread;
    ck_assert_int_eq(pthread_attr_init(&attributes), 0);
    /* Its own recursion needs a few kilobytes, which leaves cadge what a libc call might take. */
    ck_assert_int_eq(pthread_attr_setstacksize(&attributes, (size_t)PTHREAD_STACK_MIN + 8192), 0);
    ck_assert_int_eq(pthread_create(&thread, &attributes, thread_computes, &deepest), 0);
    ck_assert_ptr_eq(join_thread(thread), &deepest);
}
END_TEST

START_TEST(call_may_come_from_a_coroutine)
{
    use_default_pool(3, _i);
    static char stack[MIB];
    ucontext_t caller;
    ucontext_t coroutine;
    ck_assert_int_eq(getcontext(&coroutine), 0);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    coroutine.uc_link = &caller;
    makecontext(&coroutine, compute_in_parallel, 0);
    ck_assert_int_eq(swapcontext(&caller, &coroutine), 0);
    ck_assert_uint_ge(current_stats().stolen, 2);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("stack");
    TCase *tcase = suite_case(suite, "stack", TAG_NATIVE);
    ADD_FOR_EACH_DELIVERY(tcase, deep_recursion_takes_a_small_multiple_of_the_serial_stack);
    ADD_FOR_EACH_DELIVERY(tcase, stack_follows_the_depth_of_a_tree_and_not_its_size);
    tcase_add_loop_test(tcase, worker_goes_as_deep_as_the_main_thread_may, 0, 2);
    ADD_FOR_EACH_DELIVERY(tcase, first_call_may_come_from_a_thread_with_the_smallest_stack);
    ADD_FOR_EACH_DELIVERY(tcase, call_may_come_from_a_coroutine);
    return suite;
}
