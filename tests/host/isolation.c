/* A thread that waits at a join runs only descendants of the task that it waits for. */
#include "support/deadline.h"
#include "support/latch.h"
#include "support/pools.h"
#include "support/process.h"

/* Reports a thread that takes it twice, where a plain mutex would hang. */
static pthread_mutex_t mutex = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static int guarded_count;

static void spin_briefly(size_t index, void *unused)
{
    (void)index, (void)unused;
    spin_ns(20 * MICROSECOND);
}

static void nap_briefly(void *unused)
{
    (void)unused;
    nap_ns(100 * MICROSECOND);
}

static void nap_longer(void *unused)
{
    (void)unused;
    nap_ns(400 * MICROSECOND);
}

/* Often leaves this thread waiting at a join, with time to go looking for work. */
static void fork_and_wait(void)
{
    cadge_join(nap_briefly, NULL, nap_longer, NULL);
    cadge_for_each(0, 6, spin_briefly, NULL);
}

static void fork_under_lock(size_t index, void *unused)
{
    (void)index, (void)unused;
    REQUIRE(pthread_mutex_lock(&mutex) == 0);
    fork_and_wait();
    guarded_count++;
    REQUIRE(pthread_mutex_unlock(&mutex) == 0);
}

START_TEST(lock_may_be_held_across_a_join_while_siblings_want_it)
{
    use_default_pool(6, _i);
    for (int round = 0; round < 20; round++)
        cadge_for_each(0, 3 + (size_t)round % 2 * 4, fork_under_lock, NULL);
    ck_assert_int_eq(guarded_count, 100);
}
END_TEST

static CADGE_VOID_TASK(sibling, bool, locks)
{
    if (locks) {
        REQUIRE(pthread_mutex_lock(&mutex) == 0);
        guarded_count++;
        REQUIRE(pthread_mutex_unlock(&mutex) == 0);
    } else {
        spin_ns(MICROSECOND / 2);
    }
}

/* Where owner and thief meet, the sibling that is synced under the lock shares a batch with one
 * that wants the lock. The owner may neither run that one nor wait behind it. */
static CADGE_VOID_TASK(sync_every_other_under_lock, int, pairs)
{
    for (int i = 0; i < 2 * pairs; i++)
        CADGE_SPAWN(sibling, i % 2 == 0);
    for (int i = 0; i < pairs; i++) {
        REQUIRE(pthread_mutex_lock(&mutex) == 0);
        CADGE_SYNC(sibling);
        REQUIRE(pthread_mutex_unlock(&mutex) == 0);
        CADGE_SYNC(sibling);
    }
}

START_TEST(lock_may_be_held_across_the_sync_of_one_sibling_of_a_batch)
{
    use_default_pool(3, _i);
    int rounds = (int)scaled(1000);
    for (int round = 0; round < rounds; round++)
        CADGE_RUN(sync_every_other_under_lock, 200);
    ck_assert_int_eq(guarded_count, rounds * 200);
}
END_TEST

static _Thread_local bool scratch_in_use;

static void fork_with_scratch(size_t index, void *unused)
{
    (void)index, (void)unused;
    REQUIRE(!scratch_in_use);
    scratch_in_use = true;
    fork_and_wait();
    scratch_in_use = false;
}

START_TEST(no_sibling_runs_on_a_thread_that_waits_at_a_join)
{
    use_default_pool(6, _i);
    for (size_t round = scaled(50); round > 0; round--)
        cadge_for_each(0, 9, fork_with_scratch, NULL);
    ck_assert_uint_gt(current_stats().stolen, 0);
}
END_TEST

static CADGE_VOID_TASK(want_scratch)
{
    REQUIRE(!scratch_in_use);
}

static void keep_owner_waiting(void *unused)
{
    for (int step = 0; step < 10; step++) {
        nap_briefly(unused);
        cadge_poll();
    }
}

static CADGE_VOID_TASK(wait_with_scratch, struct latch *, started)
{
    latch_arrive(started);
    scratch_in_use = true;
    run_on_thief(keep_owner_waiting, NULL);
    scratch_in_use = false;
}

/* Of the other two workers, one waits at a join and the second is its busy thief. */
static CADGE_VOID_TASK(offer_unrelated_work)
{
    struct latch started = {0};
    CADGE_SPAWN(wait_with_scratch, &started);
    LATCH_WAIT(&started, 1);
    for (int i = 0; i < 10; i++)
        CADGE_SPAWN(want_scratch);
    keep_owner_waiting(NULL);
    for (int i = 0; i < 10; i++)
        CADGE_SYNC(want_scratch);
    CADGE_SYNC(wait_with_scratch);
}

START_TEST(waiting_worker_leaves_unrelated_spawns_on_offer_alone)
{
    use_default_pool(3, _i);
    for (int round = 0; round < 20; round++)
        CADGE_RUN(offer_unrelated_work);
    ck_assert_uint_ge(current_stats().stolen, 40);
}
END_TEST

static _Thread_local const void *own_call; /* Set on outside threads only. */

static void require_own_call(const void *call)
{
    REQUIRE(own_call ? own_call == call && cadge_worker_id() == 0 : cadge_worker_id() > 0);
}

struct long_call {
    struct latch started;
    struct latch released;
};

static void block(size_t index, void *arg)
{
    (void)index;
    struct long_call *call = arg;
    require_own_call(call);
    latch_arrive(&call->started);
    LATCH_WAIT(&call->released, 1);
}

static void make_long_call(void *call)
{
    own_call = call;
    cadge_for_each(0, 100, block, call);
}

START_TEST(short_call_finishes_while_a_long_one_holds_every_worker)
{
    use_default_pool(3, _i);
    struct long_call call = {0};
    pthread_t caller = start_thread(make_long_call, &call);
    LATCH_WAIT(&call.started, 3);
    for (int round = 0; round < 20; round++)
        compute(NULL);
    ck_assert_int_eq(latch_arrivals(&call.started), 3);
    latch_arrive(&call.released);
    join_thread(caller);
}
END_TEST

static void fork_within_call(size_t index, void *call)
{
    require_own_call(call);
    if (index > 0)
        cadge_for_each(0, index, fork_within_call, call);
    else
        nap_ns(10 * MICROSECOND);
}

static void make_calls(void *size)
{
    own_call = size;
    for (size_t round = scaled(1024U >> *(size_t *)size); round > 0; round--)
        fork_within_call(*(size_t *)size, size);
}

START_TEST(outside_caller_runs_no_task_of_another_call)
{
    use_default_pool(6, _i);
    size_t sizes[] = {2, 3, 4, 10};
    pthread_t callers[COUNT_OF(sizes)];
    for (int i = 0; i < COUNT_OF(sizes); i++)
        callers[i] = start_thread(make_calls, &sizes[i]);
    for (int i = 0; i < COUNT_OF(sizes); i++)
        join_thread(callers[i]);
    ck_assert_uint_gt(current_stats().stolen, 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("isolation");
    TCase *tcase = suite_case(suite, "isolation", NULL);
    ADD_FOR_EACH_DELIVERY(tcase, lock_may_be_held_across_a_join_while_siblings_want_it);
    ADD_FOR_EACH_DELIVERY(tcase, lock_may_be_held_across_the_sync_of_one_sibling_of_a_batch);
    ADD_FOR_EACH_DELIVERY(tcase, no_sibling_runs_on_a_thread_that_waits_at_a_join);
    ADD_FOR_EACH_DELIVERY(tcase, waiting_worker_leaves_unrelated_spawns_on_offer_alone);
    ADD_FOR_EACH_DELIVERY(tcase, short_call_finishes_while_a_long_one_holds_every_worker);
    ADD_FOR_EACH_DELIVERY(tcase, outside_caller_runs_no_task_of_another_call);
    return suite;
}
